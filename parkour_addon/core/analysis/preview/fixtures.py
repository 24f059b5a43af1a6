"""Small levels that each make one trigger fire. Lengths are for a character of size 1."""

from enum import Enum
from itertools import product
from typing import NamedTuple

import numpy as np
from mathutils import Vector

from ...collision.cached import CachedWorld, ColliderMesh
from ...collision.protocol import Collider, World
from ...features.network import ClimbPoint, Direction, Link, LinkKind, Network
from ...geometry import FORWARD, RIGHT, UP, ZERO, Placement, clamp, heading
from ...sim.actions import Action, Band, Finish, Trigger
from ...sim.inputs import Inputs
from ...sim.settings import Settings
from ..bands import lowest_height

Box = tuple[Vector, ...]  # eight corners, which BOX_FACES joins
BOX_FACES = ((0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3))

_TRIANGLES = np.array([t for a, b, c, d in BOX_FACES for t in ((a, b, c), (a, c, d))], np.int32)
_HALF_WIDTH = 1.0
_WALL = 0.6  # how far ahead a wall to climb stands
_LEDGE = 2.4
_PIT = 1.2
_RAISED_HANDS = 2.0
_LINKS: dict[Trigger, tuple[LinkKind, Direction]] = {
    Trigger.HOP_UP: (LinkKind.JUMP, (0, 1)),
    Trigger.HOP_DOWN: (LinkKind.JUMP, (0, -1)),
    Trigger.HOP_LEFT: (LinkKind.JUMP, (-1, 0)),
    Trigger.HOP_RIGHT: (LinkKind.JUMP, (1, 0)),
    Trigger.SHIMMY_LEFT: (LinkKind.MOVE, (-1, 0)),
    Trigger.SHIMMY_RIGHT: (LinkKind.MOVE, (1, 0)),
}
_AT_A_LEDGE = {
    Trigger.GRAB: Inputs(jump=True),
    Trigger.CATCH: Inputs(jump=True),
    Trigger.DROP_TO_HANG: Inputs(drop=True),
    Trigger.MOUNT: Inputs(move=(0.0, 1.0)),
    Trigger.LEAVE_HANG: Inputs(drop=True),
}


PACED = (  # the triggers whose stand-in is approached
    Trigger.OBSTACLE,
    Trigger.DROP,
    Trigger.JUMP,
    Trigger.GAP,
    Trigger.HARD_LANDING,
    Trigger.ROLL,
)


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


class Extent(NamedTuple):
    """The one measure of a stand-in that can be changed."""

    label: str
    limits: Band
    usual: float


class Setting(NamedTuple):
    """A level, a start in it, and the inputs that start the action. In metres."""

    world: World
    position: Vector
    facing: Vector
    lead_in: Inputs
    cue: Inputs
    mark: Vector | None = None  # given, the cue waits until this obstacle or edge is within reach
    network: Network | None = None
    hangs: bool = False  # it starts on the network's first point
    boxes: tuple[Box, ...] = ()  # a stand-in's solids, without its floor
    holds: tuple[Box, ...] = ()  # and without these, the bars on its wall
    handle: tuple[Vector, Vector] | None = None  # where the extent is measured from, and which way


def extent_of(action: Action, settings: Settings) -> Extent | None:
    size, trigger = settings.size, action.trigger
    if trigger in _LINKS:
        hops = _LINKS[trigger][0] is LinkKind.JUMP
        longest = (settings.jump_link_length if hops else settings.move_link_length) / size
        return Extent("Distance", Band(min(0.4 if hops else 0.2, longest), longest), longest * 0.6)
    if trigger is Trigger.GRAB:
        limits = Band(settings.grab_height_min / size, settings.grab_height_max / size)
        return Extent("Height", limits, clamp(_LEDGE, *limits))
    if trigger is Trigger.CATCH:
        highest = _RAISED_HANDS + settings.jump_height / size
        return Extent("Height", Band(_RAISED_HANDS, highest), highest - 0.05)
    if trigger is Trigger.GAP:
        widest = max(1.0, settings.gap_width / size)
        return Extent("Distance", Band(1.0, widest), max(1.0, widest * 0.6))
    if trigger is Trigger.HARD_LANDING:
        least = settings.roll_landing_speed**2 / (2.0 * settings.gravity * size) + 0.4
        return Extent("Height", Band(least, least + 2.0), least)
    if trigger in _AT_A_LEDGE:
        return Extent("Height", Band(1.5, 4.0), _LEDGE)
    if trigger not in (Trigger.OBSTACLE, Trigger.DROP):
        return None
    lowest = lowest_height(trigger, settings) / size + 0.01
    low = max(lowest, action.height.low / size)
    high = min(action.height.high / size, low + 1.5)
    return Extent("Height", Band(lowest, max(3.0, high)), max(lowest, (low + high) / 2))


def stand_in(
    action: Action, settings: Settings, place: Placement, extent: float, pace: Pace
) -> Setting:
    """Built on a floor through `place`, and ahead of it."""
    site, trigger = _Site(place, settings.size), action.trigger
    if trigger is Trigger.OBSTACLE:
        return _obstacle(site, action, extent, pace)
    if trigger is Trigger.JUMP:
        return site.setting(ZERO, pace.inputs, pace.inputs._replace(jump=True), None)
    if trigger is Trigger.BACKSTEP:
        return site.setting(ZERO, Inputs(), Inputs(dodge=True), None)
    if trigger is Trigger.GAP:
        return _gap(site, extent, pace)
    pace = Pace.WALKING if pace is Pace.STANDING else pace  # the rest cannot start from standing
    if trigger in (Trigger.DROP, Trigger.HARD_LANDING):
        site.box((-0.6, pace.run_up), (0.0, extent))
        handle = (Vector((_HALF_WIDTH, pace.run_up, 0.0)), UP)
        return site.setting(UP * extent, pace.inputs, pace.inputs, handle)
    if trigger in _LINKS:
        return _two_holds(site, *_LINKS[trigger], extent)
    if trigger in _AT_A_LEDGE:
        return _ledge(site, trigger, extent)
    return site.setting(ZERO, pace.inputs, pace.inputs._replace(dodge=True), None)


def _gap(site: "_Site", width: float, pace: Pace) -> Setting:
    lip = 0.35 if pace is Pace.STANDING else pace.run_up
    site.box((-0.6, lip), (0.0, _PIT))
    site.box((lip + width, lip + width + 4.0), (0.0, _PIT))
    handle = (Vector((_HALF_WIDTH, lip, _PIT)), FORWARD)
    setting = site.setting(UP * _PIT, pace.inputs, pace.inputs._replace(jump=True), handle)
    return setting._replace(mark=site.to_world(FORWARD * lip))


def _obstacle(site: "_Site", action: Action, height: float, pace: Pace) -> Setting:
    usual = 0.3 if action.finish is Finish.BEYOND else 1.6
    depth = clamp(usual, action.depth.low / site.size, action.depth.high / site.size)
    front = pace.run_up
    site.box((front, front + depth), (0.0, height), tag=action.tag)
    handle = (Vector((_HALF_WIDTH, front, 0.0)), UP)
    setting = site.setting(ZERO, pace.inputs, pace.inputs._replace(jump=True), handle)
    return setting._replace(mark=site.to_world(FORWARD * front))


def _ledge(site: "_Site", trigger: Trigger, height: float) -> Setting:
    site.box((_WALL, _WALL + 1.4), (0.0, height))
    network = Network([site.climb_point(Vector((0.0, _WALL, height)), mount=True)])
    on_top = trigger is Trigger.DROP_TO_HANG
    start = Vector((0.0, _WALL + 0.5, height)) if on_top else ZERO
    handle = (Vector((_HALF_WIDTH, _WALL, 0.0)), UP)
    setting = site.setting(start, Inputs(), _AT_A_LEDGE[trigger], handle)
    return setting._replace(
        facing=-setting.facing if on_top else setting.facing,
        network=network,
        hangs=trigger in (Trigger.MOUNT, Trigger.LEAVE_HANG),
    )


def _two_holds(site: "_Site", kind: LinkKind, direction: Direction, distance: float) -> Setting:
    way = RIGHT * direction[0] + UP * direction[1]
    first = Vector((0.0, _WALL - 0.1, _LEDGE + (1.4 if way.z < 0 else 0.0)))
    holds = (first, first + way * distance)
    across = (min(0.0, holds[1].x) - _HALF_WIDTH, max(0.0, holds[1].x) + _HALF_WIDTH)
    site.box((_WALL, _WALL + 0.3), (0.0, max(hold.z for hold in holds) + 0.6), across)
    bars = [(hold.x - 0.4, hold.x + 0.4, hold.z) for hold in holds]
    if not way.z and distance < 0.8:
        bars = [(across[0] + 0.6, across[1] - 0.6, first.z)]
    for left, right, top in bars:
        site.box((first.y, _WALL), (top - 0.08, top), (left, right))
    network = Network([site.climb_point(hold) for hold in holds], [Link(0, 1, kind, direction)])
    cue = Inputs(move=(way.x, way.z), jump=kind is LinkKind.JUMP)
    handle = (first + (UP * 0.25 if way.x else RIGHT * 0.6), way)
    setting = site.setting(ZERO, Inputs(), cue, handle)
    wall, *bar_boxes = setting.boxes
    return setting._replace(network=network, hangs=True, boxes=(wall,), holds=tuple(bar_boxes))


class _Site:
    def __init__(self, place: Placement, size: float) -> None:
        self._place, self.size = place, size
        self._solids: list[tuple[Box, str]] = []
        self.box((-50.0, 50.0), (-1.0, 0.0), (-50.0, 50.0))

    def to_world(self, point: Vector) -> Vector:
        return self._place.to_world(point * self.size)

    def box(
        self,
        along: tuple[float, float],
        up: tuple[float, float],
        across: tuple[float, float] = (-_HALF_WIDTH, _HALF_WIDTH),
        tag: str = "",
    ) -> None:
        corners = tuple(self.to_world(Vector(corner)) for corner in product(across, along, up))
        self._solids.append((corners, tag))

    def climb_point(self, point: Vector, mount: bool = False) -> ClimbPoint:
        return ClimbPoint("", "the hold", self.to_world(point), -heading(self._place.yaw), mount)

    def setting(
        self, start: Vector, lead_in: Inputs, cue: Inputs, handle: tuple[Vector, Vector] | None
    ) -> Setting:
        world = CachedWorld(
            ColliderMesh(Collider(index, "the stand-in", (tag,)), np.array(box), _TRIANGLES)
            for index, (box, tag) in enumerate(self._solids)
        )
        if handle:
            way = (self.to_world(handle[1]) - self._place.origin).normalized()
            handle = (self.to_world(handle[0]), way)
        boxes = tuple(box for box, _ in self._solids[1:])
        facing = heading(self._place.yaw)
        return Setting(
            world, self.to_world(start), facing, lead_in, cue, boxes=boxes, handle=handle
        )
