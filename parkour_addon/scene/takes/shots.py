"""Solves several routes as one shot, in which some follow others and some look at others."""

from collections.abc import Collection, Sequence

import bpy

from ...core.errors import ParkourError
from ...core.progress import Steps, between
from ..data.access import current_scene
from ..data.route_properties import StoredRoute
from ..routes.results import note_result, parsed
from ..routes.saved import read_route
from ..run.take import Take
from .cast import notes_digest
from .route_strips import refresh_strip
from .solving import solving
from .store import keep_take

Solved = list[tuple[StoredRoute, Take | ParkourError]]
_MOST_ROUNDS = 3  # a leader may look at its own follower, so each changes the other a little


def solving_shot(
    routes: Sequence[StoredRoute],
    selected: bpy.types.Object | None,
    current: Collection[str] | None = None,
) -> Steps[Solved]:
    """`selected` runs those that have no character. A route that fails keeps its last take.

    With `current`, the ids of those that are up to date, only what has changed is solved again.
    """
    scene = current_scene()
    runners = {each.uid: read_route(scene, each).character or selected for each in routes}
    cast = [(stored, rig) for stored in _leaders_first(routes) if (rig := runners[stored.uid])]
    outcomes: dict[str, Take | ParkourError] = {}
    notes = {each.uid: notes_digest(each) for each in routes if each.uid in (current or ())}
    for number in range(_MOST_ROUNDS):
        for done, (stored, rig) in enumerate(cast):
            if notes.get(stored.uid) == (now := notes_digest(stored)):
                continue
            notes[stored.uid] = now
            shares = (1.0 if number else each / len(cast) for each in (done, done + 1))
            try:
                steps = solving(rig, stored, current is not None or number > 0)
                outcomes[stored.uid] = take = yield from between(next(shares), next(shares), steps)
                keep_take(rig, take, stored.name, stored.uid)
                if stored.auto_update:
                    refresh_strip(rig, stored, take)
            except ParkourError as error:
                outcomes[stored.uid] = error
    solved = [(stored, outcomes[stored.uid]) for stored, _ in cast if stored.uid in outcomes]
    for stored, outcome in solved:  # what is left after the last round is too slight to see
        if isinstance(outcome, Take) and (result := parsed(stored.result)):
            note_result(stored, result._replace(notes=notes_digest(stored)))
    return solved


def _leaders_first(routes: Sequence[StoredRoute]) -> list[StoredRoute]:
    leaders = {each.character: each.leader for each in routes if each.leader}

    def place(stored: StoredRoute) -> tuple[int, int]:
        leader, count = stored.leader, 0
        while leader and count <= len(leaders):  # two may have been set to follow each other
            leader, count = leaders.get(leader), count + 1
        return count, stored.start_frame * stored.use_start_frame

    return sorted(routes, key=place)
