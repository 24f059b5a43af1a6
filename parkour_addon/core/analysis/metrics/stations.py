"""The obstacles of the metrics course, each built from the one length that it tests.

A station is approached along +Y over a floor at z = 0. Its face, or its lip, is at y = 0.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from mathutils import Vector

from ...collision.protocol import NO_CLIMB, tag_key
from ...geometry import RIGHT, UP, clamp
from ...sim.actions import Finish, Trigger
from ...sim.context import Character
from ...sim.inputs import STEP
from ...sim.settings import Settings

# Lengths for a character of size 1.
_HALF_WIDTH = 1.2
_DEPTHS = {Finish.ON_TOP: 2.0, Finish.BEYOND: 0.2}
_PIT, _LANDING = 1.2, 3.0
_GAP_RISES = (0.0, 0.5, -1.0)
_BAR = (0.4, 0.1, 0.08)  # half its length, how far it stands out, and its thickness
_WALL_DEPTH, _WALL_ABOVE = 0.5, 0.8


class Block(NamedTuple):
    low: tuple[float, float, float]
    high: tuple[float, float, float]
    is_tested: bool = True  # and not only the way there, or the wall that carries it


class Station(NamedTuple):
    """It is done by hanging from its last hold, or else by standing past `finish`."""

    blocks: tuple[Block, ...]
    tag: str = ""
    start_height: float = 0.0
    finish: tuple[float, float] = (math.inf, math.inf)  # the least y and z
    holds: tuple[Vector, ...] = ()  # a Jump link joins two


class Family(NamedTuple):
    """Stations that differ in one length."""

    title: str
    too_much: str  # what is wrong with one that cannot be done
    build: Callable[[float], Station]
    marks: tuple[float, ...]  # where settings or actions put a limit; each is shown if it is done
    guess: float | None = None  # a further place to look for the limit
    play: float = 0.0  # how much an unaimed jump gains or loses by where its steps happen to fall


def run_up(settings: Settings) -> float:
    """Room to reach full speed before the earliest useful jump."""
    seconds = 3 * settings.input_smoothing + max(rise_time(settings), settings.scan_lead)
    return top_speed(settings) * seconds + settings.size


def top_speed(settings: Settings) -> float:
    return max(settings.run_speed, settings.walk_speed)


def rise_time(settings: Settings) -> float:
    return math.sqrt(2 * settings.jump_height / settings.gravity)


def obstacle_families(character: Character) -> list[Family]:
    """Plain boxes and walls, and one family for each tag or depth that an action asks for."""
    settings, size = character.settings, character.settings.size
    marks: dict[tuple[Finish, str, float], list[float]] = {
        (Finish.ON_TOP, "", _DEPTHS[Finish.ON_TOP] * size): [settings.step_height],
        (Finish.BEYOND, "", _DEPTHS[Finish.BEYOND] * size): [],
    }
    spellings = {"": ""}
    for action in character.triggered_by(Trigger.OBSTACLE):
        tag = spellings.setdefault(tag_key(action.tag), action.tag.strip())
        depth = clamp(_DEPTHS[action.finish] * size, *action.depth)
        low, high = action.height
        mark = high if math.isfinite(high) else max(low, settings.step_height) + size
        marks.setdefault((action.finish, tag, depth), []).append(mark)
    families = []
    for (finish, tag, depth), heights in marks.items():
        title = "Box" if finish is Finish.ON_TOP else "Wall"
        if depth != _DEPTHS[finish] * size:
            title += f" {depth:.2f} m Deep"
        title += f" Tagged {tag}" if tag else ""
        build = partial(_obstacle, size, finish, tag, depth)
        families.append(Family(title, "Too high", build, tuple(heights), settings.jump_height))
    return families


def gap_families(settings: Settings) -> list[Family]:
    flight = top_speed(settings) * 2 * rise_time(settings)
    guess = min(flight, settings.gap_width) if settings.edge_guard else flight
    families = []
    for rise in (round(rise * settings.size, 2) for rise in _GAP_RISES):
        title = f"Gap {abs(rise):.2f} m {'Up' if rise > 0 else 'Down'}" if rise else "Level Gap"
        build = partial(_gap, settings, rise)
        families.append(Family(title, "Too far", build, (), guess, top_speed(settings) * STEP))
    return families


def hold_family(settings: Settings) -> Family:
    build = partial(_hold, settings.size)
    return Family("Hold", "Too high", build, (settings.grab_height_max,))


def hop_families(settings: Settings, first_hold: float) -> list[Family]:
    marks = (settings.jump_link_length,)
    return [
        Family(title, "Too far", partial(_hop, settings.size, first_hold, way), marks)
        for title, way in (("Hop Across", RIGHT), ("Hop Up", UP))
    ]


def _obstacle(size: float, finish: Finish, tag: str, depth: float, height: float) -> Station:
    half = _HALF_WIDTH * size
    top = height - 0.02 * size if finish is Finish.ON_TOP else -math.inf
    return Station((Block((-half, 0, 0), (half, depth, height)),), tag, finish=(0.0, top))


def _gap(settings: Settings, rise: float, width: float) -> Station:
    size, half = settings.size, _HALF_WIDTH * settings.size
    lower = max(_PIT * size, settings.edge_drop + 0.2 * size)
    near, far = lower + max(0.0, -rise), lower + max(0.0, rise)
    blocks = (
        Block((-half, -run_up(settings) - size / 2, 0), (half, 0, near), is_tested=False),
        Block((-half, width, 0), (half, width + _LANDING * size, far)),
    )
    return Station(blocks, start_height=near, finish=(width, far - 0.02 * size))


def _hold(size: float, height: float) -> Station:
    return _wall_with(size, (UP * height,))


def _hop(size: float, first_hold: float, way: Vector, length: float) -> Station:
    first = UP * first_hold - RIGHT * (way.x * length / 2)
    return _wall_with(size, (first, first + way * length))


def _wall_with(size: float, holds: tuple[Vector, ...]) -> Station:
    """Tagged, so that no obstacle action takes the wall in place of its holds."""
    reach, out, thickness = (length * size for length in _BAR)
    half = max(_HALF_WIDTH * size, holds[-1].x + reach * 2)
    top = holds[-1].z + _WALL_ABOVE * size
    wall = Block((-half, out, 0), (half, out + _WALL_DEPTH * size, top), is_tested=False)
    bars = (Block((at.x - reach, 0, at.z - thickness), (at.x + reach, out, at.z)) for at in holds)
    return Station((wall, *bars), NO_CLIMB, holds=holds)
