"""The most that a move could ever cover, and what a move is asked when a crossing is in doubt."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np
from mathutils import Vector

from ..arrays import Floats
from ..features.rails import RailKind
from ..geometry import FAR, flat
from ..refusal import Refusal
from .actions import BAND_SLACK
from .mode import NavNode
from .site import Attempt

if TYPE_CHECKING:
    from .context import CharacterContext


class Crossing(NamedTuple):
    """From one place to another that running does not join it to."""

    start: NavNode
    end: NavNode
    lip: Vector  # the point of the first place that is nearest to the second
    edge: Vector  # and the other way round
    facing: Vector  # horizontal: the way in which to set off
    way: tuple[Vector, ...] = ()  # round a corner, or through a low passage

    @property
    def span(self) -> float:
        return flat(self.edge - self.lip).length

    @property
    def rise(self) -> float:
        return self.edge.z - self.lip.z


class Runway(Protocol):
    """The ground from which a crossing is tried."""

    context: "CharacterContext"

    def stand(self, start: NavNode, points: Iterable[Vector]) -> NavNode:
        """At the first of the points that a straight walk gets to, or else at `start`."""


# Those that are `thorough` are asked for only when the others have failed.
Attempts = Callable[[Runway, Crossing, bool], Iterable[Attempt]]


class Flight(NamedTuple):
    """The best that a player can do in free flight, measured from the place that it leaves."""

    speed: float
    lift: float
    head_start: float  # how far out the flight may begin
    grace: float = 0.0  # seconds of falling after which it may still begin
    height: float = 0.0  # of the feet as it begins
    hands_free: float = math.inf  # the feet have to come down to this before the hands can close


@dataclass(frozen=True, eq=False)
class Envelope:
    """No input takes the move further than `spans`, for each of the `rises`."""

    rises: Floats  # ascending
    spans: Floats
    attempts: Attempts
    from_hold: bool = False
    to_hold: bool = False
    rails: tuple[RailKind | None, RailKind | None] = (None, None)  # of the two holds, if on rails
    flight: Flight | None = None  # of a move that ends in the air
    # The move's own rules decide as it starts, so a refusal is final. Otherwise a player may
    # succeed where the attempts did not.
    is_ruled: bool = True
    crawls: bool = False  # it goes only through what is too low to walk through, however far
    holds_for: Callable[["CharacterContext", Crossing], bool] | None = None  # None for all
    # Why it does not take a crossing, for a move that Play turns down in silence.
    explain: Callable[["CharacterContext", Crossing], Refusal | None] | None = None
    # For a move that needs the level's help on its way: the margin that this level leaves it. It
    # finds its own way round obstacles, and looks up to `looks` from the crossing to do so.
    # A flight off a rail has one too, since its throw depends on the station that it leaves.
    spare: Callable[["CharacterContext", Crossing], float] | None = None
    looks: float = 0.0

    @classmethod
    def box(
        cls, span: float, lowest: float, highest: float, attempts: Attempts, **rest: Any
    ) -> "Envelope":
        rises = np.array([max(lowest, -FAR) - BAND_SLACK, min(highest, FAR) + BAND_SLACK])
        return cls(rises, np.full(2, span), attempts, **rest)

    def allows(self, context: "CharacterContext", crossing: Crossing) -> bool:
        return self.holds_for is None or self.holds_for(context, crossing)

    @property
    def is_aided(self) -> bool:
        """Such an envelope is large and slow to ask, so it is asked only when the others fail."""
        return self.spare is not None and self.rails[0] is None

    @cached_property
    def highest(self) -> float:
        return float(self.rises[-1])

    def reach(self, rises: Floats) -> Floats:
        return np.interp(rises, self.rises, self.spans, -math.inf, -math.inf)

    def margin(self, context: "CharacterContext", crossing: Crossing, span: float) -> float:
        """By how much it could go further than `span`, or higher. Negative if it falls short."""
        rise = crossing.rise
        if not self.rises[0] <= rise <= self.highest:
            return -math.inf
        spare = float(np.interp(rise, self.rises, self.spans)) - span
        if spare >= 0.0 and self.holds_for and not self.holds_for(context, crossing):
            return -math.inf
        if spare >= 0.0 and self.spare:
            return self.spare(context, crossing)
        return min(spare, self.highest - rise)
