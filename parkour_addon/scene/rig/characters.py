"""Finds the armatures that can be played, and refuses those that cannot."""

import bpy

from ...core.errors import ParkourError
from ..data.access import current_scene
from ..data.guards import edit_problem, require_object
from ..data.jobs import running_jobs
from ..data.properties import is_character, scene_properties
from ..data.route_properties import runner_at
from ..level.collision_rules import can_move


def choose_character(rig: bpy.types.Object, scene: bpy.types.Scene) -> None:
    if not edit_problem(stored := scene_properties(scene)):
        stored.character = rig


def find_character(context: bpy.types.Context) -> bpy.types.Object | None:
    """The active character, or that of the active skin or route marker; else the scene's."""
    scene, view_layer = context.scene, context.view_layer
    if scene is None or view_layer is None:
        return None
    chosen = view_layer.objects.active
    active = character_holding(chosen) or (chosen and runner_at(scene, chosen))
    return active if is_playable(active, scene) else scene_character(scene)


def character_holding(part: bpy.types.Object | None) -> bpy.types.Object | None:
    """The object itself if it is a character, else the nearest one that it hangs from."""
    return part if part is None or is_character(part) else character_holding(part.parent)


def scene_character(scene: bpy.types.Scene) -> bpy.types.Object | None:
    chosen = scene_properties(scene).character
    return chosen if is_playable(chosen, scene) else next(filter(is_character, scene.objects), None)


def is_playable(candidate: bpy.types.Object | None, scene: bpy.types.Scene) -> bool:
    # A pointer keeps a deleted object alive, outside every scene.
    return candidate is not None and is_character(candidate) and scene in candidate.users_scene


def has_company(rig: bpy.types.Object, scene: bpy.types.Scene) -> bool:
    """Whether another character has animation, which plays along with this one's run."""
    others = (each for each in scene.objects if each.type == "ARMATURE" and each != rig)
    return any(is_character(each) and can_move(each) for each in others)


def require_character(rig: object) -> None:
    rig = require_object(rig, "character", "the character's armature object")
    if not is_character(rig):
        raise ParkourError(
            f"{rig.name} is not a Parkour character. Use Set Up Character on an armature, "
            "or add the mannequin."
        )


def take_over(rig: bpy.types.Object) -> None:
    """Refuses a rig that cannot be posed, and ends any preview, so it is as its user left it."""
    require_posable(rig)
    running_jobs.end_preview()


def require_posable(rig: bpy.types.Object) -> None:
    require_character(rig)
    require_editable(rig)


def require_editable(rig: bpy.types.Object) -> None:
    scene = current_scene()
    if scene not in rig.users_scene:
        raise ParkourError(
            f"{rig.name} is not in the scene {scene.name}. Switch to its scene, or link it here."
        )
    if rig.library is not None:
        raise ParkourError(
            f"{rig.name} is linked from another file and cannot be posed. "
            "Make a library override of it, or make it local."
        )
    if rig.mode == "EDIT":
        raise ParkourError(f"{rig.name} is in Edit Mode. Switch to Object Mode or Pose Mode.")
