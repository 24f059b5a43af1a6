"""The clips of standing, walking and running, and of the changes between them."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from statistics import median

from ...animation.cache import ClipCache
from ...animation.clip import Clip
from ...animation.gait_change import GaitChanges, both_sides
from ...animation.locomotion import Locomotion
from ...animation.skeleton import Skeleton
from ...rigging.gait_changes import (
    as_a_pivot,
    as_a_start,
    as_a_stop,
    is_a_pivot,
    is_a_start,
    is_a_stop,
)
from ...rigging.gaits import standing_loop, step_cycle
from ...rigging.recognition import ClipFeatures, is_crouched
from ...rigging.slots import ClipSlot, never

_SLOWEST_WALK, _FASTEST_WALK = 0.6, 2.3  # m/s at size 1
_SLOWEST_RUN = 3.0  # m/s at size 1: nothing faster is a walk, whatever it is called
_SLOWEST_JOG_STEP = 0.43  # seconds
_LOWEST_BOUND = 0.55  # of the hips' standing height


def _stands_still(clip: ClipFeatures) -> bool:
    ends_crouched = is_crouched(clip.track, clip.track.last)
    return clip.stands_about and not clip.stays_crouched and not ends_crouched


def _advances_upright(clip: ClipFeatures) -> bool:
    """True also of a cartoon's bounds, which are too uneven to look like a gait."""
    return clip.steps_along and not clip.stays_crouched and min(clip.statures) > _LOWEST_BOUND


def _speed(clip: ClipFeatures) -> float:
    return clip.travel.y / clip.track.clip.duration


def _could_be_a_run(clip: ClipFeatures) -> bool:
    """A jog may be as slow as a walk, but it leaves the ground or has quicker steps."""
    strikes = sorted(step.start for step in clip.steps)
    gaps = [after - before for before, after in pairwise(strikes) if before > 0.0]
    is_quick = median(gaps or [clip.track.clip.duration / 2]) < _SLOWEST_JOG_STEP
    return _advances_upright(clip) and (
        _speed(clip) > _FASTEST_WALK or is_quick or bool(clip.flights)
    )


IDLE = ClipSlot(
    "IDLE",
    "Standing still",
    ("idle",),
    priority=10,
    built_in="idle",
    looks_like=_stands_still,
    is_vague=True,
    needs_name=True,  # aiming a gun looks the same
    prepare=standing_loop,
)
WALK = ClipSlot(
    "WALK",
    "A walk cycle, in place or travelling",
    ("walk",),
    priority=20,
    built_in="walk",
    has_stride=True,
    looks_like=lambda clip: (
        _advances_upright(clip) and _SLOWEST_WALK <= clip.gait_speed <= _FASTEST_WALK
    ),
    passes_for=lambda clip: _advances_upright(clip) and _speed(clip) < _SLOWEST_RUN,
    is_vague=True,
    prepare=step_cycle,
)
RUN = replace(
    WALK,
    id="RUN",
    tooltip="A run cycle, in place or travelling",
    phrases=("run", "jog"),
    priority=30,
    built_in="run",
    looks_like=lambda clip: _advances_upright(clip) and clip.gait_speed > _FASTEST_WALK,
    passes_for=_could_be_a_run,
)
SPRINT = replace(
    WALK,
    id="SPRINT",
    tooltip="A cycle that blends in above the run's own speed",
    phrases=("sprint",),
    priority=31,
    built_in="sprint",
    passes_for=_could_be_a_run,
    looks_like=never,  # only its name tells it from a run
    extends=RUN.id,
)
START = ClipSlot(
    "START",
    "From standing to a run, with its travel",
    ("run start", "sprint start", "jog start", "start moving"),
    priority=35,
    built_in="start",
    looks_like=lambda clip: clip.is_upright and is_a_start(clip.track),
    refines=(IDLE.id, WALK.id, RUN.id, SPRINT.id),
    is_vague=True,
    prepare=as_a_start,
)
STOP = replace(
    START,
    id="STOP",
    tooltip="From a run to standing, with its travel",
    phrases=("stop",),
    priority=36,
    built_in="stop",
    looks_like=lambda clip: clip.is_upright and is_a_stop(clip.track),
    prepare=as_a_stop,
)
PIVOT = replace(
    START,
    id="PIVOT",
    tooltip="Half a turn on a planted foot, to either side",
    phrases=("pivot", "turn"),
    priority=37,
    built_in="pivot",
    looks_like=lambda clip: clip.is_upright and is_a_pivot(clip.track),
    prepare=as_a_pivot,
)
SLOTS = (IDLE, WALK, RUN, SPRINT, START, STOP, PIVOT)


def locomotion_of(gaits: Mapping[str, Clip], skeleton: Skeleton, cache: ClipCache) -> Locomotion:
    sides = (
        cache.get(both_sides, gaits[slot.id], skeleton, slot is PIVOT)
        for slot in (START, STOP, PIVOT)
    )
    cycles = tuple(gaits[slot.id] for slot in (WALK, RUN, SPRINT))
    return cache.get(Locomotion, skeleton, gaits[IDLE.id], cycles, GaitChanges(*sides))
