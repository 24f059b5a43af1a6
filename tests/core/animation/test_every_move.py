"""The motion limits for every built-in move, across its band and both ways round."""

import bpy
import pytest

from parkour_addon import api
from parkour_addon.scene.courses.building import add_course, course_waypoints
from parkour_addon.scene.courses.demo import run_course
from support.blockout import actions_in
from support.motion_limits import Recording
from support.move_scenes import CASES, GAITS, MOVES, record_move
from support.rigs import set_up_without_skin

ACTIONS = {"OuterCorner": "ShimmyRight", "InnerCorner": "ShimmyRight"}
UNBANDED = ("Idle", "Backstep")


def broken_limits(rig, name, slack):
    for share, mirrored in CASES[:1] if name in UNBANDED else CASES:
        recording, level = record_move(rig, name, share, mirrored)
        action = ACTIONS.get(name, name)
        if name not in (*GAITS, "Jump"):
            expected = action.replace("Right", "Left") if mirrored else action
            assert actions_in(recording.frames)[0] == expected
        if broken := recording.broken(slack=slack):
            yield name, share, mirrored, broken
        bpy.data.batch_remove(level)


@pytest.mark.parametrize("name", MOVES)
def test_on_the_mannequin(name):
    broken = list(broken_limits(api.add_character(), name, slack=1))
    assert not broken, f"{broken}"


@pytest.mark.data
@pytest.mark.slow
@pytest.mark.parametrize("model", ["mixamo", "unreal"])
def test_on_other_rigs_with_distances_doubled(test_data, model):
    rig = set_up_without_skin(test_data, model)
    broken = [case for name in MOVES for case in broken_limits(rig, name, slack=2)]
    assert not broken, f"{broken}"


@pytest.mark.slow
@pytest.mark.parametrize(
    "model", [None, *(pytest.param(m, marks=pytest.mark.data) for m in ("mixamo", "unreal"))]
)
def test_over_the_whole_demo_run(request, model):
    if model:
        rig = set_up_without_skin(request.getfixturevalue("test_data"), model, (0, 0, 0), (0, 1))
    else:
        rig = api.add_character()
    rig.parkour.size = 1.0  # the course is played as it is
    course = add_course()
    inputs = run_course(rig, course_waypoints()).inputs
    solids = [each for each in course.objects if each.type == "MESH" and each.parkour.collide]
    with api.Simulation(rig) as sim:
        recording = Recording(sim, rig, solids)
        for held in inputs:
            recording.step(**held._asdict())
    recording.check(slack=2 if model else 1)
