"""Adding a ladder with the real mouse, and climbing it with real keys."""

import pytest
from test_window_climb import HELPERS, pixel
from test_window_play import FRAME, leave, start_play

pytestmark = pytest.mark.window

RAILS = "survey().network.rails"
ROOF = 3.9


@pytest.fixture
def wall(blender, only_panel):  # which registers the tool again, so it comes first
    """A wall at y = 0, a character in front of it, and the Climb tool set to ladders."""
    blender.run(HELPERS)
    blender.run(f"""
        box("Floor", (0, 0, -0.5), (30, 30, 1))
        box("Wall", (0, 4, {ROOF / 2}), (6, 8, {ROOF}))
        addon("api").add_character(location=(1, -2, 0))
        look_at((0, 0, 2), 10, (0.5, -1, 0.3))
        bpy.context.window_manager.parkour_climb.draws = "LADDER"
        with in_viewport():
            bpy.ops.wm.tool_set_by_id(name="parkour.climb")
            bpy.ops.ed.undo_push(message="Set up")
    """)
    blender.redraw()
    yield
    blender.run('bpy.context.window_manager.parkour_climb.draws = "POINTS"')


def click(blender, place):
    blender.click(*pixel(blender, place))


def test_a_ladder_that_is_added_with_two_clicks_is_climbed_with_one_key(blender, wall, tmp_path):
    click(blender, (-1, 0, 0.1))
    blender.wait_for("modal_operators()")
    blender.tap("Escape")
    blender.wait_for("not modal_operators()")

    click(blender, (1, 0, 0.1))
    blender.move_mouse_to(*pixel(blender, (1.1, 0, ROOF - 0.1)))
    blender.wait_for("survey().preview.note and survey().preview.note.text == 'Ladder, 3.90 m'")
    assert blender.value("len(bpy.data.curves)") == 0
    click(blender, (1.1, 0, ROOF - 0.1))
    blender.wait_for(f"len({RAILS}) == 1 and not modal_operators()")
    blender.undo()
    blender.wait_for(f"not {RAILS}")
    blender.redo()
    blender.wait_for(f"len({RAILS}) == 1")
    assert blender.value("bpy.data.objects['Wall Ladder'].parent.name") == "Wall"
    # Generation stays out: with materials to list, it can stall a window that has no GPU.
    blender.run('arrange({e: set() for e in panels if e.__name__.endswith(("_climb", "_rail"))})')
    blender.wait_for("show_sidebar() and survey().focus.note")
    blender.redraw()
    blender.screenshot(tmp_path / "ladder.png")

    start_play(blender)
    blender.hold("w")
    blender.wait_for(f"{FRAME}.mode == 'GROUND' and {FRAME}.position.z > {ROOF - 0.05}")
    blender.release()
    modes = blender.value("[each.mode for each in playing().simulation.take().frames]")
    assert modes.count("LADDER") > 60
    assert "AIR" not in modes[modes.index("LADDER") :]
    leave(blender)
