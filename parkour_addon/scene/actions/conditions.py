"""Reads what decides between a character's actions, quickly enough for a panel to draw."""

from dataclasses import replace

from ...core.moves import ABOUT, MOVES
from ...core.preset_files import preset_names
from ...core.sim.actions import Conditions
from ...core.sim.settings import Settings
from ..data.parkour_action import conditions_of
from ..data.properties import ObjectProperties


def listed_conditions(character: ObjectProperties) -> dict[int, Conditions]:
    """By row, at size 1. Empty rows, and choices from a newer release, are left out."""
    built_in, found = preset_names("moves"), {}
    for row, slot in enumerate(character.actions):
        if slot.action and (conditions := conditions_of(slot.action)):
            clips = slot.action.clips
            chosen = [c.built_in in built_in if c.source == "BUILT_IN" else c.action for c in clips]
            found[row] = replace(conditions, has_clip=bool(chosen) and all(chosen))
    return found


def unsized_settings(character: ObjectProperties) -> Settings:
    return MOVES.settings(**{name: getattr(character, name) for name in ABOUT})
