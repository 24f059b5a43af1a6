"""The course's labels against the controller, played on the scene's own geometry."""

from itertools import product
from typing import NamedTuple

import bpy
import pytest
from mathutils import Vector

from parkour_addon import api
from parkour_addon.core.sim.context import CharacterContext
from parkour_addon.core.sim.controller import Controller
from parkour_addon.core.sim.inputs import Inputs
from parkour_addon.scene.run.compiling import compile_run
from support.blockout import actions_in, until

AHEAD = Vector((0, 1, 0))


class Lane(NamedTuple):
    """Read from what a user sees. In metres."""

    name: str
    length: float
    verdict: str
    start: Vector  # at its label
    corners: list[Vector]
    holds: list[Vector]
    rail: list[Vector]  # its line, if it has one

    @property
    def is_possible(self):
        return not self.verdict.startswith("Too ")

    @property
    def is_gap(self):
        return (
            "Gap" in self.name or self.name.startswith(("Post", "Leap", "Swing")) or self.is_strip
        )

    @property
    def is_strip(self):
        return self.name.startswith(("Beam", "Ledge"))

    @property
    def is_low(self):
        return self.name.startswith(("Opening", "Duct"))

    def rows(self):
        """The different places along the lane at which it has corners."""
        return sorted({round(corner.y, 4) for corner in self.corners})

    def height_at(self, y):
        top = max(corner.z for corner in self.corners if abs(corner.y - y) < 1e-3)
        return top - self.start.z

    def measured(self):
        rows = self.rows()
        if self.is_strip:  # the only part whose underside is off the floor
            top = self.height_at(rows[-1])
            under = [each.x for each in self.corners if 1e-3 < each.z - self.start.z < top - 1e-3]
            return max(under) - min(under)
        if self.name.startswith("Table"):
            return rows[-1] - rows[0]
        if self.rail:
            return rows[-2] - self.rail[0].y if self.is_gap else self.rail[0].z - self.start.z
        if self.is_gap:
            return rows[-2] - rows[-3]
        if len(self.holds) == 2:
            return (self.holds[1] - self.holds[0]).length
        if self.holds:
            return self.holds[0].z - self.start.z
        if self.is_low:
            return sorted({round(corner.z - self.start.z, 4) for corner in self.corners})[1]
        return self.height_at(rows[0])


def add_lanes():
    bpy.ops.parkour.add_metrics_course()
    bpy.context.view_layer.update()
    scale = bpy.context.scene.unit_settings.scale_length
    lanes = []
    for label in (obj for obj in bpy.data.objects if obj.name.endswith(" Label")):
        solid, (length, verdict) = label.parent, label.data.body.split("\n")
        corners = [solid.matrix_world @ vertex.co * scale for vertex in solid.data.vertices]
        start = label.matrix_world.translation * scale
        start.z = min(corner.z for corner in corners)
        points = (child for child in solid.children if child.type == "EMPTY")
        holds = [point.matrix_world.translation * scale for point in points]
        start.x = holds[0].x if holds else start.x
        rail = [
            curve.matrix_world @ point.co.xyz * scale
            for curve in solid.children_recursive
            if curve.parkour_rail.is_rail
            for point in curve.data.splines[0].points
        ]
        lanes.append(Lane(solid.name, float(length[:-2]), verdict, start, corners, holds, rail))
    return lanes


def ways_through(body, lane):
    """Presses Jump at every step of a run at the lane, and names what began each success."""
    settings, rows = body.settings, lane.rows()
    run = Inputs(move=(0, 1), shift=settings.shift_runs != lane.name.startswith("Duct"))
    finish = rows[-1 if lane.is_low else -2]
    top = lane.start.z + lane.height_at(rows[-1] if lane.is_strip else finish)
    is_crossed = lane.name.startswith(("Wall", "Table")) or lane.is_low
    least_z = lane.start.z if is_crossed else top
    controller = Controller(body, lane.start - AHEAD * settings.size, AHEAD)

    def is_done(state):
        if state.name == "HANG" and not lane.rail:
            return (body.network.points[state.mode.point].position - lane.holds[-1]).length < 1e-3
        stands = state.name == "GROUND" or "land" in state.events
        is_there = state.position.y > finish and state.position.z > least_z - 0.05 * settings.size
        return stands and is_there and not lane.holds

    def after_press(state, inputs):
        moves, on_ground, on_the_rail = [], 0, 0
        while on_ground < 25 and not is_done(state):
            if state.name == "HANG" and lane.rail:
                # A climber lets go of Jump, and a swinger holds it until there is a landing.
                inputs, on_the_rail = run._replace(jump=lane.is_gap), on_the_rail + 1
                if on_the_rail > 480:
                    return None
            elif state.name == "HANG":
                if len(lane.holds) < 2 or moves[-1] == "hop":
                    return None
                moves.append("hop")
                way = lane.holds[1] - lane.holds[0]
                state = controller.advance(state, Inputs())
                inputs = Inputs(move=way.xz.normalized()[:], jump=True)
            state = controller.advance(state, inputs)
            moves += [state.action] if state.action else ["Jump"] * ("jump" in state.events)
            is_stuck = state.name == "GROUND" and state.velocity.length < 0.01
            on_ground += state.mode.name == "GROUND" or is_stuck
            has_fallen = lane.is_gap and state.position.z < lane.start.z + 0.3 * settings.size
            if has_fallen or ("land" in state.events and state.position.z < lane.start.z + 0.01):
                break
        return moves if is_done(state) else None

    face = rows[2] if lane.is_strip else rows[-3] if lane.is_gap else rows[0]
    flight = settings.run_speed * (2 * settings.jump_height / settings.gravity) ** 0.5
    states, in_air = [controller.start], 0
    while in_air < 15 and not is_done(states[-1]):
        states.append(controller.advance(states[-1], run))
        in_air += states[-1].name != "GROUND"
        if len(states) > 30 and states[-1].velocity.length < 0.01:
            break
    if is_done(states[-1]):
        yield ["Walk", *(state.action for state in states)]
    near = [state for state in states if state.position.y > face - flight - settings.size / 2]
    presses = [run._replace(jump=True), *[run._replace(dodge=True)] * bool(settings.roll_lift)]
    presses += [run._replace(crouch=True)] * lane.is_low
    for press, state in product(presses, reversed(near)):
        if moves := after_press(state, press):
            yield moves


def check(rig):
    lanes, run = add_lanes(), compile_run(rig)
    body = CharacterContext(run.character, run.world, run.climbing.network)
    for lane in lanes:
        assert lane.measured() == pytest.approx(lane.length, abs=1e-3), lane.name
        ways = ways_through(body, lane)
        if lane.is_possible:
            assert any(lane.verdict in moves for moves in ways), f"{lane.name}: {lane.verdict}"
        else:
            assert next(ways, None) is None, lane.name
    assert not run.notices
    return {lane.name: lane.verdict for lane in lanes}


def action_index(rig, name):
    return [slot.action.name for slot in rig.parkour.actions].index(name)


def test_the_default_character_does_all_that_is_labelled_possible_and_nothing_else():
    rig = api.add_character()
    rig.parkour.ray_source = "CACHED"
    expected = {
        "Box 0.30": "Walk",
        "Box 0.80": "StepUp",
        "Box 1.50": "JumpUp",
        "Box 2.50": "ClimbUp",
        "Box 2.60": "Too high",
        "Wall 1.50": "VaultOver",
        "Wall 2.50": "ClimbOver",
        "Wall 2.60": "Too high",
        "Beam 0.10": "Balance",
        "Ledge 0.15": "Sidle",
        "Post 4.00": "PostHop",
        "Leap to a Hold 4.00": "Leap",
        "Wall Tagged Fence 1.50": "VaultFence",
        "Level Gap 4.00": "GapJump",
        "Level Gap 4.31": "AirMantle",
        "Level Gap 4.58": "Too far",
        "Hold 2.85": "IdleToHang",
        "Hop Across 1.80": "HangHopRight",
        "Hop Up 1.80": "HangHopUp",
        "Hop Up 1.90": "Too far",
        "Foot of a Ladder 2.80": "Ladder",
        "Foot of a Ladder 2.90": "Too high",
        "Foot of a Pipe 2.80": "Pipe",
        "Swing from a Bar 4.00": "Bar",
        "Swing from a Bar 4.10": "Too far",
    }
    assert expected.items() <= check(rig).items()

    # Play casts into the live scene, where the lettering is in the way of its rays.
    rig.parkour.ray_source = "SCENE"
    start = bpy.data.objects["Box 2.50"].location - AHEAD * 1.6
    with api.Simulation(rig, start=(start, (0, 1))) as sim:
        frames = until(sim, lambda frame: "exit:ACTION" in frame.events, jump=True)
    assert actions_in(frames) == ["ClimbUp"]
    assert frames[-1].position.z == pytest.approx(2.5, abs=0.01)


def test_a_small_platformer_in_a_centimetre_scene_gets_the_limits_of_its_jump(empty_scene):
    empty_scene.unit_settings.scale_length = 0.01
    empty_scene.cursor.location = (300, -200, 150)
    rig = api.add_character()
    rig.scale *= 2 / 3
    bpy.context.view_layer.update()
    api.apply_profile(rig, "Platformer")
    rig.parkour.actions.remove(action_index(rig, "AirMantle"))
    labels = check(rig)
    assert labels["Box 1.66"] == "ClimbUp"
    (gap,) = (name for name in labels if name.startswith("Level Gap") and labels[name] == "Jump")
    # 5 m/s for 0.2 s of grace and 1.02 s of flight, and a little for the capsule's round foot.
    assert float(gap.split()[-1]) == pytest.approx(6.4 * 2 / 3, abs=0.25)


def test_a_hole_between_two_bands_and_a_tagged_action_get_lanes_of_their_own():
    rig = api.add_character()
    api.apply_profile(rig, "Souls")
    actions = rig.parkour.actions
    actions[action_index(rig, "VaultFence")].action.obstacle_tag = "Rail"
    for name in ("JumpUp", "VaultOver", "HangHopUp", "AirMantle"):
        actions.remove(action_index(rig, name))
    labels = check(rig)
    boxes = {name: verdict for name, verdict in labels.items() if name.startswith("Box")}
    assert list(boxes.values()) == ["Walk", "StepUp", "Too high", "ClimbUp", "Too high"]
    assert labels["Wall Tagged Rail 1.50"] == "VaultFence"
    assert [labels[name] for name in labels if name.startswith("Hop Up")] == ["Too far"]


@pytest.mark.smoke
def test_a_character_with_no_actions_still_gets_a_course_and_is_left_alone():
    rig = api.add_character(location=(1, 2, 0))
    rig.parkour.actions.clear()
    verdicts = {lane.verdict for lane in add_lanes()}
    assert verdicts == {"Walk", "Jump", "Too high", "Too far"}
    assert rig.location[:] == (1, 2, 0)


def test_a_missing_or_broken_character_is_named_and_nothing_is_added():
    with pytest.raises(RuntimeError, match="Add a character first"):
        bpy.ops.parkour.add_metrics_course()
    api.add_character().parkour.capsule_radius = 1
    before = bpy.data.objects.keys(), bpy.data.collections.keys()
    with pytest.raises(RuntimeError, match="wider than it is high"):
        bpy.ops.parkour.add_metrics_course()
    assert (bpy.data.objects.keys(), bpy.data.collections.keys()) == before


def test_a_freerunner_gets_lanes_for_the_moves_on_walls():
    rig = api.add_character()
    api.apply_profile(rig, "Freerunner")
    kept = ("Jump", "AirMantle", "WallRun", "WallRunUp", "WallJump")
    for name in {slot.action.name for slot in rig.parkour.actions} - {*kept}:
        rig.parkour.actions.remove(action_index(rig, name))
    lanes = add_lanes()

    def limits(title):
        own = sorted((e.length, e.is_possible) for e in lanes if e.name.startswith(title))
        assert [is_possible for _, is_possible in own] == [True, False]
        return own[0][0]

    assert limits("Wall to Run Up") == 3.5
    # A jump, a wall jump and a mantle.
    assert limits("Slab After a Wall Jump") == pytest.approx(0.8 + 1.0 + 1.2, abs=0.06)
    # A jump to near its top, a whole run, a fall of 1.7 m from 1.4 m/s, and the mantle's reach.
    assert limits("Gap Along a Wall") == pytest.approx(-0.4 + 1.5 + 5.82 + 2.15 + 0.5, abs=0.2)
