"""Every obstacle move across its band, measured on the evaluated armature and skin."""

import random
from itertools import pairwise

import pytest

from support.attempts import APPROACHES, attempt
from support.blockout import actions_in, block, character, floor, turn, turned

DEEP = [(0.35, "StepUp"), (0.6, "StepUp"), (0.8, "StepUp"), (0.85, "JumpUp"), (1.2, "JumpUp")]
DEEP += [(1.5, "JumpUp"), (1.55, "ClimbUp"), (1.9, "ClimbUp"), (2.0, "ClimbUp"), (2.5, "ClimbUp")]
THIN = [(0.5, 0.1, ""), (0.5, 0.6, ""), (1.0, 0.3, ""), (1.5, 0.6, "")]
THIN += [(0.8, 0.05, "Fence"), (1.1, 0.1, "Fence"), (1.5, 0.2, "Fence")]
CASES = [(height, 3.0, "", action) for height, action in DEEP]
CASES += [(*box, "VaultFence" if box[2] else "VaultOver") for box in THIN]
MATCHED = {"StepUp": "right_foot", "JumpUp": "right_foot", "ClimbUp": "right_hand"}


def level(height, depth, tag, degrees):
    solids = [floor(), block((-4, 4), (0, depth), (0, height))]
    solids[1].parkour.tag = tag
    turn(solids, degrees)
    return solids


def first_contact_on_top(run, limb, height):
    """`limb` may leave the side open, as "foot" does."""
    return next(
        (index, name, target)
        for index, frame in enumerate(run.frames)
        for name, target in frame.contacts
        if name.endswith(limb) and abs(target.z - height) < 1e-3
    )


@pytest.mark.parametrize("approach", APPROACHES)
@pytest.mark.parametrize(("height", "depth", "tag", "action"), CASES)
def test_the_move_is_chosen_ends_well_and_keeps_the_limits(height, depth, tag, action, approach):
    chance = random.Random(f"{height} {depth} {approach}")
    degrees = chance.uniform(0, 360)
    solids, rig = level(height, depth, tag, degrees), character()
    for angle, side in ((0, 1), (45, -1), (-45, 1), (chance.uniform(-45, 45), -1)):
        run = attempt(rig, solids, approach, angle, degrees, side)
        end = turned(run.frames[-1].position, -degrees)
        assert actions_in(run.frames) == [action]
        assert run.frames[-1].state == "GROUND"
        if action in MATCHED:
            assert end.y > 0.15 and end.z == pytest.approx(height, abs=1e-3)
        else:
            assert end.y > depth + 0.25 and end.z == pytest.approx(0, abs=1e-3)
        limb = MATCHED.get(action, "left_hand" if side > 0 else "right_hand")
        if action in MATCHED and APPROACHES[approach][1]:  # a runner leads with the ready side
            limb = limb.removeprefix("right_")
        *_, target = first_contact_on_top(run, limb, height)
        assert 0 < turned(target, -degrees).y < min(depth, 0.25)
        forward = [turned(frame.position, -degrees).y for frame in run.frames]
        assert all(after > before - 1e-4 for before, after in pairwise(forward)), "slid back"
        run.check()


@pytest.mark.parametrize(("height", "depth", "tag", "action"), CASES)
def test_without_ik_matching_alone_brings_the_limb_to_its_target(height, depth, tag, action):
    solids, rig = level(height, depth, tag, 70), character(use_ik=False)
    for approach, angle in (("against", 45), ("standing", 0), ("walking", 20), ("running", -45)):
        run = attempt(rig, solids, approach, angle, 70, side=1, after=0)
        end = "foot" if action in ("StepUp", "JumpUp") else "hand"
        index, limb, target = first_contact_on_top(run, end, height)
        assert (run.pad(index, limb) - target).length < 0.01
        run.check(["hips_speed"])


@pytest.mark.smoke
def test_speed_carries_into_and_out_of_a_vault():
    frames = attempt(character(), level(1.0, 0.1, "Fence", 0), "running").frames
    speeds = [frame.velocity.y for frame in frames if frame.action]
    assert speeds[0] > 4 and min(speeds) > 2 and speeds[-1] > 3.5


@pytest.mark.parametrize("size", [2 / 3, 5 / 3])
@pytest.mark.parametrize(("height", "depth", "tag", "action"), CASES[1::4])
def test_another_size_makes_the_same_move_in_the_same_time(height, depth, tag, action, size):
    solids, rig = level(height, depth, tag, 0), character()
    usual = attempt(rig, solids, "standing")
    rig.scale *= size
    solids[1].scale *= size
    solids[1].location *= size
    scaled = attempt(rig, solids, "standing")
    assert actions_in(scaled.frames) == [action]
    assert abs(len(scaled.frames) - len(usual.frames)) <= 1
    scaled.check()
