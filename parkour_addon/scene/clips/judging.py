"""Decides what an imported motion is on the skeleton that it was made on, not the character's."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from ...core.animation.blend import rotation_vector
from ...core.animation.clip import Clip
from ...core.animation.plants import hanging_ends, is_braced, with_detected_plants
from ...core.animation.track import Track
from ...core.errors import ParkourError
from ...core.moves import MOVES
from ...core.rigging.captures import is_a_take, parts_of, wanders
from ...core.rigging.slots import Verdict, recognise
from ...core.rigging.travel import normalised
from .reading import with_travel_and_plants
from .sources import Source

_LEAST_CUT = 0.7  # radians that a joint turns between the first two keys
_SUDDEN = 2.0  # and how many times more that is than between the next two


class JudgedClip(NamedTuple):
    clip: Clip  # as it will be keyed: one that was made in place stays in place
    verdict: Verdict
    hangs_free: bool = False


def judged_clips(source: Source) -> Iterator[JudgedClip]:
    """The whole clip, and then the parts of a raw capture."""
    skeleton, name = source.skeleton, source.clip.name
    clip = with_detected_plants(normalised(_without_a_zero_frame(source), skeleton), skeleton)
    track = Track(with_travel_and_plants(clip, skeleton), skeleton)
    verdict = _servable(recognise(name, track, MOVES.clip_slots), track)
    parts = parts_of(track, MOVES.clip_slots) if is_a_take(track) else []
    if parts:
        verdict = Verdict(None, "It is a long take. Its moves and strides are clips of their own.")
    elif verdict.slot and is_a_take(track) and wanders(track):
        verdict = Verdict(None, "It is a long take, and no whole move or stride was found in it.")
    if source.doubts and verdict.slot:
        verdict = Verdict(None, f"Its bones may be mapped wrongly. {source.doubts[0]}")
    yield JudgedClip(clip, verdict, not all(is_braced(track, end) for end in hanging_ends(track)))

    for part, (slot, reason), start in parts if not source.doubts else ():
        verdict = Verdict(slot, f"It was cut from {name}, {start:.1f} s in. {reason}")
        part = replace(part, name=f"{name} {slot.label if slot else start}")
        yield JudgedClip(part, _servable(verdict, Track(part, skeleton)))


def _without_a_zero_frame(source: Source) -> Clip:
    """Many captures begin with one frame of the rest pose, which is no part of the motion."""
    clip = source.clip
    step = max(1.0 / source.keys_per_second, clip.duration / (len(clip.poses) - 1))
    poses = [clip.sample(step * index) for index in range(3)]
    first, second = (
        max(rotation_vector(turn).length for turn in a.turns_to(b)) for a, b in pairwise(poses)
    )
    is_a_cut = first > max(_LEAST_CUT, second * _SUDDEN) and clip.duration > step * 2
    return clip.trimmed(step / clip.duration, 1.0) if is_a_cut else clip


def _servable(verdict: Verdict, track: Track) -> Verdict:
    """What looks like a walk may have no whole stride."""
    try:
        if verdict.slot and verdict.slot.has_stride:
            verdict.slot.prepare(track.clip, track.skeleton)
    except ParkourError as error:
        return Verdict(None, str(error))
    return verdict
