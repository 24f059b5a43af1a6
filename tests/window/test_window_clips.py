"""The review before Use All, in the sidebar."""

import pytest

pytestmark = pytest.mark.window

RIG = "bpy.context.view_layer.objects.active"
HIPS = f"{RIG}.pose.bones['hips'].location[:]"
NAMES = {
    "walk": "Walking",
    "vault_running": "Vault Over Fence",
    "step_up": "Take 001",
    "slide": "Running Slide",
    "idle": "Body Roll",
    "run": "Carry Box",
}


def test_a_review_shows_previews_and_applies_as_one_undo_step(blender, only_panel, tmp_path):
    blender.run(f"""
        with in_viewport():
            bpy.ops.parkour.add_character()
            sources = []
            for move, name in {NAMES}.items():
                sources.append(addon("scene.clips.importing").action_from_built_in({RIG}, move))
                sources[-1].name = name
            {RIG}.parkour_clips.library.clear()
            clips = addon("api").import_clips({RIG}, sources)
            bpy.data.batch_remove(sources)
            for clip in clips:
                clip.name = clip.name.removesuffix(".001")
            bpy.ops.ed.undo_push(message="Import")
            bpy.ops.parkour.review_clips()
        bpy.context.window_manager.parkour_review.active_index = 4
    """)
    only_panel("PARKOUR_PT_own_clips")
    blender.screenshot(tmp_path / "review.png")

    at_rest = blender.value(HIPS)
    blender.point_at()
    blender.run(
        "with in_viewport(): bpy.ops.parkour.preview_clip('INVOKE_DEFAULT', action='Take 001')"
    )
    blender.wait_for(f"list({HIPS}) != {list(at_rest)}")
    blender.tap("Escape")
    blender.wait_for("not modal_operators()")
    assert blender.value(HIPS) == at_rest

    blender.run("with in_viewport(): bpy.ops.parkour.apply_review('EXEC_DEFAULT', True)")
    assert blender.value(f"{RIG}.parkour_clips.walk.name") == "Walking"
    blender.undo()
    blender.wait_for(f"{RIG}.parkour_clips.walk is None")
