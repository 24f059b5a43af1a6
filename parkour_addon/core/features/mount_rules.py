"""Whether a climber can get up from a hang, and where it ends: on a top, over it or on a ledge."""

from collections.abc import Sequence
from typing import NamedTuple

from mathutils import Vector

from ..collision.capsule import Capsule, GroundContact
from ..collision.strips import WIDTH_SLACK
from ..geometry import UP, ZERO, at_height, right_of
from ..refusal import Refusal, Rule
from .clearance import along, first_blocker
from .hang import Hang
from .narrow_tops import Descent, cut_behind, descent_from
from .network import ClimbPoint
from .settings import ClimbSettings

# Lengths are in metres, for a character of size 1.
_MOUNT_STAND, _MOUNT_DEPTH = 0.22, 0.4  # behind the edge: where a mount ends, and the top it needs
# The trunk's way in a mount, out from the edge and up: it rises in front, and then leans over.
_MOUNT_PATH = ((0.42, -0.2), (0.42, 0.5), (0.3, 0.8), (0.1, 1.0), (-0.2, 1.2))
_UPRIGHT_PATH = ((0.42, -0.2), (0.42, 0.5), (0.3, 1.0), (0.2, 1.5))  # the same, onto a ledge
_OVER_PATH, _OVER_THE_SILL = ((0.42, -0.2), (0.4, 0.4), (0.1, 0.7)), 0.9  # and over a thin top
_OVER_SHIFTS = (0.0, 0.2, -0.2)  # along the edge
_SHOULDER, _TRUNK = 0.25, 0.15  # that way is also tried this far to each side, with this radius


class NarrowTop(NamedTuple):
    """Where a mount can end on a top that is too narrow to walk on. It has at least one."""

    depth: float
    beyond: Descent | None = None  # over it, to the floor behind
    perch: GroundContact | None = None  # on its middle
    ledge: GroundContact | None = None  # on it, against the wall behind


class MountRules:
    def __init__(
        self, capsule: Capsule, settings: ClimbSettings, shoulder: float = _SHOULDER
    ) -> None:
        self.capsule, self.settings, self._shoulder = capsule, settings, shoulder
        self._world, self._size = capsule.world, settings.size

    def top(self, hang: Hang) -> GroundContact | Refusal:
        """Where a mount from this hang ends."""
        point, size, step = hang.point, self._size, self.capsule.step_height
        near, far = (
            point.position - point.normal * (d * size) for d in (_MOUNT_STAND, _MOUNT_DEPTH)
        )
        contact = self.capsule.stand(near, step, step / 2)
        if contact is None or not self.capsule.ground(far + UP * step * 1.5, step * 2.5):
            text = f"No room to stand above '{point.name}'"
            return Refusal(text, Rule.ROOM_ON_TOP, obstacle=point.name)
        return self._way_up(point, _MOUNT_PATH) or contact

    def narrow_top(self, hang: Hang) -> NarrowTop | Refusal:
        """Where a mount from this hang ends, if `top` refuses it."""
        point, size, settings, capsule = hang.point, self._size, self.settings, self.capsule
        slack, step = WIDTH_SLACK * size, capsule.step_height
        deepest = max(settings.mount_over_depth, settings.sidle_width_max) + slack
        depth, height, is_walled = cut_behind(capsule, point, deepest, size)

        def refuse(words: str, limit: float | None = None) -> Refusal:
            text, measured = f"No room to stand above '{point.name}'{words}", limit and depth
            return Refusal(
                text, Rule.ROOM_ON_TOP, obstacle=point.name, measured=measured, limit=limit
            )

        def behind(distance: float) -> Vector:
            return at_height(point.position - point.normal * distance, height)

        if depth > (settings.sidle_width_max if is_walled else settings.mount_over_depth) + slack:
            return refuse("")
        if is_walled:
            if depth < (least := settings.sidle_width_min) - slack:
                return refuse(
                    f": the ledge is {depth:.2f} m wide; a sidle needs {least:.2f}", least
                )
            spot = behind(depth - capsule.radius - capsule.tolerance)
            if (ledge := capsule.support(spot, spot.z)) is None or not capsule.fits(ledge.position):
                return refuse("")
            return self._way_up(point, _UPRIGHT_PATH) or NarrowTop(depth, ledge=ledge)
        beyond, blocked = self._way_over(point, behind(depth), depth)
        is_broad = depth >= (least := settings.balance_width_min) - slack
        perch = capsule.stand(behind(depth / 2), step, step / 2) if is_broad else None
        perch = None if perch is None or self._way_up(point, _MOUNT_PATH) else perch
        if perch or beyond:
            return NarrowTop(depth, beyond, perch)
        words = f", and no floor within {settings.mount_over_drop:.2f} m below it"
        return blocked or refuse(words, None if is_broad else least)

    def mount_refusal(self, hang: Hang) -> Refusal | None:
        """Why no kind of mount leads up from this hang."""
        if not isinstance(plain := self.top(hang), Refusal):
            return None
        if not isinstance(narrow := self.narrow_top(hang), Refusal):
            return None
        return narrow if plain.rule is Rule.ROOM_ON_TOP else plain

    def can_mount(self, hang: Hang) -> bool:
        return self.mount_refusal(hang) is None

    def _way_over(
        self, point: ClimbPoint, far_edge: Vector, depth: float
    ) -> tuple[Descent | None, Refusal | None]:
        """And what blocks it. Beside a window's jamb, the body moves in as it goes through."""
        size, deepest = self._size, self.settings.mount_over_drop
        across = (0.0, depth / 2 / size, depth / size + _TRUNK)
        path = (*_OVER_PATH, *((-each, _OVER_THE_SILL) for each in across))
        if blocked := self._way_up(point, path, 0.5):
            return None, blocked
        for aside in _OVER_SHIFTS:
            shift = right_of(point.normal) * (aside * size)
            if not (blocked := self._way_up(point._replace(position=point.position + shift), path)):
                return descent_from(
                    self.capsule, far_edge + shift, -point.normal, deepest, size
                ), None
        return None, blocked

    def _way_up(
        self, point: ClimbPoint, path: Sequence[tuple[float, float]], width: float = 1.0
    ) -> Refusal | None:
        size = self._size
        line = [point.position + (point.normal * out + UP * up) * size for out, up in path]
        side = right_of(-point.normal) * (self._shoulder * width * size)
        for offset in (ZERO, side, -side):
            if blocker := first_blocker(
                along(self._world, [centre + offset for centre in line], _TRUNK * size)
            ):
                text = f"No room to climb up at '{point.name}': '{blocker.name}' is in the way"
                return Refusal(text, Rule.HEADROOM, obstacle=point.name)
        return None
