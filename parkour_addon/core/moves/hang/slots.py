"""The clips that begin or end in a hang."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ...animation.clip import Plant, Surface
from ...animation.humanoid import HANDS
from ...animation.plants import grip_of, is_braced
from ...animation.track import Track
from ...animation.windows import MatchTarget, Window
from ...rigging import proposal
from ...rigging.gaits import looped
from ...rigging.proposal import MARGIN_SECONDS, WINDOW_SECONDS, moving_span, trim_between
from ...rigging.recognition import SWAY, ClipFeatures, first_floor, plants_on
from ...rigging.slots import ClipSlot, Trim
from ..air.slots import DROP
from ..obstacle.slots import STAND_UP
from .wall_fit import clear_of_the_wall, fitted_to_wall

_ON_TOP = 0.3  # metres at size 1: feet that end less far below the hold have mounted
_LOWERED = 0.12  # metres at size 1: hips this near to their last height are down
_SHORTEST_HOP = 0.1  # seconds with both hands off the wall; a shimmy always holds on
_CATCH_SECONDS = 0.18  # how much of a grab's reach a catch plays
# Moves on a wall are often called no more than this, and their motion tells them apart.
_LOOSE_NAMES = (
    *("HANG_BRACED", "HANG_FREE", "GRAB", "DROP_TO_HANG", "CLIMB_UP", "JUMP", "JUMP_UP", DROP.id),
    *("HOP_LEFT", "HOP_RIGHT", "SHIMMY_LEFT", "SHIMMY_RIGHT"),
)


def _wall_motion(clip: ClipFeatures) -> str | None:
    """The id of the slot that the clip looks like, if it has a hang at either end."""
    track = clip.track
    if clip.starts_hanging and clip.ends_hanging:
        return _motion_between_hangs(track)
    if clip.starts_hanging:
        on_top = track.lowest[-1] > grip_of(track, 0).z - _ON_TOP * track.skeleton.size
        return "MOUNT" if on_top else "LEAVE_HANG"
    if clip.ends_hanging:
        return "GRAB" if grip_of(track, track.last).z > track.hips[0].z else "DROP_TO_HANG"
    return None


def _motion_between_hangs(track: Track) -> str:
    side, _, up = ((grip_of(track, track.last) - grip_of(track, 0)) / track.skeleton.size)[:]
    if max(abs(side), abs(up)) < SWAY:
        return "HANG_BRACED" if is_braced(track, 0) else "HANG_FREE"
    if abs(up) > abs(side):
        return "HOP_UP" if up > 0.0 else "HOP_DOWN"
    holds = _holds(track)
    loose = sum(not any(p.start <= time <= p.end for p in holds) for time in track.times)
    if loose * track.times[1] > _SHORTEST_HOP:
        return "HOP_RIGHT" if side > 0.0 else "HOP_LEFT"
    return "SHIMMY_RIGHT" if side > 0.0 else "SHIMMY_LEFT"


def _holds(track: Track) -> list[Plant]:
    return [plant for plant in track.clip.plants if plant.limb in HANDS]


def _trim_to_last_plant(track: Track) -> Trim:
    start, end = moving_span(track)
    arrivals = (plant.start + MARGIN_SECONDS for plant in track.clip.plants)
    return trim_between(track, start, max([end, *arrivals]))


def _trim_catch(track: Track) -> Trim:
    """Only the end of a grab, because the body is in the air already."""
    start, end = GRAB.trim(track)
    lead = _CATCH_SECONDS / track.clip.duration
    return max([start, *(window.end - lead for window in GRAB.windows(track))]), end


def _trim_lowering(track: Track) -> Trim:
    bottom = track.hips[-1].z + _LOWERED * track.skeleton.size
    lowered = (time for time, hips in zip(track.times, track.hips, strict=True) if hips.z < bottom)
    return trim_between(track, moving_span(track)[0], next(lowered) + MARGIN_SECONDS)


def _trim_to_release(track: Track) -> Trim:
    start, end = moving_span(track)
    releases = (hold.end for hold in _holds(track) if hold.start == 0.0)
    return trim_between(track, start, max(releases, default=end))


def _hold_window(track: Track, opens: Callable[[Plant], float]) -> tuple[Window, ...]:
    """For the hand that is first on the last hold. `opens` is given that hand's plant."""
    arrivals = [p for p in _holds(track) if p.start > 0.0 and p.end >= track.times[-2]]
    if not arrivals:
        return ()
    plant = min(arrivals, key=lambda each: each.start)
    return (proposal.window_for(track, plant, opens(plant), MatchTarget.HOLD, 0.0, (1, 1, 1)),)


def _window_from_release(track: Track) -> tuple[Window, ...]:
    def opens(arrival: Plant) -> float:
        releases = (p.end for p in _holds(track) if p.limb is arrival.limb and p.start == 0.0)
        return min(releases, default=arrival.start - WINDOW_SECONDS) - MARGIN_SECONDS

    return _hold_window(track, opens)


def _mount_window(track: Track) -> tuple[Window, ...]:
    steps = plants_on(track, Surface.TOP, is_leg=True)
    return tuple(proposal.landing_window(track, s, s.start - WINDOW_SECONDS) for s in steps[:1])


def _hop_height(track: Track) -> float:
    return abs(grip_of(track, track.last).z - grip_of(track, 0).z)


def _on_a_wall(slot_id: str, tooltip: str, phrases: tuple[str, ...], **fields: Any) -> ClipSlot:
    fields.setdefault("prepare", fitted_to_wall)
    fields.setdefault("refines", _LOOSE_NAMES)
    return ClipSlot(
        slot_id, tooltip, phrases, looks_like=lambda clip: _wall_motion(clip) == slot_id, **fields
    )


def _between_hangs(slot_id: str, tooltip: str, priority: int, *phrases: str) -> ClipSlot:
    """Its id is one of its phrases, and says which way it goes."""
    kind, _, way = slot_id.partition("_")
    opposite = {"LEFT": f"{kind}_RIGHT", "RIGHT": f"{kind}_LEFT"}.get(way)
    return _on_a_wall(
        slot_id,
        tooltip,
        (slot_id.lower().replace("_", " "), *phrases),
        priority=priority,
        opposite=opposite,
        trim=_trim_to_last_plant,
        windows=_window_from_release,
        height=(lambda _track: 0.0) if opposite else _hop_height,
    )


HANG_BRACED = _on_a_wall(
    "HANG_BRACED",
    "Hanging still, with the feet on the wall",
    ("hang", "ledge idle"),
    priority=200,
    built_in="hang_braced",
    short_label="Braced",
    refines=("IDLE", "HANG_FREE"),
    prepare=lambda clip, skeleton: clear_of_the_wall(looped(clip), skeleton),
)
HANG_FREE = _on_a_wall(
    "HANG_FREE",
    "Hanging still, with the feet free",
    ("free hang",),
    priority=210,
    built_in="hang_free",
    short_label="Free",
    refines=("IDLE", "HANG_BRACED"),
    is_vague=True,
    needs_name=True,  # aiming a gun can look the same
    prepare=lambda clip, skeleton: clear_of_the_wall(looped(clip), skeleton, free=True),
)
GRAB = _on_a_wall(
    "GRAB",
    "Jumping from the ground to a hang",
    ("to hang", "grab"),
    priority=220,
    trim=_trim_to_last_plant,
    windows=lambda track: _hold_window(track, lambda arrival: arrival.start - WINDOW_SECONDS),
    height=lambda track: grip_of(track, track.last).z - first_floor(track),
)
CATCH = replace(GRAB, trim=_trim_catch)
LEAVE_HANG = _on_a_wall(
    "LEAVE_HANG",
    "Pushing off from a hang",
    ("jump from wall", "jump from hang", "push off"),
    priority=230,
    trim=_trim_to_release,
)
MOUNT = _on_a_wall(
    "MOUNT",
    "Climbing from a hang onto the top",
    ("hang climb", "pull up", "mount"),
    priority=240,
    trim=proposal.trim_until_standing,
    windows=_mount_window,
    recovery=STAND_UP,
)
DROP_TO_HANG = _on_a_wall(
    "DROP_TO_HANG",
    "Lowering from the top to a hang",
    ("drop hang", "lower hang"),
    priority=250,
    trim=_trim_lowering,
    windows=lambda track: _hold_window(track, lambda _arrival: 0.0),
)
HOP_UP = _between_hangs("HOP_UP", "Hopping up from one hang to the next", 290)
HOP_DOWN = _between_hangs("HOP_DOWN", "Hopping down from one hang to the next", 280)
HOP_LEFT = _between_hangs("HOP_LEFT", "Hopping left; mirrored, it also hops right", 270)
HOP_RIGHT = _between_hangs("HOP_RIGHT", "Hopping right; mirrored, it also hops left", 260)
SHIMMY_LEFT = _between_hangs("SHIMMY_LEFT", "Shimmying left; mirrored, it also goes right", 310)
SHIMMY_RIGHT = _between_hangs(
    "SHIMMY_RIGHT", "Shimmying right; mirrored, it also goes left", 300, "shimmy"
)
