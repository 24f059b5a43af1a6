"""Makes a character's clips, as new Actions: from files, other Actions and built-in moves."""

import math
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Quaternion, Vector

from ...core.animation.body_fitting import needs_fitting
from ...core.animation.built_in import built_in_clip
from ...core.animation.clip import Clip
from ...core.animation.pose import Pose
from ...core.animation.retarget import retarget
from ...core.errors import ParkourError
from ...core.geometry import UP, ZERO, flat, heading
from ...core.progress import finished
from ...core.rigging.travel import moved
from ...core.sim.frame import Frame, View
from ..data import curves, fields
from ..data.access import current_scene
from ..data.channels import Channel
from ..data.curves import Keys, add_keys
from ..data.fields import label_for
from ..data.guards import is_live, require_changeable
from ..data.rollback import all_or_nothing, remember, removed_on_error
from ..keys.gauge import gauge_for
from ..keys.sparse import Motion, body_parts, sparse_keys
from ..keys.tracks import track_steps
from ..rig.characters import require_posable
from ..rig.pose_writer import BoneSolver
from ..rig.rest_pose import RestPose
from .judging import judged_clips
from .properties import GAITS, character_clips, clip_properties
from .reading import ClipReader, describe, reader_for
from .sources import read_action, read_file
from .using import own_action

ClipSource = str | os.PathLike[str] | bpy.types.Action
_MOST_KEYS_PER_SECOND = 60.0  # clips are sampled at this rate, so more keys add nothing
_FIRST_FRAME = 1.0
_EDITABLE_TOLERANCE = 0.005  # metres at size 1: moves are fitted to it, which magnifies an error
_FRAME_ROUNDING = 1e-3  # of a key: a clip this little over a whole number of keys gets no more


@contextmanager
def importing(
    rig: bpy.types.Object,
    paths: ClipSource | Iterable[ClipSource],
    on_progress: Callable[[float], None],
) -> Iterator[list[bpy.types.Action]]:
    """Gives the new Actions. An error, in the block too, takes them all away again."""
    require_posable(rig)
    require_changeable(listed := character_clips(rig))
    reader, wanted = reader_for(rig), _listed(paths)
    character, sources, problems = (rig, reader.rest), [], []
    for index, each in enumerate(wanted):
        on_progress(index / len(wanted) / 2)
        try:
            sources += (
                read_file(each, character)
                if isinstance(each, Path)
                else [read_action(each, character)]
            )
        except ParkourError as error:
            problems.append(f"{each.name}: {error}")
    if problems:
        raise ParkourError("\n".join([*problems, "Nothing was imported."]))

    actions: list[bpy.types.Action] = []
    with all_or_nothing() as undo:
        undo.callback(bpy.data.batch_remove, actions)
        for index, source in enumerate(sources):
            on_progress(0.5 + index / len(sources) / 2)
            key_rate = min(source.keys_per_second, _MOST_KEYS_PER_SECOND)
            for clip, verdict, hangs_free in judged_clips(source):
                # A move is fitted to an unusual body as it plays, from the legs' own rotations.
                is_refitted = verdict.slot is not None and needs_fitting(reader.skeleton)
                own = replace(clip, plants=()) if is_refitted else clip
                fitted = retarget(own, source.skeleton, reader.skeleton)
                actions.append(action := _keyed(fitted, rig, reader, key_rate))
                describe(reader, action, verdict)
                clip_properties(action).hangs_free = hangs_free
        remember(listed, undo, "library", "active_index", "format_version")
        for action in actions:
            listed.offer(action)
        yield actions


def _listed(paths: object) -> list[Path | bpy.types.Action]:
    is_many = isinstance(paths, Iterable) and not isinstance(paths, str | bytes)
    listed: list[Path | bpy.types.Action] = []
    for each in paths if is_many else [paths]:  # type: ignore[attr-defined]
        if isinstance(each, str | os.PathLike):
            listed.append(Path(bpy.path.abspath(os.fspath(each))).expanduser().absolute())
        elif is_live(each, bpy.types.Action):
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
    poses = [frame_of(clip.sample(time), reader.rest) for time in times]
    solved = finished(track_steps(BoneSolver(rig, reader.rest), poses))
    tracks = {channel: track for channel, track in solved.items() if channel.bone is not None}
    frames = _FIRST_FRAME + np.array(times) * reader.rate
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


def frame_of(pose: Pose, rest: RestPose, feet: Vector = ZERO, yaw: float = 0.0) -> Frame:
    """In Blender units, for a pose in metres."""
    pose = pose._replace(hips=pose.hips / rest.metres_per_unit)
    view = View(ZERO, Quaternion(), 0.0)
    return Frame("ACTION", None, feet, heading(yaw).xy, ZERO, (), (), None, view, pose)
