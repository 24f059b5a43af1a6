"""How long a route over the demo course takes to find."""

from itertools import pairwise

import bpy
from mathutils import Vector

from benchmarks._measuring import at_most, fresh_figures, no_target, timed
from parkour_addon import api
from parkour_addon.scene.courses.building import add_course
from parkour_addon.scene.routes.results import parsed
from parkour_addon.scene.routes.saved import add_route
from parkour_addon.scene.takes.route_strips import is_current
from parkour_addon.ui.routes import watching

GOAL = (13.9, 42, 0.5)
VIA = [(0, 38.5, 2.9)]
WAYPOINTS, FAR_GOAL = [(0, 9.5, 0), (0, 26, 1.7), (8.8, 40, 0.5)], (19.5, 37.5, 1.7)


def route_costs():
    """The seconds of a first search and of a second, and the route's metres and moves."""
    add_course()
    rig = api.add_character()
    api.Simulation(rig).close()  # compiles the moves, as the first Play does
    first, take = timed(api.find_route, rig, GOAL, VIA)
    again, _ = timed(api.find_route, rig, GOAL, VIA)
    metres = sum((b.position - a.position).length for a, b in pairwise(take.frames))
    return first, again, metres, len(take.moves())


def refresh_costs():
    """The seconds from moving the first, the middle and the last waypoint to a refreshed strip."""
    add_course()
    rig, scene = api.add_character(), bpy.context.scene
    route = add_route(scene, FAR_GOAL, WAYPOINTS, start=(0, 0, 0), character=rig)
    route.auto_update = True

    def refreshed():
        bpy.context.view_layer.update()
        watching.compare()
        bpy.ops.parkour.update_routes()

    refreshed()
    seconds = []
    for waypoint in route.waypoints:
        before = route.result
        waypoint.marker.location.x += 0.4
        seconds.append(timed(refreshed)[0])
        assert route.result != before and is_current(rig, route)
    path = [Vector(point) for point in parsed(route.result).path]
    return *seconds, sum((end - start).length for start, end in pairwise(path))


def run():
    *refreshes, length = fresh_figures(("s", "s", "s", "m"), refresh_costs)
    moved = zip(("first", "middle", "last"), refreshes, strict=True)
    shot = f"of a {length.median:.0f} m route"
    first, again, metres, moves = fresh_figures(("s", "s", "m", ""), route_costs)
    about = f"a route of {metres.median:.0f} m and {moves.median:.0f} moves"
    return [
        at_most(f"Finding, proving and posing {about}", first, 2),
        no_target("The same route again", again, f"the first: {first}"),
        *(at_most(f"Auto Update, after moving the {n} waypoint {shot}", s, 1) for n, s in moved),
    ]
