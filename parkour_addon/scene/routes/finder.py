"""Keeps a scene's graph while the level is unchanged, and finds where a marker is on it."""

from collections.abc import Sequence

import bpy
from mathutils import Vector

from ...core.collision.spawn import nearest_room
from ...core.errors import ParkourError
from ...core.geometry import at_height, heading
from ...core.navigation.explorer import Explorer
from ...core.navigation.graph import Graph
from ...core.navigation.targets import RouteTarget, target_at
from ...core.progress import Steps
from ...core.sim.context import CharacterContext
from ..data.access import current_scene
from ..data.caches import caches
from ..data.guards import finite_numbers, is_deleted
from ..features.placement import WorldMatrices
from ..features.properties import is_point
from ..rig.characters import require_posable
from ..rig.compiling import compile_rig
from ..run.compiling import compile_run
from .fingerprint import fingerprint

Marker = bpy.types.Object | Sequence[float] | Vector


class RouteFinder:
    """A compiled run with its graph. Get one from `finder_for`. The graph is in metres."""

    def __init__(self, rig: bpy.types.Object) -> None:
        run = compile_run(rig)
        self.rig, self.rest, self.notices = rig, run.rest, run.notices
        self.metres_per_unit = run.rest.metres_per_unit
        body = CharacterContext(run.character, run.world.trees, run.climbing.network, posed=False)
        self.explorer = Explorer(body)

    def whole_graph(self) -> Steps[Graph]:
        """All the level, reachable or not. Stop asking to cancel; the work done is kept."""
        self.start_place()
        return self.explorer.explore_all()

    def start_place(self) -> int:
        """The place where the character stands. Ask before the graph, which must explore it."""
        position = self.rest.position * self.metres_per_unit
        state = self.explorer.landed(position, heading(self.rest.yaw))
        if state is None:
            raise ParkourError(
                f"There is no ground under {self.rig.name}. Add a floor, or move the character."
            )
        return self.explorer.node_of(state)


class FinderCache:
    key: object = None  # the fingerprint and the names of the level that the finder was made for
    finder: RouteFinder


def finder_for(rig: bpy.types.Object) -> RouteFinder:
    """The last finder again, if the level, the network and the character are as they were."""
    require_posable(rig)
    cache, key = caches.of(FinderCache), (fingerprint(rig), _names())
    if cache.key == key:
        cache.finder.rig, cache.finder.rest = rig, compile_rig(rig, current_scene())
    else:
        cache.finder, cache.key = RouteFinder(rig), key
    return cache.finder


def _names() -> list[str]:
    """Renaming breaks no route, but the graph names its obstacles and climb points."""
    objects = current_scene().objects
    return [e.name for e in objects if e.type != "EMPTY" or e.is_instancer or is_point(e)]


def position_of(marker: Marker, role: str = "the goal") -> Vector:
    if not isinstance(marker, bpy.types.Object):
        return Vector(finite_numbers(role.capitalize(), marker, 3))
    if is_deleted(marker):
        raise ParkourError(f"{role.capitalize()} was deleted. Give another object, or a position.")
    return WorldMatrices().of(marker).to_translation()


def require_list(name: str, markers: object) -> None:
    if not isinstance(markers, list | tuple):
        raise ParkourError(f"{name} is {markers!r}. Give a list of objects or positions.")


def targets_of(finder: RouteFinder, waypoints: Sequence[Marker], goal: Marker) -> list[RouteTarget]:
    require_list("waypoints", waypoints)
    passed = [target_of(finder, each, f"waypoint {n}") for n, each in enumerate(waypoints, 1)]
    return [*passed, target_of(finder, goal, "the goal")]


def target_of(finder: RouteFinder, marker: Marker, role: str) -> RouteTarget:
    """A mesh is reached on its top, or from beside it if there is no room on top."""
    explorer, scale = finder.explorer, finder.metres_per_unit
    position = position_of(marker, role) * scale
    if not isinstance(marker, bpy.types.Object):
        return target_at(explorer, position, role)
    name = f"'{marker.name}'"
    if marker.type != "MESH":
        return target_at(explorer, position, name)
    matrix = WorldMatrices().of(marker)
    corners = [matrix @ Vector(corner) * scale for corner in marker.bound_box]
    centre, heights = sum(corners, Vector()) / len(corners), [corner.z for corner in corners]
    on_top = target_at(explorer, at_height(centre, max(heights)), name)
    if on_top.node is not None:
        return on_top
    beside = nearest_room(explorer.context.capsule, at_height(centre, min(heights)))
    return on_top if beside is None else target_at(explorer, beside, name)
