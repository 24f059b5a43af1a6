"""Proposes a clip's trim and match windows from its contacts."""

from itertools import pairwise
from typing import NamedTuple

from mathutils import Vector

from ..animation.clip import Plant, Surface
from ..animation.humanoid import FEET, HANDS, HIPS
from ..animation.plants import grip_of, is_hanging
from ..animation.track import Track
from ..animation.windows import MatchTarget, Window
from ..geometry import ZERO, clamp
from .gaits import step_cycle
from .recognition import first_floor, plants_on
from .slots import BETWEEN_HANGS, ONTO, Move

# Lengths and speeds for a character of size 1.
_STIRRING = 0.3
_RUN_UP = 3.2
_UPRIGHT = 0.88  # the hips' height, as a share of that when standing
_BEHIND_PALM, _BEHIND_BALL, _FINGERS_OVER = 0.08, 0.2, 0.022  # from a contact back to the edge
_MARGIN_SECONDS = 0.1
_WINDOW_SECONDS = 0.36
_TAKE_OFF_SECONDS = 0.3
_CATCH_SECONDS = 0.18
_IN_THE_AIR = 0.05
_UP, _FORWARD_AND_UP, _ALL = (0.0, 0.0, 1.0), (0.0, 1.0, 1.0), (1.0, 1.0, 1.0)


class Proposal(NamedTuple):
    """Lengths are for a character of size 1."""

    move: Move
    trim: tuple[float, float]  # fractions of the clip
    windows: tuple[Window, ...]  # in fractions of the trimmed clip
    height: float  # of the obstacle, drop or hold that the clip was made for
    speed: float  # of a walk or a run, else 0

    @property
    def limb(self) -> str | None:
        return self.windows[0].limb if self.windows else None


def propose(track: Track, move: Move) -> Proposal:
    """The track's clip has its travel and its plants."""
    trim, size = propose_trim(track, move), track.skeleton.size
    windows = propose_windows(Track(track.clip.trimmed(*trim), track.skeleton), move)
    speed = 0.0
    if move in (Move.WALK, Move.RUN):
        cycle = step_cycle(track.clip, track.skeleton)
        speed = cycle.stride / cycle.duration
    return Proposal(move, trim, windows, natural_height(track, move) / size, speed / size)


def natural_height(track: Track, move: Move) -> float:
    if move is Move.VAULT and (plant := _first_on_top(track, move)):
        return _spot(track, plant).z - first_floor(track)
    if move is Move.GRAB:
        return grip_of(track, track.last).z - first_floor(track)
    if move in (Move.HOP_UP, Move.HOP_DOWN):
        return abs(grip_of(track, track.last).z - grip_of(track, 0).z)
    return abs(track.final_floor - first_floor(track)) if move in (*ONTO, Move.DROP) else 0.0


def propose_trim(track: Track, move: Move) -> tuple[float, float]:
    """Leaves out waiting at either end, and whatever the controller does itself."""
    start, end = _stirring(track)
    plants, duration = track.clip.plants, track.clip.duration
    if move in (*ONTO, Move.VAULT) and (first := _first_on_top(track, move)):
        reach = _spot(track, first).y - _RUN_UP * track.skeleton.size
        start = max(
            [start, *(t for t, y in zip(track.times, track.advance, strict=True) if y < reach)]
        )
    if move in (*ONTO, Move.MOUNT, Move.STAND_UP):
        end = _stands_at(track)
    elif move is Move.VAULT and (landings := plants_on(track, Surface.LANDING, is_leg=True)):
        end = landings[0].end
    elif move is Move.DROP and (steps := plants_on(track, Surface.FLOOR, is_leg=True)):
        end = max(step.end for step in steps)
        start = max(0.0, end - _TAKE_OFF_SECONDS)
    elif move is Move.JUMP:
        start, end = _ascent(track)
    elif move is Move.ROLL:
        end = _stands_at(track)
    elif move is Move.LEAVE_HANG:
        held = (p.end for p in plants if p.limb in HANDS and p.start == 0.0)
        end = max(held, default=end)
    elif move is Move.DROP_TO_HANG:
        bottom = track.hips[-1].z + 0.12 * track.skeleton.size
        lowered = (t for t, hips in zip(track.times, track.hips, strict=True) if hips.z < bottom)
        end = next(lowered) + _MARGIN_SECONDS
    elif move is Move.GRAB or move in BETWEEN_HANGS:
        end = max([end, *(p.start + _MARGIN_SECONDS for p in plants)])
    else:
        return 0.0, 1.0
    if is_hanging(track, 0):  # every limb must still be on its hold
        start = min([start, *(p.end / 2 for p in plants if p.start == 0.0)])
    return (start / duration, min(1.0, end / duration)) if start < end else (0.0, 1.0)


def catch_trim(track: Track) -> tuple[float, float]:
    """The part of a grab that serves for a catch, whose body is in the air already."""
    start, end = propose_trim(track, Move.GRAB)
    arrivals = (window.end for window in _hold(track, Move.GRAB))
    return max([start, *(each - _CATCH_SECONDS / track.clip.duration for each in arrivals)]), end


def propose_windows(track: Track, move: Move) -> tuple[Window, ...]:
    """For a clip that is already trimmed. None are proposed where no fitting contact is found."""
    if move is Move.MOUNT:
        steps = plants_on(track, Surface.TOP, is_leg=True)
        return (_landing(track, steps[0], steps[0].start - _WINDOW_SECONDS),) if steps else ()
    if move in (Move.GRAB, Move.DROP_TO_HANG, *BETWEEN_HANGS):
        return _hold(track, move)
    if move not in (*ONTO, Move.VAULT) or not (plant := _first_on_top(track, move)):
        return ()
    offset, weights = _FINGERS_OVER if move is Move.CLIMB_UP else _BEHIND_PALM, _FORWARD_AND_UP
    if plant.limb.is_leg:
        offset, weights = _past_the_edge(track, plant), _UP
    opens = plant.start - _WINDOW_SECONDS
    first = _window(
        track, plant, opens, MatchTarget.FRONT_EDGE, Vector((0.0, offset, 0.0)), weights
    )
    landings = plants_on(track, Surface.LANDING, is_leg=True) if move is Move.VAULT else []
    if not landings:
        return (first,)
    return first, _landing(track, landings[0], min(plant.end, landings[0].start - 0.2))


def _first_on_top(track: Track, move: Move) -> Plant | None:
    """A step or a jump lands on a foot; a climb or a vault begins with a hand."""
    by_foot = move in (Move.STEP_UP, Move.JUMP_UP)
    plants = plants_on(track, Surface.TOP, by_foot) or plants_on(track, Surface.TOP, not by_foot)
    return next((plant for plant in plants if plant.start > 0.0), None)


def _spot(track: Track, plant: Plant) -> Vector:
    return track.contacts[plant.limb.name][track.index(plant.start)]


def _past_the_edge(track: Track, step: Plant) -> float:
    """How far in a foot lands, if the hands that help it are to be on the top too."""
    size, hands = track.skeleton.size, plants_on(track, Surface.TOP, is_leg=False)
    leads = ((_spot(track, step).y - _spot(track, hand).y) / size + _BEHIND_PALM for hand in hands)
    return clamp(max(leads, default=0.0), _BEHIND_BALL, _BEHIND_BALL * 2)


def _hold(track: Track, move: Move) -> tuple[Window, ...]:
    """The hand that arrives first, from when it lets go."""
    hands = [plant for plant in track.clip.plants if plant.limb in HANDS]
    arrivals = [p for p in hands if p.start > 0.0 and p.end >= track.times[-2]]
    if not arrivals:
        return ()
    plant = min(arrivals, key=lambda each: each.start)
    opens = plant.start - _WINDOW_SECONDS
    if move is Move.DROP_TO_HANG:
        opens = 0.0
    elif move in BETWEEN_HANGS:
        earlier = (p.end for p in hands if p.limb is plant.limb and p.start == 0.0)
        opens = min(earlier, default=opens) - _MARGIN_SECONDS
    return (_window(track, plant, opens, MatchTarget.HOLD, ZERO.copy(), _ALL),)


def _landing(track: Track, step: Plant, opens: float) -> Window:
    behind = (_spot(track, step).y - track.advance[-1]) / track.skeleton.size
    return _window(
        track, step, opens, MatchTarget.LANDING, Vector((0.0, behind, 0.0)), _FORWARD_AND_UP
    )


def _window(
    track: Track,
    plant: Plant,
    opens: float,
    target: MatchTarget,
    offset: Vector,
    weights: tuple[float, float, float],
) -> Window:
    start, end = (max(0.0, time) / track.clip.duration for time in (opens, plant.start))
    return Window(plant.limb.name, target, start, end, offset, Vector(weights))


def _stirring(track: Track) -> tuple[float, float]:
    """From just before the body first moves until just after it stops."""
    limit = _STIRRING * track.skeleton.size * track.times[1]
    steps = zip(track.times[1:], pairwise(track.hips), strict=True)
    times = [time for time, (before, after) in steps if (after - before).length > limit]
    if not times:
        return 0.0, track.clip.duration
    return max(0.0, times[0] - _MARGIN_SECONDS), times[-1] + _MARGIN_SECONDS


def _ascent(track: Track) -> tuple[float, float]:
    """From leaving the ground to the top of the flight."""
    top = max(range(track.last + 1), key=track.lowest.__getitem__)
    floor = min(track.lowest[: top + 1]) + _IN_THE_AIR * track.skeleton.size
    start = max(track.times[index] for index in range(top + 1) if track.lowest[index] < floor)
    return start, max(track.times[top], start + _TAKE_OFF_SECONDS)


def _stands_at(track: Track) -> float:
    """When the body is up, with both feet on the last ground."""
    floor, size = track.final_floor, track.skeleton.size
    upright = floor + track.skeleton.offsets[HIPS].z * _UPRIGHT
    for index in reversed(range(track.last + 1)):
        feet = (abs(track.contacts[foot.name][index].z - floor) for foot in FEET)
        if track.hips[index].z < upright or max(feet) > 0.1 * size:
            return track.times[index] + _MARGIN_SECONDS / 2
    return track.clip.duration
