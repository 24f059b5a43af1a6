"""Walls with gaps and ducts, across a yard that leaves no way round them."""

import json

from support.blockout import block, floor
from support.exchange_scenes import export_json

AHEAD = {"move": (0, 1)}


def yard(reach=12):
    """The sides stand out past the floor, or a jump could be steered round their ends."""
    ends = (-reach - 2, reach + 2)
    return [floor(reach), *(block(x, ends, (0, 6), "Side") for x in ((-4, -3), (3, 4)))]


def low_wall(gap, depth=0.4, front=4.0, top=4.0):
    return block((-3, 3), (front, front + depth), (gap, top), "Wall")


def bent_duct(height=1.3):
    """A metre wide. It goes in at x = -1.5, crosses, and comes out at x = 1.5."""
    low_wall(height, depth=5, front=3).name = "Roof"
    for x, y in (((-3, -2), (3, 8)), ((2, 3), (3, 8)), ((-1, 2), (3, 5)), ((-2, 1), (6, 8))):
        block(x, y, (0, height), "Duct")


def modes_in(frames):
    modes = [frame.mode for frame in frames]
    return [mode for index, mode in enumerate(modes) if not index or mode != modes[index - 1]]


def remove_action(rig, name):
    rig.parkour.actions.remove([slot.action.name for slot in rig.parkour.actions].index(name))


def exported_links(tmp_path, move):
    path = export_json(tmp_path / "level.json", traversal_links=True).path
    return [
        link for link in json.loads(path.read_text())["traversal_links"] if link["move"] == move
    ]
