"""Ways that only a ray gets through, and ways that only a perfect or a steered jump takes."""

import json

import pytest
from mathutils import Vector

from parkour_addon import api
from parkour_addon.core.navigation.links import flood
from support.blockout import block, character, place, turn, turned
from support.check_levels import texts
from support.exchange_scenes import export_json
from support.judge import judge
from support.reached import assert_reached
from support.seeded_levels import build


def cell(degrees, spacing, is_crossed):
    """A closed room with a barred front, 1 m lower than the yard before it."""
    parts = [block((-3, 3), (-3, 2), (-2, 0), "Yard"), block((-3, 3), (2, 6), (-2, -1), "Cell")]
    parts += [block(x, (2, 6), (-2, 3), "Wall") for x in ((-3.2, -3), (3, 3.2))]
    parts += [block((-3.2, 3.2), (6, 6.2), (-2, 3), "Wall")]
    parts += [block((-3.2, 3.2), (1.9, 6.2), (3, 9), "Roof")]
    for count in range(int(6 / spacing) + 1):
        x, z = count * spacing - 3, min(3, count * spacing)
        parts.append(block((x - 0.01, x + 0.01), (1.98, 2), (0, 3), "Bar"))
        if is_crossed:
            parts.append(block((-3, 3), (1.98, 2), (z - 0.02, z), "Rail"))
    turn(parts, degrees)
    return character(degrees=degrees), turned((0, 4, -1), degrees)


@pytest.mark.parametrize("degrees", [0, 33])
@pytest.mark.parametrize(("spacing", "is_crossed"), [(0.2, False), (0.4, False), (0.45, True)])
def test_a_room_behind_bars_is_out_of_reach(degrees, spacing, is_crossed):
    rig, inside = cell(degrees, spacing, is_crossed)
    assert api.check_level(rig, forbidden=[inside]).goals[0].verdict == "OUT_OF_REACH"


@pytest.mark.parametrize("degrees", [0, 33])
def test_bars_that_the_body_fits_between_do_not_stop_it(degrees):
    rig, inside = cell(degrees, 0.7, False)
    assert api.check_level(rig, forbidden=[inside]).goals[0].verdict == "REACHED"


@pytest.mark.slow
@pytest.mark.parametrize("seed", [116, 651, 767, 972])
def test_a_jump_that_works_only_from_one_step_is_found(seed):
    assert [str(goal) for goal in judge(seed, mantles=False) if goal.faults] == []


def test_a_trap_says_whether_a_player_might_leave_it():
    """The far roof is 1 m lower, so some gaps can be crossed in one direction only."""
    block((-2, 2), (-2, 2), (-8, 0), "Start")
    far, rig, said = block((-2, 2), (0, 4), (-8, -1), "Far"), character(), set()
    api.apply_profile(rig, "Platformer")
    for gap in range(660, 690):
        far.location.y = 4 + gap / 100
        said.add(tuple(text.split(":")[0] for text in texts(api.check_level(rig), "TRAP")))
    assert said == {
        (),
        ("16 m² on 'Far' can be entered, and leaving it is a close call",),
        ("16 m² on 'Far' can be entered but not left",),
    }


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(10))
def test_the_exported_links_lead_to_the_floors_that_the_check_reaches(seed, tmp_path):
    level = build(seed)
    report = api.check_level(level.rig)
    reached = {t.name for t, g in zip(level.tops, level.goals, strict=True) if report.reachable(g)}
    path = export_json(tmp_path / "level.json", axes="BLENDER", traversal_links=True).path

    def place(link, end):
        """A hold goes by the top whose wall it is on."""
        position, is_hold = Vector(link[f"{end}_position"]), f"{end}_point" in link
        tops = [top for top in level.tops if top.distance(position) < 0.3]
        if is_hold:
            return f"{tops[0].name}'s holds"
        return min(tops, key=lambda top: abs(top.centre.z - position.z)).name

    links = json.loads(path.read_text())["traversal_links"]
    pairs = {(place(link, "start"), place(link, "end")) for link in links}
    joined = flood(["Start"], lambda name: {end for start, end in pairs if start == name})
    floors = {top.name for top in level.tops if not top.name.startswith("Post")}
    assert joined & floors == reached & floors


def steered_through(rig, points):
    """Runs at each point in turn, and jumps as the ground ends. Gives where it first lands."""
    with api.Simulation(rig) as sim:
        frame, left = sim.frame, [Vector(each).xy for each in points]
        for _ in range(240):
            if len(left) > 1 and (left[0] - frame.position.xy).length < 0.5:
                del left[0]
            way = (left[0] - frame.position.xy).normalized()
            frame = sim.step(move=way, jump=frame.state == "AIR")
            if "land" in frame.events:
                return frame.position
    raise AssertionError("It never landed.")


def platformer(location, degrees=0):
    rig = character(turned(location, degrees), degrees)
    api.apply_profile(rig, "Platformer")
    return rig


@pytest.mark.parametrize("degrees", [0, 28])
@pytest.mark.parametrize(("out", "drop"), [(0.5, 0), (1, 0), (1.5, 1)])
def test_a_jump_round_the_end_of_a_wall_is_found(out, drop, degrees):
    parts = [block((-4, 0), (-4, 0), (-1, 0)), block((-4, 0), (0.4, 4), (-1 - drop, -drop))]
    parts.append(block((-12, out), (0, 0.3), (-6, 8), "Fin"))
    way = [(out + 0.3, -0.3), (out + 0.3, 0.7), (-2, 1.5)]
    rig = platformer((-3, -1, 0))
    assert steered_through(rig, way).y > 0.4
    turn(parts, degrees)
    place(rig, turned((-3, -1, 0), degrees), degrees)
    assert_reached(rig, turned((-2, 2, -drop), degrees))


def test_a_wall_that_is_too_long_to_jump_round_is_out_of_reach():
    block((-4, 0), (-4, 0), (-1, 0))
    block((-4, 0), (0.4, 4), (-1, 0))
    block((-12, 5), (0, 0.3), (-6, 8), "Fin")
    assert api.check_level(platformer((-3, -1, 0))).verdict((-2, 2, 0)) == "OUT_OF_REACH"


def test_a_jump_between_staggered_walls_is_found():
    block((-3, 3), (-4, 0), (-1, 0))
    block((-3, 3), (3.2, 7), (-2, -1))
    block((-9, 0.2), (1, 1.2), (-6, 7))
    block((-0.2, 9), (2.3, 2.5), (-6, 7))
    rig = platformer((1, -3, 0))
    assert steered_through(rig, [(0.7, 1.3), (-0.7, 2), (-0.7, 5)]).y > 3
    assert_reached(rig, (0, 5, -1))


@pytest.mark.parametrize("degrees", [0, 51])
def test_a_floor_under_the_start_is_reached_by_steering_back(degrees):
    parts = [block((-3, 3), (-5, 0), (-0.3, 0)), block((-3, 3), (-5, -1.2), (-6, -5))]
    parts += [block((x, x + 0.2), (-5, -0.01), (-6, 5)) for x in (-3.2, 3)]
    turn([*parts, block((-3, 3), (-5.2, -5), (-6, 5))], degrees)
    assert_reached(platformer((0, -1, 0), degrees), turned((0, -3, -5), degrees))


@pytest.mark.parametrize("depth", [2, 4.5])
def test_a_room_that_is_left_by_a_slide_is_no_trap(depth):
    block((-6, 6), (-4, 5.1 + depth), (-1, 0))
    for x, z in (((-12, -1), (-1, 4)), ((1, 12), (-1, 4)), ((-1, 1), (0.9, 4))):
        block(x, (5, 5.1), z)
    report = api.check_level(character())
    assert report.reachable((0, 4.5 + depth, 0))
    assert texts(report, "TRAP") == []


def test_a_barred_window_is_no_close_call():
    block((-4, 4), (-4, 4), (-1, 0))
    for x, z in (((-12, -1), (-1, 6)), ((1, 12), (-1, 6)), ((-1, 1), (0, 1)), ((-1, 1), (2.9, 6))):
        block(x, (0, 0.3), z)
    for count in range(7):
        block((count * 0.3 - 0.92, count * 0.3 - 0.89), (0.13, 0.16), (1, 2.9), "Bar")
    assert api.check_level(character((0, -3, 0))).verdict((0, 3, 0)) == "OUT_OF_REACH"


def test_a_wall_under_a_mezzanine_is_not_blamed_for_it():
    block((-6, 6), (-4, 8), (-1, 0))
    block((-6, 6), (3, 8), (3, 3.2), "Mezzanine")
    block((-4, 4), (5, 5.1), (0, 3), "Partition")
    (text,) = texts(api.check_level(character(), goals=[(0, 6, 3.2)]), "GOAL_UNREACHABLE")
    assert "Mezzanine" in text
    assert "Partition" not in text


def test_shortening_a_wall_far_from_both_its_sides_is_noticed():
    block((-4, 0), (-4, 0), (-1, 0))
    block((-4, 0), (0.4, 4), (-1, 0))
    block((-24, 3.6), (0, 0.3), (-6, 8), "Fin")
    extension, rig = block((3.6, 14), (0, 0.3), (-6, 8)), platformer((-3, -1, 0))
    rig.parkour.run_speed = 9
    assert api.check_level(rig).verdict((-2, 2, 0)) == "OUT_OF_REACH"
    extension.parkour.collide = False
    assert api.check_level(rig).verdict((-2, 2, 0)) == "REACHED"


@pytest.mark.parametrize(("out", "verdict"), [(0, "REACHED"), (1, "OUT_OF_REACH")])
def test_a_little_air_control_gets_round_only_a_wall_that_ends_with_its_floor(out, verdict):
    block((-6, 6), (-4, 8), (-1, 0))
    block((-6 - out, 6 + out), (5, 5.1), (0, 6))
    assert api.check_level(character(), forbidden=[(0, 7, 0)]).goals[0].verdict == verdict
