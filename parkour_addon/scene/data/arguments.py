"""Checks the values that scripts pass in."""

import math
from numbers import Real
from typing import Any

import bpy

from ...core.errors import ParkourError

_LARGEST = 1e15  # its square still fits Blender's single precision


def finite_numbers(name: str, value: Any, *counts: int) -> tuple[float, ...]:
    """`value` as floats, if it is a sequence of finite numbers with one of the given lengths."""
    try:
        if len(value) in counts and all(isinstance(item, Real) for item in value):
            numbers = tuple(map(float, value))
            if math.hypot(*numbers) < _LARGEST:
                return numbers
    except (TypeError, OverflowError):
        pass
    raise ParkourError(f"{name} is {value!r}. Give it as {counts[0]} finite numbers.")


def is_deleted(data_block: bpy.types.ID) -> bool:
    try:
        _ = data_block.name
    except ReferenceError:
        return True
    return False


def require_registered() -> None:
    if not hasattr(bpy.types.Object, "parkour"):
        raise ParkourError(
            "Parkour is not registered. Enable the add-on, or call parkour_addon.register() first."
        )


def require_object(candidate: object, noun: str, wanted: str) -> bpy.types.Object:
    require_registered()
    if not isinstance(candidate, bpy.types.Object):
        raise ParkourError(f"{candidate!r} is not an object. Pass {wanted}.")
    if is_deleted(candidate):
        raise ParkourError(f"The {noun} has been deleted. Add another, or look it up again.")
    return candidate
