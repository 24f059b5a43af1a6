"""Keeps a scene's graph for as long as the level is unchanged."""

import bpy

from ...core.errors import ParkourError
from ...core.geometry import heading
from ...core.navigation.explorer import Explorer
from ...core.navigation.graph import Graph
from ...core.progress import Steps
from ...core.sim.context import CharacterContext
from ..data.access import current_scene
from ..features.properties import is_point
from ..rig.characters import require_posable
from ..rig.compiling import compile_rig
from ..run.compiling import compile_run
from .fingerprint import fingerprint

_kept: list["RouteFinder"] = []  # the latest one


class RouteFinder:
    """A compiled run with its graph. Get one from `finder_for`. The graph is in metres."""

    def __init__(self, rig: bpy.types.Object) -> None:
        run = compile_run(rig)
        self.rig, self.rest, self.notices = rig, run.rest, run.notices
        self.metres_per_unit = run.rest.metres_per_unit
        self.fingerprint, self.names = "", list[str]()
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
        return self.explorer.place_of(state)


def finder_for(rig: bpy.types.Object) -> RouteFinder:
    """The last finder again, if the level, the network and the character are as they were."""
    require_posable(rig, current_scene())
    digest, names = fingerprint(rig), _names()
    if _kept and (_kept[0].fingerprint, _kept[0].names) == (digest, names):
        finder = _kept[0]
        finder.rig, finder.rest = rig, compile_rig(rig, current_scene())
        return finder
    finder = RouteFinder(rig)
    finder.fingerprint, finder.names = digest, names
    _kept[:] = [finder]
    return finder


def _names() -> list[str]:
    """Renaming breaks no route, but the graph names its obstacles and climb points."""
    objects = current_scene().objects
    return [e.name for e in objects if e.type != "EMPTY" or e.is_instancer or is_point(e)]


def forget_finder() -> None:
    _kept.clear()
