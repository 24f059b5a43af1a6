"""What is selected: the character and the action that the buttons act on, and objects."""

from collections.abc import Sequence
from typing import Any

from bpy.types import Context, Object

from ...scene.data.access import current_view_layer, present
from ...scene.data.lists import row_at
from ...scene.data.parkour_action import ParkourAction
from ...scene.data.properties import ObjectProperties, object_properties
from ...scene.rig.characters import find_character


def rig_of(context: Context) -> Object:
    """For operators and panels whose poll has found a character."""
    return present(find_character(context))


def character_of(context: Context) -> ObjectProperties:
    return object_properties(rig_of(context))


def active_slot(character: ObjectProperties) -> Any:
    return row_at(character.actions, character.active_action_index)


def active_action(context: Context) -> ParkourAction | None:
    rig = find_character(context)
    slot = rig and active_slot(object_properties(rig))
    return slot.action if slot else None


def action_of(context: Context) -> ParkourAction:
    """For operators and panels whose poll has found one."""
    return present(active_action(context))


def select_only(objects: Sequence[Object]) -> None:
    """The last becomes active. Objects that the view layer excludes are passed over."""
    layer = current_view_layer()
    layer.update()
    for each in list(layer.objects.selected):
        each.select_set(False)
    in_layer = set(layer.objects)
    for each in filter(in_layer.__contains__, objects):
        each.select_set(True)
        layer.objects.active = each
