"""Asks the controller's own capsule where exactly a body can be, and where it can walk."""

from collections.abc import Hashable, Iterable, Iterator
from itertools import chain

from mathutils import Vector

from ..collision.capsule import GroundContact
from ..collision.probe import Probe
from ..features.rails import no_action_for
from ..geometry import UP, at_height, flat
from ..refusal import Refusal
from ..sim.actions import Stance
from ..sim.context import CharacterContext
from ..sim.mode import NavNode
from .walking import Walker

_ARRIVED = 0.25  # in capsule radii


class Places:
    """It is the Runway that the moves see."""

    def __init__(self, context: CharacterContext) -> None:
        self.context, self.walker = context, Walker(context)
        low_walk = context.character.low_walk
        self._low_height = context.capsules[low_walk.stance if low_walk else Stance.STANDING].height
        self._low = Walker(context, low_walk.stance) if low_walk else self.walker
        self._stands: dict[Hashable, NavNode | None] = {}  # several moves try the same spots

    def on(self, contact: GroundContact) -> NavNode:
        move = self.context.character.low_walk
        return NavNode.on(
            contact, bool(move and self.context.is_low(contact.position, move.stance))
        )

    def near(self, point: Vector, slack: float) -> NavNode | None:
        """Where the body fits on the ground there, upright or else low."""
        if contact := self.walker.stand_near(point, slack):
            return self.on(contact)
        contact = None if self._low is self.walker else self._low.stand_near(point, slack)
        return contact and self.on(contact)

    def on_patch(self, point: Vector) -> NavNode | None:
        """Like `near`, but the ground may be too narrow to be under the point, or the body."""
        if node := self.near(point, self.context.capsule.highest_step * 1.1):
            return self.guided(node) or node
        contact = self.walker.perch(point)
        return contact and (self.guided(node := NavNode.on(contact)) or node)

    def guided(self, node: NavNode) -> NavNode | None:
        """On the line that the body is held to there, if it is held to one."""
        context, walks = self.context, self.context.character.guided_walks
        if node.is_low or not walks or not context.strips.is_near_a_drop(node.position):
            return None
        for move in walks:
            spot = move.line_at(context, node.position)
            contact = spot and context.capsule.support(spot, spot.z)
            if contact and context.capsule.fits(contact.position):
                return NavNode.on(contact)._replace(guide=move.id)
        return None

    def hold(self, point: int) -> NavNode | Refusal:
        if point in self.context.network.stations.indices:
            return self._station(point)
        hang = self.context.climbing.hang(self.context.network.points[point])
        return hang if isinstance(hang, Refusal) else NavNode.at(hang.point, point)

    def _station(self, index: int) -> NavNode | Refusal:
        context, (rail, along, slack) = self.context, self.context.network.stations[index]
        if rail.kind not in context.rail_kinds:
            return no_action_for(rail.kind)
        if context.rails.rest_near(rail, along, slack) is None:
            return context.rails.no_room(rail, along)
        position = context.network.position(context.world, index)
        normal = context.rails.grip(rail, along).normal
        return NavNode(position, normal, rail.name, point=index, rail=rail)

    def stand(self, start: NavNode, points: Iterable[Vector]) -> NavNode:
        for point in chain(points, self._off_the_edge(start)):
            if (key := (start.position[:], point[:])) not in self._stands:
                self._stands[key] = self._walked_to(start, point)
            if node := self._stands[key]:
                return node
        return start

    def _walked_to(self, start: NavNode, point: Vector) -> NavNode | None:
        assert start.contact is not None
        walker, settings = self._low if start.is_low else self.walker, self.context.settings
        radius = settings.capsule_radius
        rise = flat(point - start.position).length + self.context.capsule.highest_step
        if not walker.has_ground(at_height(point, start.position.z), min(rise, radius * 4), rise):
            return None
        contact = walker.walk(start.contact, point)
        if contact is None or flat(contact.position - point).length > radius * _ARRIVED:
            return None
        is_guarded = settings.edge_guard and any(walker.drops_round(contact, radius))
        return (
            None if is_guarded or not walker.is_firm(contact) else NavNode.on(contact, start.is_low)
        )

    def _off_the_edge(self, start: NavNode) -> Iterator[Vector]:
        """The edge guard keeps a walker from a start that is right at an edge."""
        radius = self.context.settings.capsule_radius
        if self.context.settings.edge_guard and start.contact:
            outward = sum(self.walker.drops_round(start.contact, radius), Vector()).normalized()
            yield from (start.position - outward * (radius * share) for share in (0.5, 1.0, 1.5))

    def _is_past_an_edge(self, position: Vector, point: Vector) -> bool:
        """Whether the edge guard would stop a walk to a point."""
        context, direction = self.context, flat(point - position).normalized()
        if not (context.settings.edge_guard and direction.length):
            return False
        edges = context.edges.each(Probe(context.world), position, direction)
        return any(edge.distance_from(point) < -context.capsule.radius for edge in edges)

    def into(self, start: NavNode, mouth: Vector) -> Vector:
        """The way to face, to go square into a low opening."""
        capsule, onward = self.context.capsule, flat(mouth - start.position).normalized()
        head = start.position + UP * self._low_height
        lintel = capsule.world.ray(head, onward, capsule.height)
        is_upright = lintel and not capsule.can_stand_on(lintel.normal)
        return -flat(lintel.normal).normalized() if lintel and is_upright else onward

    def walks(self, start: NavNode, points: Iterable[Vector], is_low: bool) -> bool:
        """Whether a walk gets through the points, and the edge guard lets it."""
        contact, walker = start.contact, self._low if is_low else self.walker
        assert contact is not None
        for point in points:
            if self._is_past_an_edge(contact.position, point):
                return False
            if (contact := walker.walk(contact, point)) is None:
                return False
        return walker.reaches(contact, point)
