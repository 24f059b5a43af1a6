"""Keeps a scene's graph while the level is unchanged, and finds where a marker is on it."""

from collections.abc import Sequence
from copy import copy

import bpy
from mathutils import Vector

from ...core.collision.spawn import nearest_room
from ...core.errors import ParkourError
from ...core.geometry import at_height, heading
from ...core.navigation.explorer import Explorer
from ...core.navigation.targets import RouteTarget, target_at
from ...core.progress import Steps, between, finished
from ...core.sim.context import CharacterContext
from ...core.sim.controller import Controller
from ..data.access import current_view_layer
from ..data.caches import caches
from ..data.guards import finite_numbers, is_deleted
from ..features.placement import WorldMatrices
from ..run.compiling import CompiledRun, compile_run, run_steps, source_steps
from .compile_key import CompileKey, key_steps

Marker = bpy.types.Object | Sequence[float] | Vector


class RouteFinder:
    """A compiled run with its graph. Get one from `finder_for`. The graph is in metres."""

    def __init__(
        self, rig: bpy.types.Object, run: CompiledRun | None = None, earlier: Explorer | None = None
    ) -> None:
        """`earlier` explored the level before an edit, with the same character."""
        run = run or compile_run(rig)
        self.rig, self.rest, self.notices = rig, run.rest, run.notices
        self.doubts = run.level.doubts
        self.metres_per_unit = run.rest.metres_per_unit
        character = run.character if earlier is None else earlier.context.character
        context = CharacterContext(character, run.world.trees, run.climbing.network, posed=False)
        self.explorer = Explorer(context, earlier)

    def controller(self) -> Controller:
        """For a run from where the character stands."""
        position, facing = self.rest.placement.origin, heading(self.rest.yaw)
        if self.explorer.landed(position, facing) is None:
            raise ParkourError(
                f"There is no ground under {self.rig.name}. Add a floor, or move the character."
            )
        return Controller(self.explorer.context, position, facing)


class FinderCache:
    last: tuple[CompileKey, RouteFinder] | None = None


def finder_for(rig: bpy.types.Object) -> RouteFinder:
    return finished(finder_steps(rig))


def finder_steps(rig: bpy.types.Object) -> Steps[RouteFinder]:
    """The last finder again, if nothing has changed. Otherwise a new one, which reuses what it can.

    Stop asking at any yield to cancel. Do so after an edit, or the finder may have only part of it.
    """
    # An undo frees the view layer without telling Python, so its address is what gives that away.
    address = current_view_layer().as_pointer()
    steps = _compiling(rig)
    while current_view_layer().as_pointer() == address:
        try:
            share = next(steps)
        except StopIteration as end:
            finder: RouteFinder = end.value
            return finder
        except ReferenceError:  # something that was being read has been deleted
            break
        yield share
    return finished(_compiling(rig))


def _compiling(rig: bpy.types.Object) -> Steps[RouteFinder]:
    cache = caches.of(FinderCache)
    last_key, last = cache.last or (None, None)
    sources = yield from between(0.0, 0.5, source_steps(rig, last.rest if last else None))
    key = yield from between(0.5, 0.55, key_steps(sources))
    if last and last_key and key.matches(last_key):
        rest = sources.character.rest
        has_moved = (rest.position, rest.yaw) != (last.rest.position, last.rest.yaw)
        finder = copy(last) if has_moved else last
        finder.rig, finder.rest, key = rig, rest, last_key
    else:
        yield 0.55
        run = yield from between(0.55, 1.0, run_steps(rig, sources))
        earlier = last.explorer if last and last_key and key.rules == last_key.rules else None
        finder = RouteFinder(rig, run, earlier)
    cache.last = key, finder
    return finder


def position_of(marker: Marker, role: str = "the goal") -> Vector:
    if not isinstance(marker, bpy.types.Object):
        return Vector(finite_numbers(role.capitalize(), marker, 3))
    if is_deleted(marker):
        raise ParkourError(f"{role.capitalize()} was deleted. Give another object, or a position.")
    return WorldMatrices().of(marker).to_translation()


def require_list(name: str, markers: object) -> None:
    if not isinstance(markers, list | tuple):
        raise ParkourError(f"{name} is {markers!r}. Give a list of objects or positions.")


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
