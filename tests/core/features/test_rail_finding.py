"""What Generate takes for a ladder, a pipe, a bar, a zip line or a rope, and what it does not."""

import math

import bpy
import pytest
from mathutils import Matrix, Vector

from parkour_addon import api
from support.blockout import character, floor
from support.prop_building import CONSTRUCTIONS, Box, Tube, build
from support.rail_props import line_of, near, read_rails
from support.seeded_props import outcomes, rounded, spread, wall


@pytest.fixture(autouse=True)
def ground(request):
    if "seeded" not in request.node.name:
        floor(200)


def found(members, construction="merged", matrix=None):
    build(members, construction, matrix)
    api.generate_rails()
    return read_rails()


def kinds(members):
    return sorted(rail.kind for rail in found(members))


def ladder(count=10, spacing=0.3, width=0.5, lean=0.0, x=0.0):
    way = Vector((0, math.sin(math.radians(lean)), math.cos(math.radians(lean)))) * spacing
    feet = [Vector((x + side * width / 2, -0.2 - way.y * (count + 1), 0)) for side in (-1, 1)]
    rungs = [Tube([foot + way * (i + 1) for foot in feet], 0.03) for i in range(count)]
    return rungs + [Tube([foot, foot + way * (count + 1)], 0.05, 4) for foot in feet]


def upright(thickness=0.1, low=0.0, high=4.0, x=0.0, y=-0.2, sides=12):
    return [Tube([(x, y, low), (x, y, high)], thickness, sides)]


def lying(thickness=0.05, length=2.0, z=2.5, slope=0.0, y=-3.0):
    run, rise = (length * each(math.radians(slope)) for each in (math.cos, math.sin))
    return [Tube([(0, y, z), (run, y, z + rise)], thickness, 12)]


SAGGING = [(12 * t, -8, 7 - 3 * t - 2 * t * (1 - t)) for t in spread(0, 1, 0.1)]
ONE_OF_EACH = [
    wall(4),
    *ladder(),
    *upright(x=2),
    *lying(),
    Tube(SAGGING, 0.02),
    *upright(0.04, 1, 5, y=-5),
]


@pytest.mark.parametrize(
    ("construction", "size"),
    [*((each, 1) for each in CONSTRUCTIONS), ("merged", 0.3), ("merged", 4)],
)
def test_each_kind_has_its_line_side_and_section(construction, size):
    character((-5 * size, -5 * size, 0), size=size)
    matrix = Matrix.Rotation(0.7, 4, "Z") @ Matrix.Scale(size, 4)
    rails = found(ONE_OF_EACH, construction, matrix)
    assert len(rails) == 5
    rail = {each.kind: each.moved(matrix.inverted()) for each in rails}
    assert line_of(rail["LADDER"]) == near([(0, -0.2, 0.3), (0, -0.2, 3)], 0.02)
    assert line_of(rail["PIPE"]) == near([(2, -0.2, 0), (2, -0.2, 4)], 0.02)
    assert line_of(rail["ROPE"]) == near([(0, -5, 1), (0, -5, 5)], 0.02)
    assert sorted(line_of(rail["BAR"])) == near([(0, -3, 2.5), (2, -3, 2.5)], 0.02)
    cable = rail["ZIP_LINE"]
    assert [cable.line[0][:], cable.line[-1][:]] == near([SAGGING[0], SAGGING[-1]], 0.02)
    assert all((cable.at(cable.nearest(at)) - at).length < 0.02 for at in map(Vector, SAGGING))
    assert [rail[kind].normal[:] for kind in ("LADDER", "PIPE")] == near([(0, -1, 0)] * 2, 0.02)
    assert rail["LADDER"].width / size == pytest.approx(0.5, abs=0.06)
    radii = [rail[kind].radius / size for kind in ("LADDER", "PIPE", "BAR", "ZIP_LINE", "ROPE")]
    assert radii == near([0.015, 0.05, 0.025, 0.01, 0.02], 0.002)


LIMITS = {  # the kind, what is at a limit, and what is past it
    "rungs": ("LADDER", ladder(4), ladder(3)),
    "close rungs": ("LADDER", ladder(spacing=0.2), ladder(spacing=0.17)),
    "far rungs": ("LADDER", ladder(spacing=0.4), ladder(spacing=0.45)),
    "narrow ladder": ("LADDER", ladder(width=0.3), ladder(width=0.24)),
    "leaning ladder": ("LADDER", ladder(lean=25), ladder(lean=28)),
    "thin pipe": ("PIPE", upright(0.04), upright(0.035)),
    "thick pipe": ("PIPE", upright(0.25), upright(0.28)),
    "short pipe": ("PIPE", upright(high=2), upright(high=1.85)),
    "leaning pipe": ("PIPE", lying(0.1, 4, 0, 70), lying(0.1, 4, 0, 67)),
    "thin bar": ("BAR", lying(0.03), lying(0.025)),
    "thick bar": ("BAR", lying(0.15), lying(0.17)),
    "short bar": ("BAR", lying(length=0.6), lying(length=0.5)),
    "sloping bar": ("BAR", lying(slope=15), lying(slope=18)),
    "low bar": ("BAR", lying(z=2), lying(z=1.85)),
    "thick cable": ("ZIP_LINE", lying(0.08, 8, slope=20), lying(0.09, 8, slope=20)),
    "short cable": ("ZIP_LINE", lying(0.02, 5, slope=20), lying(0.02, 4.6, slope=20)),
    "gentle cable": ("ZIP_LINE", lying(0.02, 8, slope=3), lying(0.02, 8, slope=2)),
    "steep cable": ("ZIP_LINE", lying(0.02, 8, slope=45), lying(0.02, 8, slope=48)),
    "thick rope": ("ROPE", upright(0.08, 1), upright(0.09, 1)),
    "free rope": ("ROPE", upright(0.05, 0.1), upright(0.05, -0.3)),
}


@pytest.mark.parametrize("name", LIMITS)
def test_each_limit_holds_from_both_sides(name):
    kind, within, beyond = LIMITS[name]
    for turn in range(4):
        for x, members in ((0, within), (40, beyond)):
            place = Matrix.Translation((x + turn * 0.03, turn * 20, 0))
            build(members, "merged", place @ Matrix.Rotation(turn * math.pi / 8, 4, "Z"))
    api.generate_rails()
    assert [rail.line[0].x < 20 for rail in read_rails() if rail.kind == kind] == [True] * 4


def test_a_pipe_is_followed_round_its_bends():
    corners = [(0, -0.1, 0), (0, -0.1, 2), (0.4, -0.1, 2.3), (0.4, -0.1, 5)]
    line = rounded(corners, 0.1)
    (pipe,) = found([wall(5), Tube(line, 0.1)], "curves")
    assert max((pipe.at(pipe.nearest(each)) - each).length for each in line) < 0.05


def test_a_thin_pipe_that_ends_above_the_ground_is_no_rope_if_a_bracket_holds_it():
    bracket = Tube([(0, -0.4, 2), (0, 0, 2)], 0.02, 4)
    members = [wall(5), bracket, *upright(0.06, 0.5, y=-0.4), *upright(0.06, 0.5, x=2, y=-0.4)]
    rails = found(members)
    assert {rail.kind: round(rail.line[0].x) for rail in rails} == {"PIPE": 0, "ROPE": 2}


def test_a_pipe_in_a_corner_is_climbed_from_between_the_walls():
    (pipe,) = found([wall(5), Box((0.05, 3), (-3, 0), (0, 5)), *upright(y=-0.05)])
    assert pipe.normal[:] == near(Vector((-1, -1, 0)).normalized(), 0.01)


def test_ladders_side_by_side_are_each_found_and_their_sides_are_not():
    assert kinds([wall(4), *ladder(), *ladder(x=0.7), *ladder(x=-0.7)]) == ["LADDER"] * 3


def test_a_hollow_pipe_and_a_doubled_one_are_one_rail_of_the_outer_size():
    (pipe,) = found([*upright(0.2), *upright(0.18), *upright(0.2)], "objects")
    assert pipe.radius == pytest.approx(0.1, abs=0.002)


def test_a_pipe_whose_hidden_faces_were_deleted_is_found():
    vertices, faces = upright(0.12, y=-0.1)[0].geometry()
    front = [face for face in faces[:-2] if all(vertices[i].y < -0.06 for i in face)]
    (shell,) = build([wall(4)])
    mesh = bpy.data.meshes.new("Pipe")
    mesh.from_pydata(vertices, [], front)
    shell.users_collection[0].objects.link(bpy.data.objects.new("Pipe", mesh))
    assert len(front) < 12
    assert [each.parkour_rail.kind for each in api.generate_rails()] == ["PIPE"]


def test_a_pipe_that_is_fused_with_its_wall_is_found():
    assert [rail.kind for rail in found([wall(4), *upright(0.15, y=-0.06)], "union")] == ["PIPE"]


def test_slats_that_lie_flat_on_a_wall_are_a_ladder():
    slats = [Box((1, 1.5), (-0.03, 0), (z, z + 0.04)) for z in spread(0.3, 3.6, 0.3)]
    assert kinds([wall(4), *slats]) == ["LADDER"]


def test_a_ladder_with_one_upright_is_found():
    assert kinds([*ladder()[:-2], *upright(0.06, high=3.3)]) == ["LADDER"]


MODIFIERS = {
    "SUBSURF": {"levels": 2},
    "SOLIDIFY": {"thickness": 0.003},
    "REMESH": {"voxel_size": 0.01},
}


@pytest.mark.parametrize("kind", MODIFIERS)
def test_rails_outlast_a_modifier_that_rebuilds_the_surface(kind):
    (prop,) = build([*ladder(6), *upright(x=0.8, high=2.4), *lying(length=1, y=-1)], "bevelled")
    modifier = prop.modifiers.new(kind, kind)
    for name, value in MODIFIERS[kind].items():
        setattr(modifier, name, value)
    assert sorted(e.parkour_rail.kind for e in api.generate_rails()) == ["BAR", "LADDER", "PIPE"]


def test_a_pipe_through_a_balcony_is_a_rail_on_each_side_of_it():
    rails = found([wall(7), Box((-2, 2), (-1.5, 0), (3, 3.2)), *upright(high=7)])
    assert [[each.z for each in rail.line] for rail in rails] == near([(0, 3), (3.2, 7)], 0.02)


def test_a_pole_starts_at_the_ground_that_it_is_sunk_into():
    bpy.ops.mesh.primitive_plane_add(size=20, location=(0, 0, 10))
    (pole,) = found(upright(low=7, high=15))
    assert [each.z for each in pole.line] == near([10, 15], 0.02)


def test_only_the_part_of_a_bar_with_room_under_it_is_a_rail():
    (bar,) = found([*lying(length=6), Box((3, 7), (-4, -2), (0, 1.2))])
    assert sorted(each.x for each in bar.line) == near([0, 3], 0.1)


POSTS = [each for x in spread(0, 2.4, 0.4) for each in upright(0.05, 0, 3, x, -0.25, 4)]
NOT_RAILS = {
    "the end of a grille": [
        *POSTS,
        *lying(0.05, 2.4, 3, y=-0.25),
        *ladder(8, 0.35, 0.4, x=2.2)[:-2],
    ],
    "slats of a bridge": [each for y in spread(0, 1, 0.2) for each in lying(0.1, z=4 + y / 2, y=y)],
    "a sill": [wall(5), Box((0, 2), (-0.1, 0), (2.9, 3))],
    "a joist": [Box((-2, 4), (-5, -1), (2.525, 3)), *lying()],
    "a pipe inside a wall": [Box((-3, 3), (-3, 3), (-0.5, 5)), *upright(), *lying(y=1, z=3)],
    "a pilaster": [wall(5), *upright(0.2, y=-0.1, sides=4)],
    "a leg": [*upright(sides=4), Box((-2, 2), (-2, 2), (4, 4.3))],
    "a louvre": ladder(30, 0.1),
    "a window with glazing bars": [*ladder(), Box((-0.25, 0.25), (-0.203, -0.197), (0, 3.3))],
}


@pytest.mark.parametrize("name", NOT_RAILS)
def test_what_only_looks_like_a_rail_is_none(name):
    assert kinds(NOT_RAILS[name]) == []


def test_broken_geometry_beside_a_rail_does_no_harm():
    (broken,) = build([*lying(y=5), *lying(y=7), *lying(y=9)])
    for vertex, value in zip(
        broken.data.vertices[:][::24], (math.nan, math.inf, 1e30), strict=True
    ):
        vertex.co.x = value
    assert "PIPE" in kinds(upright())


@pytest.mark.slow
def test_200_seeded_props():
    results = outcomes(range(200))
    rails, others = ([e for e in results if e.is_rail is each] for each in (True, False))
    assert len(rails) == len(others) == 100
    assert len(missed := [each[:3] for each in rails if not each.is_right]) <= 5, missed
    assert len(taken := [each[:3] for each in others if not each.is_right]) <= 2, taken
