"""Every kind of rail on a moving platform, with a user's clip, and without its action."""

import bpy
import pytest

from parkour_addon import api
from support.blockout import actions_in, hold
from support.buildings import without
from support.clips import curves_of, export, keyed_mannequin, start_afresh
from support.keyed_motion import key_steadily
from support.motion_limits import Recording
from support.move_scenes import record_move
from support.rail_levels import RailLevel
from support.rail_scenes import FORWARD, RAILS
from support.scene_parts import add_object

CLIPS = {"Ladder": "ladder", "Pipe": "pipe", "Bar": "bar", "ZipLine": "zip_line", "Rope": "rope"}


def played(name, speed, degrees):
    """Where the hands and the hips are on the platform, for as long as the body is on the rail."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    level, platform = RailLevel(), add_object("Platform", None)
    start, play = RAILS[name](level, 0.5, False)
    for solid in level.solids:
        solid.parent = platform
    rig, places = level.finish(start=start), []
    key_steadily(platform, speed, degrees)

    class OnBoard(Recording):
        def step(self, **inputs):
            frame = super().step(**inputs)
            if frame.state == "HANG":
                back = platform.matrix_world.inverted()
                places.append((back @ self.head(-1, "hips"), back @ self.pad(-1, "left_hand")))
            return frame

    with api.Simulation(rig) as sim:
        play(OnBoard(sim, rig))
        return places, platform.matrix_world.inverted() @ sim.frame.position


@pytest.mark.parametrize("name", RAILS)
def test_a_rail_on_a_moving_platform_plays_as_a_still_one(name):
    (still, end), (moving, moved_end) = played(name, (0, 0, 0), 0), played(name, (1.5, -1, 0.4), 2)
    assert len(still) > 30 and abs(len(moving) - len(still)) <= 3
    for (hips, hand), (moved_hips, moved_hand) in zip(still, moving, strict=False):
        assert (hips - moved_hips).length < 0.08 and (hand - moved_hand).length < 0.08
    assert (end - moved_end).length < 0.5


@pytest.mark.parametrize("name", RAILS)
def test_a_users_clip_is_known_by_its_name_and_plays(name, tmp_path):
    """The clip is the built-in one with the head turned, so it shows which of the two plays."""
    source, action = keyed_mannequin(CLIPS[name])
    for curve in curves_of(action, 'pose.bones["head"].rotation_quaternion'):
        for key in curve.keyframe_points:
            key.co.y = key.handle_left.y = key.handle_right.y = (0.866, 0, 0.5, 0)[
                curve.array_index
            ]
    titles = {"Bar": "Bar Hang", "Rope": "Rope Climb", "ZipLine": "Zip Line"}
    path = export(source, tmp_path / f"{titles.get(name, f'{name} Climb')}.fbx")
    start_afresh()
    rig = api.add_character()
    api.import_clips(rig, [path], use=True)
    run, _ = record_move(rig, name)
    index = next(i for i, frame in enumerate(run.frames) if frame.state == "HANG") + 20
    turn = run.poses[index]["neck"].inverted() @ run.poses[index]["head"]
    assert turn.to_quaternion().angle == pytest.approx(1.047, abs=0.1)
    run.check(("contact", "slide"))


@pytest.mark.parametrize("name", RAILS)
def test_a_character_without_the_action_ignores_the_rail(name):
    level = RailLevel()
    start, _ = RAILS[name](level, 0.5, False)
    rig = level.finish(start=start)
    without(rig, name)
    with api.Simulation(rig) as sim:
        frames = hold(sim, 1.5, jump=True, **FORWARD)
    assert name not in actions_in(frames) and "HANG" not in {frame.state for frame in frames}
