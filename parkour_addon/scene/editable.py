"""Says why stored data must be left as it is: a library owns it, or a newer release wrote it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy

from ..core.errors import ParkourError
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


@contextmanager
def own_rows_only(holder: bpy.types.ID) -> Iterator[None]:
    """Blender refuses to remove or move the rows that an override has from its library."""
    try:
        yield
    except TypeError:
        if holder.override_library is None:
            raise
        raise ParkourError(
            f"That row of {holder.name} comes from a library, and an override cannot move or "
            "remove it. Do that in the library's file."
        ) from None
