"""Adding rails with the buttons and the Climb tool, and what the overlay and the check show."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Vector
from test_climb_overlay import drawn, layers

from parkour_addon import api
from parkour_addon.core.features.rails import RailKind
from parkour_addon.ui.climb import shapes
from parkour_addon.ui.climb.rail_clicks import grip_under
from parkour_addon.ui.climb.rail_tool import Gesture
from parkour_addon.ui.climb.settings import ui_settings
from parkour_addon.ui.climb.survey import current_survey
from parkour_addon.ui.common.active import select_only
from parkour_addon.ui.common.viewport import Ray
from support.blockout import block, floor, turn, turned
from support.rail_props import UPRIGHT, add_one_of_each, ladder_mesh, line_of, near, read_rails
from support.scene_parts import add_object, read_level
from support.whole_file import differences, whole_file

ops = bpy.ops.parkour


@pytest.fixture
def wall():
    """Its front is at y = 0.15, and its top at 3.5 m."""
    floor()
    return block((-3, 3), (0.15, 3), (0, 3.5), "Wall")


def add_curve(points, bevel=0.0):
    data = bpy.data.curves.new("Line", "CURVE")
    data.dimensions, data.bevel_depth = "3D", bevel
    spline = data.splines.new("POLY")
    spline.points.add(len(points) - 1)
    for point, place in zip(spline.points, points, strict=True):
        point.co = (*place, 1)
    return add_object("Line", data)


def tube_mesh(points, radius):
    select_only([add_curve(points, radius)])
    bpy.ops.object.convert(target="MESH")
    return bpy.context.object


@pytest.mark.parametrize("kind", RailKind)
def test_each_kind_from_the_add_menu_is_sound_over_a_floor(kind, empty_scene):
    floor()
    empty_scene.cursor.location = (2, 1, 0)
    ops.add_rail(kind=kind)
    ops.climb_check()
    (rail,) = read_rails()
    assert (rail.kind, bpy.context.object.name) == (kind, rail.name)
    assert [each.name for each in ui_settings().problems] == []


@pytest.mark.parametrize("cursor", [(1, 0.15, 0), (1, -0.2, 0), (1, 0.15, 0.2)])
def test_a_ladder_added_by_a_wall_stands_off_it_and_reaches_its_top(wall, empty_scene, cursor):
    empty_scene.cursor.location = cursor
    ops.add_rail(kind="LADDER")
    (rail,) = read_rails()
    assert [*line_of(rail), rail.normal[:]] == near([(1, 0, 0), (1, 0, 3.5), (0, -1, 0)])
    assert bpy.context.object.parent == wall


@pytest.mark.parametrize("degrees", [0, 33])
def test_a_modelled_ladder_gives_its_line_width_and_side(wall, degrees):
    turn([wall, ladder := ladder_mesh(width=0.6)], degrees)
    select_only([ladder])
    ops.add_rail_from_selected()
    (rail,) = read_rails()
    assert (rail.kind, bpy.context.object.parent) == ("LADDER", ladder)
    assert [*line_of(rail), rail.normal[:]] == near([*UPRIGHT, turned((0, -1), degrees)[:]], 0.01)
    assert rail.width == near(0.6, 0.05)


SAGGING = [(x, 0, 6 - 0.5 * x + 0.02 * x * x) for x in np.linspace(0, 10, 21).tolist()]
BENT = [(0, 0, 0), (0, 0, 2), (0.3, 0, 2.6), (0.3, 0, 4)]


@pytest.mark.parametrize("as_mesh", [True, False])
@pytest.mark.parametrize(
    ("kind", "points", "radius"),
    [
        ("ZIP_LINE", SAGGING, 0.02),
        ("PIPE", BENT, 0.06),
        ("BAR", [(0, 0, 3), (1, 1, 3)], 0.03),
        ("ROPE", UPRIGHT, 0.02),
    ],
)
def test_a_tube_gives_its_centre_line_radius_and_kind(kind, points, radius, as_mesh):
    source = (tube_mesh if as_mesh else add_curve)(points, radius)
    select_only([source])
    ops.add_rail_from_selected()
    (rail,) = read_rails()
    assert (rail.kind, bpy.context.object.parent) == (kind, source)
    assert rail.radius == pytest.approx(radius, rel=0.15)
    assert max((rail.at(rail.nearest(e)) - e).length for e in map(Vector, points)) < 0.03
    assert len(read_level().parts) == 1


def test_a_bare_curve_becomes_the_rail_itself_whatever_its_transform(wall):
    curve = add_curve([(0, 0, 0), (1, 0, 0)])
    curve.rotation_euler, curve.scale = (0.5, -math.pi / 2, 0), (3, 2, -2)
    select_only([curve])
    ops.add_rail_from_selected(kind="LADDER")
    (rail,) = read_rails()
    assert rail.name == curve.name
    assert [*line_of(rail), rail.normal[:]] == near([(0, 0, 0), (0, 0, 3), (0, -1, 0)])
    assert (rail.radius, rail.width) == near((0.02, 0.5))


def edit(source, is_selected):
    select_only([source])
    for vertex in source.data.vertices:
        vertex.select = is_selected(source.matrix_world @ vertex.co)
    for each in (*source.data.edges, *source.data.polygons):
        each.select = all(source.data.vertices[index].select for index in each.vertices)
    bpy.ops.object.mode_set(mode="EDIT")


def test_selected_edges_give_a_rail_along_them(wall):
    edit(wall, lambda at: at.x > 0 and at.y < 1)
    ops.add_rail_from_selected()
    (rail,) = read_rails()
    assert (rail.kind, bpy.context.mode) == ("PIPE", "OBJECT")
    assert line_of(rail) == near([(3, 0.15, 0), (3, 0.15, 3.5)])
    assert rail.normal.angle(Vector((1, -1, 0))) < math.radians(10)


def test_a_part_of_a_merged_mesh_gives_a_rail_through_its_middle(wall):
    select_only([tube_mesh([(1, 0, 0), (1, 0, 3)], 0.05), wall])
    bpy.ops.object.join()
    edit(wall, lambda at: at.y < 0.1)
    ops.add_rail_from_selected()
    assert line_of(read_rails()[0]) == near([(1, 0, 0), (1, 0, 3)], 0.01)


def test_a_selection_that_cannot_be_that_kind_changes_nothing(wall):
    select_only([add_curve([(0, -2, 3), (2, -2, 3)]), ladder_mesh()])
    before = whole_file()
    with pytest.raises(RuntimeError, match="along Steel slopes 90°, and a bar needs"):
        ops.add_rail_from_selected(kind="BAR")
    assert differences(before) == []


def test_the_side_is_flipped_and_found_again_under_a_mirrored_parent(wall):
    select_only([api.add_rail(UPRIGHT, "LADDER", parent=wall)])
    wall.scale.x = -2
    ops.rail_set_side(side="FLIP")
    assert read_rails()[0].normal[:] == near((0, 1, 0))
    ops.rail_set_side(side="AUTO")
    assert read_rails()[0].normal[:] == near((0, -1, 0))


def towards(place, eye=(1.5, -7, 5)):
    return Ray(Vector(eye), (Vector(place) - Vector(eye)).normalized())


def two_clicks(kind, first, second, **view):
    survey, kind = current_survey(), RailKind(kind)
    grip = grip_under(survey.rules.capsule, towards(first, **view), kind, survey.size)
    gesture = Gesture(grip, kind)
    assert gesture.preview(survey, towards(second, **view)).picture.layers
    gesture.finish(survey, towards(second, **view))
    return read_rails()[0]


@pytest.mark.parametrize(
    ("first", "second", "x"),
    [
        ((1, 0.15, 0.2), (1.2, 0.15, 3.3), 1.0),  # near the wall's foot and its top
        ((1.2, 0.3, 3.5), (1, -0.1, 0), 1.2),  # on the roof, and then on the floor
        ((1, -0.1, 0), (1.2, 0.15, 3.4), 1.2),
    ],
)
def test_two_rough_clicks_give_a_plumb_ladder_from_the_floor_to_the_top(wall, first, second, x):
    rail = two_clicks("LADDER", first, second)
    assert [*line_of(rail), rail.normal[:]] == near([(x, 0, 0), (x, 0, 3.5), (0, -1, 0)])
    assert bpy.context.object.parent == wall


def test_a_click_well_out_on_the_floor_gives_a_leaning_ladder(wall):
    rail = two_clicks("LADDER", (1, -1, 0), (1, 0.15, 3.4))
    assert line_of(rail) == near([(1, -1, 0), (1, 0, 3.5)])


def test_clicks_on_a_modelled_ladder_take_the_middle_of_its_rungs(wall):
    ladder = ladder_mesh(width=0.6)
    rail = two_clicks("LADDER", (0.2, -0.015, 0.3), (-0.1, -0.015, 3.3))
    assert line_of(rail) == near([(0, 0, 0.3), (0, 0, 3.3)], 0.02)
    assert (rail.width, bpy.context.object.parent) == (near(0.56, 0.01), ladder)


def test_clicks_on_a_modelled_bar_take_its_centre_and_a_thin_wall_is_not_one():
    floor(), tube_mesh([(-1, 0, 2.5), (1, 0, 2.5)], 0.04)
    rail = two_clicks("BAR", (-0.9, 0, 2.52), (0.9, 0, 2.48))
    assert np.array(line_of(rail))[:, 1:] == near([(0, 2.5)] * 2, 0.01)
    bpy.data.objects.remove(bpy.context.object)
    block((2, 5), (0, 0.1), (0, 3))
    assert two_clicks("PIPE", (3, 0, 0.1), (3, 0, 2)).line[0][:] == near((3, -0.1, 0))


def test_a_rope_hangs_plumb_from_its_first_click():
    floor(), block((-2, 2), (-2, 2), (5, 5.5))
    rail = two_clicks("ROPE", (1, 0, 5), (1, 0, 1.2), eye=(1, -7, 2))
    assert line_of(rail) == near([(1, 0, 1.2), (1, 0, 5)])


def test_a_second_click_that_cannot_end_the_rail_says_why_and_adds_nothing(wall):
    with pytest.raises(api.ParkourError, match="a bar needs 0° to 30°"):
        two_clicks("BAR", (1, 0.15, 1), (1, 0.15, 3))
    assert not bpy.data.curves


def test_the_overlay_tells_the_kinds_apart_and_marks_the_ways_on_and_off():
    floor()
    add_one_of_each()["BAR"].location.x = 6  # clear of the ladder's marks
    found = layers() | {e.name: e for rope in drawn().ropes.values() for e in rope.layers}
    assert len({found[kind.label].color for kind in RailKind}) == 5
    for name in ("entries", "exits"):  # The ladder has both on the floor and on the roof.
        ladders = found[name].vertices[np.abs(found[name].vertices[:, 0]) < 0.3]
        assert ladders[:, 2].min() < 0.1 and ladders[ladders[:, 1] > 0.3][:, 2].max() > 4
    zip_exit = found["exits"].vertices[found["exits"].vertices[:, 0] < -2.2]
    assert zip_exit[:, 1].min() < -7
    assert not (np.abs(zip_exit[:, 1] - 0.6) < 0.5).any()


@pytest.mark.parametrize("kind", RailKind)
def test_the_active_rail_has_a_body_whose_hands_reach_it(kind):
    floor()
    select_only([curve := add_one_of_each()[kind]])
    (ghost,) = (each for each in drawn().focus.picture.layers if each.name == "ghost")
    rail = drawn().rails.own[curve.name]
    highest = Vector(ghost.vertices[ghost.vertices[:, 2].argmax()])
    gaps = [(rail.at(rail.nearest(e)) - e).length for e in map(Vector, ghost.vertices[::20])]
    assert min(gaps) < 0.2 and np.ptp(ghost.vertices[:, 2]) > 1.2
    assert (rail.at(rail.nearest(highest)) - highest).length < 0.6
    assert (ghost.color, drawn().focus.note.is_warning) == (shapes.FITS, False)


def test_the_overlay_follows_each_kind_of_edit(wall):
    curve = api.add_rail([(0, 0, 0), (0, 0, 3.5)], "LADDER", parent=wall)
    assert layers()["ladder"].vertices[:, 0].max() == near(0.25)
    curve.parkour_rail.width = 0.8
    assert layers()["ladder"].vertices[:, 0].max() == near(0.4)
    wall.location.x += 1
    assert layers()["ladder"].vertices[:, 0].max() == near(1.4)
    shelf = block((0, 2), (-1, 0.15), (2, 2.1))
    assert {"faulty ladder", "rail faults"} <= layers().keys()
    bpy.data.objects.remove(shelf)
    assert "ladder" in layers()
    curve.parkour_rail.kind = "BAR"
    assert "unusable rails" in layers()
    curve.parkour_rail.kind = "PIPE"
    assert "pipe" in layers()
    curve.hide_set(True)
    assert layers() == {}


def problems():
    ops.climb_check()
    return [(each.title, each.name) for each in ui_settings().problems]


def test_the_check_lists_blocked_rails_exits_with_no_room_and_rails_that_are_not_used(wall):
    api.add_rail([(0, 0, 0), (0, 0, 3.5)], "LADDER")
    api.add_rail([(-5, -5, 2.6), (5, -5, 2.6)], "BAR")
    assert problems() == []
    block((-0.1, 0.1), (-5.5, -4.5), (0, 4), "Post")
    block((-1, 1), (0.15, 3), (4.2, 5), "Eaves")
    api.add_rail([(9, 0, 0), (9, 0, 3)], "PIPE").parkour_rail.kind = "BAR"
    found = dict(problems())
    assert found.keys() == {"Blocked rail", "No room to exit", "Unusable rail"}
    assert "'Bar' is blocked by 'Post'" in found["Blocked rail"]
    assert "'Ladder'" in found["No room to exit"]


@pytest.mark.parametrize(("reach", "is_listed"), [(4.5, False), (-2, True)])
def test_a_bar_that_runs_into_a_block_is_listed_only_if_most_of_it_is_lost(reach, is_listed):
    floor(), block((reach, 6), (-0.1, 0.1), (0, 2.4), "Fence")
    api.add_rail([(-5, 0, 2.6), (5, 0, 2.6)], "BAR")
    assert ["blocked by 'Fence'" in text for _, text in problems()] == [True] * is_listed


def test_a_ladder_that_faces_its_wall_is_fixed_by_turning_it(wall):
    api.add_rail([(0, 0, 0), (0, 0, 3.5)], "LADDER", (0, 1, 0))
    assert [title for title, _ in problems()] == ["Blocked rail"]
    ops.climb_fix(index=0)
    assert problems() == []
    assert read_rails()[0].normal[:] == near((0, -1, 0))
