"""Reads the names in a director's notes: of clips to play, and of actions to use or avoid."""

import bpy

from ...core.errors import ParkourError
from ...core.sim.context import Character
from ...core.sim.posing.gestures import Gesture, as_gesture
from ..clips.reading import ClipReader
from ..data.access import current_scene
from ..data.units import frames_per_second
from ..rig.rest_pose import RestPose


def read_gesture(rig: bpy.types.Object, rest: RestPose, name: object) -> Gesture:
    action = bpy.data.actions.get(name) if isinstance(name, str) else None
    if action is None:
        raise ParkourError(
            f"There is no Action called {name!r} to play. Give the name of one that is keyed on "
            f"{rig.name}. If a take plays it and it was renamed, give it its old name back."
        )
    reader = ClipReader(rig, rest, frames_per_second(current_scene()))
    return reader.cache.get(as_gesture, reader.sampled(action), reader.skeleton)


def action_names(role: str, names: object, character: Character) -> tuple[str, ...]:
    """`role` is what the names were given as. One name may stand alone."""
    if names == ():
        return ()
    names = (names,) if isinstance(names, str) else names
    if not isinstance(names, list | tuple):
        raise ParkourError(f'{role} is {names!r}. Give a list of names, such as ["KongVault"].')
    own = [action.name for action in character.actions]
    for name in names:
        if name not in own:
            raise ParkourError(
                f"{role} names {name!r}, and the character has no such action. "
                f"Choose from: {', '.join(own)}."
            )
    return tuple(dict.fromkeys(names))
