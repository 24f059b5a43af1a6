"""Runs a kept take again, in the level and with the settings as they are now."""

import bpy

from ...core.progress import Steps
from ..data.access import current_scene
from ..routes.results import solving
from ..routes.saved import stored_route
from ..run.simulation import playing
from ..run.take import Take
from .store import KeptTake, read_take, replace_take


def solving_again(rig: bpy.types.Object, kept: KeptTake) -> Steps[tuple[Take, Take]]:
    """Gives the take before and after. It is replaced only once the new run is whole.

    A route is found afresh. If it has been deleted, its take has only its inputs to go by.
    """
    before = read_take(kept)
    if route := stored_route(current_scene(), kept.route_id) if kept.route_id else None:
        after = yield from solving(rig, route)
    else:
        first = before.frames[0]
        after = yield from playing(rig, (first.position[:], first.facing[:]), before.inputs)
    replace_take(kept, after)
    return before, after
