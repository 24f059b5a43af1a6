"""Bodies that are far from the mannequin's shape, judged on their evaluated skin."""

import bpy
import numpy as np
import pytest

from parkour_addon import api
from support.blockout import block, floor, hold
from support.motion_limits import LIMITS
from support.move_scenes import MOVES, record_move
from support.rigs import import_character, import_model
from support.skin_recording import SkinRecording

pytestmark = [pytest.mark.data, pytest.mark.slow]

DEEPEST = 0.05  # metres at size 1
BUNNY, KNIGHT = "ue_bunny.glb", "kaykit_knight.glb"
# The knight's helmet is 1.4 m across at size 1, and these gaps are no higher than that.
TOO_BIG = {BUNNY: (), KNIGHT: ("Crouch", "Slide")}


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


@pytest.mark.parametrize("file", TOO_BIG)
def test_a_bulky_body_does_every_move_and_stays_out_of_the_level(test_data, file):
    rig = import_character(test_data / "rigs" / file)
    named = {slot.action.name for slot in rig.parkour.actions} - {"Jump"}  # which no frame names
    faults = {}
    for name, recording in recordings(rig, MOVES):
        if name in named and name not in actions(recording):
            faults[name] = actions(recording)
        elif name not in TOO_BIG[file] and depth(recording) > DEEPEST:
            faults[name] = depth(recording), *recording.worst(["depth"])["depth"][1:]
    assert not faults, f"{faults}"


@pytest.mark.parametrize("share", [0, 1])
def test_the_bunny_takes_every_fence_and_wall_of_its_bands(test_data, share):
    rig = import_character(test_data / "rigs" / BUNNY)
    for name, recording in recordings(rig, ("VaultFence", "ClimbUp"), share, bool(share)):
        assert name in actions(recording)
        assert depth(recording) <= DEEPEST, name


def on_boxes(rig, boxes):
    """Stands the rig at the origin of a level whose boxes are given at size 1."""
    api.setup_character(rig, (0, 0, 0), (0, 1))
    size = rig.parkour.size
    return [floor(), *(block(*(np.array(box) * size).tolist()) for box in boxes)]


def jolt(recording, role):
    """The greatest change from one frame's travel to the next, at size 1."""
    places = np.array([recording.head(i, role) for i in range(len(recording.frames))])
    return np.linalg.norm(np.diff(places, 2, axis=0), axis=1).max() / recording.size


STAIRS = [((-1.5, 1.5), (4 + step * 0.28, 15), (0, (step + 1) * 3 / 17)) for step in range(17)]
PROP, OTHER_PROP = ((-1.5, -0.4), (5, 6), (0, 1.4)), ((0.4, 1.5), (6.5, 7.3), (0, 1.2))
DUCT = [
    (x, (5, 9), z)
    for x, z in (((-20, 20), (1.3, 4)), ((-20, -0.45), (0, 1.3)), ((0.45, 20), (0, 1.3)))
]
# The boxes, the goal's height, and whether there is room for the bunny, which is 1.1 m wide.
PLACES = {
    "stairs": (STAIRS, 3, True),
    "a prop": ([PROP], 0, True),
    "two props": ([PROP, OTHER_PROP], 0, False),
    "a duct": (DUCT, 0, False),
}


@pytest.mark.parametrize("place", PLACES)
def test_the_bunny_gives_way_smoothly(test_data, place):
    boxes, height, has_room = PLACES[place]
    rig = import_character(test_data / "rigs" / BUNNY)
    solids, size = on_boxes(rig, boxes), rig.parkour.size
    take = api.find_route(rig, (0, 13 * size, height * size))
    with api.Simulation(rig) as sim:
        recording = SkinRecording(sim, rig, solids)
        for inputs in take.inputs:
            recording.step(**inputs._asdict())
    assert jolt(recording, "hips") < 0.05
    assert jolt(recording, "head") < 0.08
    assert depth(recording) <= DEEPEST or not has_room


def rolled(rig):
    solids = on_boxes(rig, [])
    with api.Simulation(rig) as sim:
        hold(sim, 0.67, move=(0, 1))
        recording = SkinRecording(sim, rig, solids)
        recording.step(move=(0, 1), dodge=True)
        hold(recording, 0.75, move=(0, 1))
    assert "Roll" in actions(recording)
    return recording


@pytest.mark.parametrize("file", ["mixamo_m2m.fbx", "mixamo_soldier.glb", KNIGHT, BUNNY])
def test_a_roll_is_on_the_floor_and_not_in_it(test_data, file):
    """The rig is in the pose in which its file has it, as a user's would be."""
    import_model(test_data / "rigs" / file)
    recording = rolled(next(each for each in bpy.data.objects if each.type == "ARMATURE"))
    assert depth(recording) <= LIMITS["depth"]
    after_the_dive = recording.depths[16:]
    assert min(each for each, _ in after_the_dive) > -0.15 * recording.size
