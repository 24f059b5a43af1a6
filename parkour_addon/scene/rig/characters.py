"""Makes, finds and checks the armatures that can be played."""

from collections.abc import Mapping, Sequence

import bpy
from mathutils import Vector

from ...core.animation.humanoid import FINGER_ROLES, ROLES
from ...core.errors import ParkourError
from ...core.geometry import shortest_turn, yaw_of
from ..actions.sets import add_default_actions
from ..data.access import current_scene, current_view_layer, pose_bones
from ..data.arguments import finite_numbers, is_deleted
from ..data.editable import edit_problem, require_changeable
from ..data.properties import is_character, object_properties, scene_properties
from ..data.registration import require_registered
from ..data.units import metres_per_unit
from .mannequin import build_mannequin

_MANNEQUIN_YAW = yaw_of(Vector((0.0, -1.0, 0.0)))


def add_character(
    location: Sequence[float] | Vector = (0.0, 0.0, 0.0),
    facing: Sequence[float] | Vector = (0.0, 1.0),
) -> bpy.types.Object:
    """Adds the mannequin to the active collection, ready to play, with its feet at `location`."""
    require_registered()
    location = finite_numbers("location", location, 3)
    direction = ground_direction(facing)

    scene, collection = current_scene(), bpy.context.collection
    require_changeable(scene)
    if collection is None or collection.library or collection.override_library:
        collection = scene.collection
    rig = build_mannequin(collection)
    rig.location = location
    rig.rotation_mode = "XYZ"
    rig.rotation_euler = (0.0, 0.0, shortest_turn(_MANNEQUIN_YAW, yaw_of(direction)))
    rig.scale = (1.0 / metres_per_unit(scene),) * 3
    make_character(rig, {role: role for role in (*ROLES, *FINGER_ROLES) if role in pose_bones(rig)})
    offer_to_scene(rig, scene)
    current_view_layer().update()
    return rig


def ground_direction(facing: Sequence[float] | Vector) -> Vector:
    direction = Vector(finite_numbers("facing", facing, 2, 3)[:2])
    if direction.length == 0.0:
        raise ParkourError("facing has no direction on the ground. Give one such as (0, 1).")
    return direction


def offer_to_scene(rig: bpy.types.Object, scene: bpy.types.Scene) -> None:
    """Makes it the scene's character, unless the scene has one."""
    if not _is_playable(scene_properties(scene).character, scene):
        choose_character(rig, scene)


def choose_character(rig: bpy.types.Object, scene: bpy.types.Scene) -> None:
    if not edit_problem(stored := scene_properties(scene)):
        stored.character = rig


def make_character(rig: bpy.types.Object, bone_map: Mapping[str, str]) -> None:
    """Stores a bone map on an armature, and gives it the default actions if it has none."""
    character = object_properties(rig)
    require_changeable(character)
    character.is_character = True
    for role in (*ROLES, *FINGER_ROLES):
        # In place, since an override cannot remove its library's rows.
        if role not in character.bones:
            character.bones.add().name = role
        character.bones[role].bone = bone_map.get(role, "")
    if not character.actions:
        add_default_actions(rig)


def find_character(context: bpy.types.Context) -> bpy.types.Object | None:
    """The active character (or the active skin's), else the scene's, else any in the scene."""
    scene, view_layer = context.scene, context.view_layer
    if scene is None or view_layer is None:
        return None
    active = view_layer.objects.active
    while active is not None and not is_character(active):
        active = active.parent
    for candidate in (active, scene_properties(scene).character):
        if _is_playable(candidate, scene):
            return candidate
    return next(filter(is_character, scene.objects), None)


def _is_playable(candidate: bpy.types.Object | None, scene: bpy.types.Scene) -> bool:
    # A pointer keeps a deleted object alive, outside every scene.
    return candidate is not None and is_character(candidate) and scene in candidate.users_scene


def require_character(rig: object) -> None:
    require_registered()
    if not isinstance(rig, bpy.types.Object):
        raise ParkourError(f"{rig!r} is not an object. Pass the character's armature object.")
    if is_deleted(rig):
        raise ParkourError("The character has been deleted. Add another, or look it up again.")
    if not is_character(rig):
        raise ParkourError(
            f"{rig.name} is not a Parkour character. Use Set Up Character on an armature, "
            "or add the mannequin."
        )


def require_posable(rig: bpy.types.Object, scene: bpy.types.Scene) -> None:
    require_character(rig)
    require_editable(rig, scene)


def require_editable(rig: bpy.types.Object, scene: bpy.types.Scene) -> None:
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
