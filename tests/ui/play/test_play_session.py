"""A run of Play without a window: real time in, a posed rig and a view out, and the ways out."""

import bpy
import pytest
from mathutils import Vector

from parkour_addon import api
from parkour_addon.scene.takes.store import active_take, read_take
from parkour_addon.ui.play import overlay
from parkour_addon.ui.play.session import PlaySession
from support.play_state import handler_counts, object_state, scene_state
from support.player import Player, add_box, layout_viewport


@pytest.mark.smoke
def test_the_rig_and_the_view_follow_the_keys_and_closing_puts_all_back(play, rig, space):
    before, handlers = scene_state(space), handler_counts()
    player = play()
    player.run(2)
    bpy.context.view_layer.update()
    hips = rig.matrix_world @ rig.pose.bones["hips"].head
    assert 9.0 < hips.y < 10.3  # 5 m/s, less the start
    assert (space.region_3d.view_location - hips).length < 1.0
    assert player.session.readout.speed == pytest.approx(5.0, abs=0.05)
    player.session.close()
    assert (scene_state(space), handler_counts()) == (before, handlers)


def test_the_mouse_turns_the_view_right_and_up(play, space):
    player = play()
    before = space.region_3d.view_rotation @ Vector((0, 0, -1))
    player.move_mouse(600, 40)
    player.wait(0.25)
    after = space.region_3d.view_rotation @ Vector((0, 0, -1))
    assert after.xy.normalized()[:] == pytest.approx((1, 0), abs=1e-3)
    assert after.z > before.z


@pytest.mark.parametrize("start", ["CAMERA", "TOP", "OBJECT_LOCK", "CURSOR_LOCK"])
def test_play_has_a_free_perspective_view_whatever_the_user_had(play, rig, space, start):
    view = space.region_3d
    if start == "CAMERA":
        view.view_perspective, space.lock_camera = "CAMERA", True
    elif start == "TOP":
        view.view_rotation, view.view_perspective = (1, 0, 0, 0), "ORTHO"
        view.is_orthographic_side_view = True
    elif start == "OBJECT_LOCK":
        space.lock_object = rig
    else:
        space.lock_cursor = True
    before = scene_state(space)
    player = play()
    assert (view.view_perspective, view.is_orthographic_side_view) == ("PERSP", False)
    assert (space.lock_object, space.lock_cursor) == (None, False)
    player.session.close()
    assert scene_state(space) == before


def test_a_tap_between_two_slow_draws_starts_an_action(play):
    add_box((-2, 0.6, 0), (2, 4, 1.2))
    player = play()
    player.tap("SPACE")
    player.wait(0.25)
    assert player.events() == ["exit:GROUND", "enter:ACTION", "enter:JumpUp"]
    assert player.session.readout.title == "JumpUp"


def test_a_refusal_stays_on_display_until_an_action_starts(play):
    add_box((-2, 0.6, 0), (2, 4, 2.7))
    add_box((-2, -6, 0), (2, -2, 1.2))
    player = play()
    player.tap("SPACE")
    player.wait(2)
    assert "2.70" in player.session.readout.message
    player.session.press("S")
    player.wait(1.5)
    player.tap("SPACE")
    player.wait(0.25)
    assert (player.session.readout.title, player.session.readout.message) == ("JumpUp", "")


def test_each_notice_is_given_once(play):
    bpy.data.objects["Cube"].location.x += 100
    player = play()
    notices = player.session.new_notices()
    assert player.session.readout.message in notices
    player.wait(0.25)
    assert player.session.new_notices() == ()


@pytest.mark.parametrize("metres_per_unit", [1.0, 0.01])
def test_the_overlay_draws_the_measurement_in_blender_units(space, metres_per_unit):
    bpy.context.scene.unit_settings.scale_length = metres_per_unit
    bpy.context.window_manager.parkour.show_overlay = True
    for low, high in (((-9, -9, -1), (9, 9, 0)), ((-2, 0.6, 0), (2, 4, 1.2))):
        add_box(Vector(low) / metres_per_unit, Vector(high) / metres_per_unit)
    player = Player(PlaySession(api.add_character(), space))
    sketch = player.session.sketch
    bpy.context.window_manager.parkour.show_overlay = False
    player.wait(0.25)
    player.session.close()

    def top(pen):
        return max(point.z for point in sketch.lines[pen]) * metres_per_unit

    assert top(overlay.CAPSULE) == pytest.approx(1.7, abs=0.03)
    assert top(overlay.HEIGHT) == pytest.approx(1.2, abs=0.01)
    assert sketch.lines[overlay.RAY_HIT]
    assert [label.text for label in sketch.labels] == ["1.20 m", "JumpUp"]
    assert player.session.sketch is None


@pytest.mark.smoke
def test_baking_keeps_and_keys_the_run_and_gives_the_view_back(play, rig, space):
    view, users_action = scene_state(space)["view"], rig.animation_data.action
    player = play()
    player.run(2)
    end = player.session.simulation.frame.position
    action = player.session.bake()
    assert rig.animation_data.action == action != users_action
    assert active_take(rig).name == player.session.kept_as == "Take"
    assert (read_take(active_take(rig)).frames[-1].position - end).length < 1e-4
    bpy.context.scene.frame_set(round(action.frame_range[1]))
    assert ((rig.matrix_world @ rig.pose.bones["hips"].head).xy - end.xy).length < 0.2
    assert scene_state(space)["view"] == view


def test_an_error_during_a_step_puts_all_back(play, space):
    before = scene_state(space)
    player = play()
    player.run()
    player.move_mouse(float("nan"), 0)
    with pytest.raises(api.ParkourError, match="look"):
        player.wait(0.25)
    assert not player.session.is_open
    assert scene_state(space) == before


def test_a_second_run_cannot_start_during_one(play):
    first = play()
    with pytest.raises(api.ParkourError, match="already running"):
        play()
    assert first.session.is_open


def test_a_start_that_fails_changes_nothing(play, rig, space):
    rig.parkour.bones["left_hand"].bone = ""
    before, handlers = scene_state(space), handler_counts()
    with pytest.raises(api.ParkourError, match="hand"):
        play()
    assert (scene_state(space), handler_counts()) == (before, handlers)


def test_deleting_the_character_ends_the_run_with_a_message(play, rig, space):
    space.lock_object = rig
    view = scene_state(space)["view"]
    player = play()
    bpy.data.objects.remove(rig)
    with pytest.raises(api.ParkourError, match="deleted"):
        player.wait(0.25)
    assert scene_state(space)["view"] == view


@pytest.mark.smoke
@pytest.mark.parametrize("plays_on", [True, False])
def test_saving_stores_the_users_scene_and_does_not_end_the_run(
    play, rig, space, tmp_path, plays_on
):
    before, path = scene_state(space), str(tmp_path / "saved.blend")
    player = play()
    player.run()
    bpy.ops.wm.save_as_mainfile(filepath=path)
    if plays_on:
        player.run()
        assert rig.location.y > 8
    player.session.close()
    assert scene_state(space) == before
    assert rig.animation_data.use_nla
    assert not rig.animation_data.action.use_fake_user
    bpy.ops.wm.open_mainfile(filepath=path)
    assert scene_state(layout_viewport().spaces.active) == before


def test_loading_a_file_ends_the_run_first(play, rig):
    before, seen = object_state(rig), []
    player = play()
    player.run()
    bpy.app.handlers.load_pre.append(lambda *_: seen.append(object_state(rig)))
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    assert not player.session.is_open
    assert seen == [before]
