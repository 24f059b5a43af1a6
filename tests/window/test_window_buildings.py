"""A rooftop district in a real window, with real keys."""

import pytest
from test_window_play import FRAME, leave, start_play

pytestmark = [pytest.mark.window, pytest.mark.data]

HINTS = "[hint.label for hint in playing().hints().for_now(playing().readout.mode)]"
MOVES = "[name for _, name in playing().simulation.take().moves()]"


@pytest.fixture
def district(blender, test_data):
    """Gives a way to put the character somewhere, facing +Y, and play."""
    blender.run(f"""
        import runpy
        with in_viewport():
            runpy.run_path({str(test_data.parent / "scenes" / "district.py")!r})["build"]()
            bpy.ops.parkour.add_character()
            bpy.context.object.rotation_euler.z = 3.14159
    """)

    def play_from(location):
        blender.run(f"""
            with in_viewport():
                bpy.data.objects["Mannequin"].location = {location}
                bpy.ops.parkour.generate_climb_points(scope="LEVEL")
        """)
        start_play(blender)

    return play_from


def test_forward_and_jump_climb_the_sills_cross_the_roof_and_stay_on_it(
    blender, district, tmp_path
):
    district((3.8, 4.3, 0))
    blender.hold("w", "space")
    blender.wait_for(f"{FRAME}.mode == 'BALANCE'")
    blender.wait_for("playing().simulation.take().frames[-60].mode == 'BALANCE'")
    blender.redraw()
    blender.screenshot(tmp_path / "perch.png")
    blender.release()
    assert blender.value(MOVES)[-3:] == ["MountOver", "Perch", "Balance"]
    assert blender.value(f"{FRAME}.position[1:]") == pytest.approx([12.85, 6.9], abs=0.03)

    blender.tap("f")
    blender.wait_for(f"{FRAME}.state == 'HANG'")
    blender.redraw()
    blender.screenshot(tmp_path / "hang.png")
    hints = blender.value(HINTS)
    assert {"Climb Up", "Drop", "Eject", "Shimmy"} == set(hints), "no link leads to a hop here"
    leave(blender)


def test_it_sidles_along_the_tower_and_climbs_to_its_top(blender, district, tmp_path):
    district((33, 4.72, 8))
    blender.hold("d")
    blender.wait_for(f"{FRAME}.position.x > 34")
    blender.redraw()
    blender.screenshot(tmp_path / "sidle.png")
    blender.release()
    assert blender.value(f"{FRAME}.mode") == "SIDLE"
    blender.tap("space")
    blender.wait_for(f"{FRAME}.state == 'GROUND' and {FRAME}.position.z > 9.99")
    leave(blender)
