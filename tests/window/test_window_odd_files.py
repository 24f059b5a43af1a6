"""Two windows with a scene each, and a scene in centimetres, in a real window."""

import pytest
from test_window_sidebar import drawn_properties

pytestmark = pytest.mark.window

SECOND = "bpy.context.window_manager.windows[1]"
PREVIEW = "running('scene.run.preview', 'Preview')"
RESULT = "last_check()"


def test_a_second_window_works_on_its_own_scene(blender):
    blender.run("with in_viewport(): bpy.ops.wm.window_new_main()")
    blender.wait_until(lambda: len(blender.x_windows()) == 2, "a second window")
    try:
        blender.run(f"{SECOND}.scene = bpy.data.scenes.new('Second')")
        blender.redraw()
        blender.run(f"""
            with in_viewport({SECOND}):
                bpy.ops.mesh.primitive_plane_add(size=4)
                bpy.ops.parkour.add_character()
                bpy.ops.parkour.check_level()
                bpy.ops.parkour.preview()
        """)
        blender.wait_for(f"not {PREVIEW} or {PREVIEW}.coverage.is_done")
        assert blender.value(f"{PREVIEW} and {PREVIEW}.scene.name") == "Second"
        blender.run(f"with in_viewport({SECOND}): bpy.ops.parkour.preview_end()")
        blender.run("bpy.data.objects['Plane'].location.x = 0.5")
        blender.wait_for(f"{RESULT}.is_out_of_date")
        assert blender.value("len(main_window().scene.objects)") == 0
    finally:
        blender.run(f"with in_viewport({SECOND}): bpy.ops.wm.window_close()")


def test_lengths_are_shown_in_metres_in_a_centimetre_scene(blender):
    blender.run("""
        bpy.context.scene.unit_settings.scale_length = 0.01
        with in_viewport():
            bpy.ops.parkour.add_character()
    """)
    drawn = drawn_properties(blender, ("CONDITIONS", "CLIPS", "WINDOWS"))
    assert {"ObjectProperties.metric_run_speed", "MatchWindow.metric_offset"} <= drawn
    types = "addon('scene.data.properties'), addon('scene.data.parkour_action')"
    scaled = blender.value(f"""[
        kind.__name__ + "." + field.identifier
        for module in ({types}) for kind in vars(module).values()
        if getattr(kind, "is_registered", False) and kind.__module__ == module.__name__
        for field in kind.bl_rna.properties
        if field.unit in ("LENGTH", "VELOCITY", "ACCELERATION")
    ]""")
    assert "ObjectProperties.run_speed" in scaled and not drawn & set(scaled)
    blender.run("stored = bpy.context.scene.parkour.character.parkour; stored.metric_run_speed = 4")
    assert blender.value("stored.run_speed") == 4
