"""What a scene and a material store to control Generate Climb Points."""

import math

import bpy

from ...core.errors import ParkourError
from ...core.features.coverage import SPACING, Coverage
from ...core.sim.settings import Unit
from ..data import fields

_FARTHEST = 1e5  # metres
_DIGITS = 6  # single precision would make 0.6 a little more, and change the count on some ledges


class GenerationSettings(fields.Declared, bpy.types.PropertyGroup):
    format_version: int = fields.format_version()
    spacing: float = fields.number(
        "Spacing",
        "The distance between points along an edge, for a character of size 1. "
        "Points that are further apart than a shimmy are linked by hops",
        SPACING,
        0.35,
        1.7,
        Unit.LENGTH,
        update=fields.stamp,
    )
    use_heights: bool = fields.switch(
        "Limit Heights", "Put points only between two heights", False, update=fields.stamp
    )
    height_min: float = fields.number(
        "Lowest",
        "Edges below this height in the world get no points",
        0.0,
        -_FARTHEST,
        _FARTHEST,
        Unit.LENGTH,
        update=fields.stamp,
    )
    height_max: float = fields.number(
        "Highest",
        "Edges above this height in the world get no points",
        10.0,
        -_FARTHEST,
        _FARTHEST,
        Unit.LENGTH,
        update=fields.stamp,
    )
    use_rim: bool = fields.switch(
        "Outer Rim",
        "Put points where the ground ends over a void, with nothing to jump to. "
        "Generate for Selected always does",
        False,
        update=fields.stamp,
    )
    use_rails: bool = fields.switch(
        "Rails",
        "Also find ladders, pipes, bars, zip lines and ropes",
        True,
        update=fields.stamp,
    )
    skip_attribute: str = fields.text(
        "Attribute",
        "Faces on which this attribute is on, or is not 0, get no points on their edges",
        update=fields.stamp,
    )


class MaterialProperties(fields.Declared, bpy.types.PropertyGroup):
    format_version: int = fields.format_version()
    skip_climb_points: bool = fields.switch(
        "Leave Out",
        "Faces with this material get no generated climb points on their edges",
        False,
        update=fields.stamp,
    )


def generation_settings(scene: bpy.types.Scene) -> GenerationSettings:
    return scene.parkour_generation  # type: ignore[attr-defined, no-any-return]


def material_properties(material: bpy.types.Material) -> MaterialProperties:
    return material.parkour  # type: ignore[attr-defined, no-any-return]


def chosen_coverage(scene: bpy.types.Scene) -> Coverage:
    """The spacing and the heights."""
    stored = generation_settings(scene)
    if math.isnan(stored.spacing):
        raise ParkourError(f"Spacing is not a number. Set it to a length, such as {SPACING} m.")
    coverage = Coverage(spacing=round(stored.spacing, _DIGITS))
    if not stored.use_heights:
        return coverage
    if not stored.height_min <= stored.height_max:
        raise ParkourError(
            f"The heights to cover run from {stored.height_min:.2f} m down to "
            f"{stored.height_max:.2f} m. Put Lowest below Highest, or turn off Limit Heights."
        )
    return coverage._replace(heights=(stored.height_min, stored.height_max))
