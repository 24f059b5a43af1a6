"""The sidebar and the Add menu, as a real window draws them."""

import re

import pytest

from parkour_addon.core.moves import ABOUT
from parkour_addon.scene.data.parkour_action import ClipEntry, MatchWindow, ParkourAction

pytestmark = pytest.mark.window

# Closed panels are never drawn, so this one draws them all and keeps Blender's account of it.
EVERY_PANEL = """
    drawn = None
    panels = [getattr(bpy.types, name) for name in dir(bpy.types) if "PARKOUR_PT_" in name]
    features = ("sidebar", "rig", "editor")
    panels = [each for each in panels if each.__module__.split(".")[-2] in features]

    class TEST_PT_every_panel(addon("ui.common.panels").SidebarPanel):
        bl_label = "Every Panel"

        def draw(self, context):
            global drawn
            for panel in panels:
                if getattr(panel, "poll", bool)(context):
                    methods = {name: getattr(panel, name) for name in dir(panel) if "draw" in name}
                    type("Open", (), {**methods, "layout": self.layout})().draw(context)
            drawn = str(self.layout.introspect())

    bpy.utils.register_class(TEST_PT_every_panel)
"""


def drawn_properties(blender, pages=("CONDITIONS",)):
    blender.wait_for("show_sidebar()")
    blender.run(EVERY_PANEL)
    try:
        drawn = ""
        for page in pages:
            blender.run(f"bpy.context.window_manager.parkour_editor.page = {page!r}")
            blender.redraw()
            drawn += blender.value("drawn")
        return set(re.findall(r"'rna': '(\w+\.\w+)", drawn))
    finally:
        blender.run("bpy.utils.unregister_class(TEST_PT_every_panel)")


def test_every_setting_and_every_field_of_an_action_has_a_control(blender):
    blender.run("""
        with in_viewport():
            bpy.ops.parkour.add_character()
            bpy.ops.parkour.clip_add()
            bpy.context.object.parkour.actions[0].action.clips[-1].source = "ACTION"
            bpy.context.object.parkour.actions[0].action.finish = "UNDER"  # shows the stance
            bpy.ops.mesh.primitive_cube_add()
            bpy.context.scene.collection.children.link(bpy.data.collections.new("Level"))
            layers = bpy.context.view_layer
            layers.active_layer_collection = layers.layer_collection.children["Level"]
    """)
    not_controls = {"format_version", "stored_id", "action_id", "clips", "windows"}
    not_controls.add("built_in")  # It has a menu of operators, which test_window_editor clicks.
    wanted = {
        f"{stored.__name__}.{name}"
        for stored in (ParkourAction, ClipEntry, MatchWindow)
        for name in stored.__annotations__.keys() - not_controls
    }
    wanted |= {f"ObjectProperties.{name}" for name in (*ABOUT, "size", "ray_source")}
    for owner in ("ObjectProperties", "CollectionProperties"):
        wanted |= {f"{owner}.tag", f"{owner}.collide"}
    wanted.add("SceneProperties.collision_collection")
    assert wanted - drawn_properties(blender, ("CONDITIONS", "CLIPS", "WINDOWS")) == set()


def test_the_sidebar_draws_with_no_character_an_empty_row_and_no_actions(blender):
    assert "SceneProperties.collision_collection" in drawn_properties(blender)
    blender.run("with in_viewport(): bpy.ops.parkour.add_character()")
    for edit in ("actions[0].action = None", "actions.clear()"):
        blender.run(f"bpy.context.scene.parkour.character.parkour.{edit}")
        drawn = drawn_properties(blender)
        assert "ObjectProperties.run_speed" in drawn
        assert "ParkourAction.trigger" not in drawn


def test_the_add_menu_adds_the_course_as_one_undo_step(blender):
    blender.tap("shift+a")
    blender.redraw()
    blender.tap(*"demo")  # Typing searches the menu.
    blender.redraw()
    blender.tap("Return")
    blender.wait_for("'Fence' in bpy.data.objects")
    blender.undo()
    blender.wait_for("not bpy.data.objects")
    blender.redo()
    blender.wait_for("'Fence' in bpy.data.objects")


def test_the_add_menu_adds_the_rooftops_with_their_runner_as_one_undo_step(blender):
    blender.tap("shift+a")
    blender.redraw()
    blender.tap(*"rooftop")
    blender.redraw()
    blender.tap("Return")
    blender.wait_for("'Cable' in bpy.data.objects")
    assert blender.value("bpy.context.scene.parkour.character.parkour.profile") == "Freerunner"
    blender.undo()
    blender.wait_for("not bpy.data.objects")
