"""Levels on which a check can go wrong. Where Play gets somewhere, plain inputs show that first."""

import math
import random

import bpy
import pytest
from mathutils import Vector

from parkour_addon import api
from parkour_addon.core.sim.inputs import Inputs
from support.blockout import actions_in, block, character, floor, hold, turn, turned, until
from support.check_levels import all_that_is_said, goal, nothing_cached, texts
from support.judge import AT_THE_GOAL
from support.level_player import fresh_controller, play
from support.low_places import bent_duct, exported_links, modes_in, yard
from support.reached import assert_ends_at, assert_reached, replayed
from support.scene_parts import add_box
from support.seeded_levels import Level, Top, build

AHEAD = (0.0, 1.0)


def solids():
    return [each for each in bpy.context.scene.objects if each.type == "MESH" and not each.parent]


def assert_plain_jumps_land(rig, *tops):
    """On each in turn, by holding forward, pressing Jump once, and letting go on landing."""
    controller = fresh_controller(rig)
    forward = Inputs(move=AHEAD, shift=rig.parkour.shift_runs)

    def jump_from(state):
        inputs = [forward._replace(jump=True)]
        state = controller.advance(state, inputs[0])
        while not state.mode.contact and "respawn" not in state.events:
            inputs.append(forward)
            state = controller.advance(state, forward)
        for _ in range(90):
            inputs.append(Inputs())
            state = controller.advance(state, Inputs())
        return state, inputs

    state, script = controller.start, []
    for top in tops:
        for _ in range(90):
            end, inputs = jump_from(state)
            if end.is_on_foot and end.mode.node().name == top.name:
                break
            state = controller.advance(state, forward)
            script.append(forward)
        else:
            pytest.fail(f"No plain jump lands on '{top.name}'")
        state, script = end, script + inputs
    last = replayed(rig, script)[-1]
    assert last.state == "GROUND"
    assert (last.position - state.position).length < 0.01


@pytest.mark.parametrize(
    ("profile", "gap"),
    [
        *(("First Person", gap) for gap in (4.25, 6.5, 9)),
        *(("Platformer", gap) for gap in (4.25, 5, 5.75)),
        ("Souls", 3),
    ],
)
def test_a_roof_that_a_plain_jump_lands_on_is_reached(profile, gap):
    block((-3, 3), (-2, 4), (-8, 0), "Near")
    far = block((-3, 3), (4 + gap, 10 + gap), (-8, 0), "Far")
    rig = character()
    api.apply_profile(rig, profile)
    assert_plain_jumps_land(rig, far)
    assert_reached(rig, (0, 7 + gap, 0))


@pytest.mark.parametrize(("depth", "out", "down"), [(0.8, 2.64, 3.11), (1.2, 1.9, 3.1)])
@pytest.mark.parametrize("degrees", [0, 31])
def test_a_narrow_top_far_below_is_reached(depth, out, down, degrees):
    block((-3, 3), (-2, 4), (-8, 0), "Roof")
    top = block((-1.5, 1.5), (4 + out, 4 + out + depth), (-8, -down), "Top")
    turn(solids(), degrees)
    rig = character(degrees=degrees)
    assert_plain_jumps_land(rig, top)
    assert_reached(rig, turned((0, 4 + out + depth / 2, -down), degrees))


@pytest.mark.parametrize(("shift", "degrees"), [(0, 0), (0.1, 0), (0.25, 0), (0, 45), (0.37, 112)])
def test_posts_between_roofs_are_crossed_wherever_the_level_stands(shift, degrees):
    block((-2, 2), (-2, 2), (-8, 0), "Near")
    tops = [block((-0.2, 0.2), (y - 0.2, y + 0.2), (-8, 0), f"Post {y}") for y in (4, 6, 8, 10)]
    tops.append(block((-2, 2), (12, 16), (-8, 0), "Far"))
    turn(solids(), degrees)
    offset = Vector((shift, shift, 0))
    for each in solids():
        each.location += offset
    rig = character(offset, degrees)
    assert_plain_jumps_land(rig, *tops)
    assert_reached(rig, turned((0, 14, 0), degrees) + offset)


@pytest.mark.parametrize("degrees", [0, 23])
def test_a_mezzanine_that_is_open_underneath_is_reached_and_its_link_exported(tmp_path, degrees):
    floor(8)
    block((-2, 2), (3, 6), (2.0, 2.2), "Mezzanine")
    for x, y in (((-2.3, -2), (3, 6.3)), ((2, 2.3), (3, 6.3)), ((-2, 2), (6, 6.3))):
        block(x, y, (0, 6), "Wall")
    turn(solids(), degrees)
    rig = character(degrees=degrees)
    with api.Simulation(rig) as sim:
        until(sim, lambda frame: turned(frame.position, -degrees).y > 1.8, move=AHEAD)
        frames = hold(sim, 3, move=AHEAD, jump=True)
    assert actions_in(frames) == ["ClimbUp"]
    assert frames[-1].position.z == pytest.approx(2.2, abs=0.01)
    assert_reached(rig, turned((0, 4.5, 2.2), degrees))
    assert_reached(rig, turned((0, 4.5, 0), degrees))
    ends = [link["end_position"][2] for link in exported_links(tmp_path, "ClimbUp")]
    assert pytest.approx(2.2, abs=0.05) in ends


@pytest.mark.parametrize(("bar", "gap"), [(0.03, 0.05), (0.02, 0.03)])
@pytest.mark.parametrize("bars", ["across", "along"])
def test_a_grating_is_a_floor(bar, gap, bars):
    """It is too long to jump, and there is nothing under it."""
    block((-1, 1), (-1, 1), (-1, 0), "Near")
    block((-1, 1), (8, 10), (-1, 0), "Far")
    first, span = (1, 7) if bars == "across" else (-1, 2)
    for index in range(math.ceil(span / (bar + gap))):
        width = (low := first + index * (bar + gap), low + bar)
        block(*(((-1, 1), width) if bars == "across" else (width, (1, 8))), (-0.03, 0), "Bar")
    rig = character()
    with api.Simulation(rig) as sim:
        hold(sim, 0.2, move=AHEAD)
        frames = until(sim, lambda frame: frame.position.y > 8.5, move=AHEAD)
    assert {frame.state for frame in frames} == {"GROUND"}
    assert min(frame.velocity.y for frame in frames) > 0.9 * rig.parkour.run_speed
    assert_reached(rig, (0.013, 4.517, 0))
    assert {frame.state for frame in assert_reached(rig, (0, 9, 0)).frames} == {"GROUND"}


@pytest.mark.parametrize("degrees", [0, 29])
def test_a_spot_close_beside_reachable_ground_gets_one_answer(degrees):
    block((-3, 3), (-3, 3), (-1, 0), "Floor")
    block((-3, -1), (1, 3), (0, 6), "Tower")
    block((1, 3), (1, 1.1), (0, 6), "Screen")
    block((1, 1.1), (1, 3), (0, 6), "Screen")
    turn(solids(), degrees)
    rig = character(degrees=degrees)
    beside = [
        turned(spot, degrees)
        for out in (-0.6, -0.3, -0.15, -0.05, 0.05, 0.15, 0.3, 0.45, 0.6)
        # Past the floor's rim, into a solid, and behind a thin wall.
        for spot in ((0, -3 - out, 0), (-2, 1 + out, 0), (2, 1.05 + out, 0))
    ]
    report, answers = api.check_level(rig, goals=beside), set()
    for spot, checked in zip(beside, report.goals, strict=True):
        try:
            has_route = bool(api.find_route(rig, spot))
        except api.NoRoute:
            has_route = False
        said = (report.reachable(spot), checked.reached, checked.passed)
        assert said == (has_route,) * 3, turned(spot, -degrees)
        assert report.verdict(spot) == checked.verdict
        assert (checked.verdict == "REACHED") == has_route
        answers.add(has_route)
    assert answers == {True, False}


def tower_with_sills(last_hop):
    """Gives the character, and the middle of the tower's top."""
    top = 4.1 + last_hop
    floor(6)
    block((-1.5, 1.5), (2, 5), (0, top), "Tower")
    for height in (2.6, 4.1):
        block((-1.5, 1.5), (1.92, 2), (height - 0.1, height), "Sill")
    rig = character()
    api.generate_climb_points()
    return rig, (0, 3.5, top)


def test_sills_lead_up_a_tower_when_the_last_hop_is_short_enough():
    assert_reached(*tower_with_sills(1.75))


def test_a_last_hop_that_is_too_long_is_a_near_miss_with_its_length():
    rig, top = tower_with_sills(1.95)
    assert rig.parkour.jump_link_length == pytest.approx(1.8)
    report = api.check_level(rig, goals=[top])
    assert not report.passed
    assert any("15 cm too far" in text for text in texts(report, "NEAR_MISS"))
    assert "15 cm too far" in texts(report, "GOAL_UNREACHABLE")[0]


def test_a_huge_ground_gets_true_answers():
    """The benchmark holds how quickly."""
    floor(250)
    block((-1.5, 1.5), (10, 13), (0, 6), "Tower")
    rig = character()
    report = api.check_level(rig, goals=[(5, 0, 0), (0, 11.5, 6)])
    assert [each.verdict for each in report.goals] == ["REACHED", "OUT_OF_REACH"]
    assert [each.obstacle for each in report.findings if each.fails] == ["Tower"]
    assert report.reachable_area == pytest.approx(500 * 500, rel=0.01)
    assert report.reachable((-240, 240, 0))
    assert_ends_at(rig, api.find_route(rig, (5, 0, 0)), (5, 0, 0))
    with pytest.raises(api.NoRoute) as caught:
        api.find_route(rig, (0, 11.5, 6))
    assert caught.value.obstacle == "Tower"


@pytest.mark.parametrize(("radius", "faces_in"), [(100, False), (100, True), (500, True)])
def test_a_floor_inside_a_sky_sphere_is_checked_and_the_sphere_is_named(radius, faces_in):
    floor(10)
    bpy.ops.mesh.primitive_uv_sphere_add(radius=radius)
    sphere = bpy.context.object
    sphere.name = "Backdrop"
    if faces_in:
        sphere.data.flip_normals()
    report = api.check_level(character(), goals=[(8, 8, 0)])
    assert (report.passed, report.goals[0].verdict) == (True, "REACHED")
    assert report.reachable_area == pytest.approx(400, rel=0.1)
    assert texts(report, "TRAP") == texts(report, "UNREACHABLE") == []
    assert any("Backdrop" in notice for notice in report.notices)


@pytest.mark.parametrize("is_sealed", [True, False])
def test_an_attic_is_unreachable_ground_only_if_it_is_open(is_sealed):
    floor(8)
    block((-2, 2), (2, 6), (0, 5), "House")
    block((-2, 2), (2, 6), (7.2, 7.4), "Roof")
    sides = [((-2, -1.8), (2, 6)), ((1.8, 2), (2, 6)), ((-2, 2), (5.8, 6)), ((-2, 2), (2, 2.2))]
    for x, y in sides if is_sealed else sides[:-1]:
        block(x, y, (5, 7.2), "Attic Wall")
    report = api.check_level(character())
    assert not report.reachable((0, 4, 5))
    # The roof has 16 m² and the attic 13, less whatever margin is kept from rims and walls.
    assert (report.unreachable_area < 18) == is_sealed
    if is_sealed:
        assert [each.obstacle for each in report.findings if each.kind == "UNREACHABLE"] == ["Roof"]


@pytest.mark.parametrize(("radius", "height"), [(0.15, 0.4), (0.15, 1.1), (0.3, 1.0)])
@pytest.mark.parametrize("degrees", [0, 38])
def test_the_top_of_a_low_pipe_is_not_unreachable_ground(radius, height, degrees):
    floor(8)
    bpy.ops.mesh.primitive_cylinder_add(
        radius=radius, depth=10, location=(0, 3, height), rotation=(0, math.pi / 2, 0)
    )
    turn(solids(), degrees)
    report = api.check_level(character(degrees=degrees))
    assert report.reachable(turned((0, 6, 0), degrees))
    assert texts(report, "UNREACHABLE") == []


@pytest.mark.parametrize("degrees", [0, 11, 30, 45, 73])
def test_a_narrow_duct_with_bends_is_crouched_through_at_any_angle(degrees):
    yard()
    bent_duct()
    turn(solids(), degrees)
    rig = character(degrees=degrees)
    with api.Simulation(rig) as sim:
        for corner in ((-1.5, 2), (-1.5, 5.5), (1.5, 5.5), (1.5, 10)):
            spot = turned(corner, degrees)
            until(sim, lambda f, at=spot: (f.position - at).length < 0.1, goal=spot, crouch=True)
    assert "CROUCH" in modes_in(assert_reached(rig, spot).frames)


def leap_from_a_post(gap, input_smoothing):
    """Gives the character, a goal beyond the gap, and whether the test player gets there."""
    block((-0.3, 0.3), (-0.3, 0.3), (-8, 0), "Start")
    block((-1.5, 1.5), (0.3 + gap, 3.3 + gap), (-8, 0), "Far")
    rig = character(edge_guard=False, air_control=0, input_smoothing=input_smoothing)
    flag = goal("Flag", (0, 1.8 + gap, 0))
    tops = [Top("Start", Vector(), (0.3, 0.3)), Top("Far", flag.location.copy(), (1.5, 1.5))]
    return rig, flag, "Far" in play(Level(rig, [], tops, None, "Parkour"))


def test_a_gap_that_needs_more_speed_than_the_run_up_gives_is_a_close_call():
    """A bound allows for top speed. This character needs metres to get there, and has 0.6."""
    rig, flag, is_played = leap_from_a_post(4.4, input_smoothing=2)
    assert not is_played
    wanted, forbidden = api.check_level(rig), api.check_level(rig, forbidden=[flag])
    assert (wanted.passed, forbidden.passed) == (False, True)
    for report in (wanted, forbidden):
        assert (report.goals[0].verdict, report.goals[0].take) == ("CLOSE_CALL", None)
        assert report.verdict(flag.location) == "CLOSE_CALL"
        assert not report.reachable(flag.location)
        assert report.take_to(flag.location) is None
    calls = [each for each in forbidden.findings if each.kind == "CLOSE_CALL"]
    (call,) = (each for each in calls if each.subject == "Flag")
    assert not call.fails
    assert call.margin > 0
    with pytest.raises(api.NoRoute):
        api.find_route(rig, flag)


def test_a_wing_past_a_close_call_is_a_close_call_and_a_tower_in_it_is_out_of_reach():
    """Its floors are too large for a search to read from their own side alone."""
    rig, _, _ = leap_from_a_post(4.4, input_smoothing=2)
    block((-20, 20), (9, 49), (-8, 0.9), "Court")
    block((-1.5, 1.5), (7.7, 9), (-8, 0), "Path")
    block((-20, 20), (49, 89), (-8, 2), "Terrace")
    block((-20, 20), (89, 129), (-8, 12), "Tower")
    report = api.check_level(rig)
    listed = {
        (f.kind, name) for f in report.findings for name in ("Terrace", "Tower") if name in f.text
    }
    assert ("UNREACHABLE", "Tower") in listed and ("UNREACHABLE", "Terrace") not in listed
    spots = [(0, 30, 0.9), (0, 70, 2), (0, 110, 12)]
    assert list(map(report.verdict, spots)) == ["CLOSE_CALL", "CLOSE_CALL", "OUT_OF_REACH"]
    rig.parkour.input_smoothing = 0.1
    assert list(map(api.check_level(rig).verdict, spots)) == ["REACHED", "REACHED", "OUT_OF_REACH"]


@pytest.mark.parametrize(
    ("gap", "input_smoothing", "verdict"), [(4.4, 0.1, "REACHED"), (7, 2, "OUT_OF_REACH")]
)
def test_the_same_leap_is_no_close_call_with_a_quick_start_or_a_wide_gap(
    gap, input_smoothing, verdict
):
    rig, flag, is_played = leap_from_a_post(gap, input_smoothing)
    assert is_played == (verdict == "REACHED")
    report = api.check_level(rig, forbidden=[flag])
    assert report.goals[0].verdict == verdict
    assert texts(report, "CLOSE_CALL") == []


@pytest.mark.parametrize("seed", [1, 3, 9, 10, 17])  # one level for each profile
def test_the_take_of_a_goal_ends_there_when_it_is_replayed(seed):
    level = build(seed)
    report = api.check_level(level.rig, goals=level.goals)
    assert sum(checked.verdict == "REACHED" for checked in report.goals) >= 3
    for point, checked in zip(level.goals, report.goals, strict=True):
        if checked.verdict == "REACHED":
            assert_ends_at(level.rig, checked.take, point)
            assert (report.take_to(point).frames[-1].position - point).length <= AT_THE_GOAL
        else:
            assert checked.take is report.take_to(point) is None


class Editor:
    """Edits blocks on a floor at random, and keeps them clear of the character."""

    REACH = 12  # metres from the middle of the floor

    def __init__(self, seed):
        self.rng, self.blocks = random.Random(seed), []
        floor(self.REACH + 2)
        self.rig = character()
        for _ in range(10):
            self.add()

    def add(self):
        self.blocks.append(added := add_box("Block", (0, 0, 0)))
        added.rotation_euler.z = self.rng.choice((0, self.rng.uniform(0, math.tau)))
        self.resize(added)
        self.move(added)

    def move(self, moved=None):
        """Mostly next to another block, where it changes what can be reached."""
        moved, anchor = moved or self.rng.choice(self.blocks), self.rng.choice(self.blocks)
        spot = anchor.location.xy + self._spot(4) if self.rng.random() < 0.6 else self._spot()
        while (spot - self.rig.location.xy).length < 3:
            spot = self._spot()
        moved.location.xy = spot

    def resize(self, resized=None):
        resized, uniform = resized or self.rng.choice(self.blocks), self.rng.uniform
        resized.scale = (uniform(0.5, 3.5), uniform(0.5, 3.5), uniform(0.5, 5.5))
        resized.location.z = resized.scale.z / 2

    def delete(self):
        bpy.data.objects.remove(self.blocks.pop(self.rng.randrange(len(self.blocks))))

    def retag(self):
        tagged = self.rng.choice(self.blocks)
        tags = [tag for tag in ("", "NoClimb", "Kill", "Fence") if tag != tagged.parkour.tag]
        api.set_tag(tagged, self.rng.choice(tags))

    def move_the_start(self):
        """Onto the floor, or onto the highest block, from which more can be reached."""
        highest = max(self.blocks, key=lambda each: each.scale.z)
        spot = self._spot()
        while any((spot - each.location.xy).length < 3 for each in self.blocks):
            spot = self._spot()
        is_up = highest.parkour.tag != "Kill" and self.rng.random() < 0.4
        self.rig.location = self.top_of(highest) if is_up else spot.to_3d()

    def edit(self, name):
        """The character steps down first if the edit might bury it or take its ground away."""
        while self.rig.location.z and name != "move_the_start":
            self.move_the_start()
        getattr(self, name)()

    def top_of(self, solid):
        return (*solid.location.xy, solid.scale.z)

    def _spot(self, reach=REACH):
        return Vector((self.rng.uniform(-reach, reach), self.rng.uniform(-reach, reach)))


@pytest.mark.slow
def test_after_each_of_fifty_edits_the_check_equals_a_fresh_one():
    editor, seen = Editor(seed=13), []
    edits = (["add", "move", "resize", "delete", "retag", "move_the_start"] * 9)[:50]
    editor.rng.shuffle(edits)
    api.check_level(editor.rig)
    for number, name in enumerate(edits):
        editor.edit(name)
        tops = [editor.top_of(each) for each in editor.blocks]
        goals = {"goals": tops[::2], "forbidden": tops[1::2]}
        live = all_that_is_said(api.check_level(editor.rig, **goals))
        with nothing_cached():
            fresh = all_that_is_said(api.check_level(editor.rig, **goals))
        assert live == fresh, f"after edit {number}: {name}"
        seen.append(live)
    assert len(set(map(repr, seen))) > 20, "the edits change too little to show a stale result"
    assert {"REACHED", "OUT_OF_REACH"} <= {each for *_, verdicts in seen for each in verdicts}
