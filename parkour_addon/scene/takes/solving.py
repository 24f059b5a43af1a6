"""Solves a saved route for its take, and runs a kept take again."""

from dataclasses import replace

import bpy

from ...core.errors import ParkourError
from ...core.navigation.staging import Visit
from ...core.progress import Steps, between
from ..data.access import current_scene
from ..data.route_properties import StoredRoute
from ..data.units import frames_per_second
from ..routes.finder import finder_for
from ..routes.finding import (
    PROOF_SHARE,
    SETTLING,
    NoRoute,
    Proof,
    Stop,
    animated_start,
    performed,
    proof_steps,
)
from ..routes.fingerprint import fingerprint
from ..routes.following import follow_steps
from ..routes.results import RouteResult, marker_positions, note_result, parsed
from ..routes.saved import SavedRoute, read_route, require_writable
from ..run.simulation import StartPlace, place_in, playing
from ..run.take import Take
from .cast import is_leader_edited, notes_digest, require_leaders_take, with_runs
from .route_strips import own_strip, without_own_strip
from .store import (
    KeptTake,
    first_frame,
    read_take,
    replace_take,
    route_of_take,
    start_frame_of,
    take_of_route,
)

_ROUNDING = 1e-4


def solving(rig: bpy.types.Object, stored: StoredRoute, resumes: bool = False) -> Steps[Take]:
    """NoRoute is noted too, before it is raised. A search that is cancelled notes nothing.

    If it `resumes`, the legs before the first that was edited stay as they are in its last take.
    """
    require_writable(stored)
    route = read_route(current_scene(), stored)
    if route.problem:
        raise ParkourError(route.problem)
    leading = require_leaders_take(stored, route.leader) if route.leader else None
    if leading:  # the two begin together
        route = route._replace(start_frame=start_frame_of(leading))
    finder, markers = finder_for(rig), marker_positions(rig, route)
    result = RouteResult(fingerprint(rig), markers, [], start_frame=route.start_frame)
    result = result._replace(notes=notes_digest(stored))
    start = route.start or _animated_start(rig, stored, route)
    try:
        if leading:
            delay = stored.delay / frames_per_second(current_scene())
            steps = follow_steps(finder, read_take(leading), delay, start, route.start_frame)
        else:
            *waypoints, goal = with_runs(route)
            earlier = _earlier(rig, stored, route, result.level) if resumes else None
            if earlier and isinstance(start, StartPlace) and not _is_alike(earlier.start, start):
                earlier = None
            pauses = (0.0, SETTLING)
            steps = proof_steps(finder, goal, waypoints, start, pauses, route.start_frame, earlier)
        proof = yield from between(0.0, PROOF_SHARE, steps)
    except NoRoute as error:
        note_result(stored, result.with_no_route(error))
        raise
    take = yield from between(PROOF_SHARE, 1.0, performed(finder, proof, route.start_frame))
    if is_leader_edited(stored):
        notice = (
            "The leader's strip has been edited. The follower keeps clear of the leader's take, "
            "and may run into the strip."
        )
        take = replace(take, notices=(*take.notices, notice))
    if leading and stored.id_data.library is None:
        stored.use_start_frame = route.start_frame is not None
        stored.start_frame = first_frame(leading)
    note_result(stored, result.with_run(take, proof.stops))
    return take


def solving_again(rig: bpy.types.Object, kept: KeptTake) -> Steps[tuple[Take, Take]]:
    """Gives the take before and after. It is replaced only once the new run is whole.

    A route is found afresh. If it has been deleted, its take has only its inputs to go by.
    """
    before = read_take(kept)
    if route := route_of_take(kept):
        after = yield from solving(rig, route)
    else:
        start = place_in(before.frames[0])
        after = yield from playing(rig, start, before.inputs, start_frame_of(kept))
    replace_take(kept, after)
    return before, after


def _animated_start(
    rig: bpy.types.Object, stored: StoredRoute, route: SavedRoute
) -> StartPlace | None:
    """Under its own strip. With one, the character may be anywhere on the current frame."""
    frame = route.start_frame
    if frame is None and own_strip(rig, stored):
        frame = current_scene().frame_start
    with without_own_strip(rig, stored):
        return animated_start(rig, frame)


def _earlier(
    rig: bpy.types.Object, stored: StoredRoute, route: SavedRoute, level: str
) -> Proof | None:
    """The last run of the route, if it began in the same place in the same level."""
    result, kept = parsed(stored.result), take_of_route(rig, stored.uid)
    if not (result and kept and result.starts_alike(level, rig, route)):
        return None
    take = read_take(kept)
    if take.duration != result.seconds:
        return None
    stops = [Stop(key, Visit(*visit)) for key, visit in result.stops]
    start = place_in(take.frames[0])
    return Proof(start, list(take.inputs), take.frames[-1].position, tuple(stops))


def _is_alike(first: StartPlace | None, second: StartPlace) -> bool:
    gaps = (first.position.xy - second.position.xy, first.facing - second.facing) if first else ()
    return first is not None and all(gap.length < _ROUNDING for gap in gaps)
