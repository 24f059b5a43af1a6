import math

import bpy
import pytest
from mathutils import Vector

from parkour_addon import api
from parkour_addon.scene.features.editing import place
from parkour_addon.scene.features.placement import placement_of
from support.climb_scenes import OUT, add_row, add_wall, read, select, spans, unlink
from support.scene_parts import add_collection, add_floor


def summary():
    network = read().network
    ids = [point.id for point in network.points]
    points = {(e.id, e.position.to_tuple(4), e.normal.to_tuple(4), e.mount) for e in network.points}
    return points, {(ids[e.source], ids[e.target], *e[2:]) for e in network.links}


@pytest.fixture
def row():
    row = add_row(add_wall(collection=add_collection("Level")), 0, 0.6, 1.2)
    row[1].parkour_climb.mount = True
    return row


@pytest.mark.smoke
def test_a_link_is_stored_once_and_read_from_both_ends(row):
    a, b, _ = row
    api.link(b, a, "JUMP", direction=(-1, 1))
    assert api.neighbours(a) == [(b, "JUMP", (1, -1), True)]
    api.link(a, b, "MOVE", two_way=False)
    assert a not in [each.target for each in api.neighbours(b)]
    assert unlink(b, a) == 1
    assert spans() == [(0.6, 1.2)]


@pytest.mark.parametrize("scale", [(3, 0.2, 1), (-1, 1, 1), (2, -0.5, 2), (-0.01, -0.02, 0.01)])
def test_a_point_stays_on_a_slanted_face_of_a_scaled_wall(scale):
    wall = add_wall()
    wall.rotation_euler.z, wall.scale = 0.6, (1, -2, 0.5)
    start, inside = Vector((1, 0, 2)), Vector((-1, 1, 0))
    point = api.add_climb_point(start, -inside, parent=wall)
    bpy.context.view_layer.update()
    assert (point.matrix_world.translation - start).length < 1e-5
    assert point.matrix_world.to_scale()[:] == pytest.approx((1, 1, 1), abs=1e-5)
    before = wall.matrix_world.inverted()
    wall.scale = scale
    (found,), change = read().network.points, wall.matrix_world @ before
    assert (found.position - change @ start).length < 1e-5
    along = (change.to_3x3() @ Vector((1, 1, 0))).normalized()
    assert found.normal.dot(along) == pytest.approx(0, abs=1e-4)
    assert found.normal.dot(change.to_3x3() @ inside) < 0


def test_a_chosen_direction_is_mirrored_with_its_wall(row):
    api.link(row[0], row[1], direction="UP_RIGHT")
    row[0].parent.scale.x = -1
    assert api.neighbours(row[0])[0].direction == (-1, 1)
    place(row[0], *placement_of(row[0]))
    assert (-1, 1) in [link.direction for link in read().network.links]


def test_the_network_is_in_metres(empty_scene):
    empty_scene.unit_settings.scale_length = 0.01
    point = api.add_climb_point((100, 0, 250), OUT)
    assert read().network.points[0].position[:] == pytest.approx((1, 0, 2.5))
    assert point.empty_display_size == pytest.approx(7)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda a, b: api.add_climb_point((0, 0, math.nan), OUT), "finite"),
        (lambda a, b: api.add_climb_point((0, 0, 0), (0, 0, 1)), "out of no wall"),
        (lambda a, b: api.add_climb_point((0, 0, 0), OUT, parent="Wall"), "parent is"),
        (lambda a, b: api.link(a, a), "itself"),
        (lambda a, b: api.link(a, a.parent), "not a climb point"),
        (lambda a, b: api.link(a, b, "HOP"), "kind is"),
        (lambda a, b: api.link(a, b, direction=(0, 0)), "direction is"),
        (lambda a, b: api.neighbours(None), "not an object"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(row, call, words):
    before = summary()
    with pytest.raises(api.ParkourError, match=words):
        call(*row[:2])
    assert summary() == before


@pytest.mark.smoke
def test_renaming_saving_and_reloading_keep_the_network(row, tmp_path):
    before = summary()
    row[1].name, row[1].parent.name = "Hold", "House"
    row[0].hide_viewport = True
    assert summary() == before
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert summary() == before


@pytest.mark.smoke
@pytest.mark.parametrize(("copied", "added"), [([0], []), ([2], []), ([0, 1], [(2.0, 2.6)])])
def test_copies_get_their_own_ids_and_only_the_links_among_them(row, copied, added):
    points, _ = summary()
    select(*(row[index] for index in copied))
    bpy.ops.object.duplicate()
    for copy in bpy.context.selected_objects:
        copy.location.x += 2
    assert spans() == [(0, 0.6), (0.6, 1.2), *added]
    assert points < summary()[0]
    ids = {each.parkour_climb.uid for each in bpy.data.objects if each.type == "EMPTY"}
    assert len(ids) == 3 + len(copied)


@pytest.mark.parametrize("way", ["operator", "script"])
def test_a_deleted_point_leaves_no_ghost_links(row, way):
    select(row[1])
    bpy.ops.object.delete() if way == "operator" else bpy.data.objects.remove(row[1])
    assert (len(read().network.points), spans()) == (2, [])
    assert api.neighbours(row[0]) == api.neighbours(row[2]) == []


def test_undo_brings_back_a_point_and_its_links(row):
    before = summary()
    bpy.ops.ed.undo_push(message="Before")
    select(row[1])
    bpy.ops.object.delete()
    bpy.ops.ed.undo_push(message="Delete")
    bpy.ops.ed.undo()
    assert summary() == before
    bpy.ops.ed.redo()
    assert spans() == []


def test_each_appended_copy_has_its_own_ids_and_links(row, tmp_path):
    path = str(tmp_path / "level.blend")
    bpy.data.libraries.write(path, {bpy.data.collections["Level"]})
    with bpy.data.libraries.load(path) as (_, wanted):
        wanted.collections = ["Level"]
    bpy.context.scene.collection.children.link(wanted.collections[0])
    next(each for each in wanted.collections[0].objects if each.type == "MESH").location.x = 10
    assert spans() == [(0, 0.6), (0.6, 1.2), (10, 10.6), (10.6, 11.2)]
    assert len({e.parkour_climb.uid for e in bpy.data.objects if e.type == "EMPTY"}) == 6


def test_hidden_points_count_until_their_wall_is_hidden(row):
    select()
    row[0].hide_set(True)
    assert len(read().network.points) == 3
    row[0].parent.hide_set(True)
    assert read().network.points == ()


def test_a_run_grabs_a_point_and_points_do_not_count_as_colliders():
    add_floor()
    add_row(add_wall(2.7, 200), *(index * 0.6 - 75 for index in range(250)), z=2.7)
    with api.Simulation(api.add_character((0, -0.6, 0)), interactive=True) as sim:
        assert sim.ray_source == "SCENE"
        assert "HANG" in {sim.step(jump=step == 1).state for step in range(120)}
