"""Check Level, the Takes panel and the export's progress, in a real window."""

import json
import subprocess

import numpy as np
import pytest

from support.window_panels import on_sidebar

pytestmark = pytest.mark.window

YARD = """
    def box(name, x, y, z):
        bpy.ops.mesh.primitive_cube_add(size=1, location=[sum(span) / 2 for span in (x, y, z)])
        bpy.context.object.name = name
        bpy.context.object.scale = [high - low for low, high in (x, y, z)]

    with in_viewport():
        box("Floor", (-4, 4), (-2, 4), (-5, 0))
        box("Pit", (4, 9), (-2, 4), (-5, -3.2))
        box("Step", (-4, -2.5), (1, 4), (0, 0.6))
        box("Fence", (0.5, 3.5), (1, 1.15), (0, 1))
        box("Wall", (-4, -1), (4, 6), (-5, 2))
        box("Tower", (-1, 4), (4, 6), (-5, 2.56))
        box("Keep", (-4, 4), (6, 9), (-5, 5.5))
        bpy.context.scene.cursor.location = (-2.5, 5, 2)
        bpy.ops.parkour.add_goal(forbidden=True)
        rig = addon("api").add_character((0, -1, 0))
        bpy.ops.object.select_all(action="DESELECT")
        bpy.context.view_layer.objects.active = None
    from mathutils import Euler
    view = viewport().spaces.active.region_3d
    view.view_location, view.view_distance = (3, 3, 0.5), 25
    view.view_rotation = Euler((0.9, 0, 0.45)).to_quaternion()
"""


def teal_pixels(blender, path):
    """The colour of reachable ground, in a screenshot."""
    blender.redraw()
    data = subprocess.check_output(["convert", blender.screenshot(path), "-depth", "8", "rgb:-"])
    red, green, blue = np.frombuffer(data, np.uint8).reshape(-1, 3).T.astype(int)
    return np.count_nonzero((green > red + 38) & (blue > red + 25) & (green > blue))


def test_the_check_is_drawn_framed_and_marked_out_of_date(blender, only_panel, tmp_path):
    blender.run(YARD)
    only_panel("PARKOUR_PT_check")
    before = teal_pixels(blender, tmp_path / "before.png")
    blender.click(*on_sidebar(blender, 48))
    blender.wait_for_report("The check failed")
    assert teal_pixels(blender, tmp_path / "checked.png") > before + 5000

    blender.click(*on_sidebar(blender, 182))
    row = blender.wait_for("bpy.context.window_manager.parkour_check.row_index + 1") - 1
    finding = f"last_check().report.findings[{row}]"
    assert blender.value(f"(view.view_location - {finding}.position).length") < 1
    assert blender.value("len(bpy.context.selected_objects)") == 1

    blender.run("with in_viewport(): bpy.ops.ed.undo_push()")
    blender.point_at()
    blender.redraw()
    assert not blender.value("last_check().is_out_of_date")
    blender.tap("g", "z", "1", "Return")
    blender.wait_for("last_check().is_out_of_date")
    blender.undo()
    blender.wait_for("not last_check().is_out_of_date")


def test_esc_cancels_a_check_and_an_export(blender, tmp_path):
    path = tmp_path / "level.json"
    blender.run(f"""
        with in_viewport():
            bpy.ops.mesh.primitive_plane_add(size=150)
            bpy.ops.parkour.add_character()
            bpy.ops.parkour.check_level("INVOKE_DEFAULT")
        job = lambda: running("ui.common.jobs", "SlicedJob")
        def export():
            with in_viewport():
                bpy.ops.parkour.export_json("INVOKE_DEFAULT", filepath={str(path)!r})
        bpy.context.preferences.view.filebrowser_display_type = "SCREEN"
    """)
    blender.wait_for("job().progress > 0")
    blender.tap("Escape")
    blender.wait_for_report("The check was cancelled")
    assert blender.value("last_check() is None")

    def export():
        blender.run("export()")
        blender.wait_for("any(a.type == 'FILE_BROWSER' for a in main_window().screen.areas)")
        blender.move_mouse_by(5, 5)
        blender.wait_until(
            lambda: blender.tap("Return") or path.exists() or blender.value("bool(job())"), "Export"
        )

    export()
    blender.tap("Escape")
    blender.wait_for_report("The export was cancelled")
    assert not path.exists()
    blender.run("bpy.data.objects['Plane'].scale = (0.02, 0.02, 1)")
    export()
    blender.wait_for_report("Wrote")
    assert json.loads(path.read_bytes())["actions"]
    assert blender.value("modal_operators()") == []
    blender.run("bpy.context.preferences.view.filebrowser_display_type = 'WINDOW'")


def test_a_take_is_replayed_and_baked_from_its_panel(blender, only_panel):
    blender.run(YARD)
    blender.run("""
        for name, goal in (("Over the Fence", (2, 3, 0)), ("Up the Wall", (-2, 5, 2))):
            take = addon("api").find_route(rig, goal)
            addon("scene.takes.store").keep_take(rig, take, name)
    """)
    only_panel("PARKOUR_PT_takes")
    blender.click(*on_sidebar(blender, 135))
    blender.wait_for("rig.location.z > 1")
    blender.tap("Escape")
    blender.wait_for("not modal_operators()")
    assert blender.value("rig.location") == [0, -1, 0]

    blender.click(*on_sidebar(blender, 185))
    blender.redraw()
    blender.tap("Return")
    blender.wait_for_report('Baked "Up the Wall"')
    assert "ClimbUp" in blender.value("rig.animation_data.action.pose_markers.keys()")
