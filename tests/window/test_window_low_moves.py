"""Crouch and slide in a real window, with real keys."""

import pytest
from test_window_play import FRAME, leave, start_play

pytestmark = pytest.mark.window

FRAMES = "playing().simulation.take().frames"
LEVEL = """
    def box(name, y, z, x=(-3, 3)):
        spans = (x, y, z)
        middle, size = [sum(s) / 2 for s in spans], [high - low for low, high in spans]
        bpy.ops.mesh.primitive_cube_add(size=1, location=middle, scale=size)
        bpy.context.object.name = name

    with in_viewport():
        box("Floor", (-10, 60), (-1, 0), (-20, 20))
        bpy.ops.parkour.add_character()
        bpy.context.object.rotation_euler.z = 3.14159
"""


def test_it_crouches_along_a_duct_and_cannot_stand_up_inside(blender, tmp_path):
    blender.run(LEVEL)
    blender.run('with in_viewport(): box("Duct", (2, 10), (1.25, 3))')
    start_play(blender)
    blender.hold("Control_L", "w")
    blender.wait_for(f"{FRAME}.position.y > 3")
    blender.release()
    blender.tap("space")
    blender.wait_for("playing().readout.message")
    blender.redraw()
    blender.screenshot(tmp_path / "crouch.png")
    assert blender.value("playing().readout.message") == "1.25 m of headroom; standing needs 1.70 m"
    assert blender.value(f"{FRAME}.mode, {FRAME}.position.y < 10") == ["CROUCH", True]

    blender.hold("w")
    blender.wait_for(f"{FRAME}.mode == 'GROUND'")
    blender.release()
    assert blender.value(f"{FRAME}.position.y") > 10
    leave(blender)


def test_it_slides_under_walls_and_is_refused_at_one_too_low(blender, tmp_path):
    blender.run(LEVEL)
    blender.run("""
        with in_viewport():
            for index, gap in enumerate((0.8, 1.0, 1.3, 1.6, 0.6)):
                box(f"Wall {gap}", (14 + index * 8, 14.4 + index * 8), (gap, 4))
    """)
    start_play(blender)
    blender.hold("w", "space")
    blender.wait_for("'clearance' in playing().readout.message")
    blender.redraw()
    blender.screenshot(tmp_path / "slide.png")
    message = blender.value("playing().readout.message")
    blender.release()
    assert message == "0.60 m of clearance; Slide allows 0.80 to 1.70"
    passing = "next(f.mode for f in " + FRAMES + " if f.position.y > 14.2 + index * 8)"
    assert blender.value(f"[{passing} for index in range(4)]") == ["SLIDE"] * 4
    leave(blender)
