"""Reads a character's rest pose and size, and says what would make it move wrongly."""

from typing import Any

import bpy
import numpy as np
from bpy.props import FloatProperty

from ...core.errors import ParkourError
from ..data.access import armature_of, current_scene
from ..data.channels import LOCATION, ROTATIONS, Channel
from ..data.properties import LARGEST_SIZE, SMALLEST_SIZE, ObjectProperties, object_properties
from ..data.units import metres_per_unit
from ..level.collision_rules import can_move
from .body_skin import with_volumes
from .rest_pose import RestPose, parent_space, read_rest_pose, world_matrix
from .skin import is_skin_of

_MOST_STRETCH = 1.01  # the largest of an object's scales over its smallest
_FARTHEST = 20_000.0  # metres at size 1, where single precision has steps of 2 mm


def compile_rig(rig: bpy.types.Object, scene: bpy.types.Scene) -> RestPose:
    return with_volumes(rig, checked_rest_pose(rig, scene))


def checked_rest_pose(rig: bpy.types.Object, scene: bpy.types.Scene) -> RestPose:
    """Without the body's volumes, so it is quick enough for every redraw."""
    rest = read_rest_pose(rig, object_properties(rig).bone_map(), metres_per_unit(scene))
    require_free_hips(rig, rest)
    return rest


def require_free_hips(rig: bpy.types.Object, rest: RestPose) -> None:
    hips = armature_of(rig).bones[rest.bones["hips"]]
    if hips.use_connect and hips.parent is not None:
        raise ParkourError(
            f'The hips of {rig.name}, "{hips.name}", are connected to their parent and cannot '
            "move. Turn off Connected for that bone, in Edit Mode."
        )


def rig_notices(rig: bpy.types.Object, rest: RestPose) -> list[str]:
    notices = []
    for matrix in (world_matrix(rig), parent_space(rig)):
        scales = np.linalg.svd(np.array(matrix.to_3x3()), compute_uv=False)
        if scales.max() > scales.min() * _MOST_STRETCH:
            notices.append(
                f"{rig.name} is scaled unevenly, so its limbs will stretch and miss their targets. "
                "Apply the scale, on it and on its parents."
            )
            break
    distance = rest.position.length * rest.metres_per_unit
    if distance > _FARTHEST * rest.skeleton.size:
        notices.append(
            f"{rig.name} is {distance / 1000:,.0f} km from the origin, where Blender's positions "
            "are too coarse for smooth motion. Move the level nearer."
        )
    if rig.parent is not None and can_move(rig.parent):
        notices.append(
            f"{rig.name} has an animated parent, which will carry it off its path when the frame "
            "changes. Clear the parent."
        )
    carried = set(rig.children_recursive)
    skins = (each for scene in rig.users_scene for each in scene.objects if is_skin_of(each, rig))
    if loose := sorted({s.name for s in skins if s not in carried and not s.constraints}):
        notices.append(
            f"{', '.join(loose)} will be left behind when {rig.name} moves. "
            f"Parent it to {rig.name}, with Keep Transform."
        )
    notices += map_doubts(rig)
    drivers = rig.animation_data.drivers if rig.animation_data else ()
    paths = {curve.data_path for curve in drivers if not curve.mute}
    owners = (
        bone or rig.name
        for bone in (None, *rest.bones.values())
        if any(Channel(bone, name).data_path in paths for name in (LOCATION, *ROTATIONS))
    )
    if driven := ", ".join(owners):
        notices.append(f"Drivers on {driven} may override the motion. Mute or delete them.")
    return notices


def map_doubts(rig: bpy.types.Object) -> list[str]:
    """One notice, until the user has accepted the map."""
    doubts = object_properties(rig).map_doubts
    return [f"Check the bones of {rig.name} under Character > Bones. {doubts}"] if doubts else []


def _read_size(character: ObjectProperties) -> float:
    if character.custom_size > 0.0:
        return character.custom_size
    scale = metres_per_unit(current_scene())
    try:
        rest = read_rest_pose(character.id_data, character.bone_map(), scale)
    except ParkourError:
        return 1.0  # starting a run says what is wrong with the rig
    # Bones are single precision, so further digits are noise.
    return float(f"{rest.skeleton.size:.5g}")


def _write_size(character: ObjectProperties, size: float) -> None:
    character.custom_size = size


def size_property() -> Any:
    return FloatProperty(
        name="Size",
        description=(
            "Multiplies lengths, speeds and gravity; 1 suits a 1.8 m figure. "
            "It follows the armature's measured size until you set it"
        ),
        default=1.0,
        min=SMALLEST_SIZE,
        max=LARGEST_SIZE,
        soft_min=0.1,
        soft_max=10.0,
        get=_read_size,
        set=_write_size,
        options=set(),
    )
