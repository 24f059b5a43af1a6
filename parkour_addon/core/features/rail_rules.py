"""What a body can do on a rail. Play, the overlay and Check Network all ask here."""

import math
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from mathutils import Matrix, Vector

from ..collision.capsule import Capsule, GroundContact
from ..collision.protocol import Collider, displacement_of, ray_between
from ..geometry import DOWN, UP, ZERO, at_height, clamp, lerp
from ..refusal import Refusal, Rule
from .grip import Grip, normal_for
from .rail_tops import RailTop, TopFinder
from .rails import Rail, RailKind
from .rungs import Rungs, even_rungs, real_rungs
from .settings import ClimbSettings

# Metres at size 1.
BAR_SPREAD = 0.22  # from between the hands to each, on a bar
_FROM_THE_END = 0.1  # of a pipe, a rope or a cable, to the last hand
_SAMPLE = 0.15  # between the places at which a body is tried
_CLEAR_OF_THE_RAIL = 0.02
_AT_THE_FLOOR = 0.02
_AROUND = 2.5  # from a rail: anything that moves further off does not change what it offers
_MOST_SAMPLES = 2000


class Stretch(NamedTuple):
    """A part of a rail with room for the body all along it."""

    low: float
    high: float

    def holds(self, along: float, slack: float = 0.0) -> bool:
        return self.low - slack <= along <= self.high + slack


class RailEnd(NamedTuple):
    """Where the body gets on or off."""

    hands: Vector  # on the rail
    ground: Vector | None  # where the feet come from or go to; None for a catch or a fall
    is_entry: bool
    is_exit: bool


class _Survey(NamedTuple):
    stretches: list[Stretch]
    blocked: list[tuple[float, Collider]]  # the places between them


class RailRules:
    """Its methods take a rail as it was read, and answer for where its carrier is now."""

    def __init__(self, capsule: Capsule, settings: ClimbSettings) -> None:
        self.capsule, self.settings = capsule, settings
        self._world, self._size = capsule.world, settings.size
        self._finder = TopFinder(capsule, settings)
        self._fitted: dict[Rail, tuple[Rail, Rungs]] = {}
        self._surveys: dict[Rail, _Survey] = {}
        self._tops: dict[tuple[Rail, Stretch], list[RailTop | Refusal]] = {}

    def displacement(self, rail: Rail) -> Matrix | None:
        return displacement_of(self._world, rail.carrier)

    def now(self, rail: Rail) -> Rail:
        """Where it is. A ladder's line is moved onto its rungs."""
        return self._fit(rail)[0].moved(self.displacement(rail))

    def rungs(self, rail: Rail) -> Rungs:
        return self._fit(rail)[1]

    def grip(self, rail: Rail, along: float, facing: Vector = ZERO) -> Grip:
        rail = self.now(rail)
        return Grip(rail, along, normal_for(rail, along, facing), self._size)

    def stretch(self, rail: Rail, along: float, slack: float = 0.0) -> Stretch | None:
        return next((s for s in self._survey(rail).stretches if s.holds(along, slack)), None)

    def rest_near(self, rail: Rail, along: float, slack: float) -> float | None:
        """Where a body can stay, in a stretch that comes within `slack` of a place."""
        if (stretch := self.stretch(rail, along) or self.stretch(rail, along, slack)) is None:
            return None
        rests = () if rail.kind is RailKind.ZIP_LINE else self.rungs(rail).rests(*stretch)
        return min(rests, key=lambda rest: abs(rest - along), default=clamp(along, *stretch))

    def blocker(self, grip: Grip) -> Collider | None:
        rail, world = grip.rail, self._world
        for centre, radius in grip.spheres():
            if not (touch := world.nearest(centre, radius)):
                continue
            if rail.kind is not RailKind.ROPE:
                return touch.collider
            # A rope's mesh stays where it hung, and the body swings through that place.
            for each in world.overlap(centre, radius):
                if not rail.touches(each.point):
                    return each.collider
        if not rail.kind.is_braced:
            return None
        # Spheres miss a solid that they are wholly inside.
        start = rail.at(grip.along) + grip.normal * (
            rail.radius * 1.5 + _CLEAR_OF_THE_RAIL * self._size
        )
        wall = world.ray(start, grip.normal, self.capsule.radius * 2)
        return wall.collider if wall and not wall.from_behind else None

    def floor(self, grip: Grip) -> GroundContact | None:
        """What the feet are down on."""
        slack = _AT_THE_FLOOR * self._size
        return self.capsule.stand(grip.feet, self.capsule.step_height / 2, slack * 2)

    def top(self, rail: Rail, stretch: Stretch) -> RailTop | Refusal | None:
        """The way off the upper end of a stretch. None if no edge is near."""
        refusal = None
        for found in self.tops(rail, stretch):
            if isinstance(found, RailTop):
                return found
            refusal = refusal or found
        return refusal

    def tops(self, rail: Rail, stretch: Stretch) -> Iterable[RailTop | Refusal]:
        """Every edge near the upper end of a stretch, the best first."""
        if self._is_disturbed(rail):
            return self._found_tops(rail, stretch)
        if (rail, stretch) not in self._tops:
            self._tops[rail, stretch] = list(self._found_tops(rail, stretch))
        return self._tops[rail, stretch]

    def _found_tops(self, rail: Rail, stretch: Stretch) -> Iterator[RailTop | Refusal]:
        grip = self.grip(rail, stretch.high)
        # A rope has no side, so each of the four is tried.
        for _ in range(4 if rail.kind is RailKind.ROPE else rail.kind.is_braced):
            if not self.blocker(grip):
                yield from self._finder.tops(grip, self.rungs(rail))
            grip = grip._replace(normal=UP.cross(grip.normal))

    def stretches(self, rail: Rail) -> list[Stretch]:
        return self._survey(rail).stretches

    def no_room(self, rail: Rail, along: float) -> Refusal:
        """Why the body cannot be at a place that is in no stretch."""
        blocked = self._survey(rail).blocked
        _, blocker = min(blocked, key=lambda each: abs(each[0] - along), default=(0.0, None))
        cause = f"'{blocker.name}' is in the way" if blocker else "it is too short"
        text = f"No room on the {rail.kind.label} '{rail.name}': {cause}"
        return Refusal(text, Rule.ROOM_TO_HANG, obstacle=rail.name)

    def faults(self, rail: Rail) -> list[Refusal]:
        """Where it is blocked, and a top that has an edge but no room."""
        stretches, blocked = self._survey(rail)
        if not stretches:
            return [self.no_room(rail, rail.length / 2)]
        faults = []
        for before, after in pairwise(stretches):
            name = next(blocker.name for along, blocker in blocked if along > before.high)
            text = (
                f"The {rail.kind.label} '{rail.name}' is blocked by '{name}', "
                f"from {before.high:.2f} to {after.low:.2f} m along it"
            )
            faults.append(Refusal(text, Rule.PATH, obstacle=rail.name))
        if isinstance(top := self.top(rail, stretches[-1]), Refusal) and rail.kind.is_braced:
            faults.append(top)
        return faults

    def ends(self, rail: Rail) -> list[RailEnd]:
        return [end for stretch in self.stretches(rail) for end in self._ends(rail, stretch)]

    def _ends(self, rail: Rail, stretch: Stretch) -> Iterator[RailEnd]:
        is_zip = rail.kind is RailKind.ZIP_LINE
        for along in (stretch.low,) if rail.kind.is_upright else stretch:
            grip = self.grip(rail, along)
            hands, reach = grip.at(along), self.settings.grab_height_max
            ground = self.capsule.stand(
                at_height(grip.feet, hands.z - reach / 3), 0.0, reach * 2 / 3
            )
            is_first = along == stretch.low
            yield RailEnd(
                hands, ground and ground.position, is_first or not is_zip, not (is_first and is_zip)
            )
        if isinstance(top := self.top(rail, stretch), RailTop):
            yield RailEnd(self.now(rail).at(top.along), top.position, True, True)

    def _fit(self, rail: Rail) -> tuple[Rail, Rungs]:
        if rail not in self._fitted:
            size, moved = self._size, rail.moved(self.displacement(rail))
            is_ladder = rail.kind is RailKind.LADDER
            if found := real_rungs(self._world, moved, size) if is_ladder else None:
                rungs, depth = found
                self._fitted[rail] = rail.moved(Matrix.Translation(rail.normal * depth)), rungs
            else:
                end = (BAR_SPREAD if rail.kind is RailKind.BAR else _FROM_THE_END) * size
                end = min(end * (not is_ladder), rail.length * 0.4)
                self._fitted[rail] = rail, even_rungs(rail.kind, end, rail.length - end, size)
        return self._fitted[rail]

    def _is_disturbed(self, rail: Rail) -> bool:
        reach = rail.length / 2 + _AROUND * self._size
        return self._world.has_movers and (
            rail.carrier is not None or self._world.is_mover_near(rail.at(rail.length / 2), reach)
        )

    def _survey(self, rail: Rail) -> _Survey:
        if self._is_disturbed(rail):
            return self._surveyed(rail)
        if rail not in self._surveys:
            self._surveys[rail] = self._surveyed(rail)
        return self._surveys[rail]

    def _surveyed(self, rail: Rail) -> _Survey:
        rungs, size = self.rungs(rail), self._size
        rests = rungs.marks if rail.kind is RailKind.ZIP_LINE else rungs.rests(-math.inf, math.inf)
        count = min(_MOST_SAMPLES, math.ceil((rests[-1] - rests[0]) / (_SAMPLE * size)))
        places = (lerp(rests[0], rests[-1], index / max(1, count)) for index in range(count + 1))
        tried = [(along, self._in_the_way(rail, along)) for along in places]
        stretches = []
        for is_free, group in groupby(tried, key=lambda each: each[1] is None):
            if is_free:
                free = [along for along, _ in group]
                stretches.append(
                    Stretch(self._down_to_the_floor(rail, free[0], rests[0]), free[-1])
                )
        return _Survey(stretches, [(along, blocker) for along, blocker in tried if blocker])

    def _in_the_way(self, rail: Rail, along: float) -> Collider | None:
        grip = self.grip(rail, along)
        hands, feet = grip.at(along), grip.feet
        floor = self._world.ray(at_height(feet, grip.hips.z), DOWN, grip.hips.z - feet.z)
        if floor is None and not rail.kind.is_braced:
            start = at_height(feet, hands.z - self.capsule.radius)
            floor = self._world.ray(start, DOWN, start.z - feet.z)
        elif floor is None:  # the hips may be under the floor too
            start = hands + grip.normal * self.capsule.radius
            floor = ray_between(self._world, start, feet)
        blocker = floor.collider if floor else self.blocker(grip)
        if blocker and rail.kind is RailKind.ROPE and not floor:
            return self.blocker(grip._replace(normal=-grip.normal))
        return blocker

    def _down_to_the_floor(self, rail: Rail, along: float, lowest: float) -> float:
        """Exactly to where the feet meet it, so that the body steps off without a jolt."""
        if not rail.kind.is_upright:
            return along
        grip = self.grip(rail, along)
        floor = self._world.ray(grip.feet, DOWN, _SAMPLE * self._size * 1.1)
        return max(lowest, along - floor.distance / grip.steepness) if floor else along
