"""What every command on a level does first: opens it, and gives it a character and its data."""

import difflib
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import Any, NamedTuple

import bpy
from mathutils import Vector

from ..core.collision.spawn import nearest_room
from ..core.errors import ParkourError
from ..core.progress import Result, Steps
from ..scene.characters.profiles import apply_profile
from ..scene.characters.setup import add_character, setup_character
from ..scene.data.access import current_scene
from ..scene.data.properties import scene_properties
from ..scene.data.units import metres_per_unit
from ..scene.exchange.importing import import_json
from ..scene.features.generation import generation_steps
from ..scene.features.placement import WorldMatrices
from ..scene.features.reading import climb_rules
from ..scene.rig.characters import find_character
from .arguments import Place
from .files import open_level
from .terminal import STDERR, Progress, blender_output_to


class OpenLevel(NamedTuple):
    rig: bpy.types.Object
    progress: Progress
    notices: list[str]

    def work(self, stage: str, steps: Steps[Result]) -> Result:
        while True:
            try:
                self.progress.report(stage, next(steps))
            except StopIteration as end:
                self.progress.report(stage, 1.0)
                result: Result = end.value
                return result


@contextmanager
def opened_level(options: Namespace, needs_start: bool = True) -> Iterator[OpenLevel]:
    """Inside the block Blender's own output is dropped, so that ours can be piped."""
    with (
        TemporaryFile("w") as log,
        blender_output_to(log, STDERR) as terminal,
        Progress(terminal) as progress,
    ):
        notices = open_level(options.level)
        scene = (
            _named("scene", options.scene, bpy.data.scenes) if options.scene else current_scene()
        )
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
    assert bpy.context.view_layer is not None
    scene_properties(scene).character = rig
    bpy.context.view_layer.objects.active = None  # or another character would come first
    return rig


def _near_the_origin(notices: list[str]) -> Vector:
    scene, view_layer = current_scene(), bpy.context.view_layer
    assert view_layer is not None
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
