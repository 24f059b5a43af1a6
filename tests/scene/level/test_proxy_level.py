"""The proxy level that Play shows in a large level: what it holds, and that it leaves no trace."""

import bpy
import numpy as np
import pytest

from parkour_addon import api
from parkour_addon.scene.data.jobs import running_jobs
from parkour_addon.scene.level import proxy, scratch
from parkour_addon.ui.play.session import PlaySession
from support.large_levels import add_city
from support.play_state import scene_state
from support.player import Player, layout_viewport
from support.scene_parts import add_box, add_instance, add_object, key_slide

KINDS = ("scenes", "objects", "meshes", "materials", "collections", "worlds", "cameras")


@pytest.fixture
def space(monkeypatch):
    """Any level of 30 objects counts as large here. The window's test uses the real limit."""
    monkeypatch.setattr(proxy, "MOST_OBJECTS", 30)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.window.view_layer = bpy.context.scene.view_layers.new("Second")
    add_city(40)
    api.add_character()
    yield layout_viewport().spaces.active
    running_jobs.end_all()


def play(space):
    return Player(PlaySession(bpy.context.scene.parkour.character, space))


def file_state():
    window = bpy.data.window_managers[0].windows[0]
    return {
        **scene_state(layout_viewport().spaces.active),
        **{kind: {each.name: each.users for each in getattr(bpy.data, kind)} for kind in KINDS},
        "shown": (window.scene.name, window.view_layer.name),
    }


def linked(level):
    """The names of the user's own objects that the proxy level shows."""
    return set(bpy.context.scene.objects.keys()) & set(level.objects.keys())


def drawn_corners():
    """Each face corner as Blender draws it: place, normal, UV and colour. Sorted, in one array."""
    rows = []
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        shown = instance.object
        if shown.type != "MESH" or shown.find_armature():
            continue
        mesh, matrix = shown.data, instance.matrix_world
        turn = matrix.to_3x3().inverted().transposed()
        for face in mesh.polygons:
            paint = shown.material_slots[face.material_index].material if mesh.materials else None
            for corner in face.loop_indices:
                place = matrix @ mesh.vertices[mesh.loops[corner].vertex_index].co
                normal = (turn @ mesh.corner_normals[corner].vector).normalized()
                uv = mesh.uv_layers.active.data[corner].uv if mesh.uv_layers else (-1, -1)
                tint = mesh.color_attributes.active_color
                colour = paint.diffuse_color[0] if paint else -1
                rows.append(
                    (*place, *normal, *uv, colour, tint.data[corner].color[0] if tint else -1)
                )
    return np.array(rows)


def add_oddities():
    bpy.ops.mesh.primitive_uv_sphere_add(segments=8, ring_count=5, location=(0, 30, 3))
    ball = bpy.context.object
    ball.data.shade_smooth()
    ball.data.materials.append(bpy.data.materials[0])
    ball.data.materials.append(bpy.data.materials[1])
    ball.data.polygons[3].material_index = 1
    tint = ball.data.color_attributes.new("Tint", "BYTE_COLOR", "CORNER")
    ball.data.color_attributes.active_color = tint
    tint.data[5].color = (0.2, 0.4, 0.6, 1)
    mirrored = add_object("Mirrored", ball.data, (4, 30, 3))
    mirrored.scale, mirrored.rotation_euler = (-1, 1, 1), (0.3, 0.2, 1)
    mirrored.material_slots[0].link = "OBJECT"
    mirrored.material_slots[0].material = bpy.data.materials[2]
    bent = add_object("Bent", ball.data.copy(), (8, 30, 3))
    bent.data.normals_split_custom_set([(0.6, 0, 0.8)] * len(bent.data.loops))
    bent.scale, bent.rotation_euler = (2, -1, 1), (0.5, 0, 1)
    add_box("Array", (12, 30, 3)).modifiers.new("Array", "ARRAY")
    kit = bpy.data.collections.new("Kit")
    add_box("Part", (0, 0, 1), collection=kit)
    add_instance("Instance", kit, (20, 30, 3))
    add_box("Ghost", (24, 30, 3)).parkour.collide = False
    add_box("Hidden", (28, 30, 3)).hide_set(True)


@pytest.mark.smoke
def test_it_draws_the_same_faces_in_a_few_objects(space):
    add_oddities()
    level, before = bpy.context.scene, drawn_corners()
    level.view_settings.exposure, level.world = 1.5, bpy.data.worlds.new("Sky")
    play(space)
    shown, after = bpy.context.scene, drawn_corners()
    assert shown != level
    assert len(shown.objects) < 32
    assert (shown.view_settings.exposure, shown.world) == (1.5, level.world)
    assert not any(each.data.validate() for each in shown.objects if scratch.is_scratch(each))
    assert before.shape == after.shape
    gaps = np.abs(before[:, None] - after[None]).max(axis=2)
    assert max(gaps.min(axis=0).max(), gaps.min(axis=1).max()) < 0.01


@pytest.mark.parametrize("shading", ["SOLID", "MATERIAL"])
def test_what_merging_would_change_is_shown_as_it_is(space, shading):
    level, space.shading.type = bpy.context.scene, shading
    add_object("Sun", bpy.data.lights.new("Sun", "SUN"))
    add_box("Trigger", (0, 30, 0)).display_type = "WIRE"
    key_slide(add_box("Lift", (0, 40, 0)), (0, 40, 0), (0, 40, 5))
    checked = bpy.data.materials.new("Checked")
    checked.use_nodes = True
    nodes = checked.node_tree.nodes
    pattern = nodes.new("ShaderNodeTexChecker")
    checked.node_tree.links.new(pattern.outputs[0], nodes["Principled BSDF"].inputs[0])
    add_box("Checked", (0, 50, 0)).data.materials.append(checked)
    rig = level.parkour.character
    before = file_state()
    player = play(space)
    own = {"Sun", "Trigger", "Lift", rig.name, *(each.name for each in rig.children)}
    assert linked(level) == own | ({"Checked"} if shading == "MATERIAL" else set())
    player.wait(1)
    assert bpy.data.objects["Lift"].matrix_world.translation.z == pytest.approx(5)
    player.session.close()
    assert file_state() == before


@pytest.mark.parametrize("reason", ["small", "turned off"])
def test_it_is_not_used(space, reason, monkeypatch):
    level = bpy.context.scene
    if reason == "small":
        monkeypatch.setattr(proxy, "MOST_OBJECTS", 50)
    else:
        level.parkour.use_stand_in = False
    play(space).run(0.25)
    assert bpy.data.scenes[:] == [level]


@pytest.mark.smoke
def test_a_save_holds_no_proxy_level_and_the_run_goes_on_in_one(space, tmp_path):
    level, before = bpy.context.scene, file_state()
    player = play(space)
    player.run(0.5)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "during.blend"))
    player.run(0.5)
    assert bpy.context.scene != level
    assert level.parkour.character.location.y > 4
    player.session.close()
    assert file_state() == before
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "during.blend"))
    assert file_state() == before


def test_a_bake_lands_in_the_users_scene(space):
    level, before = bpy.context.scene, file_state()
    level.frame_start = 40
    player = play(space)
    player.run(0.5)
    assert player.session.bake().frame_range[0] == 40
    after = file_state()
    assert [after[kind] for kind in ("scenes", "meshes", "shown")] == [
        before[kind] for kind in ("scenes", "meshes", "shown")
    ]


@pytest.mark.parametrize("stage", ["plan_proxy", "_copy_settings", "fill_mesh", "_window_of", ""])
def test_an_error_leaves_no_trace(space, monkeypatch, stage):
    def fail(*_):
        raise MemoryError

    before = file_state()
    if stage:
        monkeypatch.setattr(proxy, stage, fail)
    with pytest.raises((MemoryError, api.ParkourError)):
        player = play(space)
        player.move_mouse(float("nan"), 0)
        player.wait(0.25)
    assert file_state() == before


def test_loading_a_file_ends_it_and_a_recovered_file_is_cleared_of_it(space, tmp_path):
    before, handlers = file_state(), bpy.app.handlers.save_pre[:]
    player = play(space)
    bpy.app.handlers.save_pre.clear()  # as for the file that Blender writes on quitting
    try:
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "quit.blend"), copy=True)
    finally:
        bpy.app.handlers.save_pre[:] = handlers
    with bpy.data.libraries.load(str(tmp_path / "quit.blend")) as (saved, _):
        assert len(saved.scenes) == 2
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "quit.blend"))
    assert not player.session.is_open
    after = file_state()
    for kind in (*KINDS, "shown"):
        assert after[kind] == before[kind]
