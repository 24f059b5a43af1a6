"""Slow motion, pause, single steps, the cameras, and starting somewhere else."""

import bpy
import pytest
from mathutils import Euler, Vector

from parkour_addon import api
from parkour_addon.ui.common.viewport import Ray
from parkour_addon.ui.play.starts import last_stop, start_along
from support.play_state import scene_state
from support.player import add_box


def steps_in(player, seconds):
    before = len(player.inputs)
    player.wait(seconds)
    return len(player.inputs) - before


def test_slow_motion_goes_round_its_speeds(play):
    player, rates = play(), []
    for _ in range(4):
        player.tap("T")
        rates.append(steps_in(player, 1))
    assert rates == [30, 15, 6, 60]


def test_a_pause_owes_no_time_and_each_step_key_takes_one_step(play):
    player = play()
    player.tap("P")
    assert steps_in(player, 2) == 0
    player.tap("N")
    player.session.press("N", is_repeat=True)
    player.session.press("P", is_repeat=True)
    assert steps_in(player, 1) == 2
    player.tap("P")
    assert steps_in(player, 1) == 60
    player.tap("N")
    assert steps_in(player, 1) == 1


def test_taps_during_a_pause_are_one_press_at_the_next_step(play):
    player = play()
    player.tap("P")
    for _ in range(4):
        player.tap("SPACE")
        player.wait(0.25)
    player.tap("P")
    player.wait(0.5)
    assert [index for index, inputs in enumerate(player.inputs) if inputs.jump] == [1]


def test_looking_round_a_pause_does_not_change_the_run(play, space):
    def ahead():
        return (space.region_3d.view_rotation @ Vector((0, 0, -1))).xy.normalized()[:]

    player = play()
    player.tap("P")
    player.move_mouse(600, 0)
    player.tap("N")
    player.wait(0.25)
    assert ahead() == pytest.approx((1, 0), abs=1e-3)
    player.tap("P")
    player.wait(0.25)
    assert ahead() == pytest.approx((0, 1), abs=1e-3)


def test_a_save_during_a_pause_holds_the_users_scene_and_the_pause_comes_back(play, rig, tmp_path):
    player = play()
    player.run()
    player.tap("P")
    player.wait(0.25)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    assert rig.location.y == 0
    player.wait(0.25)
    assert rig.location.y > 4


@pytest.mark.smoke
def test_the_camera_key_goes_round_the_cameras_and_first_person_leaves_no_trace(play, rig, space):
    space.clip_start, rig.pose.bones["head"].scale = 0.5, (1.2, 1.2, 1.2)
    before = scene_state(space)
    player, seen = play(), []
    head = rig.pose.bones["head"].scale.x
    for _ in range(4):
        player.tap("V")
        player.wait(0.25)
        has_head = rig.pose.bones["head"].scale.x == head
        seen.append((player.session.readout.toast, player.session.has_free_cursor, has_head))
        assert space.clip_start == pytest.approx(0.5 if has_head else 0.01, abs=1e-3)
    assert seen == [
        ("First Person", False, False),
        ("Fixed Camera", True, True),
        ("Orbit Camera", False, True),
        ("First Person", False, False),
    ]
    player.session.close()
    assert scene_state(space) == before


def test_a_first_person_bake_keeps_its_head(play, rig):
    rig.parkour.camera_mode = "FIRST_PERSON"
    player = play()
    player.run(0.5)
    player.session.bake()
    bpy.context.scene.frame_set(5)
    assert rig.pose.bones["head"].matrix.to_scale()[:] == pytest.approx((1, 1, 1), abs=1e-3)


def test_with_a_free_cursor_only_a_middle_drag_looks(play, rig):
    rig.parkour.click_to_move = True
    player = play()
    player.move_mouse(100, 0)
    player.session.press("MIDDLEMOUSE")
    player.move_mouse(200, 0)
    player.wait(0.25)
    assert sum(inputs.look[0] for inputs in player.inputs) == pytest.approx(30)


def test_resume_starts_where_the_last_run_stopped_and_moves_nothing(play, rig, space):
    before = scene_state(space)
    with pytest.raises(RuntimeError, match="no run to resume"):
        bpy.ops.parkour.resume()
    player = play()
    player.session.press("D")
    player.wait(1)
    end = player.frame
    player.session.close()
    resumed = play(last_stop(rig))
    assert (resumed.frame.position - end.position).length < 0.01 < 4 < end.position.x
    assert resumed.frame.facing[:] == pytest.approx((1, 0), abs=1e-3)
    resumed.session.close()
    assert scene_state(space) == before
    rig.name = "Renamed"
    assert last_stop(rig) is not None
    assert last_stop(api.add_character()) is None


def test_a_run_that_stops_in_the_air_resumes_from_its_take_off(play, rig):
    player = play()
    player.run()
    take_off = player.frame.position
    player.tap("SPACE")
    player.wait(0.25)
    assert player.frame.position.z > 0.3
    player.session.close()
    assert (last_stop(rig).position - take_off).length < 0.2


@pytest.mark.parametrize("tilt", [1.0, 0.0])
def test_play_from_here_starts_on_the_ground_facing_as_the_view(play, rig, space, tilt):
    add_box((4, 4, 0), (8, 8, 3))
    view = space.region_3d
    view.view_rotation = Euler((tilt, 0, 1.5708)).to_quaternion()
    before = scene_state(space)
    player = play(start_along(rig, Ray(Vector((7, 5, 4)), Vector((-1, 0, -1))), view))
    assert player.frame.position[:] == pytest.approx((6, 5, 3), abs=0.01)
    assert player.frame.facing[:] == pytest.approx((-1, 0), abs=1e-3)
    player.session.close()
    assert scene_state(space) == before
    with pytest.raises(api.ParkourError, match="no walkable ground"):
        start_along(rig, Ray(Vector((6, 0, 1)), Vector((0, 1, 0))), view)
