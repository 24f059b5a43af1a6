"""Reads what decides between a character's actions, quickly enough for a panel to draw."""

import math

from ...core.analysis.bands import Conditions
from ...core.preset_files import preset_names
from ...core.sim.actions import Band, Finish, Trigger
from ...core.sim.settings import ABOUT, Settings
from ..data.parkour_action import ParkourAction
from ..data.properties import ObjectProperties


def listed_conditions(character: ObjectProperties) -> dict[int, Conditions]:
    """By row, at size 1. Empty rows, and choices from a newer release, are left out."""
    moves = preset_names("moves")
    return {
        row: _conditions(slot.action, moves)
        for row, slot in enumerate(character.actions)
        if slot.action and slot.action.trigger and slot.action.finish
    }


def unsized_settings(character: ObjectProperties) -> Settings:
    return Settings(**{name: getattr(character, name) for name in ABOUT})


def _conditions(action: ParkourAction, moves: list[str]) -> Conditions:
    chosen = [c.built_in in moves if c.source == "BUILT_IN" else c.action for c in action.clips]
    return Conditions(
        action.name,
        Trigger[action.trigger],
        Band(action.height_min, action.height_max or math.inf),
        Band(action.depth_min, action.depth_max or math.inf),
        action.obstacle_tag.strip(),
        Finish[action.finish],
        bool(chosen) and all(chosen),
    )
