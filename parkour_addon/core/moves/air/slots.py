"""The clips of jumping, falling and landing."""

from dataclasses import replace

from mathutils import Vector

from ...animation.clip import Clip, Surface
from ...animation.humanoid import FEET, HIPS
from ...animation.skeleton import Skeleton
from ...animation.track import Track
from ...geometry import UP, ZERO, flat, lerp
from ...rigging.gaits import SOLE_DOWN, looped
from ...rigging.proposal import floor_change, trim_between
from ...rigging.recognition import ClipFeatures, plants_on
from ...rigging.slots import ClipSlot, Trim, never
from ...rigging.travel import moved, without_travel

_TAKE_OFF_SECONDS = 0.3  # the least of a jump that is worth playing
_IN_THE_AIR = 0.05  # metres at size 1: soles this high have left the ground
_FALLING_HIPS = 0.95  # their height in the capsule, as a share of that when standing
_LEAST_DIP = 0.05  # of the hips' standing height
_MOST_FLIGHTS = 3  # the jump, and a running stride on each side
_RECOVERED = 0.85  # of the way from a landing's lowest point back up


def _falls(clip: ClipFeatures) -> bool:
    return clip.loops_in_place and clip.stays_in_the_air and not clip.stays_crouched


def _could_be_in_the_air(clip: ClipFeatures) -> bool:
    """A fall may be keyed with its feet at the floor's height, but then a knee is drawn up."""
    left, right = (clip.track.contacts[foot.name][0].z for foot in FEET)
    is_uneven = abs(left - right) > SOLE_DOWN * clip.track.skeleton.size
    is_loose = clip.stays_in_the_air or is_uneven or min(clip.statures) < _FALLING_HIPS
    return clip.loops_in_place and is_loose and not clip.tumbles


def _springs_forward(clip: ClipFeatures) -> bool:
    return clip.goes_forward and bool(clip.flights) and not (clip.starts_hanging or clip.tumbles)


def _absorbs(clip: ClipFeatures) -> bool:
    """The knees give, and the body comes up again."""
    dip = clip.statures[-1] - min(clip.statures)
    return clip.is_on_its_feet and bool(clip.steps) and clip.rise <= 0.0 and dip > _LEAST_DIP


def _takes_off(clip: ClipFeatures) -> bool:
    is_forwards = clip.stays_in_place or clip.goes_forward
    return (
        clip.is_level
        and clip.is_on_its_feet
        and is_forwards
        and 0 < len(clip.flights) <= _MOST_FLIGHTS
    )


def _jumps_once(clip: ClipFeatures) -> bool:
    flights = [seconds for seconds in clip.flights if seconds > _TAKE_OFF_SECONDS]
    return _takes_off(clip) and len(flights) == 1 and not clip.uses_hands


def _falling_loop(clip: Clip, skeleton: Skeleton) -> Clip:
    """Placed by the hips, since the feet are on no floor."""
    track = Track(looped(clip), skeleton)
    centre = sum(track.hips, ZERO) / len(track.hips)
    floor = centre.z - skeleton.offsets[HIPS].z * _FALLING_HIPS
    return moved(track.clip, -flat(centre) - UP * floor)


def _landing(clip: Clip, skeleton: Skeleton) -> Clip:
    """From the touchdown until the body is nearly up again, with the feet round the origin."""
    track = Track(clip, skeleton)
    floor = track.lowest[-1]
    down = next(i for i, z in enumerate(track.lowest) if z < floor + SOLE_DOWN * skeleton.size)
    down = min(down, track.last - 1)
    deepest = min(range(down, track.last + 1), key=lambda sample: track.hips[sample].z)
    risen = lerp(track.hips[deepest].z, track.hips[-1].z, _RECOVERED)
    end = next((i for i in range(deepest + 1, track.last) if track.hips[i].z > risen), track.last)
    origin = Vector((track.hips[end].x, track.hips[end].y, floor))
    return moved(clip.trimmed(down / track.last, end / track.last), -origin)


def _ascent(track: Track) -> Trim:
    """From leaving the ground to the top of the flight."""
    top = max(range(track.last + 1), key=track.lowest.__getitem__)
    floor = min(track.lowest[: top + 1]) + _IN_THE_AIR * track.skeleton.size
    start = max(track.times[index] for index in range(top + 1) if track.lowest[index] < floor)
    return trim_between(track, start, max(track.times[top], start + _TAKE_OFF_SECONDS))


def _take_off(track: Track) -> Trim:
    """The push off the edge. The controller makes the flight itself."""
    steps = plants_on(track, Surface.FLOOR, is_leg=True)
    if not steps:
        return 0.0, 1.0
    end = max(step.end for step in steps)
    return trim_between(track, max(0.0, end - _TAKE_OFF_SECONDS), end)


FALL = ClipSlot(
    "FALL",
    "The loop that plays in the air",
    ("fall", "jump loop", "jump idle", "air"),
    priority=50,
    built_in="fall",
    looks_like=_falls,
    passes_for=_could_be_in_the_air,
    needs_name=True,  # floating looks the same
    prepare=_falling_loop,
)
LAND = ClipSlot(
    "LAND",
    "Landing from a fall",
    ("land",),
    priority=60,
    built_in="land",
    looks_like=lambda clip: clip.comes_down and all(step.start > 0.0 for step in clip.steps),
    passes_for=_absorbs,
    refines=(FALL.id, "JUMP"),
    prepare=_landing,
)
JUMP = ClipSlot(
    "JUMP",
    "Taking off on open ground",
    ("jump",),
    priority=40,
    looks_like=_jumps_once,
    passes_for=_takes_off,
    is_vague=True,
    trim=_ascent,
    prepare=without_travel,
)
POST_LANDING = replace(
    LAND,
    id="POST_LANDING",
    tooltip="Landing on a post, with the feet together",
    phrases=("precision land", "post land"),
    priority=LAND.priority + 1,
    built_in="land_on_post",
    short_label="Post",
    looks_like=never,
)
DROP = ClipSlot(
    "DROP",
    "Jumping down from an edge",
    ("jump down", "drop down", "jump off"),
    priority=120,
    looks_like=lambda clip: clip.rise < 0.0,
    refines=(JUMP.id, LAND.id, FALL.id),
    trim=_take_off,
    height=floor_change,
)


def leaving_an_edge(slot_id: str, tooltip: str, *phrases: str) -> ClipSlot:
    """A take-off that only its name tells from a jump down, whose clip stands in for it."""
    return replace(
        DROP,
        id=slot_id,
        tooltip=tooltip,
        phrases=phrases,
        priority=DROP.priority + 1,
        stand_in=DROP.id,
        looks_like=never,
        passes_for=_springs_forward,
    )
