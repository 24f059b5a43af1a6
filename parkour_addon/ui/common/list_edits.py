"""What the operators on ordered lists share."""

from typing import Any

from bpy.props import EnumProperty, IntProperty


def direction_property() -> Any:
    items = (("UP", "Up", "Towards the start"), ("DOWN", "Down", "Towards the end"))
    return EnumProperty(name="Direction", description="Which way to move it", items=items)


def index_property() -> Any:
    return IntProperty(name="Index", description="Its place in the list, from 0", min=0)


def move_item(items: Any, index: int, direction: str) -> int | None:
    """The item's new place, or None if it cannot go that way."""
    place = index + (-1 if direction == "UP" else 1)
    if not (0 <= place < len(items) and index < len(items)):
        return None
    items.move(index, place)
    return place
