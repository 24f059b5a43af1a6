"""Setting up an armature from Play, and its bone map in the sidebar."""

import pytest

pytestmark = pytest.mark.window

RIG = "bpy.context.view_layer.objects.active"
ADD_ARMATURE = f"""
    with in_viewport():
        bpy.ops.parkour.add_demo_course()
        {RIG} = addon("scene.characters.mannequin").build_mannequin(bpy.context.scene.collection)
        bpy.ops.ed.undo_push(message="Import")
"""


def press_play(blender, answer):
    blender.run("with in_viewport(): bpy.ops.parkour.play('INVOKE_DEFAULT')")
    blender.redraw()
    blender.tap(answer)
    blender.redraw()


def test_play_offers_to_set_up_the_active_armature_as_one_undo_step(blender):
    blender.run(ADD_ARMATURE)
    blender.wait_for("show_sidebar()")
    press_play(blender, "Escape")
    assert not blender.value(f"{RIG}.parkour.is_character")

    press_play(blender, "Return")
    blender.wait_for("playing() and len(playing().simulation.take().inputs)")
    blender.tap("Escape")
    blender.wait_for("not playing() and not modal_operators()")
    assert blender.value(f"{RIG}.parkour.is_character")
    blender.point_at()
    blender.undo()
    blender.wait_for(f"not {RIG}.parkour.is_character")


def test_play_names_an_unmapped_hand_and_does_not_start(blender):
    blender.run(ADD_ARMATURE)
    blender.run(f"""
        with in_viewport():
            bpy.ops.parkour.setup_character()
        {RIG}.parkour.bones["left_hand"].bone = ""
    """)
    blender.wait_for("show_sidebar()")
    blender.redraw()
    x, y = "region('UI').x + 90", "region('UI').y + region('UI').height - 55"
    blender.click(*blender.value(f"on_screen({x}, {y})"))
    blender.wait_for_report("no bone mapped for its left hand")
    assert not blender.value("bool(playing())")
