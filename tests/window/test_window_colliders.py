"""What Collides, in a real window."""

import subprocess

import numpy as np
import pytest

from support.blender_window import HEIGHT, WIDTH
from support.window_panels import on_sidebar

pytestmark = pytest.mark.window

YARD = """
    import random
    from mathutils import Euler, Vector
    from bpy_extras.view3d_utils import location_3d_to_region_2d as to_region

    with in_viewport():
        add_block("Floor", (-6, 6), (-3, 5), (-0.3, 0))
        cutter = add_block("Door Cutter", (-1, 0.4), (2.5, 3.8), (-0.1, 2.2))
        wall = add_block("Wall", (-6, 3), (3, 3.3), (0, 3))
        wall.modifiers.new("Door", "BOOLEAN").object = cutter
        trigger = add_block("Trigger", (2.5, 4.5), (-2, 0), (0, 2))
        trigger.display_type = cutter.display_type = "WIRE"
        add_block("UCX_Statue", (-5, -3), (-1, 0.6), (0, 1.8)).hide_viewport = True
        bpy.ops.mesh.primitive_monkey_add(size=1.4, location=(-4, -0.2, 0.9))
        bpy.context.object.name = "Statue"
        dice = random.Random(1)
        for _ in range(70):
            place = Vector((4.5, 3, 1)) + Vector([dice.uniform(-0.7, 0.7) for _ in "xyz"])
            turn = [dice.uniform(0, 6) for _ in "xyz"]
            bpy.ops.mesh.primitive_plane_add(size=0.45, location=place, rotation=turn)
            bpy.context.object.name = "Leaf"
        addon("api").add_character((-0.3, 0, 0))
        bpy.ops.object.select_all(action="DESELECT")
        bpy.context.view_layer.objects.active = None
    view = viewport().spaces.active.region_3d
    view.view_location, view.view_distance = (2.2, 1, 0.5), 19
    view.view_rotation = Euler((1.1, 0, 0.2)).to_quaternion()
"""
PASS_THROUGH = 359  # pixels below the top of the sidebar
ALONE = "arrange({e: set() for e in panels if e.__name__.endswith(('_level', '_colliders'))})"
ROWS = "[row.name for row in bpy.context.window_manager.parkour_colliders.rows]"


def tints(blender, path, *positions):
    blender.redraw()
    data = subprocess.check_output(["convert", blender.screenshot(path), "-depth", "8", "rgb:-"])
    pixels, found = np.frombuffer(data, np.uint8).reshape(HEIGHT, WIDTH, 3).astype(int), []
    for position in positions:
        place = f"to_region(region(), view, {position}) + Vector((region().x, region().y))"
        x, y = blender.value(f"on_screen(*({place}))")
        color = np.median(pixels[y - 3 : y + 4, x - 3 : x + 4], axis=(0, 1))
        found.append(("orange", "green", "blue")[color.argmax()] if np.ptp(color) > 15 else "none")
    return found


def test_it_tints_lists_fixes_and_follows_an_undo(blender, only_panel, tmp_path):
    blender.run(YARD)
    blender.run("with in_viewport(): bpy.ops.ed.undo_push()")
    only_panel("PARKOUR_PT_level")
    blender.run(ALONE)
    places = (-3, 3, 2.5), (-3.2, -1, 1.6), (3.5, -2, 1.8)
    assert tints(blender, tmp_path / "off.png", *places) == ["none"] * 3
    blender.run("bpy.context.window_manager.parkour_colliders.show = True")
    assert blender.value(ROWS) == ["Trigger", "Leaf"]
    assert tints(blender, tmp_path / "on.png", *places) == ["blue", "green", "orange"]
    x, y = on_sidebar(blender, PASS_THROUGH)
    blender.click(x + 60, y)
    blender.wait_for(f"{ROWS} == ['Leaf']")
    assert tints(blender, tmp_path / "fixed.png", *places)[2] != "orange"
    blender.point_at(across=0.3)
    blender.undo()
    blender.wait_for(f"{ROWS} == ['Trigger', 'Leaf']")
    blender.run("""
        with in_viewport():
            bpy.ops.mesh.primitive_uv_sphere_add(radius=60, location=(0, 0, 0))
            bpy.context.object.name, bpy.context.object.display_type = "Sky", "WIRE"
        view = viewport().spaces.active.region_3d
        view.view_perspective = "ORTHO"
    """)
    blender.wait_for(f"{ROWS} == ['Sky', 'Trigger', 'Leaf']")
    assert tints(blender, tmp_path / "sky.png", *places) == ["blue", "green", "orange"]
