"""Leaps to holds, post hops, mantles from the air, ejects and fatal falls."""

import pytest
from mathutils import Vector

from parkour_addon import api
from support.blockout import hold, until
from support.buildings import FORWARD, ONWARD, Site, every_build, moves_in, names_in, without


def jump_at(sim, site, short, **after):
    """Runs until the lip at y = 0 is this near, presses Jump, and plays on for three seconds."""
    until(sim, lambda frame: site.local(frame).y > -short, **FORWARD)
    return [sim.step(**ONWARD), *hold(sim, 3, **after)]


def roof(site):
    site.solid((-2, 2), (-5, 0), (0, 5), "Roof")


@every_build
@pytest.mark.parametrize(("across", "higher"), [(2.5, 1.5), (1.5, 3.2), (3.8, 1.8)])
@pytest.mark.parametrize("short", [1.2, 0.7, 0.3])
def test_jump_at_an_edge_leaps_and_catches_a_ledge(build, degrees, across, higher, short):
    roof(site := Site(build, degrees))
    site.solid((-2, 2), (across, across + 3), (0, 5 + higher), "Tower")
    with api.Simulation(site.finish((0.1, -4, 5))) as sim:
        frames = jump_at(sim, site, short)
    assert moves_in(frames) == ["Leap", "AirCatch"] and frames[-1].state == "HANG"


@pytest.mark.parametrize(
    ("across", "higher", "move"), [(2.5, 0.5, "GapJump"), (4.3, 2, "JumpDown"), (2, 4, "JumpDown")]
)
def test_a_landing_comes_before_a_leap_and_a_drop_after_it(across, higher, move):
    roof(site := Site())
    site.solid((-2, 2), (across, across + 3), (0, 5 + higher), "Tower")
    with api.Simulation(site.finish((0, -4, 5))) as sim:
        assert moves_in(jump_at(sim, site, 0.5))[0] == move


@every_build
@pytest.mark.parametrize(("across", "is_generated"), [(3, True), (5, False)])
def test_a_sill_that_only_a_leap_gets_to_has_points(build, degrees, across, is_generated):
    roof(site := Site(build, degrees))
    site.solid((-2, 2), (across, across + 3), (0, 14), "Tower")
    site.sills(across, (7,))
    with api.Simulation(site.finish((0, -4, 5))) as sim:
        points = [each for each in sim.runner.context.network.points if 6 < each.position.z < 8]
        assert bool(points) == is_generated == (jump_at(sim, site, 0.5)[-1].state == "HANG")


def posts(site, width, places):
    roof(site)
    for x, y, z in places:
        site.solid((x - width / 2, x + width / 2), (y - width / 2, y + width / 2), (0, z), "Post")


@every_build
@pytest.mark.parametrize("width", [0.26, 0.5, 0.8])
@pytest.mark.parametrize("place", [(0, 1.8, 5), (0.55, 3, 5.4), (-0.3, 3.6, 4)])
def test_a_post_hop_lands_on_the_middle(build, degrees, width, place):
    posts(site := Site(build, degrees), width, [place])
    with api.Simulation(site.finish((0, -4, 5), points=False)) as sim:
        frames = jump_at(sim, site, 0.6, **FORWARD)
    landed = next(frame for frame in frames if "land" in frame.events)
    assert moves_in(frames) == ["PostHop"]
    assert (site.local(landed) - Vector(place)).length < 0.03
    assert site.local(frames[-1]).z == pytest.approx(place[2], abs=0.01)


@pytest.mark.parametrize("is_waiting", [False, True])
def test_it_crouches_on_a_post_unless_the_next_press_is_waiting(is_waiting):
    posts(site := Site(), 0.4, [(0, 2, 5), (0, 4, 5)])
    with api.Simulation(site.finish((0, -4, 5), points=False)) as sim:
        until(sim, lambda frame: frame.position.y > -0.6, **FORWARD)
        sim.step(**ONWARD)
        until(sim, lambda frame: frame.position.y > 1.6, **FORWARD)
        sim.step(jump=is_waiting)
        until(sim, lambda frame: "land" in frame.events)
        frames = hold(sim, 0.2)
    assert (frames[0].action == "PostHop") == is_waiting
    assert (min(frame.pose.hips.z for frame in frames) < 0.65) != is_waiting


@every_build
@pytest.mark.parametrize(("rise", "mantles"), [(1.2, True), (1.9, True), (2.1, False)])
@pytest.mark.parametrize("depth", [0.3, 3])
def test_a_jump_that_falls_short_mantles_with_no_points(build, degrees, rise, mantles, depth):
    roof(site := Site(build, degrees))
    site.solid((-2, 2), (2, 2 + depth), (0, 5 + rise), "Tower")
    with api.Simulation(site.finish((0, -4, 5), points=False, edge_guard=False)) as sim:
        until(sim, lambda frame: site.local(frame).y > -0.4, **FORWARD)
        frames = until(sim, lambda frame: frame.state == "GROUND", **ONWARD)
    assert ("AirMantle" in moves_in(frames)) == mantles
    assert site.local(frames[-1]).z == pytest.approx((5 + rise) * mantles, abs=0.01)


@pytest.mark.parametrize("cause", ["released", "NoClimb", "roofed"])
def test_no_mantle_without_jump_or_without_a_top_to_take(cause):
    roof(site := Site())
    tower = site.solid((-2, 2), (2, 5), (0, 6.5), "Tower")
    api.set_tag(tower, "NoClimb" * (cause == "NoClimb"))
    if cause == "roofed":
        site.solid((-2, 2), (2, 5), (7.4, 8))
    with api.Simulation(site.finish((0, -4, 5), points=False, edge_guard=False)) as sim:
        until(sim, lambda frame: frame.position.y > -0.4, **FORWARD)
        frames = [sim.step(**ONWARD), *hold(sim, 2, jump=cause != "released", **FORWARD)]
    assert "AirMantle" not in moves_in(frames)


@pytest.mark.parametrize(
    ("points", "stick", "move"),
    [(True, 0, "AirCatch"), (True, 1, "AirMantle"), (False, 0, "AirMantle")],
)
def test_jump_alone_catches_a_hold_that_the_stick_mantles_past(points, stick, move):
    (site := Site()).solid((-2, 2), (0, 3), (0, 4))
    with api.Simulation(site.finish((0, -0.4, 3.6), points=points)) as sim:
        assert moves_in(hold(sim, 1, jump=True, move=(0, stick))) == [move]


def alley(site, width=None, height=0):
    site.solid((-2, 2), (0, 3), (0, 2.8), "Wall")
    if width:
        site.solid((-2, 2), (-width - 3, -width), (0, height), "Opposite")
    return site.finish((0, -0.6, 0))


def ejected(rig, **inputs):
    with api.Simulation(rig) as sim:
        until(sim, lambda frame: frame.state == "HANG", jump=True)
        hold(sim, 0.1)
        return [sim.step(**inputs), *hold(sim, 3)]


@every_build
@pytest.mark.parametrize(("width", "height"), [(2, 4.2), (3.4, 2.9)])
def test_an_eject_catches_a_hold_behind(build, degrees, width, height):
    frames = ejected(alley(site := Site(build, degrees), width, height), dodge=True)
    assert moves_in(frames) == ["Eject", "AirCatch"]
    assert frames[-1].state == "HANG" and site.facing(frames[-1]).y < -0.99


@every_build
def test_down_and_jump_ejects_onto_a_landing_behind(build, degrees):
    frames = ejected(alley(site := Site(build, degrees), 3.3, 1.3), move=(0, -1), jump=True)
    assert moves_in(frames) == ["Eject"] and site.local(frames[-1]).z == pytest.approx(
        1.3, abs=0.01
    )


def test_an_eject_with_nothing_to_aim_at_has_its_own_speed_and_height():
    flight = [frame for frame in ejected(alley(Site()), dodge=True) if frame.state == "AIR"]
    assert flight[5].velocity.xy[:] == pytest.approx((0, -3), abs=0.01)
    rise = max(frame.position.z for frame in flight) - flight[0].position.z
    assert rise == pytest.approx(0.8, abs=0.08)


def test_down_and_jump_takes_a_link_down_where_there_is_one():
    site = Site()
    site.solid((-3, 3), (0, 3), (0, 12))
    site.sills(0, (2.7, 4.0))
    with api.Simulation(site.finish((0, -0.7, 0))) as sim:
        hold(sim, 4, **ONWARD)
        hold(sim, 0.1)
        assert sim.step(move=(0, -1), jump=True).action == "HangHopDown"


@pytest.mark.parametrize(
    ("height", "limit", "dies"), [(9.9, 10, False), (10.2, 10, True), (40, 0, False)]
)
def test_a_fall_from_higher_than_the_limit_respawns(height, limit, dies):
    site = Site()
    site.solid((-2, 2), (-5, 0), (0, height))
    with api.Simulation(site.finish((0, -2, height), points=False, fatal_fall=limit)) as sim:
        frames = jump_at(sim, site, 0.5) + hold(sim, 1)
    assert any("respawn" in frame.events for frame in frames) == dies


@pytest.mark.parametrize("profile", ["Freerunner", "Platformer"])
def test_routes_and_the_check_count_a_fatal_fall_as_no_way(profile):
    site = Site()
    site.solid((-2, 2), (-5, 0), (0, 12), "Tower")
    rig = site.finish((0, -2, 12), points=False, profile=profile, fatal_fall=10)
    assert api.check_level(rig, forbidden=[(0, 5, 0)]).goals[0].verdict == "OUT_OF_REACH"
    with pytest.raises(api.NoRoute, match=r"a fall of over 10\.00 is fatal"):
        api.find_route(rig, (0, 5, 0))
    rig.parkour.fatal_fall = 0
    assert api.find_route(rig, (0, 5, 0))


@pytest.mark.parametrize("points", [False, True])
@pytest.mark.parametrize(("height", "survives"), [(11, True), (16, False)])
def test_the_hands_do_not_stop_a_fatal_fall(points, height, survives):
    (site := Site()).solid((-2, 2), (0, 3), (0, 4))
    rig = site.finish((0, -0.4, height), points=points, fatal_fall=10)
    with api.Simulation(rig) as sim:
        frames = hold(sim, 2.2, jump=True)
    assert bool(moves_in(frames)) == survives
    assert any("respawn" in frame.events for frame in frames) != survives


def test_the_check_finds_no_mantle_at_the_end_of_a_fatal_fall():
    site = Site()
    site.solid((-2, 2), (-4, 0), (0, 25), "Tower")
    site.solid((-2, 2), (9, 13), (0, 2.5), "Shed")
    rig = site.finish((0, -2, 25), profile="Freerunner")
    assert api.check_level(rig, forbidden=[(0, 11, 2.5)]).goals[0].verdict == "OUT_OF_REACH"


def test_a_character_without_the_action_jumps_down_as_before():
    roof(site := Site())
    site.solid((-2, 2), (2.5, 5), (0, 6.5), "Tower")
    with api.Simulation(without(site.finish((0, -4, 5)), "Leap")) as sim:
        assert moves_in(jump_at(sim, site, 0.5))[0] == "JumpDown"


def test_a_route_climbs_between_two_walls_by_ejects():
    site = Site()
    site.solid((-2, 2), (0, 3), (0, 5.6), "Near")
    site.solid((-2, 2), (-5, -2.6), (0, 12), "Opposite")
    site.sills(0, (2.8,))
    site.solid((-0.6, 0.6), (-2.6, -2.48), (4.1, 4.2), "Sill")
    rig = site.finish((0, -1.3, 0))
    api.add_climb_point((0, -2.48, 4.2), (0, 1, 0))
    names = names_in(api.find_route(rig, (0, 1.5, 5.6)))
    assert names.count("Eject") == 2 and names[-1] == "ClimbFromHang"
