"""Bodies that are far from the mannequin's shape, judged on their evaluated skin."""

import bpy
import pytest

from support.move_scenes import MOVES, record_move
from support.rigs import import_character
from support.skin_recording import SkinRecording

pytestmark = [pytest.mark.data, pytest.mark.slow]

DEEPEST = 0.05  # metres at size 1
BUNNY, KNIGHT = "ue_bunny.glb", "kaykit_knight.glb"
# The knight's helmet is 1.4 m across at size 1, and these gaps are no higher than that.
TOO_BIG = {BUNNY: (), KNIGHT: ("Crouch", "Slide")}
# The scenes that miss the limit for a few frames, with the depth that they must not exceed.
DEEPER = {
    BUNNY: {"Pipe": 0.07},
    KNIGHT: {
        **dict.fromkeys(("VaultOver", "LandingRoll", "PostHop", "WallRun", "WallJump"), 0.08),
        "ZipLine": 0.13,
    },
}


def recordings(rig, names, *case):
    """One import serves for all, since fitting the moves to a body takes a second or two."""
    own, start = set(bpy.data.objects), rig.matrix_basis.copy()
    for name in names:
        bpy.data.batch_remove(set(bpy.data.objects) - own)
        rig.matrix_basis = start
        yield name, record_move(rig, name, *case, recorder=SkinRecording)[0]


def actions(recording):
    return {frame.action for frame in recording.frames}


def depth(recording):
    return round(recording.worst(["depth"])["depth"][0] / recording.size, 3)


@pytest.mark.parametrize("file", DEEPER)
def test_a_bulky_body_does_every_move_and_stays_out_of_the_level(test_data, file):
    rig = import_character(test_data / "rigs" / file)
    named = {slot.action.name for slot in rig.parkour.actions} - {"Jump"}  # which no frame names
    faults = {}
    for name, recording in recordings(rig, MOVES):
        if name in named and name not in actions(recording):
            faults[name] = actions(recording)
        elif name not in TOO_BIG[file] and depth(recording) > DEEPER[file].get(name, DEEPEST):
            faults[name] = depth(recording), *recording.worst(["depth"])["depth"][1:]
    assert not faults, f"{faults}"


@pytest.mark.parametrize("share", [0, 1])
def test_the_bunny_takes_every_fence_and_wall_of_its_bands(test_data, share):
    rig = import_character(test_data / "rigs" / BUNNY)
    for name, recording in recordings(rig, ("VaultFence", "ClimbUp"), share, bool(share)):
        assert name in actions(recording)
        assert depth(recording) <= DEEPEST, name
