"""The tools with which a clip slot proposes a trim and match windows. Times are in seconds."""

from itertools import pairwise

from mathutils import Vector

from ..animation.clip import Plant
from ..animation.humanoid import FEET, HIPS
from ..animation.plants import is_hanging
from ..animation.track import Track
from ..animation.windows import MatchTarget, Window
from .recognition import first_floor
from .slots import Trim

MARGIN_SECONDS = 0.1  # kept beside an event, so that a blend does not hide it
WINDOW_SECONDS = 0.36  # how long before a contact its window opens
FORWARD_AND_UP = (0.0, 1.0, 1.0)  # a window's weights
_STIRRING = 0.3  # m/s at size 1: slower hips are only swaying
_UPRIGHT = 0.88  # the hips' height, as a share of that when standing
_ON_THE_FLOOR = 0.1  # metres at size 1: a sole this near to the floor stands on it


def trim_between(track: Track, start: float, end: float) -> Trim:
    """The whole clip, if nothing would be left."""
    duration = track.clip.duration
    if is_hanging(track, 0):  # every limb must still be on its hold
        start = min([start, *(p.end / 2 for p in track.clip.plants if p.start == 0.0)])
    return (start / duration, min(1.0, end / duration)) if start < end else (0.0, 1.0)


def trim_until_standing(track: Track) -> Trim:
    return trim_between(track, moving_span(track)[0], stands_at(track))


def moving_span(track: Track) -> tuple[float, float]:
    """From just before the body first moves until just after it stops."""
    limit = _STIRRING * track.skeleton.size * track.times[1]
    steps = zip(track.times[1:], pairwise(track.hips), strict=True)
    times = [time for time, (before, after) in steps if (after - before).length > limit]
    if not times:
        return 0.0, track.clip.duration
    return max(0.0, times[0] - MARGIN_SECONDS), times[-1] + MARGIN_SECONDS


def stands_at(track: Track) -> float:
    """When the body is up, with both feet on the last ground."""
    floor, size = track.final_floor, track.skeleton.size
    upright = floor + track.skeleton.offsets[HIPS].z * _UPRIGHT
    for index in reversed(range(track.last + 1)):
        feet = (abs(track.contacts[foot.name][index].z - floor) for foot in FEET)
        if track.hips[index].z < upright or max(feet) > _ON_THE_FLOOR * size:
            return track.times[index] + MARGIN_SECONDS / 2
    return track.clip.duration


def floor_change(track: Track) -> float:
    """How far the last ground is above or below the first."""
    return abs(track.final_floor - first_floor(track))


def window_for(
    track: Track,
    plant: Plant,
    opens: float,
    target: MatchTarget,
    ahead: float,
    weights: tuple[float, float, float],
) -> Window:
    """A window that ends as the limb arrives, `ahead` metres past the target at size 1."""
    start, end = (max(0.0, time) / track.clip.duration for time in (opens, plant.start))
    return Window(plant.limb.name, target, start, end, Vector((0.0, ahead, 0.0)), Vector(weights))


def landing_window(track: Track, step: Plant, opens: float) -> Window:
    ahead = (track.arrival(step).y - track.advance[-1]) / track.skeleton.size
    return window_for(track, step, opens, MatchTarget.LANDING, ahead, FORWARD_AND_UP)
