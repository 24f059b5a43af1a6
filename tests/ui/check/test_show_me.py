"""The takes that Show Me replays. tests/window watches one."""

import bpy
import pytest
from mathutils import Vector

from parkour_addon import api
from parkour_addon.core.progress import finished
from parkour_addon.ui.check.show_me import take_steps
from support.blockout import block
from support.check_levels import goal, lane
from support.whole_file import differences, whole_file


@pytest.mark.parametrize(
    ("name", "title", "end"),
    [
        ("Flag", "To Flag", (0, 6, 2.1)),
        ("Secret", "Shortcut to Secret", (0.5, 4, 2.2)),
        ("", "To the 3D Cursor", (-0.5, 6, 2.1)),
    ],
)
def test_the_take_gets_there_when_it_is_played_again(empty_scene, name, title, end):
    rig = lane()
    goal("Flag", (0, 6, 2.1))
    goal("Secret", (0.5, 4, 2.2), forbidden=True)
    empty_scene.cursor.location = (-0.5, 6, 2.1)
    before = whole_file()
    take, shown_title = finished(take_steps(rig, name))
    assert (shown_title, differences(before)) == (title, [])
    with api.Simulation(rig) as sim:
        frames = [sim.step(**inputs._asdict()) for inputs in take.inputs]
    assert (frames[-1].position - Vector(end)).length < 0.45


def test_it_follows_the_level_as_it_is_and_says_why_there_is_nothing_to_show(empty_scene):
    rig = lane()
    block((-1.5, 1.5), (7, 9), (-1, 8), "Tower")
    flag = goal("Flag", (0, 6, 2.1))
    bpy.ops.parkour.check_level()
    flag.location = empty_scene.cursor.location = (0, 8, 8)
    for name, words in [
        ("Flag", "'Flag' is out of reach"),
        ("", "3D cursor's place is out of reach"),
        ("Gone", "no goal named 'Gone'"),
    ]:
        with pytest.raises(api.ParkourError, match=words):
            finished(take_steps(rig, name))


def test_a_close_call_has_no_run_to_show(close_call):
    rig, spot = close_call
    goal("Flag", spot)
    with pytest.raises(api.ParkourError, match="'Flag' is a close call"):
        finished(take_steps(rig, "Flag"))


def test_it_needs_a_window():
    lane()
    with pytest.raises(RuntimeError, match="Open a 3D Viewport"):
        bpy.ops.parkour.show_me()
