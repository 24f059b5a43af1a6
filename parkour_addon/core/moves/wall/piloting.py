"""Works the stick and Jump through a chain of walls, as a careful player does."""

from typing import NamedTuple

from mathutils import Vector

from ...geometry import flat, heading
from ...sim.context import CharacterContext
from ...sim.inputs import STEP
from ...sim.move import Cue, Situation
from ...sim.state import State
from .faces import faces_near
from .launches import Visit
from .mode import Kicking, OffTheWall, OnTheWall, used_by
from .paths import SHARPEST_BEND
from .settings import tuning

_LOST = 1.5  # metres at size 1: a body this far under its next wall has missed it


class WallPilot(NamedTuple):
    visits: tuple[Visit, ...]
    rising: float  # a wall is jumped off once the body rises no faster than this

    def __call__(
        self, context: CharacterContext, state: State, catches: bool
    ) -> tuple[Vector | None, bool]:
        mode, used, is_held = state.mode, used_by(state), state.held.jump
        facing = heading(state.yaw)
        if isinstance(mode, Kicking):
            return mode.drive.normalized(), True
        # A run that has been left without a jump is done too.
        is_spent = isinstance(mode, OffTheWall) and used.take_off is None and bool(used.walls)
        if (visit := self._next(used.jumps, is_spent)) is None:
            return None, catches and (is_held or _would_take_hold(context, state))
        if isinstance(mode, OnTheWall):
            is_due = mode.time >= visit.seconds
            if not visit.kicks:
                return facing, not is_due
            is_due = is_due or mode.index >= len(mode.plan.spots) - 3
            return facing, not (is_due and is_held)
        if (
            state.velocity.z < 0.0
            and state.position.z < visit.feet.z - _LOST * context.settings.size
        ):
            return None, is_held
        away = flat(visit.feet - state.position)
        way = away.normalized() if away.dot(visit.outward) < 0.0 < away.dot(facing) else None
        way = way or (flat(state.velocity).normalized() - visit.outward / 4).normalized()
        if visit.seconds and not visit.is_up and not is_spent:
            return way, True
        gap = tuning(context.settings).wall_jump_reach
        faces = faces_near(context, state.position, facing, gap)
        is_there = any(face.outward.dot(visit.outward) > SHARPEST_BEND for face in faces)
        is_due = state.velocity.z - context.settings.gravity * STEP <= self.rising
        return way, is_there and is_due and not is_held

    def _next(self, jumps: int, is_spent: bool) -> Visit | None:
        for visit in self.visits:
            if not jumps and (visit.kicks or not is_spent):
                return visit
            jumps -= visit.kicks
        return None


def _would_take_hold(context: CharacterContext, state: State) -> bool:
    """A press that finds nothing for the hands would jump off the wall instead."""
    holding = state._replace(held=state.held._replace(jump=True), jump_wait=0.0)
    return Situation(context, holding).start(Cue.IN_THE_AIR) is not None
