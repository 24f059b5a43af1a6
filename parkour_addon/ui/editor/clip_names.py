"""What the editor calls the built-in clips. Files and scripts go on using their file names."""

from functools import cache
from typing import NamedTuple

from ...core.preset_files import read_preset


class ClipName(NamedTuple):
    label: str
    tooltip: str


@cache
def clip_columns() -> dict[str, dict[str, ClipName]]:
    """By heading and then by file name, in the menu's order."""
    return {
        heading: {clip: ClipName(*words) for clip, words in clips.items()}
        for heading, clips in read_preset("menus", "clips")["columns"].items()
    }


def clip_name(clip: str) -> ClipName:
    """A file from a newer release, or a script, can name a clip that is not here."""
    known = (column[clip] for column in clip_columns().values() if clip in column)
    return next(known, ClipName(f"Unknown: {clip}", "This release has no such clip"))
