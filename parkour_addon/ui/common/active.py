"""The character and the action that the sidebar shows and its buttons act on."""

from typing import Any

from bpy.types import Context, Object

from ...scene.data.parkour_action import ParkourAction
from ...scene.data.properties import ObjectProperties, object_properties
from ...scene.rig.characters import find_character


def rig_of(context: Context) -> Object:
    """For operators and panels whose poll has found a character."""
    rig = find_character(context)
    assert rig is not None
    return rig


def character_of(context: Context) -> ObjectProperties:
    return object_properties(rig_of(context))


def active_slot(character: ObjectProperties) -> Any:
    index = character.active_action_index
    return character.actions[index] if 0 <= index < len(character.actions) else None


def active_action(context: Context) -> ParkourAction | None:
    rig = find_character(context)
    slot = rig and active_slot(object_properties(rig))
    return slot.action if slot else None


def action_of(context: Context) -> ParkourAction:
    """For operators and panels whose poll has found one."""
    action = active_action(context)
    assert action is not None
    return action
