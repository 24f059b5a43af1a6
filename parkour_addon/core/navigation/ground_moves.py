"""Finds the moves that leave a standing place, by trying them where running stops."""

import math
from collections.abc import Hashable, Iterator
from dataclasses import replace

from mathutils import Vector

from ..collision.capsule import GroundContact
from ..collision.edges import Edge
from ..collision.probe import Probe
from ..geometry import DOWN, UP, flat, yaw_rotation
from ..moves.obstacle.move import decide
from ..refusal import Rule
from ..sim.acting import begin
from ..sim.controller import Controller
from ..sim.plan import Hanging, Plan
from ..sim.state import Grounded
from .graph import Attempt, Graph, Kind, Refused
from .runs import Runs
from .samples import SAME_WAY, Samples, Stand
from .trials import Outcome, begin_move, see_through, standing

Found = tuple[Attempt, Outcome]

_APART = 4.3  # in cells: between two tries of the same thing
_LEAPS_APART = 6.3
_ASKEW = tuple(yaw_rotation(math.radians(angle)) for angle in (-22, 22, -44, 44))
_ARC_SECONDS = (0.4, 0.6, 0.8, 1.0, 1.3, 1.6, 2.0, 3.0)
_LEAP_EARLY = 0.2  # seconds before the edge; any later, Jump would be a drop
_CATCH_HEIGHT = 2.25  # over the feet, at size 1


class GroundMoves:
    def __init__(self, controller: Controller, graph: Graph, runs: Runs) -> None:
        self._controller, self._graph, self._walker = controller, graph, runs.walker
        self._body = body = controller.body
        self._settings, self._capsule = body.settings, body.capsule
        self._edges = replace(body.edges, reach=graph.spacing * 1.6)
        self._samples = Samples(runs, graph.spacing * _APART)
        self._leaps = Samples(runs, graph.spacing * _LEAPS_APART)

    def leaving(self, place: int, blocked: list[Vector]) -> Iterator[Found]:
        footing = self._graph.places[place].footing
        assert footing is not None
        faced: list[Vector] = []
        for direction in blocked:
            wall = self._wall(footing, direction)
            edges = self._edges.each(self._probe(), footing.position, direction)
            edge = None if wall else next(edges, None)
            facing = wall or (edge.normal if edge else direction)
            if any(facing.dot(other) > SAME_WAY for other in faced):
                continue
            faced.append(facing)
            stand = Stand(place, footing, facing)
            yield from self._at_edge(stand, edge) if edge else self._at_wall(stand, bool(wall))

    def _probe(self) -> Probe:
        return Probe(self._body.world)

    def _wall(self, footing: GroundContact, direction: Vector) -> Vector | None:
        """The way to face what stands in this direction."""
        capsule = self._capsule
        reach = self._graph.spacing * 1.5 + capsule.radius
        for share in (0.0, 0.25, 0.5, 1.0):
            height = capsule.step_height * 1.1 * (1 - share) + capsule.height * 0.95 * share
            hit = capsule.world.ray(footing.position + UP * height, direction, reach)
            if hit and not capsule.can_stand_on(hit.normal):
                return -flat(hit.normal).normalized()
        return None

    def _at_wall(self, stand: Stand, is_wall: bool) -> Iterator[Found]:
        facing, beyond = stand.facing, self._height_ahead(stand.footing.position, stand.facing)
        if self._samples.has(stand, beyond):
            return
        footing = self._nearer(stand.footing, facing)
        stand = stand._replace(footing=footing)
        state = standing(self._controller, footing, facing, False)
        scan, decided = decide(self._body, state)
        attempt = Attempt(footing.position, facing, jump=True)
        if isinstance(decided, Plan):
            self._samples.add(stand, beyond)
            if outcome := see_through(self._controller, begin(self._body, state, decided), attempt):
                yield attempt, outcome
            if not (outcome and outcome.kind is Kind.OBSTACLE):
                yield from self._hops(stand, beyond)
            return
        if decided.rule is not Rule.NO_OBSTACLE:
            self._graph.refused.append(Refused(stand.place, footing.position, facing, decided))
        if decided.rule in (Rule.HEIGHT, Rule.NO_CLIMB, Rule.SLOPE):
            self._samples.add(stand, beyond)
        elif decided.rule is Rule.PATH and self._leaps.is_new(stand, decided.rule):
            # From further back, and in its running form, the same action may have room.
            yield from self._running_jump(footing, facing, self._settings.scan_reach)
        if not is_wall and beyond < 0:  # a drop too low to be an edge, or a slide
            self._samples.add(stand, beyond)
            yield from self._tried(footing, Attempt(footing.position, facing, running=True))
        elif scan.obstacle is None or self._is_in_reach(scan.obstacle.edge - footing.position):
            yield from self._hops(stand, beyond)
        elif self._has_point_above(footing.position):
            yield from self._tried(footing, attempt._replace(catches=True))

    def _hops(self, stand: Stand, situation: Hashable) -> Iterator[Found]:
        """Free jumps, onto or over what no action takes."""
        if not self._leaps.is_new(stand, situation):
            return
        _, footing, facing = stand
        yield from self._tried(footing, Attempt(footing.position, facing, jump=True, catches=True))
        yield from self._running_jump(footing, facing, self._settings.scan_reach * 1.3)

    def _at_edge(self, stand: Stand, edge: Edge) -> Iterator[Found]:
        settings, (_, footing, facing) = self._settings, stand
        room = edge.distance_from(footing.position) - self._capsule.radius * 1.2
        if room > 0.0:
            footing = self._walker.walk(footing, footing.position + facing * room) or footing
            stand = stand._replace(footing=footing)
        is_guarded = settings.edge_guard and edge.drop > settings.auto_drop_height + 1e-3
        leap = Attempt(footing.position, facing, jump=True, running=not settings.edge_guard)
        across = self._landing_across(footing, edge, facing)
        below = self._storey(edge.lip.z - edge.drop)
        if self._samples.is_new(stand, (is_guarded, below, across)):
            if not is_guarded:
                yield from self._tried(footing, leap._replace(jump=False, running=True))
            if across is not None or (is_guarded and below is not None):
                yield from self._tried(footing, leap._replace(catches=True))
        if not self._leaps.is_new(stand, (below, across)):
            return
        seen = {across}
        for askew in (turn @ facing for turn in _ASKEW):
            other = self._landing_across(footing, edge, askew)
            if other not in seen and (other is not None or (is_guarded and below is not None)):
                seen.add(other)
                yield from self._tried(footing, leap._replace(facing=askew))
        if settings.edge_guard and self._leap_meets(footing.position, facing) not in (
            None,
            below,
            across,
        ):
            lead = settings.edge_reach + settings.run_speed * settings.scan_lead
            yield from self._running_jump(footing, facing, lead)

    def _running_jump(self, footing: GroundContact, facing: Vector, back: float) -> Iterator[Found]:
        start = self._walker.walk(footing, footing.position - facing * back)
        if start and (start.position - footing.position).length > back * 0.8:
            attempt = Attempt(start.position, facing, jump=True, running=True, catches=True)
            yield from self._tried(start, attempt)

    def _tried(self, footing: GroundContact, attempt: Attempt) -> Iterator[Found]:
        """A jump that catches a point is tried again with Jump let go, to see where it lands."""
        state = standing(self._controller, footing, attempt.facing, attempt.running)
        begun = begin_move(self._controller, state, attempt)
        if begun is None:
            return
        outcome = see_through(self._controller, begun, attempt)
        if outcome and isinstance(outcome.end.mode, Hanging) and attempt.catches:
            yield attempt, outcome
            outcome = see_through(self._controller, begun, attempt._replace(catches=False))
        if outcome is None:
            return
        end = outcome.end
        is_idle = isinstance(end.mode, Grounded) and self._walker.is_open(
            footing.position, end.position
        )
        if outcome.kind is not Kind.JUMP or not is_idle:
            yield attempt._replace(catches=False), outcome

    def _nearer(self, footing: GroundContact, facing: Vector) -> GroundContact:
        """A place can be a cell from the wall, and the scanner must see past its mouldings."""
        reach = self._settings.scan_reach * 0.7
        if self._walker.is_walled(footing.position, facing * reach):
            return footing
        nearer = self._walker.walk(footing, footing.position + facing * (reach / 2))
        if nearer is None or self._walker.has_riser(footing.position, nearer.position):
            return footing
        return nearer

    def _landing_across(self, footing: GroundContact, edge: Edge, facing: Vector) -> int | None:
        """The storey of a gap jump's far side."""
        run = max(0.0, edge.distance_from(footing.position)) / facing.dot(edge.normal)
        far = self._body.gaps.far_edge(self._probe(), footing.position + facing * run, facing)
        return None if far is None else self._storey(far.z)

    def _leap_meets(self, position: Vector, facing: Vector) -> int | None:
        """The storey at which a long free jump first meets the level."""
        settings = self._settings
        lift = math.sqrt(2 * settings.gravity * settings.jump_height)
        last = start = position + UP * self._capsule.radius
        for seconds in _ARC_SECONDS:
            rise = seconds * (lift - settings.gravity * seconds / 2)
            here = start + facing * (settings.run_speed * (seconds - _LEAP_EARLY)) + UP * rise
            if hit := self._body.world.ray(last, (here - last).normalized(), (here - last).length):
                return self._storey(hit.point.z)
            last = here
        return None

    def _storey(self, height: float) -> int | None:
        """Ground whose heights agree on this is much the same to land on."""
        return round(height / (self._capsule.step_height * 3)) if math.isfinite(height) else None

    def _height_ahead(self, position: Vector, facing: Vector) -> int:
        """In steps, a stride ahead. Places that agree on it face the same obstacle."""
        capsule, rise = self._capsule, self._capsule.height * 1.6
        roof = capsule.world.ray(position + UP * capsule.radius, UP, rise)
        origin = position + facing * (self._graph.spacing * 1.8)
        hit = capsule.world.ray(origin + UP * (roof.distance if roof else rise), DOWN, 1e6)
        return math.floor((hit.point.z - position.z) / capsule.step_height + 0.5) if hit else -999

    def _is_in_reach(self, offset: Vector) -> bool:
        return offset.z <= self._settings.jump_height + self._capsule.radius

    def _has_point_above(self, position: Vector) -> bool:
        settings = self._settings
        highest = settings.jump_height + _CATCH_HEIGHT * settings.size
        network = self._body.network
        span = max(0.0, highest - settings.grab_height_max) / 2
        near = network.near(position + UP * (highest - span), span + settings.grab_reach)
        rises = (network.points[index].position.z - position.z for index in near)
        return any(settings.grab_height_max < rise <= highest for rise in rises)
