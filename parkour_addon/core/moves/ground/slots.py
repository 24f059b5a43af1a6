"""The clips of standing, walking and running."""

from collections.abc import Mapping
from dataclasses import replace

from ...animation.clip import Clip
from ...animation.locomotion import Locomotion
from ...rigging.gaits import standing_loop, step_cycle
from ...rigging.recognition import ClipFeatures, is_crouched
from ...rigging.slots import ClipSlot

_SLOWEST_WALK, _FASTEST_WALK = 0.6, 2.3  # m/s at size 1


def _stands_still(clip: ClipFeatures) -> bool:
    ends_crouched = is_crouched(clip.track, clip.track.last)
    return clip.loops_in_place and not clip.stays_crouched and not ends_crouched


def _advances_upright(clip: ClipFeatures) -> bool:
    """True also of a cartoon's bounds, which are too uneven to look like a gait."""
    return clip.goes_forward and not clip.stays_crouched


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
    looks_like=lambda clip: _advances_upright(clip) and clip.gait_speed >= _SLOWEST_WALK,
    passes_for=_advances_upright,
    is_vague=True,
    prepare=step_cycle,
)
RUN = replace(
    WALK,
    id="RUN",
    tooltip="A run cycle, in place or travelling",
    phrases=("run", "sprint", "jog"),
    priority=30,
    built_in="run",
    looks_like=lambda clip: _advances_upright(clip) and clip.gait_speed > _FASTEST_WALK,
    alike=(WALK.id,),
)
SLOTS = (IDLE, WALK, RUN)


def locomotion_of(gaits: Mapping[str, Clip]) -> Locomotion:
    return Locomotion(gaits[IDLE.id], gaits[WALK.id], gaits[RUN.id])
