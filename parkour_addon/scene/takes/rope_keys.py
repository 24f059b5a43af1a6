"""Keys the ropes that swing in a take, each in an Action of its own."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from ...core.features.rails import RailKind
from ...core.sim.frame import Frame, Swing
from ...core.sim.inputs import STEP
from ...core.sim.ropes import settling
from ..data import curves
from ..data.channels import Channel
from ..data.rollback import change, new_block, remember
from ..data.swings import REST, RIDER, baked_swing, is_swing, is_swing_track
from ..data.units import frames_per_second
from ..level.collision_rules import can_move
from ..level.timeline import HeldFrame, set_frame
from ..run.ropes import Rope, ropes_in
from .layering import animation_of

_TRACK_NAME = "Rope Swing"


def key_ropes(
    scene: bpy.types.Scene,
    rig: bpy.types.Object,
    name: str,
    times: NDArray[Any],
    frames: Sequence[Frame],
    undo: ExitStack,
) -> None:
    """A rope that an earlier bake of this rig swung, and this one does not, hangs still again."""
    swung = {swing.rail for frame in frames for swing in frame.swings}
    for rail, rope in ropes_in(scene).items():
        earlier = baked_swing(rope.owner)
        if earlier and (rail in swung or earlier.get(RIDER) == rig.name):
            _take_off(rope, earlier, undo)
        if rail in swung:
            action = new_block(bpy.data.actions, undo, f"{name} {rope.owner.name}")
            action[REST], action[RIDER] = rope.rest.location[:] + rope.rest.rotation[:], rig.name
            holder = curves.new_curve_holder(action, rope.owner)
            keyed, swings = _until_at_rest(scene, rail, times, frames)
            rows = _rows(scene, rope, keyed, swings)
            for channel, track in zip(rope.channels, zip(*rows, strict=True), strict=True):
                values = np.array(track)
                keys = curves.changing(values)
                curves.add_curves(holder, Channel(None, channel), keyed[keys], values[keys])
            _put_on(rope, action, int(times[0]), undo)


def _until_at_rest(
    scene: bpy.types.Scene, rail: str, times: NDArray[Any], frames: Sequence[Frame]
) -> tuple[NDArray[Any], list[Swing | None]]:
    """A rope that was let go swings on past the take's end. One that is still held does not."""
    swings = [next((each for each in f.swings if each.rail == rail), None) for f in frames]
    if swings[-1] is None or frames[-1].mode == RailKind.ROPE:
        return times, swings
    steps, steps_a_frame = list(settling(swings[-1])), 1 / (STEP * frames_per_second(scene))
    tail = [steps[int(at)] for at in np.arange(steps_a_frame, len(steps), steps_a_frame)]
    return np.append(times, times[-1] + 1 + np.arange(len(tail) + 1)), [*swings, *tail, None]


def _rows(
    scene: bpy.types.Scene, rope: Rope, times: NDArray[Any], swings: Sequence[Swing | None]
) -> list[tuple[tuple[float, ...], ...]]:
    held, rows = HeldFrame(scene) if can_move(rope.owner) else None, []
    try:
        for time, swing in zip(times.tolist(), swings, strict=True):
            if swing and held:
                set_frame(scene, time)
            rows.append(rope.values(swing))
    finally:
        if held:
            held.restore()
    return rows


def _take_off(rope: Rope, action: Any, undo: ExitStack) -> None:
    """The Action is kept in the file, as the character's is."""
    animation: Any = rope.owner.animation_data
    change(action, "use_fake_user", True, undo)
    if is_swing(animation.action):
        curves.assign_undoably(animation, None, undo)
    for track in list(filter(is_swing_track, animation.nla_tracks)):
        strip = track.strips[0]
        undo.callback(_add_track, animation, strip.action, int(strip.frame_start))
        animation.nla_tracks.remove(track)
    remember(rope.owner, undo, *rope.channels)
    for name, value in zip(rope.channels, rope.values(None), strict=True):
        setattr(rope.owner, name, value)


def _put_on(rope: Rope, action: Any, start: int, undo: ExitStack) -> None:
    owner = rope.owner
    remember(owner, undo, *rope.channels)
    animation = animation_of(owner, undo)
    if animation.action is None:
        curves.assign_undoably(animation, action, undo)
    else:  # Its own Action stays, and plays over the swing.
        undo.callback(animation.nla_tracks.remove, _add_track(animation, action, start))


def _add_track(animation: Any, action: Any, start: int) -> Any:
    track = animation.nla_tracks.new()
    track.name = _TRACK_NAME
    track.strips.new(action.name, start, action)
    return track
