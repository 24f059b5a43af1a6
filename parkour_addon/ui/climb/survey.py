"""What the interface knows of a view layer's network and level, kept until they change.

It holds names and plain values only, since an undo ends every reference to Blender's data.
"""

import math
import time
from collections.abc import Iterable
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Depsgraph, Object, Scene, ViewLayer

from ...core.animation.humanoid import REFERENCE_JOINTS
from ...core.animation.skeleton import REFERENCE, fit_skeleton
from ...core.collision.cached import CachedWorld
from ...core.features.network import ClimbPoint, Link, LinkKind, Network
from ...core.features.rules import ClimbRules
from ...core.refusal import Refusal
from ...scene.data.access import current_scene, current_view_layer
from ...scene.data.caches import caches
from ...scene.data.properties import collection_properties, scene_properties
from ...scene.data.rail_properties import is_rail
from ...scene.data.units import metres_per_unit
from ...scene.features.checking import Problem
from ...scene.features.properties import is_point
from ...scene.features.reading import (
    Owner,
    SceneNetwork,
    climb_rules,
    climb_settings,
    read_network,
    rules_in,
)
from ...scene.features.stale_points import stale_indices
from ..common.painter import Layer, Picture
from .rail_survey import Findings, RailSurvey, close_up
from .shapes import ACTIVE, Note, broken_layers, ghost_at, link_layers, point_layers, ring_layer


class Drawing(NamedTuple):
    picture: Picture
    note: Note | None = None


class Wanted(NamedTuple):
    """What the overlay depends on, besides the scene."""

    active: str  # the name of the active point or rail
    with_jumps: bool
    with_ghost: bool
    with_edges: bool  # whether to look for lost edges and for rails' ends, which reads the level


class _Census(NamedTuple):
    """Blender sends one kind of update for hiding, deleting and selecting. These tell which."""

    level: tuple[object, ...]
    points: dict[str, bool]  # whether each is visible; rails are among them


NOTHING = Drawing(Picture())


class Survey:
    def __init__(self) -> None:
        self.network = Network()
        self.owners: tuple[Owner, ...] = ()
        self.stale: frozenset[str] = frozenset()  # the ids of the points that have lost their edge
        self.rails = RailSurvey()
        self.faults: dict[int, str] = {}  # why the active point's links are broken, by the far end
        self.level_edited_at = -math.inf  # on the clock of `time.perf_counter`
        self.places = np.empty((0, 3))  # of the points; NaN for a hidden one
        self.size = self.metres_per_unit = 1.0
        self.skeleton = REFERENCE
        self.overview = NOTHING.picture
        self.ropes: dict[str, Picture] = {}  # the rest of the overview, by each rope's id
        self.focus = self.preview = NOTHING
        self.changes = 0  # counts edits, so that a list of problems knows that it is old
        self.changes_at_check: int | None = None
        self.problems: list[Problem] = []  # as they were then
        self.cost = 0.0  # of the last refresh, in seconds
        self._indices: dict[str, int] = {}
        self._rules: ClimbRules | None = None
        self._rail_findings: dict[object, Findings] = {}
        self._read: SceneNetwork | None = None
        self._reach: ClimbRules | None = None  # in an empty level, for the lengths of links
        self._census: _Census | None = None
        self._drawn_jumps: bool | None = None
        self._drawn: Wanted | None = None
        self._network_is_old = self._census_is_old = self._edges_are_old = True
        self._is_reading = False

    @property
    def rules(self) -> ClimbRules:
        assert self._rules is not None, "refresh(with_level=True) comes first"
        return self._rules

    def index_of(self, name: str) -> int | None:
        return self._indices.get(name)

    def owner(self, index: int) -> tuple[str, str]:
        return self.owners[index].name, self.owners[index].instancer or ""

    def link_refusal(self, source: ClimbPoint, target: ClimbPoint, kind: LinkKind) -> str:
        """Why the level does not let such a link be climbed. It is empty if it does."""
        start, end = self.rules.hang(source), self.rules.hang(target)
        if isinstance(start, Refusal):
            return str(start)
        way = end if isinstance(end, Refusal) else self.rules.passage(start, end, kind)
        return str(way) if isinstance(way, Refusal) else ""

    def forget_network(self) -> None:
        self._network_is_old = self._census_is_old = True
        self.changes += 1

    def forget_level(self) -> None:
        self._rules = self._drawn = None
        self._rail_findings.clear()
        self.preview, self._edges_are_old = NOTHING, True
        self.changes += 1

    def notice(self, depsgraph: Depsgraph) -> None:
        """Must stay cheap: it runs after every change to the scene."""
        if self._is_reading:
            return
        for update in depsgraph.updates:
            changed = update.id and update.id.original
            if not isinstance(changed, Object):
                self._census_is_old |= isinstance(changed, Scene | bpy.types.Collection)
            elif is_point(changed) or (is_rail(changed) and changed.name in self.rails.own):
                self.forget_network()
            elif update.is_updated_transform or update.is_updated_geometry:
                self.forget_level()
                self.level_edited_at = time.perf_counter()
                self._census_is_old |= changed.type == "ARMATURE"
                # A curve may just have become a rail, or have stopped being one.
                if changed.instance_type == "COLLECTION" or changed.type == "CURVE":
                    self.forget_network()
            else:  # A new name can make it a hull.
                self._census_is_old = True

    def is_ready(self, wanted: Wanted) -> bool:
        return self._drawn == wanted and not (self._network_is_old or self._census_is_old)

    def refresh(self, scene: Scene, view_layer: ViewLayer, with_level: bool = False) -> None:
        """Reads again whatever has changed. It may update the scene, so never call it in a draw."""
        view_layer.update()
        self._is_reading = True  # It shows hidden colliders for a moment, which is not an edit.
        try:
            if self._census_is_old:
                self._take_census(scene, view_layer)
            if with_level and self._rules is None:
                self._rules = climb_rules(scene, view_layer)
            if self._network_is_old:
                self._read_network(scene, view_layer)
        finally:
            self._is_reading = False

    def prepare(self, scene: Scene, view_layer: ViewLayer, wanted: Wanted) -> None:
        """Brings the overlay up to date."""
        started = time.perf_counter()
        self.refresh(scene, view_layer, with_level=bool(wanted.active and wanted.with_ghost))
        if wanted.with_edges and self._edges_are_old:
            self._find_stale(scene, view_layer)
            self._examine_rails(scene, view_layer)
        if self._drawn_jumps != wanted.with_jumps:
            self.overview = Picture(self._overview(wanted.with_jumps), self.metres_per_unit)
            ropes = self.rails.rope_layers(self.size).items()
            self.ropes = {rope: Picture(layers, self.metres_per_unit) for rope, layers in ropes}
        if self._drawn != wanted:
            self.focus = self._focus(wanted)
        self._drawn, self._drawn_jumps = wanted, wanted.with_jumps
        self.cost = time.perf_counter() - started

    def drawing(self, layers: list[Layer], note: Note | None = None) -> Drawing:
        return Drawing(Picture(layers, self.metres_per_unit), note)

    def _take_census(self, scene: Scene, view_layer: ViewLayer) -> None:
        solids, points = [], {}
        for each in view_layer.objects:
            if is_point(each) or is_rail(each):
                points[each.name] = each.visible_get(view_layer=view_layer)
            elif each.visible_get(view_layer=view_layer):
                solids.append(each.name)
        marks = {(c.name, collection_properties(c).collide) for c in bpy.data.collections}
        only = scene_properties(scene).collision_collection
        settings, self.metres_per_unit = climb_settings(scene), metres_per_unit(scene)
        members = only and [each.name for each in only.all_objects if not is_point(each)]
        level = (solids, marks, members, settings, self.metres_per_unit)
        last, self._census = self._census, _Census(level, points)
        if last is None or last.level != level:
            self.forget_level()
            self.size = settings.size
            self._reach = rules_in(CachedWorld([]), settings)
            self.skeleton = fit_skeleton({r: at * self.size for r, at in REFERENCE_JOINTS.items()})
        if last != self._census:
            self.forget_network()
        self._census_is_old = False

    def _read_network(self, scene: Scene, view_layer: ViewLayer) -> None:
        assert self._census is not None
        self._read = read = read_network(scene, view_layer, self._rules)
        self.network, self.owners, self._edges_are_old = read.network, read.owners, True
        self._indices = {each.name: i for i, each in enumerate(self.owners) if not each.instancer}
        self.places = np.array([point.position[:] for point in self.network.points]).reshape(-1, 3)
        hidden = [i for name, i in self._indices.items() if not self._census.points.get(name)]
        self.places[hidden] = np.nan
        self.rails = RailSurvey(read, self._census.points)
        self._network_is_old, self._drawn, self._drawn_jumps = False, None, None

    def _find_stale(self, scene: Scene, view_layer: ViewLayer) -> None:
        assert self._read is not None
        indices: frozenset[int] = frozenset()
        if any(owner.needs_edge for owner in self.owners):
            self.refresh(scene, view_layer, with_level=True)
            indices = stale_indices(self._read, self.rules)
        if (stale := frozenset(self.network.points[index].id for index in indices)) != self.stale:
            self.stale, self._drawn, self._drawn_jumps = stale, None, None
        self._edges_are_old = False

    def _examine_rails(self, scene: Scene, view_layer: ViewLayer) -> None:
        if self.rails.shown:
            self.refresh(scene, view_layer, with_level=True)
            self.rails.examine(self.rules, self._rail_findings)
            self._drawn_jumps = None

    def _overview(self, with_jumps: bool) -> list[Layer]:
        shown = np.flatnonzero(~np.isnan(self.places[:, 0])).tolist()
        network = self.network if len(shown) == len(self.places) else self.network.part(shown)
        broken = {link for link in network.links if self._fault(network, link)}
        links = (e for e in network.links if with_jumps or e.kind is LinkKind.MOVE or e in broken)
        layers = self._link_layers(network, links, broken, weight=1.0)
        layers += point_layers(network.points, self.size, self.stale)
        return [*layers, *self.rails.layers(self.size)]

    def _link_layers(
        self, network: Network, links: Iterable[Link], broken: set[Link], weight: float
    ) -> list[Layer]:
        sound = [link for link in links if link not in broken]
        return [
            *link_layers(network.points, sound, self.size, weight),
            *broken_layers(network.points, list(broken), self.size, weight),
        ]

    def _fault(self, network: Network, link: Link) -> str | None:
        """Why it is broken, as far as that is quick to tell."""
        assert self._reach is not None
        source, target = network.points[link.source], network.points[link.target]
        for end in (source, target):
            if end.id in self.stale:
                return f"'{end.name}' has lost its edge"
        return self._reach.out_of_reach(source, target, link.kind)

    def _obstacle(self, link: Link) -> str:
        points = self.network.points
        return self.link_refusal(points[link.source], points[link.target], link.kind)

    def _focus(self, wanted: Wanted) -> Drawing:
        self.faults, network = {}, self.network
        if wanted.with_ghost and (rail := self.rails.own.get(wanted.active)):
            return self.drawing(*close_up(rail, self.rules, self.skeleton))
        index = self.index_of(wanted.active)
        if index is None:
            return NOTHING
        own = {link for link in network.links if index in (link.source, link.target)}
        broken, note = set(), None
        for link in own:
            away = link if link.source == index else link.reversed()
            if fault := self._fault(network, away) or (wanted.with_ghost and self._obstacle(away)):
                self.faults[away.target] = str(fault)
                broken.add(link)
        layers, point = self._link_layers(network, own, broken, weight=1.5), network.points[index]
        touched = {index, *(end for link in own for end in (link.source, link.target))}
        layers += point_layers([network.points[each] for each in touched], self.size, self.stale)
        layers.append(ring_layer(point, self.size, ACTIVE))
        if wanted.with_ghost:
            body, note = ghost_at(point, self.rules, self.skeleton, point.id in self.stale)
            layers.append(body)
        return self.drawing(layers, note)


class Surveys(dict[tuple[int, str], Survey]):
    """By the scene's session_uid and the view layer's name."""

    def __missing__(self, key: tuple[int, str]) -> Survey:
        return self.setdefault(key, Survey())


def survey_of(scene: Scene | None, view_layer: ViewLayer | None) -> Survey:
    """As it was last read."""
    assert scene is not None and view_layer is not None
    return caches.of(Surveys)[scene.session_uid, view_layer.name]


def current_survey() -> Survey:
    """Up to date, and with the level."""
    scene, view_layer = current_scene(), current_view_layer()
    survey = survey_of(scene, view_layer)
    survey.refresh(scene, view_layer, with_level=True)
    return survey
