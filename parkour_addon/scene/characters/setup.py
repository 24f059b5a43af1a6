"""Adds the mannequin, or makes any humanoid armature a character and stands it in place."""

from collections.abc import Mapping, Sequence

import bpy
from mathutils import Matrix, Quaternion, Vector

from ...core.animation.humanoid import FINGER_ROLES, ROLES
from ...core.errors import ParkourError, log
from ...core.geometry import shortest_turn, yaw_of, yaw_rotation
from ..actions.sets import add_default_actions
from ..data.access import active_collection, current_scene, current_view_layer, pose_bones
from ..data.channels import (
    LOCATION,
    RotationTrack,
    delta_rotation_of,
    rotation_of,
    rotation_property,
)
from ..data.curves import all_curves
from ..data.guards import finite_numbers, require_changeable, require_object, require_registered
from ..data.properties import is_character, object_properties, scene_properties
from ..data.units import metres_per_unit
from ..rig.characters import choose_character, is_playable, require_editable
from ..rig.compiling import map_doubts, require_free_hips
from ..rig.pose_writer import proper_rotation
from ..rig.rest_pose import RestPose, map_problems, parent_space, read_rest_pose, world_matrix
from ..rig.survey import BLENDER_FRONT, complete_map
from .mannequin import build_mannequin

_MANNEQUIN_YAW = yaw_of(BLENDER_FRONT)


def add_character(
    location: Sequence[float] | Vector = (0.0, 0.0, 0.0),
    facing: Sequence[float] | Vector = (0.0, 1.0),
) -> bpy.types.Object:
    """Adds the mannequin to the active collection, ready to play, with its feet at `location`."""
    require_registered()
    location = finite_numbers("location", location, 3)
    direction = ground_direction(facing)

    scene = current_scene()
    require_changeable(scene)
    rig = build_mannequin(active_collection())
    rig.location = location
    rig.rotation_mode = "XYZ"
    rig.rotation_euler = (0.0, 0.0, shortest_turn(_MANNEQUIN_YAW, yaw_of(direction)))
    rig.scale = (1.0 / metres_per_unit(scene),) * 3
    store_map(rig, {role: role for role in (*ROLES, *FINGER_ROLES) if role in pose_bones(rig)})
    current_view_layer().update()
    return rig


def setup_character(
    armature: bpy.types.Object,
    location: Sequence[float] | Vector | None = None,
    facing: Sequence[float] | Vector | None = None,
) -> bpy.types.Object:
    """Makes any humanoid armature ready to play, with its feet at `location` if that is given.

    A character keeps its settings and actions, and its bone map too unless that is broken.
    Doubts about a new map are logged, and are among the notices of each run.
    """
    require_armature(armature)
    feet = None if location is None else Vector(finite_numbers("location", location, 3))
    yaw = None if facing is None else yaw_of(ground_direction(facing))
    bones, doubts = object_properties(armature).bone_map(), None
    if not is_character(armature) or map_problems(armature, bones):
        bones, _, doubts = complete_map(armature)
    current_view_layer().update()
    rest = read_rest_pose(armature, bones, metres_per_unit(current_scene()))
    require_free_hips(armature, rest)

    store_map(armature, bones, doubts)
    for notice in map_doubts(armature):
        log.warning(notice)
    if feet is not None or yaw is not None:
        _stand(armature, rest, feet, yaw)
    current_view_layer().update()
    return armature


def store_map(
    armature: bpy.types.Object, bones: Mapping[str, str], doubts: Sequence[str] | None = None
) -> None:
    """The map may have gaps, for the user to fill. A scene with no character gets this one.

    With no `doubts`, the stored ones stay.
    """
    make_character(armature, bones)
    if doubts is not None:
        object_properties(armature).map_doubts = " ".join(doubts)
    if not is_playable(scene_properties(scene := current_scene()).character, scene):
        choose_character(armature, scene)


def require_armature(candidate: object) -> None:
    candidate = require_object(candidate, "armature", "an armature object")
    if candidate.type != "ARMATURE":
        rig = armature_for(candidate)
        remedy = (
            f"Choose its armature, {rig.name}."
            if rig
            else "A character needs one, with elbows and knees: rig the model first."
        )
        raise ParkourError(f"{candidate.name} is not an armature. {remedy}")
    require_editable(candidate)


def armature_for(part: bpy.types.Object | None) -> bpy.types.Object | None:
    """The armature that a click means, be it on a skin, a prop, a holder or a metarig."""
    if part is None:
        return None
    if part.type == "ARMATURE":
        generated = getattr(part.data, "rigify_target_rig", None)
        return generated if generated and generated.users_scene else part
    if deforming := part.find_armature():
        return deforming
    above = part.parent
    while above is not None and above.type != "ARMATURE":
        above = above.parent
    if above is None and part.type == "EMPTY":
        held = [each for each in part.children_recursive if each.type == "ARMATURE"]
        return held[0] if len(held) == 1 else None
    return above


def _stand(rig: bpy.types.Object, rest: RestPose, feet: Vector | None, yaw: float | None) -> None:
    """Keys on the object would undo a move at the next frame, so a keyed one moves by deltas."""
    turn = yaw_rotation(0.0 if yaw is None else shortest_turn(rest.yaw, yaw))
    origin, parent = world_matrix(rig).translation, parent_space(rig)
    wanted = (rest.position if feet is None else feet) + turn @ (origin - rest.position)
    shift = parent.inverted_safe().to_3x3() @ (wanted - origin)
    own_turn = _seen_from(parent, turn)
    delta, is_keyed = delta_rotation_of(rig), _has_keyed_transform(rig)

    if is_keyed:
        rig.delta_location += shift
    else:
        rig.location += shift
    if yaw is None:
        return
    name, track = rotation_property(rig.rotation_mode), RotationTrack(rig.rotation_mode)
    if is_keyed and hasattr(rig, f"delta_{name}"):
        setattr(rig, f"delta_{name}", track.values(own_turn @ delta))
    else:
        setattr(rig, name, track.values(delta.conjugated() @ own_turn @ delta @ rotation_of(rig)))


def _seen_from(space: Matrix, turn: Quaternion) -> Quaternion:
    rotation = proper_rotation(space)
    return rotation.conjugated() @ turn @ rotation


def _has_keyed_transform(rig: bpy.types.Object) -> bool:
    animation = rig.animation_data
    if animation is None:
        return False
    strips = (strip for track in animation.nla_tracks if not track.mute for strip in track.strips)
    actions = filter(None, (animation.action, *(strip.action for strip in strips)))
    paths = (LOCATION, rotation_property(rig.rotation_mode))
    return any(curve.data_path in paths for action in actions for curve in all_curves(action))


def ground_direction(facing: Sequence[float] | Vector) -> Vector:
    direction = Vector(finite_numbers("facing", facing, 2, 3)[:2])
    if direction.length == 0.0:
        raise ParkourError("facing has no direction on the ground. Give one such as (0, 1).")
    return direction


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
