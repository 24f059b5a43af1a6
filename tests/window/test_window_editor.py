"""The action editor's tab in a real window: its height, and its menu of clips."""

import pytest

pytestmark = pytest.mark.window

SIDEBAR_AT_1080 = 896  # pixels, in Blender's default layout on a screen of 1920 by 1080

SET_UP = """
    editor = bpy.context.window_manager.parkour_editor

    def show(name, page):
        character = bpy.context.scene.parkour.character.parkour
        character.active_action_index = [row.action.name for row in character.actions].index(name)
        editor.page = page
        addon("ui.preview.driver").follow(bpy.context)

    def sidebar_length():
        '''Blender tells where a region is scrolled to, but not how long its panels are.'''
        sidebar = region("UI")
        with bpy.context.temp_override(window=main_window(), area=viewport(), region=sidebar):
            bpy.ops.view2d.pan(deltay=-10000)
        return -sidebar.view2d.region_to_view(0, 0)[1]

    with in_viewport():
        bpy.ops.parkour.add_character()
"""


@pytest.fixture
def editor(blender):
    blender.run(SET_UP)
    blender.wait_for("show_sidebar()")
    blender.redraw()
    blender.run("region('UI').active_panel_category = 'Parkour Actions'")


def test_the_longest_pages_fit_a_screen_of_1080_pixels_during_a_preview(blender, editor):
    blender.run("with in_viewport(): bpy.ops.parkour.preview()")
    height = blender.value("region('UI').height")
    for name, page in (
        ("VaultFence", "CONDITIONS"),
        ("ClimbUp", "CLIPS"),
        ("VaultFence", "WINDOWS"),
    ):
        blender.run(f"show({name!r}, {page!r})")
        blender.redraw()
        # This window is shorter than any of them, which shows that they are really measured.
        assert height + 10 < blender.value("sidebar_length()") <= SIDEBAR_AT_1080, (name, page)


def test_typing_in_the_clip_menu_chooses_a_clip_as_one_undo_step(blender, editor):
    clip = "bpy.data.node_groups['ClimbUp'].clips[1].built_in"
    blender.run("""
        show("ClimbUp", "CLIPS")
        editor.clip_index = 1
        with in_viewport():
            bpy.ops.ed.undo_push(message="Set up")
            bpy.ops.wm.call_menu(name="PARKOUR_MT_built_in_clips")
    """)
    blender.redraw()
    blender.tap(*"kong")
    blender.redraw()
    blender.tap("Return")
    blender.wait_for(f"{clip} == 'kong'")
    blender.undo()
    blender.wait_for(f"{clip} == 'reach_high'")
    blender.run("bpy.context.window_manager.parkour_editor.clip_index = 0")
