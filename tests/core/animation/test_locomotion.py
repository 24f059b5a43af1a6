"""Walking, running, starting, stopping and turning, measured on the evaluated armature."""

import math
from itertools import groupby, pairwise

import pytest
from mathutils import Vector

from parkour_addon import api
from support.blockout import actions_in, block, character, floor, hold, hold_jump, prism, until
from support.motion_limits import LIMBS, Recording

FEET = ("left_foot", "right_foot")
# Of captured motion: a cycle's seconds, the hips' bob, and the ranges of knee and elbow.
CAPTURED = {"walk": (1.03, 0.08, (15, 73), (15, 58)), "run": (0.70, 0.10, (15, 134), (72, 125))}


def record(script, solids=None, start=(0, 0, 0), **settings):
    solids = solids or [floor()]
    rig = character(start, **settings)
    with api.Simulation(rig) as sim:
        recording = Recording(sim, rig, solids)
        for seconds, inputs in script:
            hold(recording, seconds, **inputs)
    return recording


def bends(recording, limb, indices):
    joints = ([recording.head(index, role) for role in LIMBS[limb]] for index in indices)
    return [math.degrees((middle - root).angle(end - middle)) for root, middle, end in joints]


def skating(recording):
    """The furthest that a sole moves along the floor while it is on it."""
    worst = 0.0
    for foot in FEET:
        slid = 0.0
        for before, after in pairwise(recording.pad(i, foot) for i in range(len(recording.frames))):
            slid = slid + (after - before).xy.length if max(before.z, after.z) < 0.002 else 0.0
            worst = max(worst, slid)
    return worst


def lean(recording, index):
    return (recording.head(index, "neck") - recording.head(index, "hips")).normalized()


@pytest.mark.parametrize("gait", CAPTURED)
def test_the_cycles_are_within_a_quarter_of_captured_ones(gait):
    recording = record([(5, {"move": (0, 1), "shift": gait == "walk"})])
    steady = range(90, 300)
    ahead = [recording.head(i, "left_foot").y - recording.head(i, "right_foot").y for i in steady]
    passes = [index for index, (a, b) in enumerate(pairwise(ahead)) if a < 0 <= b]
    heights = [recording.head(index, "hips").z for index in steady]
    seconds, bob, knee, elbow = CAPTURED[gait]
    assert (passes[-1] - passes[0]) / (len(passes) - 1) / 60 == pytest.approx(seconds, rel=0.25)
    assert max(heights) - min(heights) == pytest.approx(bob, rel=0.25)
    for limb, (least, most) in (("left_foot", knee), ("left_hand", elbow)):
        angles = bends(recording, limb, steady)
        assert max(angles) - min(angles) == pytest.approx(most - least, rel=0.25), limb
        assert max(angles) == pytest.approx(most, rel=0.25), limb
    airborne = sum(min(recording.pad(i, foot).z for foot in FEET) > 0.02 for i in steady)
    assert (airborne > 40) if gait == "run" else (airborne == 0)


SCRIPTS = {
    "walk and stop": [(0.2, {}), (1.7, {"move": (0, 1), "shift": True}), (1.2, {})],
    "run and stop": [(0.2, {}), (1.3, {"move": (0, 1)}), (1.2, {})],
    "jog": [(2.5, {"move": (0, 0.6)})],
    "creep": [(2.5, {"move": (0, 0.12)})],
    "circle": [(3, {"move": (0, 1), "look": (2, 0)})],
    "double back": [(1, {"move": (0, 1)}), (1, {"move": (0, -1)})],
}


@pytest.mark.parametrize("name", SCRIPTS)
def test_feet_do_not_skate(name):
    recording = record(SCRIPTS[name])
    assert skating(recording) < 0.02
    recording.check()


def test_a_turn_on_the_spot_is_stepped_round():
    script = [(1.5, {"look": (1.5, 0)}), (1.2, {})]
    recording = record(script, camera_mode="FIRST_PERSON")
    assert skating(recording) < 0.02
    across = recording.pad(-1, "right_foot") - recording.pad(-1, "left_foot")
    assert abs(across.normalized().xy.dot(recording.frames[-1].facing)) < 0.4


def test_the_body_leans_into_starts_and_turns():
    recording = record([(1.5, {"move": (0, 1)}), (1.5, {"move": (0, 1), "look": (2, 0)})])
    assert lean(recording, 10).y > lean(recording, 85).y + 0.08
    facing = recording.frames[-1].facing
    assert lean(recording, -1).dot(Vector((facing.y, -facing.x, 0))) > 0.1


def test_the_idle_breathes():
    recording = record([(3.6, {})])
    heads = [recording.head(index, "head") for index in range(216)]
    assert 0.01 < max((head - heads[0]).length for head in heads) < 0.06


@pytest.mark.parametrize("shift", [False, True])
@pytest.mark.parametrize("ground", ["ramp", "stairs"])
def test_feet_stay_out_of_stairs_and_slopes(ground, shift):
    if ground == "ramp":
        solids = [prism([(0, 0), (3, 1.4), (9, 1.4), (9, 0)])]
    else:
        solids = [block((-4, 4), (i * 0.35, 9), (0, 0.175 * (i + 1))) for i in range(8)]
    seconds = 3.5 if shift else 1.2
    script = [(seconds, {"move": (0, way), "shift": shift}) for way in (1, -1)]
    record(script, [floor(), *solids], (0, -1, 0)).check()


def longest_off_the_ground(recording):
    """In frames, for the balls of both feet at once."""
    is_off = (recording.sole_gap(index) > 0.02 for index in range(len(recording.frames)))
    return max((len(list(run)) for off, run in groupby(is_off) if off), default=0)


def test_a_runner_lands_on_the_treads_and_never_on_tiptoe_at_their_edges():
    solids = [floor(), *(block((-4, 4), (i * 0.37, 9), (0, 0.2 * (i + 1))) for i in range(10))]
    for start in range(6):
        recording = record([(1.2, {"move": (0, 1)})], solids, (0, -1.5 - start * 0.06, 0))
        assert longest_off_the_ground(recording) <= 18, "one flight, and not two"


@pytest.mark.parametrize("start", [-0.2, -0.1, 0.0, 0.1])
def test_a_foot_on_a_ridge_stands_on_its_ball(start):
    solids = [prism([(-3, 0), (0, 1.73), (3, 0)])]
    script = [(0.3, {}), (0.8, {"move": (0, 0.5), "shift": True})]
    assert longest_off_the_ground(record(script, solids, (0, start, 1.75))) <= 5


def test_standing_across_a_slope_puts_both_feet_on_it():
    solids = [prism([(-3, 0), (3, 2.4), (3, 0)])]
    recording = record([(0.4, {"move": (1, 0), "shift": True}), (1.5, {})], solids, (0, 0, 1.2))
    for foot in FEET:
        sole = recording.pad(-1, foot)
        assert sole.z == pytest.approx(1.2 + 0.4 * sole.y, abs=0.01)


def test_an_action_starts_on_the_foot_that_is_ready():
    solids, leads = [floor(), block((-4, 4), (0, 3), (0, 0.6))], set()
    rig = character()
    for distance in (4.0, 4.6, 5.2, 5.8, 6.4, 7.0):
        rig.location.y = -distance
        with api.Simulation(rig) as sim:
            hold_jump(sim)
            recording = Recording(sim, rig, solids)
            entry = len(until(recording, lambda frame: frame.action, move=(0, 1), jump=True))
            top = until(recording, lambda f: any(target.z > 0.5 for _, target in f.contacts))[-1]
        lead = next(limb for limb, target in top.contacts if target.z > 0.5)
        other = FEET[lead == "left_foot"]
        # The foot that pushes off is the one coming down, so the leading one is behind it.
        assert recording.pad(entry + 3, other).z < recording.pad(entry + 3, lead).z + 0.15
        leads.add(lead)
    assert leads == set(FEET)


def test_a_vault_a_jump_up_and_a_gap_jump_flow_without_a_pause():
    solids = [block((-4, 4), (-9, 9), (-3, 0)), block((-4, 4), (0, 0.1), (0, 1))]
    solids += [block((-4, 4), (5, 9), (0, 1.1)), block((-4, 4), (12, 30), (-3, 1.1))]
    rig = character((0, -5, 0))
    with api.Simulation(rig) as sim:
        hold_jump(sim)
        recording = Recording(sim, rig, solids)
        until(recording, lambda frame: frame.position.y > 7.9, move=(0, 1), jump=True)
        recording.step(move=(0, 1))
        until(recording, lambda frame: frame.position.y > 16, move=(0, 1), jump=True)
    assert actions_in(recording.frames) == ["VaultOver", "JumpUp", "GapJump"]
    hips = [recording.head(index, "hips") for index in range(10, len(recording.frames))]
    assert min((after - before).length * 60 for before, after in pairwise(hips)) > 1.5
    recording.check()
