"""Makes a route with clicks in a real window, and sees it drawn, dated and stopped."""

import subprocess

import numpy as np
import pytest

from support.window_panels import on_sidebar

pytestmark = pytest.mark.window

ROOFS = """
    with in_viewport():
        add_block("Floor", (-10, 1), (-3, 3), (-1, 0))
        add_block("Fence", (-5.6, -5.4), (-3, 3), (0, 1))
        add_block("Far", (8.5, 12), (-3, 3), (-1, 2))
        add_block("Wall", (1, 6), (-3, 3), (-1, 2))
        rig = addon("api").add_character((-9, -1, 0), (1, 0))
        bpy.ops.object.select_all(action="DESELECT")
        bpy.context.view_layer.objects.active = None
        bpy.ops.ed.undo_push()
    from mathutils import Euler
    from bpy_extras.view3d_utils import location_3d_to_region_2d as project
    view = viewport().spaces.active.region_3d
    view.view_location, view.view_distance = (4, 0, 0.5), 24
    view.view_rotation = Euler((1.05, 0, -0.25)).to_quaternion()
    routes = lambda: main_window().scene.parkour_routes.routes
    draft = lambda: running("ui.routes.clicking", "Draft")
    is_stale = lambda: addon("ui.routes.watching").is_out_of_date(routes()[0])
"""


def click_on(blender, point):
    x, y = blender.value(f"project(region(), view, {point})[:]")
    blender.click(*blender.value(f"on_screen(region().x + {x}, region().y + {y})"))


def coloured(blender, path):
    """How many pixels have the colour of a run, of a move and of an obstacle."""
    blender.redraw()
    data = subprocess.check_output(["convert", blender.screenshot(path), "-depth", "8", "rgb:-"])
    pixels = np.frombuffer(data, np.uint8).reshape(-1, 3).astype(int)
    colours = ((64, 191, 255), (255, 148, 56), (255, 64, 56))
    return np.array([np.count_nonzero(abs(pixels - each).max(axis=1) < 14) for each in colours])


def test_clicks_make_a_route_that_is_drawn_dated_and_stopped(blender, only_panel, tmp_path):
    blender.run(ROOFS)
    only_panel("PARKOUR_PT_routes")
    before = coloured(blender, tmp_path / "before.png")
    for finish in ("Escape", "Return"):
        assert blender.value("len(routes())") == 0
        blender.click(*on_sidebar(blender, 48))
        blender.wait_for("draft() is not None")
        for count, point in enumerate(((-2, 1, 0), (11, 0, 2)), 1):
            click_on(blender, point)
            blender.wait_for(f"len(draft().stops) == {count}")
        blender.tap(finish)
        blender.wait_for("draft() is None")
    blender.wait_for_report("with 3 moves")
    assert blender.value("[take.name for take in rig.parkour_takes.takes]") == ["Route"]
    run, move, _ = coloured(blender, tmp_path / "route.png") - before
    assert run > 300 and move > 300
    assert not blender.value("is_stale()")

    blender.run("bpy.data.objects['Wall'].location.z += 0.62")
    blender.wait_for("is_stale()")
    assert (coloured(blender, tmp_path / "stale.png") - before).max() < 100
    blender.run("with in_viewport(): bpy.ops.parkour.solve_route('INVOKE_DEFAULT')")
    blender.wait_for_report("'Wall': 2.62 m high")
    assert (coloured(blender, tmp_path / "stopped.png") - before)[2] > 100
