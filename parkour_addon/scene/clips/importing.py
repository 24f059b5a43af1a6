"""Makes a character's clips, as new Actions: from files, other Actions and built-in moves."""

import math
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Quaternion

from ...core.animation.built_in import built_in_clip
from ...core.animation.clip import Clip
from ...core.animation.plants import with_detected_plants
from ...core.animation.pose import Pose
from ...core.animation.retarget import retarget
from ...core.errors import ParkourError
from ...core.geometry import FORWARD, UP, ZERO, flat
from ...core.progress import finished
from ...core.rigging.travel import moved, normalised
from ...core.sim.frame import Frame, View
from ..data import curves, fields
from ..data.access import current_scene
from ..data.channels import Channel
from ..data.curves import Keys, add_keys
from ..data.fields import label_for
from ..data.guards import is_deleted, require_changeable
from ..data.rollback import all_or_nothing, remember, removed_on_error
from ..keys.gauge import gauge_for
from ..keys.sparse import Motion, body_parts, sparse_keys
from ..rig.characters import require_posable
from ..rig.pose_writer import BoneSolver
from ..rig.rest_pose import RestPose
from .properties import GAITS, character_clips, clip_properties
from .reading import ClipReader, describe, reader_for
from .sources import read_action, read_file
from .using import own_action, use_clips

ClipSource = str | os.PathLike[str] | bpy.types.Action
_MOST_KEYS_PER_SECOND = 60.0  # clips are sampled at this rate, so more keys add nothing
_FIRST_FRAME = 1.0
_EDITABLE_TOLERANCE = 0.005  # metres at size 1: moves are fitted to it, which magnifies an error
_FRAME_ROUNDING = 1e-3  # of a key: a clip this little over a whole number of keys gets no more


def import_clips(
    rig: bpy.types.Object, paths: ClipSource | Iterable[ClipSource], use: bool = False
) -> list[bpy.types.Action]:
    """Retargets FBX, glTF and BVH files, or Actions in this file, and returns the new Actions.

    With `use`, they play in place of the built-in clips, with detected trims and windows.
    """
    return import_with_progress(rig, paths, use, lambda _share: None)[0]


def import_with_progress(
    rig: bpy.types.Object,
    paths: ClipSource | Iterable[ClipSource],
    use: bool,
    on_progress: Callable[[float], None],
) -> tuple[list[bpy.types.Action], list[str]]:
    """The new Actions, and the names of the moves that changed. After an error, there are none."""
    require_posable(rig)
    require_changeable(listed := character_clips(rig))
    reader, wanted = reader_for(rig), _listed(paths)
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
    with all_or_nothing() as undo:
        undo.callback(bpy.data.batch_remove, actions)
        for index, source in enumerate(sources):
            on_progress(0.5 + index / len(sources) / 2)
            clip = with_detected_plants(normalised(source.clip, source.skeleton), source.skeleton)
            clip = retarget(clip, source.skeleton, reader.skeleton)
            key_rate = min(source.keys_per_second, _MOST_KEYS_PER_SECOND)
            actions.append(_keyed(clip, rig, reader, key_rate))
            describe(reader, actions[-1])
        remember(listed, undo, "library", "active_index", "format_version")
        for action in actions:
            listed.offer(action)
        changed = use_clips(rig, actions) if use else []
    return actions, changed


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


def action_from_built_in(rig: bpy.types.Object, name: str) -> bpy.types.Action:
    """A built-in move as an Action that the user can edit. It keeps the move's plants."""
    require_posable(rig)
    reader = reader_for(rig)
    clip = reader.built_in(name)
    sunk = min(0.0, *reader.track(clip).lowest)
    clip = moved(replace(clip, name=label_for(name)), -flat(clip.poses[0].hips) - UP * sunk)
    action = _keyed(clip, rig, reader, reader.rate, sparse=True)

    stored = clip_properties(action)
    for plant in () if clip.stride else clip.plants:  # a cycle's plants follow from its stride
        entry = stored.plants.add()
        entry.limb, entry.surface = plant.limb.name, plant.surface.name
        entry.start, entry.end = plant.start / clip.duration, plant.end / clip.duration
    describe(reader, action)
    if gait := next((slot for slot in GAITS.values() if slot.built_in == name), None):
        stored.move = gait.id
        stored.speed = clip.stride / clip.duration / reader.skeleton.size
    character_clips(rig).offer(action)
    return action


def make_editable(rig: bpy.types.Object, row: Any) -> list[bpy.types.Action]:
    """Swaps the built-in clips of the row's action for Actions. Trims and windows stay."""
    names = [entry.built_in for entry in row.action.clips if entry.source == "BUILT_IN"]
    if not names:
        raise ParkourError(f"{row.action.name} has no built-in clip. Edit its Actions directly.")
    for name in names:
        built_in_clip(name)  # an unknown name is refused before anything is made
    made = {name: action_from_built_in(rig, name) for name in dict.fromkeys(names)}
    for entry in own_action(rig, row).clips:
        if entry.source == "BUILT_IN":
            entry.source, entry.action = "ACTION", made[entry.built_in]
    return list(made.values())


def _keyed(
    clip: Clip, rig: bpy.types.Object, reader: ClipReader, key_rate: float, sparse: bool = False
) -> bpy.types.Action:
    """A new Action on the bones, not the object, with `key_rate` keys to a second at most."""
    count = max(1, math.ceil(clip.duration * key_rate - _FRAME_ROUNDING))
    times = [*(index / key_rate for index in range(count)), clip.duration]
    solver = BoneSolver(rig, reader.rest)
    rows = [solver.solve(_at_the_origin(clip.sample(time), reader.rest)) for time in times]
    frames = _FIRST_FRAME + np.array(times) * reader.rate
    values: dict[Channel, Sequence[Sequence[float]]]
    values = dict(zip(solver.channels, zip(*rows, strict=True), strict=True))
    values |= {channel: [constant] for channel, constant in solver.constants.items()}
    tracks = {each: np.array(values[each], np.float32) for each in values if each.bone is not None}
    keys = {channel: Keys(frames[: len(track)], track) for channel, track in tracks.items()}
    if sparse:
        contacts: dict[str, list[int]] = {}
        for plant in clip.plants:
            edges = (
                int(np.abs(np.subtract(times, at)).argmin()) for at in (plant.start, plant.end)
            )
            contacts.setdefault(plant.limb.name, []).extend(edges)
        keys |= _sparse(
            rig, reader.rest, Motion(frames, tracks, body_parts(reader.rest), contacts, {})
        )

    with removed_on_error(bpy.data.actions.new(clip.name)) as action:
        holder = curves.new_curve_holder(action, rig)
        for channel, own in keys.items():
            add_keys(holder, channel, own)
        action.use_fake_user = True
        fields.stamp(clip_properties(action))
    return action


def _sparse(rig: bpy.types.Object, rest: RestPose, motion: Motion) -> dict[Channel, Keys]:
    tolerance = _EDITABLE_TOLERANCE * rest.skeleton.size / rest.metres_per_unit
    with gauge_for(rig, current_scene(), set(rest.bones.values())) as gauge:
        true = finished(gauge.read(motion.tracks, np.arange(len(motion.times)))).points
        return finished(sparse_keys(rig, gauge, motion, true, tolerance))


def _at_the_origin(pose: Pose, rest: RestPose) -> Frame:
    pose = pose._replace(hips=pose.hips / rest.metres_per_unit)
    view = View(ZERO, Quaternion(), 0.0)
    return Frame("ACTION", None, ZERO, FORWARD.xy, ZERO, (), (), None, view, pose)
