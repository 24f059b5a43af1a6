"""Reads motion out of files and out of other armatures' Actions, leaving nothing behind."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import bpy

from ...core.animation.clip import Clip
from ...core.animation.skeleton import Skeleton
from ...core.errors import ParkourError
from ..data.access import armature_of, current_scene, current_view_layer
from ..data.formats import data_blocks, run_format_operator
from ..data.properties import is_character
from ..data.units import frames_per_second
from ..rig.compiling import compile_rig
from ..rig.survey import measure_skinning_bones
from .clip_rest import Character, clip_rest
from .keyed_bones import keyed_bones
from .sampling import is_constrained, play_back, sample_action

_Importer = tuple[str, dict[str, object]]  # an operator, and its options
_GLTF: _Importer = ("import_scene.gltf", {})
IMPORTERS: dict[str, _Importer] = {
    ".fbx": ("import_scene.fbx", {"use_image_search": False, "use_custom_props": False}),
    ".glb": _GLTF,
    ".gltf": _GLTF,
    ".bvh": ("import_anim.bvh", {"update_scene_fps": True}),
}
_GLTF_RATE = 30  # frames a second: glTF has no rate of its own, so its importer uses the scene's
_LOST_VALUE = re.compile(rb"(?<!\S)[-+]?(nan|inf|infinity)(?!\S)", re.IGNORECASE)


class Source(NamedTuple):
    clip: Clip
    skeleton: Skeleton  # that it was made on
    keys_per_second: float
    doubts: tuple[str, ...]  # about that skeleton's bone map


def read_file(path: Path, character: Character) -> list[Source]:
    """A file's one clip takes the file's name; several keep their own."""
    if path.suffix.lower() not in IMPORTERS:
        raise ParkourError("It is not an FBX, glTF or BVH file. Export the clip as one of those.")
    if not path.is_file():
        raise ParkourError(f"There is no such file in {path.parent}. Check the path.")
    if path.suffix.lower() == ".bvh":
        _require_numbers(path)
    old_objects, old_actions = set(bpy.data.objects), set(bpy.data.actions)
    with _nothing_kept():
        _run_importer(path)
        current_view_layer().update()
        rigs = [o for o in bpy.data.objects if o not in old_objects and o.type == "ARMATURE"]
        actions = [each for each in bpy.data.actions if each not in old_actions]
        sources = _sources(rigs, actions, character)
    if len(sources) == 1:
        return [sources[0]._replace(clip=replace(sources[0].clip, name=path.stem))]
    return sources


def read_action(action: bpy.types.Action, character: Character) -> Source:
    """From the armature that plays the Action, else one that has its bones, else the character."""
    bones, rig = keyed_bones(action), character[0]

    def claim(candidate: bpy.types.Object) -> tuple[bool, int, bool]:
        shared = len(bones.intersection(armature_of(candidate).bones.keys()))
        return bool(shared) and _played_as(candidate, action) is not None, shared, candidate == rig

    owner = max((each for each in bpy.data.objects if each.type == "ARMATURE"), key=claim)
    if not any(claim(owner)[:2]):
        raise ParkourError(
            "No armature in this file has the bones that it keys. "
            "Append the armature that it was made on."
        )
    scene = current_scene()
    rest, doubts = (
        (compile_rig(owner, scene), ())
        if is_character(owner)
        else clip_rest(owner, [action], character)
    )
    rate = frames_per_second(scene)
    if is_constrained(owner):
        rest = measure_skinning_bones(owner, rest)
        return Source(play_back(action, owner, rest, rate), rest.skeleton, rate, doubts)
    return Source(sample_action(action, owner, rest, rate), rest.skeleton, rate, doubts)


def _sources(
    rigs: list[bpy.types.Object], actions: list[bpy.types.Action], character: Character
) -> list[Source]:
    if not rigs:
        raise ParkourError("It holds no armature. Export the clip with its skeleton.")
    rig = max(rigs, key=lambda each: len(armature_of(each).bones))
    (rest, doubts), rate = clip_rest(rig, actions, character), frames_per_second(current_scene())
    sources = []
    for action in actions:
        first, last = action.frame_range[:]
        if last > first and keyed_bones(action).intersection(rest.bones.values()):
            clip = sample_action(action, rig, rest, rate)
            name = _played_as(rig, action) or action.name
            sources.append(
                Source(replace(clip, name=name.rpartition("|")[2]), rest.skeleton, rate, doubts)
            )
    if not sources:
        raise ParkourError("It holds no animation of its armature. Export it with its keys.")
    return sources


def _played_as(rig: bpy.types.Object, action: bpy.types.Action) -> str | None:
    """The name under which the armature has the Action. A glTF's tracks have the file's names."""
    if (animation := rig.animation_data) is None:
        return None
    for track in animation.nla_tracks:
        if any(strip.action == action for strip in track.strips):
            return track.name
    return action.name if animation.action == action else None


def _require_numbers(bvh: Path) -> None:
    """Blender's importer makes a valid rotation of a lost one, so only the text shows it."""
    try:
        text = bvh.read_bytes()
    except OSError as error:
        raise ParkourError(f"It cannot be read ({error.strerror}). Check the file.") from None
    if lost := _LOST_VALUE.search(text, max(text.find(b"MOTION"), 0)):
        raise ParkourError(
            f'Line {len(text[: lost.end()].splitlines())} has "{lost[0].decode()}" in place of a '
            "number. Fill the gaps in the capture, and export it again."
        )


def _run_importer(path: Path) -> None:
    name, options = IMPORTERS[path.suffix.lower()]
    run_format_operator(name, path, **options)


@contextmanager
def _nothing_kept() -> Iterator[None]:
    """Undoes what an importer does: new data, the frame rate, the selection and the mode."""
    scene, layer, window = current_scene(), current_view_layer(), bpy.context.window
    before, render = data_blocks(), scene.render
    rate, frames = (render.fps, render.fps_base), (scene.frame_start, scene.frame_end)
    active, selected = layer.objects.active, list(layer.objects.selected)
    collection = layer.active_layer_collection
    mode: Any = active.mode if active else "OBJECT"
    try:
        _set_mode("OBJECT")
        render.fps, render.fps_base = _GLTF_RATE, 1.0
        layer.active_layer_collection = layer.layer_collection  # the user's may be hidden
        for each in selected:  # or an importer would take it into Edit Mode with its own
            each.select_set(False)
        yield
    finally:
        _set_mode("OBJECT")
        if window is not None and window.scene != scene:
            window.scene, window.view_layer = scene, layer
        bpy.data.batch_remove(data_blocks() - before)
        render.fps, render.fps_base = rate
        scene.frame_start, scene.frame_end = frames
        layer.active_layer_collection = collection
        layer.objects.active = active
        for each in selected:
            each.select_set(True)
        _set_mode(mode)


def _set_mode(mode: Any) -> None:
    active = bpy.context.view_layer and bpy.context.view_layer.objects.active
    if active and active.mode != mode:
        bpy.ops.object.mode_set(mode=mode)
