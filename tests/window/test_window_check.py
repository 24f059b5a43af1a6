"""Check Level, the Takes panel and the export's progress, in a real window."""

import json
import re
import subprocess

import numpy as np
import pytest

from support.blender_window import HEIGHT, WIDTH
from support.window_panels import on_sidebar

pytestmark = pytest.mark.window

YARD = """
    with in_viewport():
        add_block("Floor", (-4, 4), (-2, 4), (-5, 0))
        add_block("Pit", (4, 9), (-2, 4), (-5, -3.2))
        add_block("Step", (-4, -2.5), (1, 4), (0, 0.6))
        add_block("Fence", (0.5, 3.5), (1, 1.15), (0, 1))
        add_block("Wall", (-4, -1), (4, 6), (-5, 2))
        add_block("Tower", (-1, 4), (4, 6), (-5, 2.56))
        add_block("Keep", (-4, 4), (6, 9), (-5, 5.5))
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


SETTINGS = "bpy.context.window_manager.parkour_check"
IS_SETTLED = "last_check() and not (last_check().is_out_of_date or last_check().moves.has_work)"


def pixels(blender, path):
    """Rows of red, green and blue."""
    blender.redraw()
    data = subprocess.check_output(["convert", blender.screenshot(path), "-depth", "8", "rgb:-"])
    return np.frombuffer(data, np.uint8).reshape(HEIGHT, WIDTH, 3).astype(int)


def blue_pixels(blender, path):
    """The colour of reached ground."""
    red, green, blue = pixels(blender, path).transpose(2, 0, 1)
    return np.count_nonzero((green > red + 25) & (blue > green + 25))


def place_of(blender, position):
    """Where a point of the scene is on the screen."""
    blender.run("from bpy_extras.view3d_utils import location_3d_to_region_2d as to_region")
    x, y = blender.value(f"to_region(region(), view, {position})")
    return blender.value(f"on_screen(region().x + {x}, region().y + {y})")


def colour_at(blender, picture, position):
    x, y = place_of(blender, position)
    return np.median(picture[y - 3 : y + 4, x - 3 : x + 4], axis=(0, 1))


def undo_history(blender):
    blender.new_output()
    blender.run("""
        import ctypes
        bpy.context.window_manager.print_undo_steps()
        ctypes.CDLL(None).fflush(None)
    """)
    output = blender.new_output()
    assert "Traceback" not in output, output
    return re.findall(r"name='(.*)'", output)


def wait_for_the_overlay(blender):
    for _ in range(2):  # Only a draw says where the view is, and so which moves are wanted.
        blender.wait_for(f"bool({IS_SETTLED})")
        blender.redraw()


def test_the_check_is_drawn_framed_and_marked_out_of_date(blender, only_panel, tmp_path):
    blender.run(YARD)
    only_panel("PARKOUR_PT_check")
    before = blue_pixels(blender, tmp_path / "before.png")
    blender.click(*on_sidebar(blender, 48))
    blender.wait_for_report("The check failed")
    assert blue_pixels(blender, tmp_path / "checked.png") > before + 5000

    blender.click(*on_sidebar(blender, 207))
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


def test_the_overlay_colours_the_ground_and_dims_the_climb_network(blender, only_panel, tmp_path):
    blender.run(YARD)
    blender.run("""
        with in_viewport():
            add_block("Lintel", (-2, 0), (1, 1.3), (0.9, 2.9))
            addon("api").generate_climb_points([bpy.data.objects["Tower"]])
            bpy.ops.object.select_all(action="DESELECT")
            bpy.data.objects["Keep"].scale.z += 6
            bpy.data.objects["Pit"].location.z -= 1
        view.view_location, view.view_distance = (3.5, 3, 1), 28
        view.view_rotation = Euler((0.7, 0, 0.6)).to_quaternion()
    """)
    only_panel("PARKOUR_PT_check")
    blender.wait_for(
        "bool(addon('ui.climb.overlay').watched_survey(main_window()).overview.layers)"
    )

    def link_pixels(name):
        red, green, blue = pixels(blender, tmp_path / name)[150:600, 250:750].transpose(2, 0, 1)
        return np.count_nonzero((green > 200) & (red < 110) & (blue < 125))

    bright = link_pixels("network.png")
    blender.run("with in_viewport(): bpy.ops.parkour.check_level()")
    wait_for_the_overlay(blender)
    switches = " = ".join(f"{SETTINGS}.show_{part}" for part in ("ground", "edges", "take_offs"))
    blender.run(f"{switches} = False")  # or they might only be covering the network
    dimmed = link_pixels("dimmed.png")
    blender.run(f"{switches} = True")
    assert dimmed < bright / 4
    picture = pixels(blender, tmp_path / "overlay.png")
    red, green, blue = colour_at(blender, picture, (2, -0.7, 0))
    assert blue > green > red + 25, "reached"
    red, green, blue = colour_at(blender, picture, (7.5, 1, -4.2))
    assert blue > red > green + 50, "no way out"
    red, green, blue = colour_at(blender, picture, (0, 7.5, 8.5))
    assert red > max(green, blue) + 60, "out of reach"
    drawn = blender.value("[each.name for each in last_check().moves.pictures['edges'].layers]")
    assert {"Over", "Under", "Climb"} <= set(drawn)


def test_moves_are_proved_round_the_ground_in_the_middle_of_the_view_in_any_unit(blender):
    blender.run("""
        bpy.context.scene.unit_settings.scale_length = 0.01
        with in_viewport():
            bpy.ops.mesh.primitive_plane_add(size=400)
            bpy.context.object.scale = [400 / bpy.context.object.dimensions.x] * 3
            bpy.ops.parkour.add_character()
            bpy.ops.parkour.check_level()
        view = viewport().spaces.active.region_3d
        view.view_perspective, view.view_rotation = "PERSP", (1, 0, 0, 0)
        view.view_location, view.view_distance = (100, 50, 1500), 500
    """)
    blender.redraw()
    centre, radius = blender.value("addon('ui.check.overlay').focus_of(view, last_check())")
    assert (*centre, radius) == pytest.approx((1, 0.5, 0, 20), abs=0.01)


def test_a_huge_area_is_sent_over_several_draws_without_being_asked_again(blender):
    blender.run(YARD)
    blender.run("""
        import numpy
        with in_viewport():
            bpy.ops.parkour.check_level()
    """)
    wait_for_the_overlay(blender)
    blender.run("""
        painter = addon("ui.common.painter")
        layer = painter.Layer("Reached", numpy.zeros((60_000, 3), numpy.float32), (0, 0, 1, 1))
        last_check().ground, first_draw = painter.Picture([layer] * 200), draws
        viewport().tag_redraw()
    """)
    blender.wait_for("last_check().ground.is_sent")
    assert blender.value("draws - first_draw") > 1


# A crate in the far corner, which is a way onto the roof once it is dragged up to it.
CRATE = """
    with in_viewport():
        for each in list(bpy.data.objects):
            if each.name != "Floor" and rig not in (each, each.parent):
                bpy.data.objects.remove(each)
        add_block("Roof", (-4, 4), (4, 7), (-5, 4.2))
        add_block("Yard", (4, 14), (-2, 4), (-5, 0))
        bpy.context.scene.cursor.location = (2, 5.5, 4.2)
        bpy.ops.parkour.add_goal()
        add_block("Crate", (11, 13), (2, 4), (0, 2.1))
        bpy.ops.ed.undo_push(message="Level")
    crate = lambda: bpy.data.objects["Crate"]
    verdict = lambda: last_check().report.goals[0].verdict
    view.view_location, view.view_distance = (7, 2, 1), 32
    view.view_rotation = Euler((0.8, 0, 0)).to_quaternion()
"""


def test_live_check_follows_a_dragged_crate_and_adds_no_undo_step(blender, only_panel, tmp_path):
    blender.run(YARD)
    blender.run(CRATE)
    only_panel("PARKOUR_PT_check")
    history = undo_history(blender)
    assert history[-1] == "Level"
    blender.click(*on_sidebar(blender, 72))
    blender.wait_for(f"{SETTINGS}.live")
    wait_for_the_overlay(blender)
    assert blender.value("verdict()") == "OUT_OF_REACH"
    roof = (-2, 5.5, 4.2)
    red, _, blue = colour_at(blender, pixels(blender, tmp_path / "live_before.png"), roof)
    assert red > blue + 60

    start, end = (np.array(place_of(blender, (x, 3, 1.05))) for x in (12, 2))
    blender.move_mouse_to(*start)
    blender.redraw()
    blender.tap("g", "x")
    blender.wait_for("modal_operators() == ['TRANSFORM_OT_translate']")
    for share in np.linspace(0.1, 1, 10):
        blender.move_mouse_to(*np.round(start + (end - start) * share).astype(int))
        blender.redraw()
        if 0.45 < share < 0.55:
            blender.screenshot(tmp_path / "live_dragging.png")
    blender.wait_for("verdict() == 'REACHED'")
    wait_for_the_overlay(blender)
    assert blender.value("modal_operators()") == ["TRANSFORM_OT_translate"]
    red, _, blue = colour_at(blender, pixels(blender, tmp_path / "live_paused_drag.png"), roof)
    assert blue > red + 60

    blender.tap("Return")
    blender.wait_for("not modal_operators()")
    wait_for_the_overlay(blender)
    assert blender.value("crate().location.x") == pytest.approx(2, abs=0.3)
    assert undo_history(blender) == [*history, "Move"]
    blender.undo()
    blender.wait_for("verdict() == 'OUT_OF_REACH'")
    assert blender.value("crate().location.x") == 12

    blender.tap("space")
    blender.wait_for("addon('ui.check.live').live_check().pause == 'during playback'")
    blender.run("crate().location.x = 2")
    blender.redraw()
    assert blender.value("verdict()") == "OUT_OF_REACH"
    blender.tap("space")
    blender.wait_for("verdict() == 'REACHED'")

    blender.run("bpy.data.objects['Mannequin'].location.x = 60")
    blender.wait_for("addon('ui.check.live').live_check().problem")
    blender.redraw()
    blender.screenshot(tmp_path / "live_problem.png")


@pytest.mark.parametrize(
    "end",
    [
        "bpy.ops.wm.read_homefile(use_empty=True)",
        "addon_utils.disable(EXTENSION); addon_utils.enable(EXTENSION)",
        "bpy.data.objects.remove(rig)",
    ],
)
def test_live_check_can_be_cut_short(blender, end):
    blender.run(YARD)
    blender.run(f"{SETTINGS}.live = True")
    wait_for_the_overlay(blender)
    blender.run(f"""
        live = addon("ui.check.live").live_check
        bpy.data.objects["Wall"].location.z += 1
        live().work(0)
        assert live().is_working
        {end}
    """)
    blender.wait_for("last_check() is None and not live().is_working")
    blender.redraw()


def test_show_me_replays_the_shortcut_and_leaves_all_as_it_was(blender, only_panel, tmp_path):
    state = "scene_state(viewport().spaces.active)"
    blender.run(YARD)
    blender.run("with in_viewport(): bpy.ops.parkour.check_level()")
    # On its own, so that its buttons are in the same place however many findings there are.
    blender.run("goals = bpy.types.PARKOUR_PT_check_goals; goals.bl_parent_id = ''")
    only_panel("PARKOUR_PT_check_goals")
    blender.run("del goals.bl_parent_id")
    wait_for_the_overlay(blender)
    before, history = blender.value(state), undo_history(blender)
    blender.screenshot(tmp_path / "goals.png")
    x, y = on_sidebar(blender, 116)
    blender.click(x + 110, y)
    blender.wait_for("rig.location.z > 1.9")
    blender.tap("space")
    blender.redraw()
    blender.screenshot(tmp_path / "show_me.png")
    blender.tap("Escape")
    blender.wait_for("not modal_operators()")
    assert (blender.value(state), undo_history(blender)) == (before, history)
    blender.run("addon('ui.check.result').compare()")
    assert not blender.value("last_check().is_out_of_date")

    def show_me_the_cursor(place):
        blender.run(f"bpy.context.scene.cursor.location = {place}")
        blender.run("with in_viewport(): bpy.ops.parkour.show_me()")

    show_me_the_cursor((2, 3, 0))
    blender.wait_for("rig.location.y > 2.5")
    blender.tap("Escape")
    blender.wait_for("not modal_operators()")
    show_me_the_cursor((60, 0, 0))
    blender.wait_for_report("The 3D cursor's place is out of reach")
    assert blender.value("modal_operators(), rig.location") == [[], [0, -1, 0]]
    blender.tap("Escape")  # closes the report


def test_esc_cancels_a_check_and_an_export(blender, tmp_path):
    path = tmp_path / "level.json"
    blender.run(f"""
        with in_viewport():
            # Flat ground takes no time, so it is made uneven.
            bpy.ops.mesh.primitive_grid_add(x_subdivisions=40, y_subdivisions=40, size=200)
            bpy.context.object.name = "Plane"
            for vertex in bpy.context.object.data.vertices:
                vertex.co.z = -(vertex.index % 7) / 50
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

    blender.click(*on_sidebar(blender, 210))
    blender.redraw()
    blender.tap("Return")
    blender.wait_for_report('Baked "Up the Wall"')
    assert "ClimbUp" in blender.value("rig.animation_data.action.pose_markers.keys()")
