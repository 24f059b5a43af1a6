"""Ways that only a ray gets through, and ways that only a perfect jump takes."""

import json

import pytest
from mathutils import Vector

from parkour_addon import api
from parkour_addon.core.navigation.links import flood
from support.blockout import block, character, turn, turned
from support.check_levels import texts
from support.exchange_scenes import export_json
from support.judge import judge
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
    assert [str(goal) for goal in judge(seed) if goal.faults] == []


def test_a_trap_says_whether_a_player_might_leave_it():
    """The far roof is 1 m lower, so some gaps can be crossed in one direction only."""
    block((-2, 2), (-2, 2), (-8, 0), "Start")
    far, rig, said = block((-2, 2), (0, 4), (-8, -1), "Far"), character(), set()
    api.apply_profile(rig, "Platformer")
    for gap in range(420, 560, 4):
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
