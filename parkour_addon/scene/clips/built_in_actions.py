"""Turns a built-in move into an Action that the user can edit."""

from dataclasses import replace
from typing import Any

import bpy

from ...core.animation.built_in import built_in_clip
from ...core.animation.retarget import retarget
from ...core.animation.skeleton import REFERENCE
from ...core.animation.track import Track
from ...core.errors import ParkourError
from ...core.geometry import UP, flat
from ...core.rigging.travel import moved
from ..data.access import current_scene
from ..data.fields import label_for
from ..data.units import frames_per_second
from ..rig.characters import require_posable
from ..rig.compiling import compile_rig
from .analysis import describe, reader_for
from .properties import GAITS, character_clips, clip_properties
from .using import own_action
from .writing import write_clip


def action_from_built_in(rig: bpy.types.Object, name: str) -> bpy.types.Action:
    """Keyed on whole frames, over the rig's feet. It keeps the move's plants."""
    scene = current_scene()
    require_posable(rig, scene)
    rest, rate = compile_rig(rig, scene), frames_per_second(scene)
    clip = retarget(built_in_clip(name), REFERENCE, rest.skeleton)
    sunk = min(0.0, *Track(clip, rest.skeleton).lowest)
    clip = moved(replace(clip, name=label_for(name)), -flat(clip.poses[0].hips) - UP * sunk)
    action = write_clip(clip, rig, rest, rate, rate)

    stored = clip_properties(action)
    for plant in () if clip.stride else clip.plants:  # a cycle's plants follow from its stride
        entry = stored.plants.add()
        entry.limb, entry.surface = plant.limb.name, plant.surface.name
        entry.start, entry.end = plant.start / clip.duration, plant.end / clip.duration
    describe(reader_for(rig), action)
    if gait := next((slot for slot in GAITS if slot.built_in == name), None):
        stored.move = gait.id
        stored.speed = clip.stride / clip.duration / rest.skeleton.size
    character_clips(rig).offer(action)
    return action


def make_editable(rig: bpy.types.Object, slot: Any) -> list[bpy.types.Action]:
    """Swaps the built-in clips of the slot's action for Actions. Trims and windows stay."""
    names = [entry.built_in for entry in slot.action.clips if entry.source == "BUILT_IN"]
    if not names:
        raise ParkourError(f"{slot.action.name} has no built-in clip. Edit its Actions directly.")
    for name in names:
        built_in_clip(name)  # an unknown name is refused before anything is made
    made = {name: action_from_built_in(rig, name) for name in dict.fromkeys(names)}
    for entry in own_action(rig, slot).clips:
        if entry.source == "BUILT_IN":
            entry.source, entry.action = "ACTION", made[entry.built_in]
    return list(made.values())
