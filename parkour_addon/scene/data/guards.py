"""Refuses what cannot be used: a script's bad arguments, and data that is linked or too new."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from numbers import Integral, Real
from typing import Any, TypeGuard

import bpy

from ...core.errors import ParkourError
from .fields import is_newer
from .rollback import Block

LAST_FRAME = 1_048_574  # of Blender's timeline
_LARGEST = 1e15  # its square still fits Blender's single precision
_NUMBERS = (float, int, Real)  # the abstract class comes last, since it is slow to test for


def finite_numbers(name: str, value: Any, *counts: int) -> tuple[float, ...]:
    """`value` as floats, if it is a sequence of finite numbers with one of the given lengths."""
    try:
        if len(value) in counts and all(isinstance(item, _NUMBERS) for item in value):
            numbers = tuple(map(float, value))
            if math.hypot(*numbers) < _LARGEST:
                return numbers
    except (TypeError, OverflowError):
        pass
    raise ParkourError(f"{name} is {value!r}. Give it as {counts[0]} finite numbers.")


def is_number(value: object) -> bool:
    """Python counts True as a number, but a script that gives it has made a mistake."""
    return isinstance(value, Real) and not isinstance(value, bool)


def whole_number(name: str, value: Any, most: int) -> int:
    if isinstance(value, bool) or not (isinstance(value, Integral) and 0 <= int(value) <= most):
        raise ParkourError(f"{name} is {value!r}. Give a whole number from 0 to {most:,}.")
    return int(value)


def is_deleted(data_block: bpy.types.ID) -> bool:
    try:
        _ = data_block.name
    except ReferenceError:
        return True
    return False


def is_live(candidate: object, kind: type[Block]) -> TypeGuard[Block]:
    """Whether a script's argument is a data-block of that kind, and still exists."""
    return isinstance(candidate, kind) and not is_deleted(candidate)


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


def edit_problem(stored: Any) -> str | None:
    """`stored` is a data-block, or one of Parkour's groups on it."""
    block = stored.id_data
    if block.library:
        return (
            f"{block.name} is linked from another file, so a change would not be saved. "
            "Edit it in that file, make a library override of it, or make it local"
        )
    if block.override_library and block.override_library.is_system_override:
        return (
            f"{block.name} is linked from another file, by an override that is not editable. "
            "Use Library Override > Make on it, in the Outliner"
        )
    if hasattr(stored, "format_version") and is_newer(stored):
        return f"{block.name} was saved by a newer Parkour, and is left as it is. Update the add-on"
    return None


def require_changeable(*stored: Any) -> None:
    for problem in filter(None, map(edit_problem, stored)):
        raise ParkourError(f"{problem}.")


def keep_overridden(block: Any, groups: Sequence[str]) -> None:
    """Blender 5 loses an override's values in a group that its library's data-block lacks."""
    override = block.override_library
    if override.reference is None:
        return
    for name in groups:
        if block.is_property_set(name):
            getattr(override.reference, name)  # reading makes it, in memory
    for whole in [each for each in override.properties if each.rna_path in groups]:
        override.properties.remove(whole)


@contextmanager
def own_rows_only(holder: bpy.types.ID, noun: str = "row") -> Iterator[None]:
    """Blender refuses to remove or move the rows that an override has from its library."""
    try:
        yield
    except TypeError:
        if holder.override_library is None:
            raise
        raise ParkourError(
            f"That {noun} of {holder.name} comes from a library, and an override cannot move or "
            "remove it. Do that in the library's file."
        ) from None
