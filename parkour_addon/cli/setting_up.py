"""What every command on a level does first: opens it, and gives it a character and its data."""

import difflib
import os
import sys
from argparse import Namespace
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, NamedTuple

import addon_utils
import bpy
from mathutils import Vector

from ..core.collision.spawn import nearest_room
from ..core.errors import ParkourError
from ..core.progress import Result, Steps, finished
from ..scene.characters.profiles import apply_profile
from ..scene.characters.setup import add_character, setup_character
from ..scene.data.access import current_scene, current_view_layer
from ..scene.data.formats import cause_of
from ..scene.data.properties import scene_properties
from ..scene.data.units import metres_per_unit
from ..scene.exchange.gltf_import import has_level_data, import_gltf
from ..scene.exchange.importing import import_json
from ..scene.features.generation import generation_steps
from ..scene.features.placement import WorldMatrices
from ..scene.features.reading import climb_rules
from ..scene.level.missing import file_of, require_whole_level
from ..scene.rig.characters import find_character
from .arguments import Place
from .terminal import STDERR, Progress, blender_output_to

_LEVELS = (".blend", ".glb", ".gltf", ".fbx", ".obj")
_ADD_ONS = {".glb": "io_scene_gltf2", ".gltf": "io_scene_gltf2", ".fbx": "io_scene_fbx"}


class OpenLevel(NamedTuple):
    rig: bpy.types.Object
    progress: Progress
    notices: list[str]

    def work(self, stage: str, steps: Steps[Result]) -> Result:
        result = finished(steps, partial(self.progress.report, stage))
        self.progress.report(stage, 1.0)
        return result


@contextmanager
def opened_level(
    options: Namespace, needs_start: bool = True, must_be_whole: bool = False
) -> Iterator[OpenLevel]:
    """Inside the block Blender's own output is dropped, so that ours can be piped."""
    with (
        TemporaryFile("w") as log,
        blender_output_to(log, STDERR) as terminal,
        closing(Progress(terminal)) as progress,
    ):
        notices = open_level(options.level)
        scene = (
            _named("scene", options.scene, bpy.data.scenes) if options.scene else current_scene()
        )
        if must_be_whole:
            require_whole_level(scene)
        layer = bpy.context.view_layer if scene == bpy.context.scene else scene.view_layers[0]
        with bpy.context.temp_override(scene=scene, view_layer=layer):
            if bpy.context.mode != "OBJECT":
                bpy.ops.object.mode_set(mode="OBJECT")
            level = OpenLevel(_character(options, needs_start, notices), progress, notices)
            if options.profile:
                apply_profile(level.rig, options.profile)
            if options.data:
                notices += import_json(options.data).notices
            if options.generate:
                notices += level.work("Generating climb points", generation_steps()).notices
            yield level


def warn(notices: Iterable[str]) -> None:
    for notice in notices:
        print(f"Warning: {notice}", file=sys.stderr)


def located(place: Place) -> bpy.types.Object | Vector:
    if isinstance(place, str):
        found: bpy.types.Object = _named("object", place, current_scene().objects)
        return found
    return Vector(place)


def _character(options: Namespace, needs_start: bool, notices: list[str]) -> bpy.types.Object:
    scene = current_scene()
    start = located(options.start) if options.start else None
    if isinstance(start, bpy.types.Object):
        start = WorldMatrices().of(start).translation
    rig = find_character(bpy.context)
    if options.character:
        rig = _named("object", options.character, scene.objects)
    if rig is None:
        if start is None and needs_start:
            start = _near_the_origin(notices)
        rig = add_character(Vector() if start is None else start)
    elif options.character or start is not None:
        setup_character(rig, start)
    scene_properties(scene).character = rig
    current_view_layer().objects.active = None  # or another character would come first
    return rig


def _near_the_origin(notices: list[str]) -> Vector:
    scene, view_layer = current_scene(), current_view_layer()
    room = nearest_room(climb_rules(scene, view_layer).capsule, Vector())
    if room is None:
        raise ParkourError(
            "The level has no character, and no ground near its origin. Give --start X,Y,Z."
        )
    start = room / metres_per_unit(scene)
    notices.append(f"The level has no character, so one starts at {shown(start)}. See --start.")
    return start


def _named(noun: str, name: str, candidates: Any) -> Any:
    if (found := candidates.get(name)) is None:
        close = difflib.get_close_matches(name, candidates.keys(), cutoff=0.5)
        remedy = f"Did you mean {' or '.join(close)}?" if close else "Check its spelling."
        raise ParkourError(f'The level has no {noun} called "{name}". {remedy}')
    return found


def shown(position: Vector) -> str:
    """As --start and --goal take it."""
    return ",".join(f"{round(value, 2) + 0.0:g}" for value in position[:])


def open_level(path: Path) -> list[str]:
    """Replaces the open file. Returns warnings."""
    suffix = path.suffix.lower()
    if not path.is_file():
        raise ParkourError(f"{path} is not a file. Give the path of a level.")
    if suffix not in _LEVELS:
        raise ParkourError(f"{path} is not a level. Give one of {', '.join(_LEVELS)}.")
    with blender_errors(f"Cannot read {path}", "Check that Blender can open it"):
        if suffix == ".blend":
            bpy.ops.wm.open_mainfile(filepath=str(path), load_ui=False, use_scripts=False)
            return list(_warnings())
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        importer: Any = bpy.ops.wm.obj_import
        if suffix != ".obj":
            enable_format(suffix)
            importer = bpy.ops.import_scene.fbx if suffix == ".fbx" else bpy.ops.import_scene.gltf
        if suffix == ".glb" and has_level_data(path):
            return list(import_gltf(path).notices)
        importer(filepath=str(path))
    if not bpy.data.meshes:
        raise ParkourError(f"{path} holds no mesh. Export the level again.")
    return []


def _warnings() -> Iterator[str]:
    if bpy.app.autoexec_fail:
        yield f"The file's scripts and drivers were not run ({bpy.app.autoexec_fail_message})."
    for library in bpy.data.libraries:
        if not file_of(library).is_file():
            yield f"The linked file {library.filepath} is missing."


def enable_format(suffix: str) -> None:
    """The user may have turned it off. Their preferences are not saved."""
    if not addon_utils.check(_ADD_ONS[suffix])[1]:  # type: ignore[func-returns-value, index]
        addon_utils.enable(_ADD_ONS[suffix], default_set=True)


@contextmanager
def blender_errors(problem: str, remedy: str) -> Iterator[None]:
    """Turns the RuntimeError that Blender's operators raise into a ParkourError."""
    try:
        yield
    except RuntimeError as error:
        cause = cause_of(error).rstrip(". ") or "no reason given"
        raise ParkourError(f"{problem}: {cause}. {remedy}.") from error


def require_output(
    path: Path, suffixes: Collection[str], inputs: Collection[Path | None], overwrite: bool
) -> None:
    """The files that the open level links count as inputs too."""
    linked = map(file_of, bpy.data.libraries)
    exists = os.path.exists(path)  # noqa: PTH110 (Path's raises for a name that is too long)
    for source in filter(None, (*inputs, *linked)):
        if exists and source.exists() and path.samefile(source):
            raise ParkourError(f"{path} is an input, and is never replaced. Choose another name.")
    if path.suffix.lower() not in suffixes:
        raise ParkourError(f"Cannot write {path}. End its name in {' or '.join(suffixes)}.")
    if exists and not overwrite:
        raise ParkourError(f"{path} already exists. Choose another name, or add --overwrite.")
