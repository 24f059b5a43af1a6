"""Preview Action in a real window, with the mouse on the timeline and the gizmo."""

import bpy
import numpy as np
import pytest

from parkour_addon.ui.common.canvas import WARNING

pytestmark = pytest.mark.window

SET_UP = """
    from bpy_extras.view3d_utils import location_3d_to_region_2d
    from mathutils import Euler

    def preview():
        return running("scene.run.preview", "Preview")

    def rig():
        return bpy.context.scene.parkour.character

    def timeline():
        area = next(a for a in main_window().screen.areas if a.type == "DOPESHEET_EDITOR")
        return next(each for each in area.regions if each.type == "WINDOW")

    def ruler_at(frame):
        x, _ = timeline().view2d.view_to_region(frame, 0, clip=False)
        return on_screen(timeline().x + x, timeline().y + timeline().height - 10)

    def pixel_of(point):
        x, y = location_3d_to_region_2d(region(), viewport().spaces.active.region_3d, point)
        return on_screen(region().x + x, region().y + y)

    def state():
        scene = bpy.context.scene
        ranges = [scene.use_preview_range, scene.frame_preview_start, scene.frame_preview_end]
        keys = ["parkour_preview" in owner for owner in (scene, rig())]
        return [scene_state(viewport().spaces.active), handler_counts(), ranges, keys]

    with in_viewport():
        bpy.ops.parkour.add_character()
        rig().rotation_euler.z = 3.14159
        rig().keyframe_insert("location")
        rig().parkour.active_action_index = 4
        bpy.context.scene.frame_set(100)
        view = viewport().spaces.active.region_3d
        view.view_rotation = Euler((1.4, 0, 1.2)).to_quaternion()
        view.view_location, view.view_distance = (0, 2.5, 1.8), 9
        bpy.ops.ed.undo_push(message="Set up")
"""


@pytest.fixture
def before(blender):
    blender.run(SET_UP)
    blender.wait_for("show_sidebar()")
    blender.redraw()
    state = blender.value("state()")
    blender.run("with in_viewport(): bpy.ops.parkour.preview()")
    blender.redraw()
    return state


def test_scrubbing_climbs_the_stand_in_and_the_gizmo_raises_it(blender, before):
    last = blender.value("bpy.context.scene.frame_preview_end")
    blender.drag(blender.value("ruler_at(5)"), blender.value(f"ruler_at({last})"))
    blender.wait_for("abs(rig().matrix_world.translation.z - 2.0) < 0.01")

    top = "preview().setting.handle[0] + preview().setting.handle[1] * 2.0"
    x, y = blender.value(f"pixel_of({top})")
    blender.drag((x, y - 30), (x, y - 60))
    blender.wait_for("preview().extent > 2.15")
    blender.wait_for("abs(rig().matrix_world.translation.z - preview().extent) < 0.01")
    blender.wait_for("preview().coverage.is_done")
    blender.redraw()

    blender.run("with in_viewport(): bpy.ops.screen.animation_play()")
    blender.run("with in_viewport(): bpy.ops.parkour.preview_end()")
    blender.redraw()
    assert not blender.value("main_window().screen.is_animation_playing")
    assert blender.value("state()") == before


def test_dragging_the_depth_arrow_thins_the_obstacle_until_the_viewport_says_why_not(
    blender, before, tmp_path
):
    def warning_pixels():
        """Those in the colour of a refusal's title."""
        picture = bpy.data.images.load(str(blender.screenshot(tmp_path / "screen.png")))
        pixels = np.empty(len(picture.pixels), np.float32)
        picture.pixels.foreach_get(pixels)
        return int((np.abs(pixels.reshape(-1, 4) - WARNING).max(axis=1) < 0.04).sum())

    blender.run("origin, way = preview().dimensions['depth'].handle")
    back, wanted = (blender.value(f"pixel_of(origin + way * {depth})") for depth in (1.6, 0.3))
    calm = warning_pixels()
    blender.drag((back[0] + 35, back[1] - 2), (wanted[0] + 35, wanted[1] - 2))
    blender.wait_for("preview().problem")
    blender.redraw()
    assert blender.value("preview().length('depth')") == pytest.approx(0.3, abs=0.1)
    assert blender.value("preview().extent") == pytest.approx(2.0)
    assert "ClimbUp needs 0.50 m of room on top" in blender.value("preview().problem")
    assert warning_pixels() > calm + 20

    blender.run("with in_viewport(): bpy.ops.parkour.preview_end()")
    blender.redraw()
    assert blender.value("state()") == before


def test_undo_steps_made_during_a_preview_hold_no_trace_of_it(blender, before):
    speed = "bpy.data.node_groups['ClimbUp'].clips[0].speed"
    for frame, value in ((20, 1.25), (30, 1.5)):
        blender.run(f"""
            bpy.context.scene.frame_set({frame})
            {speed} = {value}
            with in_viewport():
                bpy.ops.ed.undo_push(message="Edit")
        """)
    blender.point_at()
    for press, value in ((blender.undo, 1.25), (blender.undo, 1.0), (blender.redo, 1.25)):
        press()
        blender.wait_for(f"{speed} == {value}")
        blender.redraw()
        assert blender.value("preview() is None")
        assert blender.value("state()") == before


def test_framing_brings_the_whole_of_a_long_move_into_view(blender, before):
    blender.run("""
        names = [row.action.name for row in rig().parkour.actions]
        rig().parkour.active_action_index = names.index("ZipLine")

        def is_in_view():
            view, frames = viewport().spaces.active.region_3d, preview().run.frames
            view.update()
            ends = [location_3d_to_region_2d(region(), view, frames[i].position) for i in (0, -1)]
            right = region().width - region("UI").width
            return all(at and 0 < at.x < right and 0 < at.y < region().height for at in ends)
    """)
    blender.wait_for("preview().action.name == 'ZipLine'")
    assert not blender.value("is_in_view()")
    blender.run("with in_viewport(): bpy.ops.parkour.preview_view()")
    assert blender.value("is_in_view()")


def test_play_ends_a_preview_first(blender, before):
    blender.run("bpy.context.scene.frame_set(30)")
    blender.run("with in_viewport(): bpy.ops.parkour.play('INVOKE_DEFAULT')")
    blender.wait_for("playing() is not None and preview() is None")
    blender.tap("Escape")
    blender.wait_for("playing() is None")
    blender.redraw()
    assert blender.value("state()") == before


def test_user_presets_go_in_the_extensions_own_folder(blender):
    blender.run("""
        with in_viewport():
            bpy.ops.parkour.add_character()
            bpy.ops.parkour.actions_preset_add(name="Mine")
            bpy.ops.wm.call_menu(name="PARKOUR_MT_action_sets")
    """)
    blender.redraw()
    blender.tap("Escape")
    assert list(blender.folder.glob("user/extensions/.user/*/parkour/actions/Mine.toml"))
