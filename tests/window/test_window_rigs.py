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


def click_bone(blender, name):
    """A third of the way along it."""
    place = blender.value(f"""(lambda bone: on_screen(*(Vector((region().x, region().y)) +
        __import__("bpy_extras.view3d_utils").view3d_utils.location_3d_to_region_2d(
            region(), region().data, {RIG}.matrix_world @ bone.head.lerp(bone.tail, 0.33)
        ))))({RIG}.pose.bones["{name}"])""")
    blender.move_mouse_to(*place)
    blender.wait_for(f"running('ui.rig.picking', 'Picking').near[:1] == ['{name}']")
    return place


def test_map_by_hand_takes_the_missing_bones_from_clicks_and_esc_leaves_the_map(blender, tmp_path):
    blender.run(f"""
        from mathutils import Vector
        with in_viewport():
            {RIG} = addon("scene.characters.mannequin").build_mannequin(
                bpy.context.scene.collection
            )
            bpy.ops.parkour.setup_character()
            bpy.ops.view3d.view_axis(type="FRONT")
        region().data.view_location, region().data.view_distance = (0, 0, 0.95), 3.2
        for role in ("head", "left_lower_leg"):
            {RIG}.parkour.bones[role].bone = ""
    """)
    blender.wait_for("show_sidebar()")
    start = "with in_viewport(): bpy.ops.parkour.setup_character('INVOKE_DEFAULT', by_hand=True)"
    mapped = f"[{RIG}.parkour.bones[role].bone for role in ('head', 'left_lower_leg')]"
    for ending in ("Escape", "click"):
        blender.redraw()
        blender.run(start)
        blender.click(*click_bone(blender, "head"))
        blender.wait_for("running('ui.rig.picking', 'Picking').waiting == ['left_lower_leg']")
        place = click_bone(blender, "left_lower_leg")
        blender.redraw()
        blender.screenshot(tmp_path / "picking.png")
        blender.tap(ending) if ending == "Escape" else blender.click(*place)
        blender.wait_for("not modal_operators()")
        assert blender.value(mapped) == (
            ["", ""] if ending == "Escape" else ["head", "left_lower_leg"]
        )
