"""The clips of the rails. Each kind's loop shapes the body, while IK places hands and feet."""

from dataclasses import replace

from ...animation.clip import Clip, Surface
from ...animation.plants import grip_of, hanging_ends, is_hanging
from ...animation.skeleton import Skeleton
from ...animation.track import Track
from ...features.rails import RailKind
from ...geometry import flat
from ...rigging.gaits import looped
from ...rigging.recognition import SWAY, ClipFeatures, plants_on
from ...rigging.slots import ClipSlot
from ...rigging.travel import moved
from ..hang.slots import HANG_BRACED, HANG_FREE, HOP_UP, MOUNT
from ..obstacle.slots import CLIMB_UP

_PRIORITY = max(slot.priority for slot in (HANG_BRACED, HANG_FREE, HOP_UP)) + 1
# Metres at size 1, from the hips up to the higher hand.
_ON_A_RUNG, _OVERHEAD = 0.2, 0.55
_SHORTEST_HANG = 0.2  # seconds
_ROUGH_LOOP = 3.0  # as a loop gap: a climb that differs more between its ends is no cycle


def _climbs_in_a_cycle(clip: ClipFeatures) -> bool:
    goes_up = clip.stays_in_place and clip.travel.z > -SWAY
    return goes_up and min(clip.reaches) > _ON_A_RUNG and clip.loop_gap < _ROUGH_LOOP


def _hanging_samples(track: Track) -> list[int]:
    return [sample for sample in range(track.last + 1) if is_hanging(track, sample)]


def _hangs(clip: ClipFeatures) -> bool:
    seconds = len(_hanging_samples(clip.track)) * clip.track.times[1]
    return min(clip.reaches) > _OVERHEAD or (seconds > _SHORTEST_HANG and clip.uses_hands)


def _hanging_loop(clip: Clip, skeleton: Skeleton) -> Clip:
    """The rail supplies the swing, so of a clip that jumps on and off, only the hang is kept."""
    track = Track(clip, skeleton)
    if (hanging := _hanging_samples(track)) and hanging_ends(track) != [0, track.last]:
        plumb = max(hanging, key=lambda each: (grip_of(track, each) - track.hips[each]).z)
        clip = replace(clip, poses=(track.poses[plumb],) * 2, plants=())
        clip = moved(clip, -flat(track.hips[plumb]))
    return looped(clip)


def _onto_the_floor(clip: Clip, skeleton: Skeleton) -> Clip:
    """Without the steps after its first on the floor, which would hold the body off the rungs."""
    steps = plants_on(Track(clip, skeleton), Surface.TOP, is_leg=True)
    return clip.trimmed(0.0, steps[0].end / clip.duration) if steps else clip


def _loop(slot_id: str, tooltip: str, *phrases: str) -> ClipSlot:
    """Only its name tells it from a hang or a hop."""
    return ClipSlot(
        slot_id,
        tooltip,
        phrases,
        priority=_PRIORITY,
        passes_for=_climbs_in_a_cycle,
        prepare=lambda clip, _skeleton: looped(clip),
    )


def _hang(slot_id: str, tooltip: str, *phrases: str) -> ClipSlot:
    return replace(_loop(slot_id, tooltip, *phrases), passes_for=_hangs, prepare=_hanging_loop)


LADDER_TOP = ClipSlot(
    "LADDER_TOP",
    "From the last rungs of a ladder until the body stands on the floor",
    ("ladder top", "ladder exit", "ladder off"),
    priority=max(_PRIORITY, MOUNT.priority, CLIMB_UP.priority) + 1,
    built_in="ladder_top",
    passes_for=lambda clip: clip.reaches[0] > _ON_A_RUNG and clip.travel.z > SWAY * 3,
    prepare=_onto_the_floor,
)
SLOTS = {
    RailKind.LADDER: _loop(
        "CLIMB_LADDER",
        "One cycle up a ladder, beginning with the left hand",
        "ladder",
    ),
    RailKind.PIPE: _loop(
        "CLIMB_PIPE",
        "One cycle up a pipe, beginning with the left hand",
        "pipe",
        "pole climb",
    ),
    RailKind.BAR: _hang(
        "SWING_ON_BAR",
        "Hanging from a bar by both hands",
        "bar hang",
        "bar swing",
    ),
    RailKind.ZIP_LINE: _hang("RIDE_ZIP_LINE", "Hanging under a zip line", "zip line", "zipline"),
    RailKind.ROPE: _loop(
        "CLIMB_ROPE",
        "One cycle up a rope, beginning with the left hand",
        "rope climb",
    ),
}
