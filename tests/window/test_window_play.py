"""Play in a real window, with real keys."""

import math
from contextlib import closing

import pytest

from support.blender_window import BlenderWindow

pytestmark = pytest.mark.window

STATE = "scene_state(viewport().spaces.active)"
FRAME = "playing().simulation.frame"
EVENTS = "[event for frame in playing().simulation.take().frames for event in frame.events]"
RIG = "bpy.context.scene.parkour.character"


@pytest.fixture
def course(blender):
    """The demo course, and a character with a pose and an Action of the user's."""
    blender.run("""
        with in_viewport():
            bpy.ops.parkour.add_demo_course()
            bpy.ops.parkour.add_character()
            head = bpy.context.object.pose.bones["head"]
            head.rotation_quaternion = (0.96, 0.28, 0, 0)
            head.keyframe_insert("rotation_quaternion")
            bpy.ops.ed.undo_push(message="Set up")
    """)


def click_play(blender):
    blender.wait_for("show_sidebar()")
    blender.redraw()
    # The button is the first thing under the top panel's header.
    x, y = "region('UI').x + 90", "region('UI').y + region('UI').height - 55"
    blender.click(*blender.value(f"on_screen({x}, {y})"))


def start_play(blender, window="main_window()"):
    blender.run(f"with in_viewport({window}): bpy.ops.parkour.play('INVOKE_DEFAULT')")
    blender.wait_for("len(playing().simulation.take().inputs)")


def run_a_little(blender):
    blender.hold("w")
    blender.wait_for(f"{RIG}.location.y > 1")
    blender.release()


def wait_for_the_end(blender):
    blender.wait_for("not playing() and not modal_operators()")


def leave(blender):
    blender.tap("Escape")
    wait_for_the_end(blender)


def cursor_is_held(blender):
    """A held cursor cannot rest outside the viewport."""
    corner = (1270, 790)
    blender.move_mouse_to(*corner)
    blender.redraw()
    return blender.mouse() != corner


def test_play_vaults_the_fence_climbs_a_wall_and_esc_leaves_the_scene_as_it_was(blender, course):
    blender.wait_for("show_sidebar()")
    before, handlers = blender.value(STATE), blender.value("handler_counts()")
    click_play(blender)
    blender.wait_for("bool(playing())")
    cursor = blender.mouse()
    blender.hold("w", "space")
    blender.wait_for(f"'exit:VaultFence' in {EVENTS}")
    blender.tap("o")
    # Holding Jump takes each obstacle; running off the plant room needs no press.
    blender.wait_for(f"'exit:ClimbUp' in {EVENTS}")
    blender.release()
    blender.screenshot(blender.folder / "past_the_wall.png")
    heights = "[frame.position.z for frame in playing().simulation.take().frames]"
    assert max(blender.value(heights)) > 2.85
    assert blender.value("bool(playing().sketch)")
    assert blender.value(STATE) != before
    blender.move_mouse_by(-200, 50)
    leave(blender)
    assert blender.value(STATE) == before
    assert blender.value("handler_counts()") == handlers
    assert blender.mouse() == cursor
    assert not cursor_is_held(blender)


def degrees_turned(blender):
    """By 800 pixels to the right, and a little upwards."""
    start_play(blender)
    heading = "(lambda v: -v.to_euler().z)(viewport().spaces.active.region_3d.view_rotation)"
    pitch = "viewport().spaces.active.region_3d.view_rotation.to_euler().x"
    level = blender.value(pitch)
    blender.move_mouse_by(1, 0)
    blender.redraw()
    start = blender.value(heading)
    for _ in range(4):
        blender.move_mouse_by(200, -10)
        blender.redraw()
    assert blender.value(pitch) > level
    return math.degrees(blender.value(heading) - start)


def test_the_mouse_turns_the_view_past_the_edge_of_the_screen(blender, course):
    assert degrees_turned(blender) == pytest.approx(800 * 0.15, abs=0.5)
    assert cursor_is_held(blender)


def test_on_a_retina_display_two_pixels_turn_as_far_as_one(blender, extension_zip, tmp_path):
    with closing(BlenderWindow(blender.executable, extension_zip, tmp_path, dpi=192)) as dense:
        dense.run("start_afresh()")
        dense.focus()
        dense.point_at()
        dense.redraw()
        dense.run("with in_viewport(): bpy.ops.mesh.primitive_plane_add(size=20)")
        dense.run("with in_viewport(): bpy.ops.parkour.add_character()")
        assert degrees_turned(dense) == pytest.approx(400 * 0.15, abs=0.5)


def test_a_tap_shorter_than_a_draw_is_seen_and_its_refusal_is_shown(blender, course):
    blender.run("bpy.data.objects['Fence'].parkour.tag = 'NoClimb'")
    blender.run(f"{RIG}.location.y = 5.4")
    start_play(blender)
    blender.tap("space")
    assert "NoClimb" in blender.wait_for("playing().readout.message")


def test_enter_bakes_the_run_and_one_undo_takes_it_away(blender, course):
    before = blender.value(STATE)
    start_play(blender)
    run_a_little(blender)
    blender.tap("Return")
    wait_for_the_end(blender)
    after = blender.value(STATE)
    (baked,) = set(after["actions"]) - set(before["actions"])
    assert blender.value(f"{RIG}.animation_data.action.name") == baked
    assert after["view"] == before["view"]
    blender.run(f"bpy.context.scene.frame_set(int(bpy.data.actions[{baked!r}].frame_range[1]))")
    assert blender.value(f"{RIG}.location.y") > 1
    blender.undo()
    blender.wait_for(f"{baked!r} not in bpy.data.actions")
    assert blender.value(STATE) == before


def test_play_offers_a_character_at_the_cursor_and_warns_of_no_ground(blender):
    blender.run("bpy.context.scene.cursor.location = (2, 3, 4); bpy.ops.ed.undo_push()")
    click_play(blender)
    blender.redraw()
    blender.tap("Escape")
    blender.redraw()
    assert blender.value("len(bpy.data.objects)") == 0

    click_play(blender)
    blender.redraw()
    blender.tap("Return")
    notices = blender.wait_for("playing() and playing().simulation.notices")
    blender.wait_for_report(notices[0])
    leave(blender)
    assert blender.value(f"{RIG}.location") == [2, 3, 4]
    blender.point_at()
    blender.undo()
    blender.wait_for("not bpy.data.objects")


def test_losing_focus_releases_held_keys(blender, course):
    start_play(blender)
    blender.hold("w")
    blender.wait_for(f"{FRAME}.velocity.y > 1")
    blender.lose_focus()
    blender.release("w")  # which Blender never hears of
    blender.wait_for("playing().simulation.take().inputs[-1].move == (0, 0)")


def test_a_second_play_is_refused(blender, course):
    start_play(blender)
    with pytest.raises(AssertionError, match="already running"):
        start_play(blender)
    assert blender.value("modal_operators()").count("PARKOUR_OT_play") == 1


def test_play_takes_the_free_view_of_a_quad_view(blender, course):
    views = "[settings_of(r.data) for r in viewport().regions if r.type == 'WINDOW']"
    blender.run("with in_viewport(): bpy.ops.screen.region_quadview()")
    blender.redraw()
    before = blender.value(views)
    start_play(blender)
    run_a_little(blender)
    during = blender.value(views)
    assert [old == new for old, new in zip(before, during, strict=True)] == [True] * 3 + [False]
    leave(blender)
    blender.redraw()
    assert blender.value(views) == before


def test_an_exception_puts_everything_back_and_is_reported(blender, course):
    before = blender.value(STATE)
    start_play(blender)
    run_a_little(blender)
    blender.run("playing().simulation.step = lambda **inputs: 1 / 0")
    wait_for_the_end(blender)
    blender.wait_for_report("Play stopped: ZeroDivisionError")
    assert "Traceback" in blender.new_output()
    assert blender.value(STATE) == before
    blender.tap("Escape")  # closes the report
    assert not cursor_is_held(blender)


def test_saving_then_loading_during_play_gives_the_users_scene(blender, course):
    before, path = blender.value(STATE), str(blender.folder / "saved.blend")
    start_play(blender)
    run_a_little(blender)
    blender.run(f"bpy.ops.wm.save_as_mainfile(filepath={path!r})")
    blender.wait_for(f"{RIG}.location.y > 1")
    # Keeping the screens shows whether the view was put back.
    blender.run(f"bpy.ops.wm.open_mainfile(filepath={path!r}, load_ui=False)")
    wait_for_the_end(blender)
    assert blender.value(STATE) == before
    assert not cursor_is_held(blender)
    start_play(blender)


def test_disabling_the_add_on_puts_everything_back(blender, course):
    before = blender.value(STATE)
    start_play(blender)
    run_a_little(blender)
    blender.run("addon_utils.disable(EXTENSION, default_set=True)")
    assert blender.value(STATE) == before
    blender.wait_for("not modal_operators() and not dir(bpy.ops.parkour)")
    assert not cursor_is_held(blender)


def test_disabling_and_enabling_at_once_leaves_play_working(blender, course):
    start_play(blender)
    blender.run("addon_utils.disable(EXTENSION); addon_utils.enable(EXTENSION)")
    wait_for_the_end(blender)
    start_play(blender)
    run_a_little(blender)


def test_closing_the_window_puts_the_rig_back(blender, course):
    before, second = blender.value(STATE), "bpy.context.window_manager.windows[1]"
    blender.run("with in_viewport(): bpy.ops.wm.window_new()")
    blender.wait_until(lambda: len(blender.x_windows()) == 2, "a second window")
    start_play(blender, second)
    assert blender.value(STATE)["objects"] != before["objects"]
    blender.run(f"with in_viewport({second}): bpy.ops.wm.window_close()")
    wait_for_the_end(blender)
    assert blender.value(STATE) == before


def test_closing_the_viewport_ends_play(blender, course):
    before = blender.value(f"object_state({RIG})")
    start_play(blender)
    blender.run("with in_viewport(): bpy.ops.screen.area_close()")
    wait_for_the_end(blender)
    blender.wait_for_report("3D Viewport was closed")
    assert blender.value(f"object_state({RIG})") == before
