"""The free jump."""

from collections.abc import Iterator

from ...geometry import (
    UP,
    flat,
    lift_for,
)
from ...sim.actions import Action
from ...sim.context import CharacterContext
from ...sim.fixture import (
    Fixture,
    Pace,
)
from ...sim.mode import GROUND, NavNode
from ...sim.move import Cue, KeyHint, Move, Situation
from ...sim.settings import Settings
from ...sim.site import Attempt, Mark, Site, Traversal, Wall
from ...sim.state import Start
from ...sim.stride import is_mirrored, is_running
from . import slots
from .candidates import FREE, edge_attempts
from .mode import Airborne

_HOP_RUN_UP = 1.3  # in scanner reaches: from further back than the scanner sees a standing body


class FreeJump(Move):
    id = "JUMP"
    description = "A free jump; the clip plays as the body rises"
    starts_from = frozenset({Cue.FREE_JUMP, Cue.LATE_JUMP})
    fields = frozenset({"mirror"})
    clip_slots = (slots.JUMP, slots.FALL, slots.LAND)
    traversal = Traversal(1.5, is_aimed=False, mark=Mark.LIP, set_back=1.05, flies=True)
    hints = (KeyHint(GROUND, "Jump", "jump"),)
    needs_action = False
    is_approached = follows_others = True

    def evaluate(self, situation: Situation) -> Start:
        context, state, settings = situation.context, situation.state, situation.settings
        momentum, lift = flat(state.velocity), lift_for(settings.gravity, settings.jump_height)
        action = context.character.first_playable(self.id)
        mode = Airborne(
            momentum,
            state.mode.drive,
            take_off=action,
            mirrored=bool(action and is_mirrored(context, state, action, action.clip_for(0.0))),
            running=is_running(context, momentum),
        )
        state = state._replace(velocity=momentum + UP * lift, mode=mode).with_event("jump")
        return Start(self.id, state, action)

    def candidates(self, site: Site) -> Iterator[Attempt]:
        """Onto or over what no action takes, and across what no gap jump does."""
        for wall in site.walls:
            is_open = wall.refusal is None or (not wall.is_dip and is_in_reach(site.context, wall))
            if is_open and not wall.is_crossed and site.is_new(wall, wall.rise, sparse=True):
                yield Attempt(NavNode.on(wall.contact), wall.facing, "jump", catches=True)
                yield from site.run_up(wall, site.context.settings.scan_reach * _HOP_RUN_UP)
        yield from site.shared(edge_attempts)[FREE]

    def fixture(self, action: Action, settings: Settings, extent: float, pace: Pace) -> Fixture:
        return Fixture(lead_in=pace.inputs, cue=pace.inputs._replace(jump=True))


def is_in_reach(context: CharacterContext, wall: Wall) -> bool:
    """Whether a free jump could get the feet onto its top."""
    highest = context.settings.jump_height + context.capsule.radius
    return wall.obstacle is None or (wall.obstacle.edge - wall.contact.position).z <= highest
