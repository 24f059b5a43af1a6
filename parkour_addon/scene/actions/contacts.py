"""Detect Contacts: proposes an action's match windows from the clips that it plays."""

import bpy

from ...core.animation.track import Track
from ...core.errors import ParkourError
from ...core.rigging import proposal as detection
from ...core.rigging.proposal import Proposal
from ..clips.analysis import set_windows, wanted_move
from ..data.access import current_scene
from ..data.parkour_action import ParkourAction
from ..data.units import frames_per_second
from ..rig.compiling import compile_rig
from .compiling import ActionCompiler, action_problems


def _propose_as_trimmed(rig: bpy.types.Object, action: ParkourAction) -> Proposal:
    """For the action's clips as they are trimmed and joined now."""
    move, scene = wanted_move(action), current_scene()
    if problems := [each for each in action_problems(action) if "window" not in each]:
        raise ParkourError("\n".join(problems))
    rest = compile_rig(rig, scene)
    variants = ActionCompiler(rig, rest, 1.0, frames_per_second(scene)).variants(action)
    track = Track(variants[0].clip, rest.skeleton)
    height = detection.natural_height(track, move) / rest.skeleton.size
    return Proposal(move, (0.0, 1.0), detection.propose_windows(track, move), height, 0.0)


def detect_contacts(rig: bpy.types.Object, action: ParkourAction) -> Proposal:
    """Replaces the action's windows. Where it finds none, it says so and changes nothing."""
    found = _propose_as_trimmed(rig, action)
    if not found.windows:
        raise ParkourError(
            f"No hand or foot comes to rest on an obstacle or a hold in the clips of "
            f"{action.name}. Widen their trims, or set the windows by hand."
        )
    set_windows(action, found.windows)
    return found
