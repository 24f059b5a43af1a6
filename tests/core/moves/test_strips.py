"""Balancing along thin tops, and sidling along narrow ledges."""

import math

import bpy
import pytest
from mathutils import Vector

from parkour_addon import api
from support.blockout import hold, prism, until
from support.buildings import FORWARD, Site, every_build, moves_in, names_in, without


def decks(site, length=6):
    site.solid((-2, 2), (-3, 0), (0, 4), "Near")
    site.solid((-2, 2), (length, length + 3), (0, 4), "Far")


def beam(site, width, length=6):
    decks(site, length)
    site.solid((-width / 2, width / 2), (0, length), (3.8, 4), "Beam")


def ledge(site, width):
    decks(site)
    site.solid((-0.3, width - 0.3), (0, 6), (3.9, 4), "Ledge")
    site.solid((-1, -0.3), (-1, 7), (0, 9), "Wall")


def stick(degrees):
    """To the right of forward."""
    return {"move": (math.sin(math.radians(degrees)), math.cos(math.radians(degrees)))}


def speed_of(frames):
    return (frames[-1].position - frames[0].position).length / (len(frames) - 1) * 60


@every_build
@pytest.mark.parametrize("width", [0.1, 0.25, 0.4])
@pytest.mark.parametrize("aside", [0, 0.17])
def test_a_beam_is_crossed_on_its_centre_line(build, degrees, width, aside):
    site = Site(build, degrees)
    beam(site, width)
    with api.Simulation(site.finish((aside, -2, 4), points=False)) as sim:
        frames = until(sim, lambda frame: site.local(frame).y > 7, **FORWARD)
    on_it = [frame for frame in frames if 1 < site.local(frame).y < 5]
    assert {frame.mode for frame in on_it} == {"BALANCE"} and frames[-1].mode == "GROUND"
    assert max(abs(site.local(frame).x) for frame in on_it) < 0.02
    assert speed_of(on_it) == pytest.approx(2.5, rel=0.02)
    assert moves_in(frames) == ["Balance"]


@pytest.mark.parametrize("inset", [0.15, 0.05, -0.05])
def test_the_corner_of_a_roof_is_no_beam(inset):
    decks(site := Site())
    with api.Simulation(site.finish((2 - inset, -inset, 4), points=False, edge_guard=False)) as sim:
        assert {frame.mode for frame in hold(sim, 0.2)} == {"GROUND"}


def test_a_wider_top_is_run_on():
    site = Site()
    beam(site, 0.5)
    with api.Simulation(site.finish((0, -2, 4), points=False)) as sim:
        assert not moves_in(until(sim, lambda frame: frame.position.y > 7, **FORWARD))


@pytest.mark.parametrize("profile", ["Parkour", "Platformer", "Souls", "First Person"])
@pytest.mark.parametrize(("angle", "follows"), [(55, True), (-55, True), (65, False), (-90, False)])
def test_it_follows_within_sixty_degrees_and_never_falls_off(profile, angle, follows):
    site = Site()
    beam(site, 0.2, 30)
    with api.Simulation(site.finish((0, 3, 4), 0, False, profile)) as sim:
        last = hold(sim, 1.5, **stick(angle))[-1]
    assert last.mode == "BALANCE" and abs(last.position.x) < 0.02
    assert (last.position.y > 4) if follows else (last.position.y == pytest.approx(3, abs=0.05))


@every_build
@pytest.mark.parametrize("thickness", [0.12, 0.38])
def test_it_rounds_a_parapets_corner(build, degrees, thickness):
    site = Site(build, degrees)
    site.roof(5, 1.3, thickness)
    half = thickness / 2
    with api.Simulation(site.finish((-3 + half, 3, 6.3), points=False)) as sim:
        frames = until(sim, lambda frame: site.local(frame).x > 0, **stick(45))
    assert {frame.mode for frame in frames} == {"BALANCE"}
    misses = (min(abs(p.x + 3 - half), abs(p.y - 6 + half)) for p in map(site.local, frames))
    assert max(misses) < max(half, 0.08)


def test_it_stops_at_the_end_of_a_beam_and_jumps_on_from_there():
    site = Site()
    decks(site, 8)
    site.solid((-0.1, 0.1), (0, 5), (3.8, 4), "Beam")
    with api.Simulation(site.finish((0, -2, 4), points=False)) as sim:
        assert 4.7 < hold(sim, 4, **FORWARD)[-1].position.y < 5
        frames = [sim.step(jump=True, **FORWARD), *hold(sim, 1.5)]
    assert moves_in(frames) == ["GapJump"] and frames[-1].position.y > 8


@pytest.mark.parametrize("shape", ["pipe", "ridge"])
def test_a_level_pipe_and_a_steep_roofs_ridge_are_balanced_on(shape):
    site = Site()
    decks(site)
    if shape == "pipe":
        bpy.ops.mesh.primitive_cylinder_add(radius=0.12, depth=6, vertices=16)
        bpy.context.object.location, bpy.context.object.rotation_euler.x = (0, 3, 3.88), math.pi / 2
    else:
        ridge = prism([(-2, 0), (2, 0), (0.08, 4), (-0.08, 4)], 6)
        ridge.location.y, ridge.rotation_euler.z = 3, math.pi / 2
    rig = site.finish((0, -2, 4), points=False)
    with api.Simulation(rig) as sim:
        assert moves_in(until(sim, lambda frame: frame.position.y > 7, **FORWARD)) == ["Balance"]
    assert "Balance" in names_in(api.find_route(rig, (0, 8, 4)))


@pytest.mark.parametrize("width", [0.1, 0.2, 0.4])
@pytest.mark.parametrize("gap", [1.5, 2.13, 3.46])
def test_a_gap_jump_lands_on_a_beam(width, gap):
    site = Site()
    site.solid((-2, 2), (-3, 0), (0, 4))
    site.solid((-4, 4), (gap, gap + width), (3.8, 4), "Beam")
    with api.Simulation(site.finish((0, -2, 4), points=False)) as sim:
        hold(sim, 1, **FORWARD)
        frames = [sim.step(jump=True, **FORWARD), *hold(sim, 2, **FORWARD)]
    assert moves_in(frames) == ["GapJump", "Balance"]
    assert frames[-1].position[1:] == pytest.approx((gap + width / 2, 4), abs=0.02)


@pytest.mark.parametrize("side", [-1, 1])
def test_drop_lowers_from_a_beam_on_the_side_that_is_faced(side):
    site = Site()
    beam(site, 0.2)
    with api.Simulation(site.finish((0, 3, 4))) as sim:
        hold(sim, 0.5, move=(side, 0))
        hang = until(sim, lambda frame: frame.state == "HANG", drop=True)[-1]
        assert hang.position.x * side > 0.2
        hold(sim, 0.1)
        until(sim, lambda frame: frame.mode == "BALANCE", **FORWARD)


@pytest.mark.parametrize("build", [lambda site: beam(site, 0.2), lambda site: ledge(site, 0.3)])
def test_drop_with_no_points_says_what_it_needs(build):
    build(site := Site())
    with api.Simulation(site.finish((0, 3, 4), points=False)) as sim:
        hold(sim, 0.5)
        assert sim.step(drop=True).refusal == "No climb point within 1.00 m to hang from"


@every_build
@pytest.mark.parametrize("width", [0.15, 0.3, 0.5])
def test_a_ledge_is_sidled_with_the_back_to_its_wall(build, degrees, width):
    site = Site(build, degrees)
    ledge(site, width)
    with api.Simulation(site.finish((0.1, -2, 4), points=False)) as sim:
        frames = until(sim, lambda frame: site.local(frame).y > 7, 12, **FORWARD)
    on_it = [frame for frame in frames if 1 < site.local(frame).y < 5]
    assert {frame.mode for frame in on_it} == {"SIDLE"} and frames[-1].mode == "GROUND"
    assert min(site.facing(frame).x for frame in on_it) > 0.99
    assert speed_of(on_it) == pytest.approx(0.8, rel=0.02)
    assert moves_in(frames) == ["Sidle"]


@every_build
@pytest.mark.parametrize("width", [0.16, 0.45])
@pytest.mark.parametrize("is_outer", [True, False])
def test_it_sidles_round_a_corner_and_stops_where_the_ledge_ends(build, degrees, width, is_outer):
    site = Site(build, degrees)
    if is_outer:
        site.solid((-4, 0), (-3, 2), (0, 9))
        site.solid((0, width), (-3, 2 + width), (3.9, 4))
        site.solid((-2, 0), (2, 2 + width), (3.9, 4))
    else:
        site.solid((-4, 0), (-3, 4), (0, 9))
        site.solid((0, 4), (2, 4), (0, 9))
        site.solid((0, width), (-3, 2), (3.9, 4))
        site.solid((width, 2), (2 - width, 2), (3.9, 4))
    with api.Simulation(site.finish((0.275, 0, 4), 0, points=False)) as sim:
        frames = hold(sim, 8, **FORWARD)
    side = -1 if is_outer else 1
    assert {frame.mode for frame in frames} == {"SIDLE"}
    assert (site.local(frames[-1]) - Vector((1.75 * side, 2 - 0.27 * side, 4))).length < 0.1


@pytest.mark.parametrize(("top", "move"), [(2.0, "ClimbUp"), (2.7, "IdleToHang")])
def test_jump_turns_on_a_ledge_and_takes_what_is_above(top, move):
    site = Site()
    site.solid((-3, 3), (0.3, 4), (0, 4 + top))
    site.solid((-3, 3), (0, 0.3), (3.9, 4))
    with api.Simulation(site.finish((0, 0.02, 4), 180)) as sim:
        hold(sim, 0.5)
        frames = [sim.step(jump=True), *hold(sim, 3)]
    assert moves_in(frames)[0] == move and frames[-1].position.z > 5


def test_jump_with_nothing_above_stays_on_the_ledge_and_says_why():
    ledge(site := Site(), 0.3)
    with api.Simulation(site.finish((0, 3, 4), points=False)) as sim:
        hold(sim, 0.5)
        frames = [sim.step(jump=True), *hold(sim, 1)]
    assert frames[0].refusal == "5.00 m high; ClimbUp allows 1.50 to 2.50"
    assert {frame.mode for frame in frames} == {"SIDLE"}


@every_build
@pytest.mark.parametrize("width", [0.16, 0.3, 0.45])
def test_a_ledge_is_mounted_and_lowered_from(build, degrees, width):
    site = Site(build, degrees)
    site.solid((-3, 3), (width, 4), (0, 9))
    site.solid((-3, 3), (0, width), (2.6, 2.7))
    with api.Simulation(site.finish((0, -0.6, 0))) as sim:
        sim.step(jump=True)
        frames = until(sim, lambda frame: frame.mode == "SIDLE", **FORWARD) + hold(sim, 0.6)
        frames += until(sim, lambda frame: frame.state == "HANG", drop=True)
    assert moves_in(frames) == ["MountLedge", "Sidle", "LedgeToHang"]


@every_build
@pytest.mark.parametrize(
    ("strip", "width", "move"), [(beam, 0.1, "Balance"), (ledge, 0.3, "Sidle")]
)
def test_the_check_agrees_with_play_about_a_strip(build, degrees, strip, width, move):
    site = Site(build, degrees)
    decks(site, 9)
    if strip is beam:
        site.solid((-width / 2, width / 2), (0, 9), (3.8, 4))
    else:
        site.solid((-0.3, width - 0.3), (0, 9), (3.9, 4))
        site.solid((-1, -0.3), (-1, 10), (0, 9))
    rig = site.finish((1, -2, 4), points=False)
    goal = api.check_level(rig, goals=[site.at(1, 11, 4)]).goals[0]
    assert goal.reached and move in names_in(goal.take)


def test_a_character_without_the_actions_does_not_balance():
    beam(site := Site(), 0.1)
    rig = without(site.finish((0, -2, 4), points=False), "Balance")
    with api.Simulation(rig) as sim:
        assert hold(sim, 2, **FORWARD)[-1].position.y < 0


@every_build
@pytest.mark.parametrize("rise", [0.2, 0.29, 0.31, 0.33, 0.5])
def test_it_goes_on_along_a_wall_after_a_pier(build, degrees, rise):
    site = Site(build, degrees)
    site.solid((-0.18, 0.18), (-4, 8), (0, 4))
    site.solid((-0.3, 0.3), (-0.3, 0.3), (0, 4 + rise), "Pier")
    with api.Simulation(site.finish((0, 0, 4 + rise), points=False)) as sim:
        end = site.local(hold(sim, 3, **FORWARD)[-1])
    assert end.y > 5 and end.z == pytest.approx(4, abs=0.01)
