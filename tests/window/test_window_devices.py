"""The cameras, Click to Move, rebinding and the other starts, with a real mouse and real keys."""

import math

import pytest
from test_window_play import FRAME, RIG, STATE, cursor_is_held, leave, start_play, wait_for_the_end

pytestmark = pytest.mark.window

SPACE = "viewport().spaces.active"
INPUTS = "playing().simulation.take().inputs"
GOAL = "playing().pointer.goal"
CONTROLS = "bpy.context.preferences.addons[EXTENSION].preferences"


@pytest.fixture
def yard(blender):
    """A floor, a 3 m wall ahead on the left, and a character."""
    blender.run("""
        with in_viewport():
            bpy.ops.mesh.primitive_cube_add(size=1, location=(0, 0, -0.5), scale=(60, 60, 1))
            bpy.ops.mesh.primitive_cube_add(size=1, location=(-3, 2.5, 1.5), scale=(3, 1, 3))
            bpy.ops.parkour.add_character()
    """)


@pytest.fixture
def default_keys(blender):
    yield
    blender.run("bpy.ops.parkour.reset_controls(to='WASD')")


def pixel_of(blender, point):
    blender.redraw()
    blender.run("from bpy_extras.view3d_utils import location_3d_to_region_2d as project")
    x, y = blender.value(f"project(region(), {SPACE}.region_3d, {point})")
    return blender.value(f"on_screen(region().x + {x}, region().y + {y})")


def wait_for_rest(blender):
    blender.wait_for(f"{GOAL} is None and {FRAME}.velocity.length < 0.01")
    return blender.value(f"{FRAME}.position")


def wait_for_steps(blender, count=10):
    blender.redraw()
    blender.wait_for(f"len({INPUTS}) > {blender.value(f'len({INPUTS})') + count}")


def switch_camera(blender, mode):
    blender.tap("v")
    blender.wait_for(f"{FRAME}.view.mode == {mode!r}")
    blender.redraw()


def test_in_first_person_the_mouse_turns_the_body_and_sideways_strafes(blender, yard):
    blender.run(f"{SPACE}.clip_start = 0.5")
    before = blender.value(STATE)
    start_play(blender)
    switch_camera(blender, "FIRST_PERSON")
    eye = f"{SPACE}.region_3d.view_matrix.inverted().translation"
    head = f"({RIG}.matrix_world @ {RIG}.pose.bones['head'].matrix)"
    assert blender.value(f"({eye} - {head}.translation).length") < 0.3
    assert max(blender.value(f"{head}.to_scale()")) < 0.01
    assert blender.value(f"{SPACE}.clip_start") < 0.02

    blender.move_mouse_by(1, 0)
    blender.redraw()
    for _ in range(3):
        blender.move_mouse_by(200, 0)
        blender.redraw()
    assert blender.value(f"{FRAME}.facing") == pytest.approx((1, 0), abs=0.02)
    blender.hold("d")
    blender.wait_for(f"{FRAME}.velocity.y < -4")
    assert blender.value(f"{FRAME}.facing") == pytest.approx((1, 0), abs=0.02)
    leave(blender)
    assert blender.value(STATE) == before


def test_the_fixed_camera_frees_the_cursor_and_the_orbit_takes_it_again(blender, yard):
    rotation = f"{SPACE}.region_3d.view_rotation"
    start_play(blender)
    switch_camera(blender, "FIRST_PERSON")
    switch_camera(blender, "FIXED")
    fixed = blender.value(rotation)
    assert not cursor_is_held(blender)
    assert blender.value(rotation) == fixed

    blender.point_at()
    switch_camera(blender, "ORBIT")
    heading = f"-{rotation}.to_euler().z"
    assert blender.value(heading) == pytest.approx(0, abs=1e-3)
    blender.move_mouse_by(1, 0)
    blender.redraw()
    blender.move_mouse_by(200, 0)
    blender.redraw()
    assert math.degrees(blender.value(heading)) == pytest.approx(30, abs=0.5)
    assert cursor_is_held(blender)
    leave(blender)
    assert not cursor_is_held(blender)


@pytest.fixture
def clicking(blender, yard):
    blender.run(f"p = {RIG}.parkour; p.click_to_move, p.camera_mode = True, 'FIXED'")
    blender.run(f"{RIG}.parkour.camera_distance = 10")
    blender.wait_for("show_sidebar()")
    start_play(blender)


def test_a_click_runs_there_and_clicks_on_walls_and_panels_do_nothing(blender, clicking):
    blender.click(*pixel_of(blender, (-3, 2, 1.5)))
    sidebar = "on_screen(region('UI').x + 90, region('UI').y + region('UI').height / 2)"
    blender.drag(blender.value(sidebar), pixel_of(blender, (1, 1, 0)))
    blender.point_at("region('TOOLS')", up=0.9)
    blender.click(*blender.mouse())
    wait_for_steps(blender)
    assert blender.value(f"{FRAME}.position") == pytest.approx((0, 0, 0), abs=0.01)

    blender.tap("p")  # so that the view holds still under the mouse
    blender.click(*pixel_of(blender, (1.5, 3, 0)))
    assert blender.wait_for(GOAL) == pytest.approx((1.5, 3, 0), abs=0.05)
    blender.tap("p")
    assert wait_for_rest(blender) == pytest.approx((1.5, 3, 0), abs=0.1)


def test_a_held_button_keeps_steering_and_keys_take_over(blender, clicking):
    blender.move_mouse_to(*pixel_of(blender, (2, 0, 0)))
    blender.redraw()
    blender.hold_button()
    try:
        blender.wait_for(f"{FRAME}.position.x > 4")
        blender.point_at(up=0.25)
        blender.wait_for(f"{FRAME}.position.y < -4")
        blender.hold("w")
        blender.wait_for(f"{FRAME}.velocity.y > 4 and {GOAL} is None")
    finally:
        blender.release_button()
    blender.release()
    wait_for_rest(blender)


def test_a_rebound_key_plays_and_is_hinted(blender, yard, default_keys):
    blender.run(f"{CONTROLS}.forward_key, {CONTROLS}.leave_key = 'Z', 'TAB'")
    start_play(blender)
    blender.tap("w", "Escape")
    wait_for_steps(blender)
    assert not blender.value(f"any(any(inputs.move) for inputs in {INPUTS})")
    blender.hold("z")
    blender.wait_for(f"{FRAME}.velocity.y > 4")
    hints = blender.value("playing().hints().status_bar()")
    assert hints[0] == ["Tab", "Leave"]
    assert ["ZASD", "Move"] in hints
    blender.tap("Tab")
    wait_for_the_end(blender)


def test_the_preferences_name_conflicts_and_say_why_there_is_no_pad(blender, default_keys):
    blender.run(f"""
        {CONTROLS}.right_key = "F"
        drawn, preferences = None, addon("ui.controls.operators").ParkourPreferences
        plain_draw = preferences.draw

        def draw_and_keep(self, context):
            global drawn
            plain_draw(self, context)
            drawn = str(self.layout.introspect())

        preferences.draw = draw_and_keep
        with in_viewport():
            bpy.ops.parkour.edit_controls("INVOKE_DEFAULT")
    """)
    try:
        drawn = blender.wait_for("drawn")
    finally:
        blender.run("""
            preferences.draw = plain_draw
            with bpy.context.temp_override(window=bpy.context.window_manager.windows[1]):
                bpy.ops.wm.window_close()
        """)
    assert "F is set for Right and Drop" in drawn
    assert "Gamepads need SDL, which is not installed" in drawn  # This is the plain zip.
    assert "ParkourPreferences.bake_other_key" in drawn


def test_play_from_here_and_resume_start_elsewhere_and_move_nothing(blender, yard):
    before, start = blender.value(STATE), "playing().simulation.take().frames[0].position"
    blender.move_mouse_to(*pixel_of(blender, (-3, 2.5, 3)))
    blender.redraw()
    blender.tap("ctrl+shift+p")
    assert blender.wait_for(f"playing() and {start}") == pytest.approx((-3, 2.5, 3), abs=0.1)
    leave(blender)

    blender.run("with in_viewport(): bpy.ops.parkour.play_from_here('INVOKE_DEFAULT')")
    blender.click(*pixel_of(blender, (-3, 2, 1.5)))
    blender.wait_for_report("no walkable ground")
    blender.click(*pixel_of(blender, (2, 1, 0)))
    assert blender.wait_for(f"playing() and {start}") == pytest.approx((2, 1, 0), abs=0.1)
    assert cursor_is_held(blender)
    blender.hold("s")
    blender.wait_for(f"{FRAME}.velocity.length > 4")
    blender.release()
    end = wait_for_rest(blender)
    leave(blender)

    blender.point_at()
    blender.redraw()
    blender.tap("ctrl+shift+alt+p")
    assert blender.wait_for(f"playing() and {start}") == pytest.approx(end, abs=0.02)
    leave(blender)
    assert blender.value(STATE) == before
