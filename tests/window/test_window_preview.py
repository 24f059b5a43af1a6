"""Preview Action in a real window, with the mouse on the timeline and the gizmo."""

import pytest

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
