"""What the overlay would draw, and when it is rebuilt."""

import time

import bpy
import numpy as np
import pytest

from parkour_addon import api
from parkour_addon.scene.features.editing import add_climb_point, link, set_mount
from parkour_addon.ui.climb import shapes
from parkour_addon.ui.climb.overlay import wanted_in
from parkour_addon.ui.climb.settings import ui_settings
from parkour_addon.ui.climb.survey import survey_of
from parkour_addon.ui.common.active import select_only
from parkour_addon.ui.play.session import PlaySession
from support.blockout import turn
from support.generated_walls import BUILDS, SHAPES, add_wall, shift_top
from support.scene_parts import add_box, add_floor


@pytest.fixture
def row():
    add_floor()
    wall = add_box("Wall", (0, 1, 1.25), (6, 2, 2.5))
    row = [add_climb_point((x, 0, 2.5), (0, -1, 0), x > 1, wall) for x in (-0.6, 0, 1.5)]
    link(row[0], row[1], "MOVE")
    link(row[1], row[2], "JUMP", two_way=False)
    return row


def drawn():
    """As a redraw does it: the survey works only if it says that it must."""
    scene, layer = bpy.context.scene, bpy.context.view_layer
    layer.update()
    survey, wanted = survey_of(scene, layer), wanted_in(layer)
    if not survey.is_ready(wanted):
        survey.prepare(scene, layer, wanted)
    return survey


def layers():
    return {layer.name: layer for layer in drawn().overview.layers}


@pytest.mark.smoke
def test_kinds_of_link_and_point_differ_in_shape_and_colour(row):
    found = layers()
    move, jump, arrows = found["two-way move"], found["one-way jump"], found["one-way jump arrows"]
    assert (move.color, jump.color) == (shapes.TWO_WAY, shapes.ONE_WAY)
    assert np.array_equal(move.vertices[1], move.vertices[2])  # solid
    assert np.linalg.norm(jump.vertices[1] - jump.vertices[2]) > 0.05  # dashed
    tip, barb = arrows.vertices[:2]
    assert 1.5 > tip[0] > barb[0] > 1.0
    assert "two-way move arrows" not in found
    assert np.ptp(found["mounts"].vertices[:, 2]) > np.ptp(found["points"].vertices[:, 2])
    base, end = found["normals"].vertices[:2]
    assert end - base == pytest.approx((0, -0.25, 0), abs=1e-5)


def test_a_link_goes_round_an_outer_corner(row):
    link(
        add_climb_point((2.5, 0, 2.5), (0, -1, 0)),
        add_climb_point((3, 0.5, 2.5), (1, 0, 0)),
        "MOVE",
    )
    bends = layers()["two-way move"].vertices[1::4]
    assert max(bends.tolist()) == pytest.approx((3.06, -0.06, 2.5), abs=1e-3)


@pytest.mark.parametrize("degrees", [0, 37])
@pytest.mark.parametrize("size", [1, 1.5])
@pytest.mark.parametrize("two_way", [True, False])
@pytest.mark.parametrize(("kind", "limit"), [("MOVE", 0.7), ("JUMP", 1.8)])
def test_a_link_longer_than_its_limit_is_drawn_as_broken(kind, limit, two_way, size, degrees):
    wall = add_box("Wall", (0, 1, 2), (9, 2, 4))
    api.add_character((0, -4, 0)).parkour.size = size
    a, b = (add_climb_point((x, 0, 4), (0, -1, 0), parent=wall) for x in (0, limit * size - 0.01))
    link(a, b, kind, two_way)
    turn([wall], degrees)
    sound = f"{'two' if two_way else 'one'}-way {kind.lower()}"
    assert layers().keys() & {sound, "broken"} == {sound}
    b.location.x += 0.02
    ui_settings().show_jumps = False  # a broken one is shown all the same
    assert layers().keys() & {sound, "broken"} == {"broken"}
    broken = layers()["broken"]
    assert broken.color == shapes.BROKEN
    assert np.linalg.norm(broken.vertices[3] - broken.vertices[4]) > 0.1  # snapped in two
    select_only([a])
    assert f"a {kind.title()} link allows {limit * size:.2f}" in str(drawn().faults)


def test_the_active_points_blocked_link_is_drawn_as_broken(row):
    add_box("Fin", (0.75, -1, 2), (0.1, 2, 4))
    select_only([row[1]])
    names = {layer.name for layer in drawn().focus.picture.layers}
    assert names & {"broken", "one-way jump", "two-way move"} == {"broken", "two-way move"}
    (fault,) = drawn().faults.values()
    assert "'Fin'" in fault


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("build", BUILDS)
def test_points_that_have_lost_their_edge_are_marked_until_they_are_mended(build, shape):
    add_floor()
    wall = add_wall(build, *shape)
    points = api.generate_climb_points()
    sound = {"two-way move", "normals", "mounts"}
    assert layers().keys() == sound
    shift_top(wall, -0.6)
    assert layers().keys() == {"stale points", "broken"}
    assert len(layers()["stale points"].vertices) == 4 * len(points)
    select_only(points[:1])
    assert "lost its edge" in drawn().focus.note.text
    bpy.ops.parkour.mend_climb_points()
    assert layers().keys() == sound


EDITS = {
    "move a point": lambda row: setattr(row[0].location, "x", -0.3),
    "move the wall": lambda row: setattr(row[0].parent.location, "z", 2),
    "delete": lambda row: bpy.data.objects.remove(row[0]),
    "hide": lambda row: row[0].hide_set(True),
    "hide the wall": lambda row: row[0].parent.hide_set(True),
    "link": lambda row: link(row[0], row[2]),
    "mount": lambda row: set_mount(row[:1], True),
    "kind": lambda row: (select_only(row[:1]), bpy.ops.parkour.climb_set_kind(kind="JUMP")),
    "hide jumps": lambda row: setattr(ui_settings(), "show_jumps", False),
}


@pytest.mark.parametrize("edit", EDITS)
def test_each_edit_shows(row, edit):
    before = {name: layer.vertices.tolist() for name, layer in layers().items()}
    EDITS[edit](row)
    assert {name: layer.vertices.tolist() for name, layer in layers().items()} != before


def test_points_follow_an_animated_wall(empty_scene, row):
    wall = row[0].parent
    for frame in (1, 11):
        wall.location.x = frame - 1
        wall.keyframe_insert("location", frame=frame)
    empty_scene.frame_set(1)
    assert drawn().places[:, 0].max() == pytest.approx(1.5)
    empty_scene.frame_set(11)
    assert drawn().places[:, 0].max() == pytest.approx(11.5)


def test_selecting_and_moving_other_things_rebuild_nothing(row):
    crate = add_box("Crate", (5, -5, 0.5))
    picture = drawn().overview
    select_only([row[0]])
    rules = drawn().rules
    select_only([row[1]])
    assert drawn().rules is rules
    row[1].select_set(False)
    crate.location.x = 6
    assert drawn().overview is picture


def test_placing_a_point_does_not_read_the_level_again(row):
    select_only([row[0]])
    rules = drawn().rules
    add_climb_point((2, 0, 2.5), (0, -1, 0), parent=row[0].parent)
    assert len(drawn().network.points) == 4
    assert drawn().rules is rules


def test_play_rebuilds_nothing(row):
    rig = api.add_character(location=(0, -4, 0))
    areas = (area for screen in bpy.data.screens for area in screen.areas)
    session = PlaySession(rig, next(a for a in areas if a.type == "VIEW_3D").spaces.active)
    try:
        survey = drawn()
        session.press("W")
        for step in range(20):
            session.advance(time.perf_counter() + step / 30)
            bpy.context.view_layer.update()
            assert survey.is_ready(wanted_in(bpy.context.view_layer))
        assert rig.location.y > -3.9
    finally:
        session.close()


@pytest.mark.smoke
def test_the_ghost_hangs_from_the_point_and_names_what_is_in_its_way(row):
    select_only([row[1]])
    focus = drawn().focus
    body = focus.picture.layers[-1].vertices
    assert (focus.note.text, focus.note.is_warning) == ("Fits, feet on the wall", False)
    assert body[:, 2].max() == pytest.approx(2.5, abs=0.12)
    assert body[:, 2].min() < 1.4
    assert body[:, 1].mean() < -0.15
    add_box("Pipe", (0, -0.4, 1.7), (3, 0.1, 0.1))
    assert drawn().focus.note.is_warning
    assert "'Pipe' is in the way" in drawn().focus.note.text


def test_the_ghost_says_when_a_point_floats(row):
    select_only([add_climb_point((0, -3, 2.5), (0, -1, 0))])
    assert "off the wall" in drawn().focus.note.text
