"""The clips that go onto or over an obstacle."""

import math
from functools import partial

from ...animation.clip import Plant, Surface
from ...animation.track import Track
from ...animation.windows import MatchTarget, Window
from ...geometry import clamp
from ...rigging import proposal
from ...rigging.recognition import (
    SWAY,
    WIDEST_BOB,
    ClipFeatures,
    first_floor,
    is_crouched,
    plants_on,
)
from ...rigging.slots import ClipSlot, Trim

# Lengths are in metres, for a character of size 1.
_HIGHEST_STEP, _HIGHEST_JUMP = 0.8, 1.5  # the obstacles that each kind of clip suits
_LOWEST_VAULT = 0.4  # a hand that is planted lower than this is on the floor
_RUN_UP = 3.2  # the most of a clip's approach that is kept
_BEHIND_PALM, _BEHIND_BALL, _FINGERS_OVER = 0.08, 0.2, 0.022  # from a contact back to the edge
_SHORTEST_LANDING_WINDOW = 0.2  # seconds: a shorter one would jerk the body
_DUCKED = 0.8  # of the hips' standing height
_WINDOW_REACH, _SHORTEST_WINDOW = 1.0, 0.12  # from the hips to the first contact; and seconds
_ONLY_UP = (0.0, 0.0, 1.0)  # a window's weights


def _first_on_top(track: Track, by_foot: bool) -> Plant | None:
    """The first foot on the top, or the first hand. Where there is none, the other kind serves."""
    plants = plants_on(track, Surface.TOP, by_foot) or plants_on(track, Surface.TOP, not by_foot)
    return next((plant for plant in plants if plant.start > 0.0), None)


def _approach_start(track: Track, by_foot: bool) -> float:
    start = proposal.moving_span(track)[0]
    if (first := _first_on_top(track, by_foot)) is None:
        return start
    nearest = track.arrival(first).y - _RUN_UP * track.skeleton.size
    too_far = (time for time, y in zip(track.times, track.advance, strict=True) if y < nearest)
    return max([start, *too_far])


def _trim_onto(track: Track, by_foot: bool) -> Trim:
    return proposal.trim_between(track, _approach_start(track, by_foot), proposal.stands_at(track))


def _edge_windows(
    track: Track, by_foot: bool, hand_past_edge: float, reach: float = math.inf
) -> tuple[Window, ...]:
    if (plant := _first_on_top(track, by_foot)) is None:
        return ()
    ahead, weights = hand_past_edge, proposal.FORWARD_AND_UP
    if plant.limb.is_leg:
        ahead, weights = _foot_past_edge(track, plant), _ONLY_UP
    nearest = track.arrival(plant).y - reach * track.skeleton.size
    too_far = [time for time, y in zip(track.times, track.advance, strict=True) if y < nearest]
    opens = clamp(
        max(too_far, default=0.0),
        plant.start - proposal.WINDOW_SECONDS,
        plant.start - _SHORTEST_WINDOW,
    )
    return (proposal.window_for(track, plant, opens, MatchTarget.FRONT_EDGE, ahead, weights),)


def _foot_past_edge(track: Track, step: Plant) -> float:
    """How far in a foot lands, if the hands that help it are to be on the top too."""
    size, hands = track.skeleton.size, plants_on(track, Surface.TOP, is_leg=False)
    leads = ((track.arrival(step).y - track.arrival(h).y) / size + _BEHIND_PALM for h in hands)
    return clamp(max(leads, default=0.0), _BEHIND_BALL, _BEHIND_BALL * 2)


def _vaults(clip: ClipFeatures) -> bool:
    track = clip.track
    lowest = first_floor(track) + _LOWEST_VAULT * track.skeleton.size
    tops = (track.arrival(hand).z for hand in plants_on(track, Surface.TOP, is_leg=False))
    return clip.is_level and clip.goes_forward and any(top > lowest for top in tops)


def _clears_something(clip: ClipFeatures) -> bool:
    """A quick hand may never be still enough to count as planted."""
    is_high = clip.clearance > _LOWEST_VAULT and not clip.tumbles
    return clip.is_level and (clip.goes_forward or clip.stays_in_place) and is_high


def _gets_up(clip: ClipFeatures) -> bool:
    return not clip.hangs and clip.travel.z > WIDEST_BOB and clip.travel.y > SWAY


def _trim_vault(track: Track) -> Trim:
    landings = plants_on(track, Surface.LANDING, is_leg=True)
    if not landings:
        return 0.0, 1.0
    # An earlier step would be planted too, and hold back a runner who enters on it.
    *earlier, take_off = plants_on(track, Surface.FLOOR, is_leg=True) or [landings[0]]
    lifts = (step.end for step in earlier if step.end < take_off.start)
    start = max([_approach_start(track, by_foot=False), *lifts])
    return proposal.trim_between(track, start, landings[0].end)


def _vault_windows(track: Track) -> tuple[Window, ...]:
    # A move is entered before its window opens, so a fast run-up must not open it far out. A climb
    # keeps its whole window, in which it has to make up the wall's height.
    windows = _edge_windows(track, by_foot=False, hand_past_edge=_BEHIND_PALM, reach=_WINDOW_REACH)
    plant = _first_on_top(track, by_foot=False)
    landings = plants_on(track, Surface.LANDING, is_leg=True)
    if plant is None or not landings:
        return windows
    opens = min(plant.end, landings[0].start - _SHORTEST_LANDING_WINDOW)
    return *windows, proposal.landing_window(track, landings[0], opens)


def _vault_height(track: Track) -> float:
    plant = _first_on_top(track, by_foot=False)
    return track.arrival(plant).z - first_floor(track) if plant else 0.0


def _stands_up(clip: ClipFeatures) -> bool:
    straightens = is_crouched(clip.track, 0) and not is_crouched(clip.track, clip.track.last)
    return clip.is_level and straightens and clip.travel.z > WIDEST_BOB


def _onto(
    slot_id: str, tooltip: str, phrases: tuple[str, ...], priority: int, highest: float
) -> ClipSlot:
    """A step or a jump arrives on a foot. A climb, which has no `highest`, begins with a hand."""
    by_foot = math.isfinite(highest)
    return ClipSlot(
        slot_id,
        tooltip,
        phrases,
        priority,
        looks_like=lambda clip: 0.0 < clip.rise <= highest,
        passes_for=_gets_up,
        refines=("JUMP",),
        trim=partial(_trim_onto, by_foot=by_foot),
        windows=partial(
            _edge_windows,
            by_foot=by_foot,
            hand_past_edge=_BEHIND_PALM if by_foot else _FINGERS_OVER,
        ),
        height=proposal.floor_change,
        recovery=STAND_UP,
    )


VAULT = ClipSlot(
    "VAULT",
    "Crossing an obstacle on one hand",
    ("vault",),
    priority=160,
    looks_like=_vaults,
    passes_for=_clears_something,
    refines=("JUMP",),
    trim=_trim_vault,
    windows=_vault_windows,
    height=_vault_height,
)
STAND_UP = ClipSlot(
    "STAND_UP",
    "Rising from a crouch; it follows a climb that ends in one",
    ("crouch stand", "stand up"),
    priority=110,
    looks_like=_stands_up,
    is_vague=True,
    needs_name=True,  # leaving a chair looks the same
    trim=proposal.trim_until_standing,
)
STEP_UP = _onto("STEP_UP", "Stepping onto a low obstacle", ("step up",), 150, _HIGHEST_STEP)
JUMP_UP = _onto("JUMP_UP", "Jumping onto a waist-high obstacle", ("jump up",), 140, _HIGHEST_JUMP)
CLIMB_UP = _onto("CLIMB_UP", "Climbing a wall from the ground", ("climb", "mantle"), 130, math.inf)
UNDER = ClipSlot(
    "UNDER",
    "Going under an obstacle, with its own travel",
    ("under", "duck"),
    passes_for=lambda clip: clip.goes_forward and min(clip.statures) < _DUCKED,
)
SLOTS = (VAULT, UNDER, STEP_UP, JUMP_UP, CLIMB_UP, STAND_UP)


def slot_onto(height: float) -> ClipSlot:
    """The slot whose clips suit an obstacle of this height, at size 1."""
    if height <= _HIGHEST_STEP:
        return STEP_UP
    return JUMP_UP if height <= _HIGHEST_JUMP else CLIMB_UP
