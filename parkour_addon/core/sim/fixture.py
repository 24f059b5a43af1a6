"""Small levels of boxes that show one move: for the preview, the metrics course and tests.

A fixture is approached along +Y, over a floor at z = 0.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from enum import Enum
from itertools import pairwise, product
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
from mathutils import Matrix, Vector

from ..collision.cached import ColliderMesh
from ..collision.protocol import Collider
from ..features.network import ClimbPoint, Link, LinkKind, Network, direction_between
from ..features.rails import Rail
from ..geometry import FORWARD, ZERO, Placement, heading, yaw_rotation
from .actions import Action, Band
from .inertia import run_up_length
from .inputs import Inputs
from .settings import Settings

Span = tuple[float, float]
Box = tuple[Vector, ...]  # eight corners, which BOX_FACES joins
BOX_FACES = ((0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3))
_TRIANGLES = np.array([t for a, b, c, d in BOX_FACES for t in ((a, b, c), (a, c, d))], np.int32)

# Metres at size 1.
HALF_WIDTH = 1.0  # of a preview obstacle
HALF_LANE = 1.2  # of a lane of the metrics course
BEHIND_START = 0.6  # how far a deck reaches back from where the body starts
ON_TOP_SLACK = 0.02  # feet this far under a top still count as standing on it


_CENTIMETRE = 0.01
_WIDEST_BAND = 1.5  # a band with no upper limit is previewed as if it were this wide
_HIGHEST_EXTENT = 3.0  # a preview obstacle can be raised this high, whatever the band


class Block(NamedTuple):
    along: Span
    up: Span
    across: Span = (-HALF_WIDTH, HALF_WIDTH)
    is_tested: bool = True  # and not only the way there, or the wall that carries it

    @property
    def low(self) -> Vector:
        return Vector((self.across[0], self.along[0], self.up[0]))

    @property
    def high(self) -> Vector:
        return Vector((self.across[1], self.along[1], self.up[1]))

    def corners(self, placement: Placement, scale: float) -> Box:
        corners = product(self.across, self.along, self.up)
        return tuple(placement.to_world(Vector(corner) * scale) for corner in corners)


class Pace(Enum):
    STANDING = "From a standstill"
    WALKING = "At the walk speed"
    RUNNING = "At the run speed"

    @property
    def run_up(self) -> float:
        return {Pace.STANDING: 0.55, Pace.WALKING: 1.6, Pace.RUNNING: 3.0}[self]

    @property
    def inputs(self) -> Inputs:
        return Inputs(move=(0.0, float(self is not Pace.STANDING)), shift=self is Pace.WALKING)

    @property
    def moving(self) -> "Pace":
        """For a move that cannot start from a standstill."""
        return Pace.WALKING if self is Pace.STANDING else self


class Extent(NamedTuple):
    label: str
    limits: Band
    usual: float


class Fixture(NamedTuple):
    """A level, a start in it, and the inputs that start the move."""

    blocks: tuple[Block, ...] = ()
    tag: str = ""  # of every block
    start: Vector = ZERO
    facing: Vector = FORWARD
    lead_in: Inputs = Inputs()
    cue: Inputs = Inputs()
    during: Inputs | None = None  # from the move's start until the goal is passed; None lets go
    mark: Vector | None = None  # given, the cue waits until a runner is about to pass it
    goal: Vector | None = None  # where the move leads; None if running gets there too
    holds: tuple[Vector, ...] = ()  # climb points; a lone one is a mount, and two are linked
    link: LinkKind = LinkKind.JUMP
    hangs: bool = False  # it starts on the first hold
    handle: tuple[Vector, Vector] | None = None  # where the extent is measured from, and which way
    settings: Mapping[str, Any] = MappingProxyType({})  # that the inputs rely on
    again: float = math.inf  # in the metrics course: seconds from the press to a second one
    rails: tuple[Rail, ...] = ()

    def meshes(self, placement: Placement, scale: float, floor: float) -> list[ColliderMesh]:
        """The blocks, on a floor that reaches `floor` each way."""
        ground = Block((-floor, floor), (-1.0, 0.0), (-floor, floor))
        return [
            ColliderMesh(
                Collider(index, "the preview obstacle", (self.tag if index else "",)),
                np.array(block.corners(placement, scale)),
                _TRIANGLES,
            )
            for index, block in enumerate((ground, *self.blocks))
        ]

    def network(self, placement: Placement, scale: float) -> Network:
        normal, is_mount = -heading(placement.yaw), len(self.holds) == 1
        spots = (placement.to_world(hold * scale) for hold in self.holds)
        points = [ClimbPoint("", "the hold", spot, normal, is_mount) for spot in spots]
        links = [Link(0, 1, self.link, direction_between(*points))] if len(points) == 2 else []
        return Network(points, links, self.placed_rails(placement, scale))

    def placed_rails(self, placement: Placement, scale: float) -> list[Rail]:
        matrix = Matrix.LocRotScale(placement.origin, yaw_rotation(placement.yaw), (scale,) * 3)
        return [
            replace(rail.moved(matrix), radius=rail.radius * scale, width=rail.width * scale)
            for rail in self.rails
        ]


class MetricsFamily(NamedTuple):
    """Fixtures that differ in one length. They are in metres, with their face or lip at y = 0.

    One is done by hanging from its last hold, or else by standing past its goal and no lower.
    """

    row: str  # of the course
    title: str
    too_much: str  # what is wrong with one that cannot be done
    build: Callable[[float], Fixture]
    marks: tuple[float, ...]  # where settings or actions put a limit; each is shown if it is done
    guess: float | None = None  # a further place to look for the limit
    play: float = 0.0  # how much an unaimed jump gains or loses by where its steps happen to fall
    from_height: float = 0.0  # if given, less is harder: a length counts down from this height
    searched: float = 0.0  # if given, no limit is sought further than this along its count
    then: "Callable[[float], list[MetricsFamily]] | None" = None  # from the most that is done


def rods(rail: Rail) -> list[Box]:
    """To show a rail that has no blocks of its own."""
    boxes = []
    for start, end in pairwise(rail.line):
        first = (end - start).orthogonal().normalized() * rail.radius
        second = (end - start).normalized().cross(first)
        corners = product((-1, 1), (-1, 1), (start, end))
        boxes.append(tuple(point + first * x + second * y for x, y, point in corners))
    return boxes


def height_extent(action: Action, walked: float, size: float) -> Extent:
    """From just over the height that is `walked`, and usually in the middle of the band."""
    lowest = walked / size + _CENTIMETRE
    low = max(lowest, action.height.low / size)
    high = min(action.height.high / size, low + _WIDEST_BAND)
    return Extent("Height", Band(lowest, max(_HIGHEST_EXTENT, high)), max(lowest, (low + high) / 2))


def run_up(settings: Settings) -> float:
    """Room to reach full speed before the earliest useful jump."""
    seconds = 3 * settings.input_smoothing + max(rise_time(settings), settings.scan_lead)
    speed = top_speed(settings)
    return speed * seconds + run_up_length(speed, settings.acceleration) + settings.size


def top_speed(settings: Settings) -> float:
    return max(settings.run_speed, settings.walk_speed)


def rise_time(settings: Settings) -> float:
    """Of a free jump."""
    return math.sqrt(2 * settings.jump_height / settings.gravity)


def lane(size: float) -> Span:
    """From side to side of a lane of the metrics course."""
    return -HALF_LANE * size, HALF_LANE * size


def run_up_deck(settings: Settings, height: float) -> Block:
    """The near side of a lane over a gap, with its lip at y = 0."""
    back = -run_up(settings) - settings.size / 2
    return Block((back, 0.0), (0.0, height), lane(settings.size), is_tested=False)
