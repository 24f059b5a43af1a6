"""Import: applies all of a file to the scene, or none of it."""

import os
from pathlib import Path
from typing import NamedTuple

import bpy

from ...core.errors import ParkourError
from ..data.access import current_scene, current_view_layer
from ..data.arguments import require_registered
from ..data.jobs import running_jobs
from ..data.rollback import all_or_nothing
from ..rig.characters import find_character
from .actions import apply_actions
from .document import read_document
from .json_file import read_json
from .notices import Notices
from .point_import import PointImport
from .tags import apply_tags


class ImportSummary(NamedTuple):
    points_added: int
    points_updated: int
    links_changed: int
    tags_changed: int
    actions_changed: int
    notices: tuple[str, ...]  # what the scene has no place for

    def __str__(self) -> str:
        counts = zip(self._fields, self[:-1], strict=False)
        changes = (f"{name.replace('_', ' ')}: {count:,}" for name, count in counts if count)
        return (", ".join(changes) or "No point, link, tag or action had to change").capitalize()


def import_json(path: str | os.PathLike[str], actions: bool = True) -> ImportSummary:
    """Adds the file's points, links, tags and actions, and updates those whose ids are here."""
    require_registered()
    scene, view_layer = current_scene(), current_view_layer()
    if scene.library:
        raise ParkourError(f"{scene.name} is linked from another file. Import in that file.")
    document, notices = read_document(read_json(full_path(path)), actions), Notices()
    running_jobs.end_preview()
    points = PointImport(document, scene, view_layer, notices)
    try:
        with all_or_nothing() as undo:
            tags = apply_tags(document.tags, scene, notices, undo)
            changed = apply_actions(document.actions, find_character(bpy.context), notices, undo)
            points.apply(undo)
            counts = points.added, points.updated, points.links_changed, tags, changed
            return ImportSummary(*counts, notices.sentences())
    except ParkourError as error:
        raise ParkourError(f"{full_path(path)}: {error} Nothing was imported.") from error
    finally:
        view_layer.update()


def full_path(path: object) -> Path:
    """Understands Blender's // for the folder of the .blend."""
    text = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(text, str) or not text.strip() or "\0" in text:
        raise ParkourError(f"path is {path!r}. Give the path of a .json file.")
    return Path(bpy.path.abspath(text)).expanduser().absolute()
