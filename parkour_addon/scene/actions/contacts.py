"""Detect Contacts: proposes an action's match windows from the clips that it plays."""

import bpy

from ...core.animation.track import Track
from ...core.animation.windows import Window
from ...core.errors import ParkourError
from ..clips.reading import set_windows, wanted_slot
from ..data.access import current_scene
from ..data.parkour_action import ParkourAction
from ..data.units import frames_per_second
from ..rig.compiling import compile_rig
from .compiling import ActionCompiler, action_problems


def detect_contacts(rig: bpy.types.Object, action: ParkourAction) -> tuple[Window, float]:
    """Replaces the action's windows with those of its clips, as they are trimmed and joined now.

    Returns the first window, and the height that the clips were made for at size 1. Where it finds
    no window, it says so and changes nothing.
    """
    slot, scene = wanted_slot(action), current_scene()
    if problems := [each for each in action_problems(action) if "window" not in each]:
        raise ParkourError("\n".join(problems))
    rest = compile_rig(rig, scene)
    variants = ActionCompiler(rig, rest, 1.0, frames_per_second(scene)).variants(action)
    track = Track(variants[0].clip, rest.skeleton)
    if slot is None or not (windows := slot.windows(track)):
        raise ParkourError(
            f"No hand or foot comes to rest on an obstacle or a hold in the clips of "
            f"{action.name}. Widen their trims, or set the windows by hand."
        )
    set_windows(action, windows)
    return windows[0], slot.height(track) / rest.skeleton.size
