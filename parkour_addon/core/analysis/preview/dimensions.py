"""The lengths of a preview obstacle that the user can change. They are in metres at size 1."""

import math
from dataclasses import replace
from typing import NamedTuple

from mathutils import Vector

from ...geometry import Placement, clamp, heading
from ...sim.actions import Action, Band
from ...sim.context import Character
from ...sim.fixture import Fixture, Pace
from .fixtures import PreviewLevel, placed

EXTENT, DEPTH = "extent", "depth"  # the extent is the move's own measure: mostly, a height
_DEPTHS = Band(0.05, 3.0)  # an obstacle can be made this thin or deep, whatever the action's band
_PAST_THE_BAND = 0.5  # and this much deeper than the band, to see what happens there


class Dimension(NamedTuple):
    label: str
    limits: Band
    value: float
    # In world space, in metres: where it is measured from, and which way. Not all can be dragged.
    handle: tuple[Vector, Vector] | None


class PreviewObstacle(NamedTuple):
    """An action's fixture, ahead of a character."""

    character: Character
    action: Action
    pace: Pace
    place: Placement

    def built(
        self, extent: float | None, depth: float | None
    ) -> tuple[PreviewLevel, dict[str, Dimension]]:
        """A length that is None is the usual one for the action. Others are kept to the limits."""
        action, settings = self.action, self.character.settings
        move, size = self.character.moves[action.trigger], settings.size
        adjustable, depths = move.extent(action, settings), self._depths()
        extent = clamp(extent or adjustable.usual, *adjustable.limits) if adjustable else 0.0
        if depths and depth:
            metres = clamp(depth, *depths) * size
            action = replace(action, depth=Band(metres, metres))
        fixture = move.fixture(action, settings, extent, self.pace)
        level, dimensions = placed(fixture, self.place, size), {}
        if adjustable:
            label, limits, _ = adjustable
            dimensions[EXTENT] = Dimension(label, limits, extent, level.handle)
        if depths:
            dimensions[DEPTH] = self._depth_of(fixture, extent, depths)
        return level, dimensions

    def _depths(self) -> Band | None:
        if "depth" not in self.character.moves[self.action.trigger].fields:
            return None
        ends = (end / self.character.settings.size for end in self.action.depth)
        deepest = max(filter(math.isfinite, ends)) + _PAST_THE_BAND
        return Band(_DEPTHS.low, max(_DEPTHS.high, deepest))

    def _depth_of(self, fixture: Fixture, extent: float, limits: Band) -> Dimension:
        """It runs along the edge at the upper end of the extent, where it is easiest to see."""
        assert fixture.handle is not None
        (foot, way), (front, back) = fixture.handle, fixture.blocks[0].along
        corner = Vector((foot.x, front, max(foot.z, foot.z + way.z * extent)))
        origin = self.place.to_world(corner * self.character.settings.size)
        return Dimension("Depth", limits, back - front, (origin, heading(self.place.yaw)))
