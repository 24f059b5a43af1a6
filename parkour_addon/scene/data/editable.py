"""Which stored data may change: not what a library owns, or what a newer release wrote."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import bpy

from ...core.errors import ParkourError
from .fields import is_newer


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
