"""Walls with climb points on them. A wall's face is at y = 0 and looks along -Y."""

import bpy

from parkour_addon import api
from parkour_addon.scene.features import editing
from parkour_addon.scene.features.reading import read_network
from support.scene_parts import add_box

OUT = (0, -1, 0)


def add_wall(height=2.5, width=6, collection=None):
    return add_box("Wall", (0, 1, height / 2), (width, 2, height), collection)


def add_row(wall, *xs, z=2.5, kind="MOVE"):
    row = [api.add_climb_point((x, 0, z), OUT, parent=wall) for x in xs]
    for index in range(1, len(row)):
        api.link(row[index - 1], row[index], kind)
    return row


def read():
    return read_network(bpy.context.scene, bpy.context.view_layer)


def spans():
    """Each link, as the x of its two ends."""
    network = read().network
    ends = ((network.points[e.source], network.points[e.target]) for e in network.links)
    return sorted(tuple(sorted(round(end.position.x, 2) for end in pair)) for pair in ends)


def select(*objects):
    bpy.context.view_layer.update()
    for each in bpy.context.view_layer.objects:
        each.select_set(each in objects)


def unlink(a, b):
    """Removes every link between two points, and says how many there were."""
    links = [
        (holder, each) for holder, each in editing.stored_links(a) if b in (holder, each.target)
    ]
    editing.unlink(links)
    return len(links)
