"""Runs a kept take again, in the level and with the settings as they are now."""

import bpy

from ...core.progress import Steps
from ..data.access import current_scene
from ..routes.results import solving
from ..routes.saved import stored_route
from ..run.simulation import Simulation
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
        after = yield from _played_again(rig, before)
    replace_take(kept, after)
    return before, after


def _played_again(rig: bpy.types.Object, take: Take) -> Steps[Take]:
    start = take.frames[0]
    with Simulation(rig, start=(start.position[:], start.facing[:])) as simulation:
        for done, inputs in enumerate(take.inputs):
            simulation.step(**inputs._asdict())
            yield done / len(take.inputs)
        return simulation.take()
