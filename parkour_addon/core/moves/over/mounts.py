"""Up, from a hang whose top is too narrow for a plain mount. A hop with Jump comes first."""

import math
from abc import abstractmethod
from collections.abc import Iterator

from ...features.mount_rules import NarrowTop
from ...geometry import ZERO
from ...refusal import Refusal
from ...sim.actions import Action, Band
from ...sim.context import CharacterContext
from ...sim.envelope import Crossing, Envelope, Runway
from ...sim.fixture import Extent, Fixture, Pace
from ...sim.inputs import Inputs
from ...sim.move import Cue, Outcome, Situation, TriggerFamily
from ...sim.settings import Settings
from ...sim.site import Attempt, Mark, Site, Traversal
from ...sim.state import Start
from ..hang.climbing import Mount, WallMove, from_hang, hang_at, hanging
from ..hang.fitting import Standing, fit_climb
from . import slots
from .fixtures import EDGE, THIN, narrow_ledge_fixture, parapet_fixture
from .from_the_ground import falling_from

_UP = Inputs(move=(0.0, 1.0))
# Metres at size 1.
_DRIFT = 1.2  # the most from the far face to where a mount over lands
_USUAL_PARAPET, _LOWEST_PARAPET = 0.9, 0.35


class _NarrowMount(WallMove):
    trigger_family = TriggerFamily.OUT_OF_A_HANG
    starts_from = frozenset({Cue.CLIMB})
    traversal = Traversal(mark=Mark.HOLD)
    hints = Mount.hints
    is_in_first_export = False

    @abstractmethod
    def takes(self, top: NarrowTop) -> bool: ...

    @abstractmethod
    def fitted(self, situation: Situation, top: NarrowTop) -> Start | Refusal: ...

    @abstractmethod
    def bounds(self, settings: Settings) -> tuple[float, float]:
        """How far behind the edge it may end, and how far below."""

    def evaluate(self, situation: Situation) -> Outcome:
        context, mode = situation.context, hanging(situation)
        if mode.direction(situation.state.held)[1] <= 0 or not mode.hang.point.mount:
            return None
        top = self._top(context, mode.point)
        return self.fitted(situation, top) if isinstance(top, NarrowTop) else top

    def _top(self, context: CharacterContext, point: int) -> NarrowTop | Refusal | None:
        """None where it is not this move's to take."""
        if not (context.network.points[point].mount and context.character.first_playable(self.id)):
            return None
        if not isinstance(context.climbing.top(hang := hang_at(context, point)), Refusal):
            return None
        top = context.climbing.narrow_top(hang)
        if isinstance(top, Refusal):
            return context.climbing.mount_refusal(hang)
        return top if self.takes(top) else None

    def candidates(self, site: Site) -> Iterator[Attempt]:
        """The plain mount proposes the same."""
        return iter(())

    def reach(self, context: CharacterContext) -> list[Envelope]:
        def attempts(runway: Runway, crossing: Crossing, thorough: bool) -> list[Attempt]:
            return [from_hang(crossing.start, stick=(0, 1))]

        def holds_for(context: CharacterContext, crossing: Crossing) -> bool:
            assert crossing.start.point is not None
            return isinstance(self._top(context, crossing.start.point), NarrowTop)

        (span, fall), rise = self.bounds(context.settings), context.capsule.step_height * 1.5
        envelope = Envelope.box(
            span, -max(fall, rise), rise, attempts, from_hold=True, holds_for=holds_for
        )
        return [envelope] if context.character.first_playable(self.id) else []


class MountOver(_NarrowMount):
    id = "MOUNT_OVER"
    description = "Up, while hanging from a parapet, a railing or a window's sill"
    clip_slots = (slots.MOUNT_OVER,)

    def takes(self, top: NarrowTop) -> bool:
        return top.ledge is None

    def fitted(self, situation: Situation, top: NarrowTop) -> Start | Refusal:
        """With no floor to drop to, the plain mount's clip perches on the top."""
        context, yaw = situation.context, hanging(situation).hang.yaw
        if top.beyond is None:
            assert top.perch is not None
            end = Standing(top.perch.position, yaw)
            return fit_climb(situation, context.moves[Mount.id], end, depth=top.depth)
        feet, velocity, _ = top.beyond
        flight = falling_from(context, top.beyond, ZERO)
        return fit_climb(situation, self, Standing(feet, yaw, flight), ZERO, velocity, top.depth)

    def bounds(self, settings: Settings) -> tuple[float, float]:
        return settings.mount_over_depth + _DRIFT * settings.size, settings.mount_over_drop

    def extent(self, action: Action, settings: Settings) -> Extent:
        highest = min(max(_LOWEST_PARAPET, settings.mount_over_drop / settings.size), EDGE - THIN)
        return Extent("Parapet", Band(_LOWEST_PARAPET, highest), min(_USUAL_PARAPET, highest))

    def fixture(self, action: Action, settings: Settings, extent: float, pace: Pace) -> Fixture:
        return parapet_fixture(extent, _UP)


class MountLedge(_NarrowMount):
    id = "MOUNT_LEDGE"
    description = "Up, while hanging from a narrow ledge along a wall"
    fields = Mount.fields
    clip_slots = (slots.MOUNT_LEDGE,)

    def takes(self, top: NarrowTop) -> bool:
        return top.ledge is not None

    def fitted(self, situation: Situation, top: NarrowTop) -> Start | Refusal:
        assert top.ledge is not None
        end = Standing(top.ledge.position, hanging(situation).hang.yaw)
        return fit_climb(situation, self, end, depth=math.inf)

    def bounds(self, settings: Settings) -> tuple[float, float]:
        return settings.sidle_width_max, 0.0

    def extent(self, action: Action, settings: Settings) -> Extent:
        return ledge_widths(settings)

    def fixture(self, action: Action, settings: Settings, extent: float, pace: Pace) -> Fixture:
        return narrow_ledge_fixture(extent, _UP)


def ledge_widths(settings: Settings) -> Extent:
    """A ledge that holds the whole capsule takes the plain moves."""
    least = settings.sidle_width_min / settings.size
    most = max(least, min(settings.sidle_width_max / settings.size, off_the_wall(settings) * 1.75))
    return Extent("Width", Band(least, most), (least + most) / 2)


def off_the_wall(settings: Settings) -> float:
    """From a wall to a body that stands against it, at size 1."""
    return (settings.capsule_radius + settings.capsule_skin) / settings.size
