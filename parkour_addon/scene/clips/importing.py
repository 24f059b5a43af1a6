"""Import Clips: retargets files and Actions onto a character, all of them or none."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import bpy

from ...core.animation.clip import Clip
from ...core.animation.plants import with_detected_plants
from ...core.animation.retarget import retarget
from ...core.animation.skeleton import Skeleton
from ...core.errors import ParkourError
from ...core.rigging.travel import normalised
from ..data.access import current_scene
from ..data.arguments import is_deleted
from ..data.editable import require_changeable
from ..data.rollback import all_or_nothing, remember
from ..data.units import frames_per_second
from ..rig.characters import require_posable
from ..rig.compiling import compile_rig
from .analysis import describe, reader_for
from .properties import character_clips
from .sources import Source, read_action, read_file
from .using import use_clips
from .writing import write_clip

ClipSource = str | os.PathLike[str] | bpy.types.Action
_MOST_KEYS_PER_SECOND = 60.0


class Imported(NamedTuple):
    actions: list[bpy.types.Action]
    changed_moves: list[str]


def import_clips(
    rig: bpy.types.Object, paths: ClipSource | Iterable[ClipSource], use: bool = False
) -> list[bpy.types.Action]:
    """Retargets FBX, glTF and BVH files, or Actions in this file, and returns the new Actions.

    With `use`, they play in place of the built-in clips, with detected trims and windows.
    """
    return import_with_progress(rig, paths, use, lambda _share: None).actions


def import_with_progress(
    rig: bpy.types.Object,
    paths: ClipSource | Iterable[ClipSource],
    use: bool,
    on_progress: Callable[[float], None],
) -> Imported:
    scene = current_scene()
    require_posable(rig, scene)
    require_changeable(character_clips(rig))
    rest, wanted = compile_rig(rig, scene), _listed(paths)
    sources, problems = [], []
    for index, each in enumerate(wanted):
        on_progress(index / len(wanted) / 2)
        try:
            sources += read_file(each) if isinstance(each, Path) else [read_action(each, rig)]
        except ParkourError as error:
            problems.append(f"{each.name}: {error}")
    if problems:
        raise ParkourError("\n".join([*problems, "Nothing was imported."]))

    actions: list[bpy.types.Action] = []
    reader, listed = reader_for(rig), character_clips(rig)
    with all_or_nothing() as undo:
        undo.callback(bpy.data.batch_remove, actions)
        for index, source in enumerate(sources):
            on_progress(0.5 + index / len(sources) / 2)
            rates = frames_per_second(scene), min(source.keys_per_second, _MOST_KEYS_PER_SECOND)
            actions.append(write_clip(_fitted(source, rest.skeleton), rig, rest, *rates))
            describe(reader, actions[-1])
        remember(listed, undo, "library", "active_index", "format_version")
        for action in actions:
            listed.offer(action)
        changed = use_clips(rig, actions) if use else []
    return Imported(actions, changed)


def _fitted(source: Source, skeleton: Skeleton) -> Clip:
    clip = with_detected_plants(normalised(source.clip, source.skeleton), source.skeleton)
    return retarget(clip, source.skeleton, skeleton)


def _listed(paths: object) -> list[Path | bpy.types.Action]:
    is_many = isinstance(paths, Iterable) and not isinstance(paths, str | bytes)
    listed: list[Path | bpy.types.Action] = []
    for each in paths if is_many else [paths]:  # type: ignore[attr-defined]
        if isinstance(each, str | os.PathLike):
            listed.append(Path(bpy.path.abspath(os.fspath(each))).expanduser().absolute())
        elif isinstance(each, bpy.types.Action) and not is_deleted(each):
            listed.append(each)
        else:
            raise ParkourError(f"{each!r} is not a clip. Pass the paths of files, or Actions.")
    return listed
