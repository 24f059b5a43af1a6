"""Finds the parts of a level that were linked from another file, and are no longer there."""

from pathlib import Path
from typing import Any

import bpy

from ...core.errors import ParkourError
from ..data.access import reachable
from ..data.wording import first_few

_MOST_NAMED = 5  # of the data-blocks from one file
# What only these use changes how the level looks, and not where a character can go.
_LOOKS = ("MATERIAL", "WORLD", "LIGHT", "CAMERA", "SOUND", "LINESTYLE")
_SOLID_KINDS = ("collections", "objects", "meshes", "curves", "metaballs", "node_groups", "fonts")
_KINDS = (*_SOLID_KINDS, "armatures", "lattices", "actions", "particles")


def missing_parts(scene: bpy.types.Scene) -> list[str]:
    """A message for each linked file that fails the scene."""
    if not bpy.data.libraries:
        return []
    # Blender leaves an empty placeholder for each data-block that it could not link.
    lost = [each for kind in _KINDS for each in getattr(bpy.data, kind) if each.is_missing]
    users: Any = bpy.data.user_map() if lost else {}  # type: ignore[call-arg]

    def users_of(block: Any) -> Any:
        return () if block.id_type in _LOOKS else users.get(block, ())

    by_file: dict[bpy.types.Library, list[Any]] = {}
    for block in (each for each in lost if scene in reachable(each, users_of)):
        by_file.setdefault(block.library, []).append(block)
    return [_message(library, blocks) for library, blocks in by_file.items()]


def require_whole_level(scene: bpy.types.Scene) -> None:
    """A verdict on part of a level would pass goals that the rest of it fails."""
    if problems := missing_parts(scene):
        raise ParkourError(
            "\n".join(["Part of the level is missing, so it cannot be checked.", *problems])
        )


def file_of(library: bpy.types.Library) -> Path:
    return Path(bpy.path.abspath(library.filepath))


def _message(library: bpy.types.Library, blocks: list[Any]) -> str:
    names = first_few([f'the {e.bl_rna.name.lower()} "{e.name}"' for e in blocks], _MOST_NAMED)
    if file_of(library).is_file():
        return (
            f"The linked file {library.filepath} no longer holds {names}. "
            "Restore what was renamed or deleted there, or link it again."
        )
    return (
        f"The linked file {library.filepath} is missing, and with it {names}. "
        "Put the file back, or use Relocate on it in the Outliner."
    )
