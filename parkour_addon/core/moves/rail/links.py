"""What routes and the check try on a rail, and on the way to one."""

import math
from collections.abc import Iterator

from mathutils import Vector

from ...features.network import Direction, sector, way_across
from ...features.rail_tops import RailTop
from ...features.rails import Rail, RailKind
from ...geometry import UP, flat, right_of
from ...sim.context import CharacterContext
from ...sim.envelope import Runway
from ...sim.inputs import Inputs
from ...sim.mode import NavNode
from ...sim.site import Attempt, Script, Site
from ...sim.state import State
from ..air.aiming import HANDS_UP
from ..hang.climbing import from_hang
from .entries import JUMPED_ON, tops_near
from .hops import Origin, holds_towards
from .mode import OnRail
from .swinging import Swinging

_STICKS = ((1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1), (0, 1), (0, -1))
_ROPE_WAYS = 8
_LET_GO_EVERY = 3  # stations
# Metres at size 1.
_BEFORE = (0.3, 0.1, 0.55, 0.0)  # where a body stands to jump on, from where its feet will be
_BEHIND_THE_EDGE = (0.55, 0.4, 0.8)
_COASTED = 0.1  # with the stick let go, the body goes on to the next place to rest
_BEFORE_A_HOLD = 0.3
_NEAR = 1.0  # from a node to a way on


def along_to(context: CharacterContext, node: NavNode, target: int) -> Attempt:
    assert node.rail is not None and node.point is not None
    way = target - node.point
    if node.rail.kind is not RailKind.BAR:
        stick = (0, way * node.rail.kind.is_upright)
        return from_hang(node, stick=stick)._replace(expects=target)
    facing = flat(context.network.position(context.world, target) - node.position).normalized()
    return Attempt(node, facing, expects=target)


def towards(context: CharacterContext, state: State, station: int) -> Inputs | None:
    mode, (rail, along, slack) = state.mode, context.network.stations[station]
    assert isinstance(mode, OnRail)
    grip, rest = mode.grip, context.rails.rest_near(rail, along, slack)
    left = 0.0 if rest is None else rest - grip.along
    is_there = abs(left) < _COASTED * grip.size
    is_calm = not isinstance(mode, Swinging) or mode.is_calm(context)
    if is_there and is_calm:
        return Inputs() if mode.speed else None
    if rail.kind is not RailKind.BAR:  # turning on a rope steadies it
        return Inputs((0.0, math.copysign(1.0, left)) if is_calm else (1.0, 0.0))
    # So does the stick along a bar.
    onward = rail.length / 2 - grip.along if is_there else left
    way = grip.rail.tangent(grip.along) * math.copysign(1.0, onward)
    return Inputs(state.stick_for(way))


def pump_towards(context: CharacterContext, node: NavNode, way: Vector, end: NavNode) -> Attempt:
    """A swing that is built up, and let go of when a fall gets there."""
    aim = end.position
    if end.point is not None:
        aim = aim - (way * _BEFORE_A_HOLD + UP * HANDS_UP) * context.settings.size
    return Attempt(node, way, "drop", steers=False, script=Script(aim))


def jump_towards(node: NavNode, way: Vector) -> Attempt:
    """From a swing."""
    assert node.rail is not None
    return Attempt(node, way, "jump")


def hops_towards(node: NavNode, target: Vector) -> Iterator[Attempt]:
    """The stick that points at it first, and then its neighbours."""
    travel = target - node.position
    if node.rail and not node.rail.kind.is_braced:
        if flat(travel).length:
            yield jump_towards(node, flat(travel).normalized())
        return
    right, up = sector(travel.dot(right_of(-node.normal)), travel.z)
    sticks: list[Direction] = [(right, up), (right, 0), (0, up)]
    yield from (from_hang(node, "jump", stick) for stick in dict.fromkeys(sticks) if any(stick))


def jumps_on(runway: Runway, start: NavNode, rail: Rail, along: float) -> Iterator[Attempt]:
    context, size = runway.context, runway.context.settings.size
    now = context.rails.now(rail)
    if rail.kind.is_upright:
        along = now.nearest(start.position + UP * (JUMPED_ON * size))
    grip = context.rails.grip(rail, along, flat(now.at(along) - start.position).normalized())
    origin = runway.stand(start, (grip.feet + grip.normal * (each * size) for each in _BEFORE))
    yield Attempt(origin, -grip.normal, "jump", is_held=True, steers=False)


def lowerings(runway: Runway, start: NavNode, top: RailTop) -> Iterator[Attempt]:
    point, size = top.hang.point, runway.context.settings.size
    spots = (point.position - point.normal * (each * size) for each in _BEHIND_THE_EDGE)
    yield Attempt(runway.stand(start, spots), point.normal, "drop", steers=False)


def top_at(context: CharacterContext, station: int) -> RailTop | None:
    """If it is the station from which the body leaves by the top."""
    rail, along, slack = context.network.stations[station]
    stretch = context.rails.stretch(rail, along, slack)
    top = stretch and context.rails.top(rail, stretch)
    return top if isinstance(top, RailTop) and top.along < along + slack * 2 else None


def candidates(site: Site, kind: RailKind) -> Iterator[Attempt]:
    node = site.node
    if node.rail:
        yield from _on_a_rail(site, node.rail) if node.rail.kind is kind else ()
    elif node.contact:
        yield from _from_the_ground(site, kind)
    else:
        yield from _hops(site, None, kind)


def _from_the_ground(site: Site, kind: RailKind) -> Iterator[Attempt]:
    context, node, settings = site.context, site.node, site.context.settings
    stations, tried = context.network.stations, site.notes.setdefault(kind, set())
    centre = node.position + UP * (JUMPED_ON * settings.size)
    for index in context.stations_near(centre, _NEAR * settings.size * 1.5, kind)[:1]:
        rail, along, _ = stations[index]
        is_near = (
            flat(stations.position(context.world, index) - centre).length < _NEAR * settings.size
        )
        if (
            is_near
            and (key := (index, (centre - rail.at(along)).dot(rail.normal) > 0.0)) not in tried
        ):
            yield from jumps_on(site.runway, node, rail, along)
            tried |= {key} if site.last_end else set()
    for rail, top in tops_near(context, node.position):
        if rail.kind is kind and (rail, top.along) not in tried:
            yield from lowerings(site.runway, node, top)
            tried |= {(rail, top.along)} if site.last_end else set()


def _hops(site: Site, rail: Rail | None, kind: RailKind | None) -> Iterator[Attempt]:
    context, node = site.context, site.node
    origin, reach = Origin(node.position, rail), context.settings.jump_link_length
    tried = set()
    for right, up in _STICKS if rail or context.stations_near(node.position, reach, kind) else ():
        way = way_across(node.normal, right, up).normalized()
        for _, index in holds_towards(context, origin, way, reach)[:1]:
            if index not in tried:
                tried.add(index)
                yield from_hang(node, "jump", (right, up))


def _on_a_rail(site: Site, rail: Rail) -> Iterator[Attempt]:
    context, node = site.context, site.node
    assert node.point is not None
    own, kind = context.network.stations.on(rail), rail.kind
    for target in (node.point + 1, node.point - 1)[: 2 - (kind is RailKind.ZIP_LINE)]:
        if target in own:
            yield along_to(context, node, target)
        elif kind is RailKind.ZIP_LINE:
            yield from_hang(node)
    if top := top_at(context, node.point):
        yield from_hang(node, stick=(0, 1))
    if kind.is_braced:
        if top or not (node.point - own.start) % _LET_GO_EVERY:
            yield from_hang(node, "drop")
        yield from _hops(site, rail, None)
    if kind is RailKind.BAR:
        yield from (jump_towards(node, way) for way in (node.normal, -node.normal))
    if kind is RailKind.BAR or not (node.point - own.start) % _LET_GO_EVERY:
        yield from_hang(node, "dodge" if kind.is_braced else "drop")
    if kind is RailKind.ROPE and not (node.point - own.start) % _LET_GO_EVERY:
        way = node.normal
        for _ in range(_ROPE_WAYS):
            yield jump_towards(node, way := (way + right_of(way)).normalized())
