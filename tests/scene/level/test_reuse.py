"""Trees and clips are kept between runs, and a run never meets a level as it used to be."""

import random

import bmesh
import bpy
import pytest
from mathutils import Vector

from parkour_addon import api
from parkour_addon.core.collision import cached as trees
from parkour_addon.core.collision.cached import CachedWorld
from parkour_addon.scene.data.caches import caches
from parkour_addon.scene.level import store
from parkour_addon.scene.run.compiling import compile_run
from support.large_levels import add_city
from support.scene_parts import add_box, add_floor, add_object, from_above, read_level


@pytest.fixture
def built(monkeypatch):
    """The number of triangles in each tree that is built."""
    counts = []

    def counted(meshes):
        counts.append(sum(len(mesh.triangles) for mesh in meshes))
        return trees.Triangles(meshes)

    monkeypatch.setattr(store, "Triangles", counted)
    return counts


def top(x=0.0):
    hit = from_above(read_level().trees, x)
    return hit and round(hit.point.z, 3)


def raise_vertices(box):
    box.data.vertices.foreach_set("co", [c * 2 for v in box.data.vertices for c in v.co])
    box.data.update()


def raise_in_edit_mode(box):
    bpy.context.view_layer.objects.active = box
    bpy.ops.object.mode_set(mode="EDIT")
    for vertex in bmesh.from_edit_mesh(box.data).verts:
        vertex.co *= 2
    bmesh.update_edit_mesh(box.data)


def remove_the_top(box):
    shape = bmesh.new()
    shape.from_mesh(box.data)
    shape.faces.remove(max(shape.faces, key=lambda face: face.calc_center_median().z))
    shape.to_mesh(box.data)


def add_array(box):
    box.modifiers.new("Array", "ARRAY").relative_offset_displace = (0, 0, 1)


def move_its_parent(box):
    box.parent = add_object("Parent", location=(0, 0, 0.5))


def key_its_shape(box):
    box.shape_key_add()
    key = box.shape_key_add()
    for point in key.data:
        point.co *= 2
    for frame, value in ((10, 1), (1, 0)):
        key.value = value
        key.keyframe_insert("value", frame=frame)
    assert top() == 1.5
    bpy.context.scene.frame_set(10)


EDITS = {
    "moved": (lambda box: setattr(box.location, "z", 1.5), 2),
    "scaled": (lambda box: setattr(box.scale, "z", 2), 2),
    "vertices": (raise_vertices, 2),
    "edit mode": (raise_in_edit_mode, 2),
    "faces": (remove_the_top, 0.5),
    "modifier": (add_array, 2.5),
    "parent": (move_its_parent, 2),
    "frame": (key_its_shape, 2),
    "hidden": (lambda box: box.hide_set(True), 0),
    "excluded": (lambda box: setattr(box.parkour, "collide", False), 0),
    "deleted": (lambda box: bpy.data.objects.remove(box), 0),
    "units": (lambda _: setattr(bpy.context.scene.unit_settings, "scale_length", 2), 3),
}


@pytest.mark.smoke
@pytest.mark.parametrize(("edit", "height"), EDITS.values(), ids=EDITS)
def test_every_edit_is_seen(built, edit, height):
    add_floor()
    box = add_box("Box", (0, 0, 1))
    assert (top(), top(), len(built)) == (1.5, 1.5, 1)
    edit(box)
    assert top() == height


def test_an_undo_and_another_file_are_seen(tmp_path):
    box = add_box("Box", (0, 0, 1))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "low.blend"), copy=True)
    bpy.ops.ed.undo_push()
    raise_vertices(box)
    bpy.ops.ed.undo_push()
    assert top() == 2
    bpy.ops.ed.undo()
    assert top() == 1.5
    bpy.ops.ed.redo()
    assert top() == 2
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "low.blend"))
    assert top() == 1.5


def test_a_new_name_or_tag_needs_no_new_tree(built):
    box = add_box("Box", (0, 0, 1))
    read_level()
    box.name, box.parkour.tag = "Rail", "Fence"
    collider = from_above(read_level().trees, 0).collider
    assert (collider.name, collider.tags, len(built)) == ("Rail", ("Fence",), 1)


def test_an_edit_rebuilds_one_region_and_regions_answer_as_one_tree_does(built):
    city = add_city(150, cuts=9)
    read_level()
    whole = sum(built)
    built.clear()
    city.objects[70].location.z += 1
    level = read_level()
    assert len(built) == 1
    assert built[0] < whole / 3

    single, chance = CachedWorld(level.meshes()), random.Random(1)
    point, met = Vector((0, 0, 1)), 0
    for _ in range(2000):
        point = (
            point
            + Vector((chance.uniform(-2, 2), chance.uniform(-2, 2), 0))
            - point.xy.to_3d() / 200
        )
        direction = Vector([chance.gauss(0, 1) for _ in range(3)]).normalized()
        reach = chance.choice((0.3, 2, 5, 50))
        hits = [world.ray(point, direction, reach) for world in (level.trees, single)]
        assert len({hit and round(hit.distance, 4) for hit in hits}) == 1
        touches = [world.nearest(point, reach) for world in (level.trees, single)]
        assert len({each and round((each.point - point).length, 4) for each in touches}) == 1
        assert len(level.trees.overlap(point, 0.5)) == len(single.overlap(point, 0.5))
        met += hits[0] is not None
    assert met > 500


def test_clips_are_kept_until_their_action_or_the_skeleton_changes():
    add_floor()
    rig = api.add_character()

    def clips():
        return {action.name: action.clips[0] for action in compile_run(rig).character.actions}

    first = clips()
    rig.location.x = 3
    assert clips() == first
    action = rig.parkour.actions[0].action
    for entry in action.clips:
        entry.speed = 2
    faster = clips()
    assert [name for name in first if faster[name] is not first[name]] == [action.name]
    assert faster[action.name].duration == pytest.approx(first[action.name].duration / 2)
    rig.scale *= 2
    for name, clip in clips().items():
        assert clip.leg_length == pytest.approx(first[name].leg_length * 2)


def test_loading_a_file_clears_what_was_kept():
    add_floor()
    api.Simulation(api.add_character()).close()
    assert caches.of(store.LevelCache).shapes
    bpy.ops.wm.read_homefile(use_empty=True)
    assert not caches.of(store.LevelCache).shapes
