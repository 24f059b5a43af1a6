"""A character's `size`, which follows its rest pose until the user sets it."""

from typing import Any

from bpy.props import FloatProperty

from ...core.errors import ParkourError
from ..data.access import current_scene
from ..data.properties import LARGEST_SIZE, SMALLEST_SIZE, ObjectProperties
from ..data.units import metres_per_unit
from .rest_pose import read_rest_pose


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
