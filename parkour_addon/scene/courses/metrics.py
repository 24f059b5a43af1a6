"""Lays a character's limits out as a course: a row each of obstacles, gaps, holds and rails."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import bpy
from mathutils import Matrix, Vector

from ...core.analysis.metrics import Exhibit, Limits, measure_character
from ...core.geometry import FORWARD, UP
from ...core.sim.fixture import Block, Fixture, MetricsFamily, run_up
from ...core.sim.settings import Settings
from ..characters.compiling import compile_character
from ..characters.profiles import profile_label
from ..data.access import current_scene
from ..data.guards import finite_numbers
from ..data.properties import object_properties
from ..features.editing import link
from ..rig.characters import take_over
from .building import CourseSite

# Lengths for a character of size 1.
_BETWEEN_LANES, _BETWEEN_BAYS, _BETWEEN_ROWS = 0.6, 2.0, 3.0
_APRON = 2.2  # the end of a lane that carries its label
_HEADING = 1.6  # the strip before a bay's lanes that carries its title
_ENTRANCE, _BORDER = 3.0, 3.0
_PAINT = 0.01  # each coat lies this far above the last
_RAMP_SLOPE = math.radians(28.0)
Piece = dict[str, Any]  # as in a course file
_COLOURS = {
    "roof": "#D3DEEA",
    "wall": "#F4F0E8",
    "slate": "#8FA6BF",
    "paint": "#FFFFFF",
    "ink": "#1F2D3D",
    "possible": "#3CCFB4",
    "possible_top": "#BDF2E6",
    "impossible": "#FF7A66",
    "impossible_top": "#FFD3CB",
}
_CURVE_STEPS = 3
_BOLDNESS = 0.012


def piece(
    low: Sequence[float] | Vector, high: Sequence[float] | Vector, colour: str, top: str = ""
) -> Piece:
    return {"low": low, "high": high, "colour": colour, "top": top or colour}


def add_metrics_course(
    rig: bpy.types.Object,
    location: Sequence[float] | Vector = (0, 0, 0),
    report: Callable[[float], None] = lambda share: None,
) -> bpy.types.Collection:
    """Adds a new collection, whose entrance is at `location`. Its lanes run along +Y."""
    scene = current_scene()
    take_over(rig)
    finite_numbers("location", location, 3)  # before the long work
    character = compile_character(rig, scene).character
    metrics = measure_character(character, report)

    site = CourseSite("Metrics Course", location, _COLOURS)
    title = f"{rig.name}  ·  {profile_label(object_properties(rig))}"
    _Layout(site, character.settings).build(title, metrics)
    scene.collection.children.link(site.collection)
    return site.collection


class _Layout:
    """In metres, from the entrance."""

    def __init__(self, site: CourseSite, settings: Settings) -> None:
        self._site, self._settings, self._size = site, settings, settings.size
        self._paint: list[Piece] = []

    def build(self, title: str, rows: Sequence[list[Limits]]) -> None:
        size, site = self._size, self._site
        self._label("Title", title, self._coat(FORWARD * (1.5 * size), 1), 1.1 * size)
        front = _ENTRANCE * size
        for row in rows:
            front = self._row(row, front) + _BETWEEN_ROWS * size
        half = max(map(self._row_width, rows)) / 2 + _BORDER * size
        floor = piece((-half, -_BORDER * size, -size / 2), (half, front, 0), "slate", "roof")
        site.solid({"name": "Metrics Floor", "pieces": [floor]})
        site.solid({"name": "Metrics Paint", "pieces": self._paint, "collide": False})

    def _row(self, row: list[Limits], front: float) -> float:
        """Gives where the row ends."""
        size = self._size
        fixtures = [exhibit.fixture for limits in row for exhibit in limits.exhibits]
        lanes_start = front + _HEADING * size
        line = lanes_start + max(map(self._lead_in, fixtures))
        left = -self._row_width(row) / 2
        for limits in row:
            right = left + self._bay_width(limits)
            self._heading(limits.family.title, left, right, front)
            for exhibit in limits.exhibits:
                width = _width(exhibit.fixture)
                at = Vector((left + width / 2, line, 0.0))
                self._lane(limits.family, exhibit, at, lanes_start)
                left += width + _BETWEEN_LANES * size
            left = right + _BETWEEN_BAYS * size
        return line + max(block.high[1] for fixture in fixtures for block in fixture.blocks)

    def _heading(self, title: str, left: float, right: float, front: float) -> None:
        size = self._size
        depth = (_HEADING - 0.3) * size
        self._paint.append(piece((left, front, 0), (right, front + depth, _PAINT * size), "ink"))
        middle = self._coat(Vector(((left + right) / 2, front + depth / 2, 0.0)), 2)
        letters = min(0.8 * size, (right - left) * 1.9 / len(title))
        self._label(f"{title} Heading", title, middle, letters, colour="paint")

    def _lane(self, family: MetricsFamily, exhibit: Exhibit, at: Vector, start: float) -> None:
        site, size, fixture = self._site, self._size, exhibit.fixture
        colour = "possible" if exhibit.way else "impossible"
        name = f"{family.title} {exhibit.length:.2f}"
        pieces = [_piece_of(block, at, colour) for block in fixture.blocks]
        if fixture.start.z:
            pieces.append(self._ramp(fixture.blocks[0], at))
        solid = site.solid({"name": name, "pieces": pieces, "tag": fixture.tag})
        holds = [
            site.point(solid, f"{solid.name} Point {number}", at + hold, -FORWARD)
            for number, hold in enumerate(fixture.holds, start=1)
        ]
        for source, target in pairwise(holds):
            link(source, target, two_way=False)
        for rail in fixture.rails:
            mesh = site.rail(f"{solid.name} Rod", rail.moved(Matrix.Translation(at)), "ink")
            mesh.parent, mesh.location = solid, mesh.location - solid.location

        half = _width(fixture) / 2
        stripe = ((at.x - half, start, 0), (at.x + half, at.y, _PAINT * size))
        self._paint.append(piece(*stripe, f"{colour}_top"))
        length = f"{exhibit.length:.2f} m"
        verdict = exhibit.way or family.too_much
        letters = min(0.55 * size, half * 3.6 / len(verdict))
        sign = self._coat(Vector((at.x, start + _APRON * size / 2, 0.0)), 2)
        self._label(f"{name} Label", f"{length}\n{verdict}", sign, letters, solid)
        self._face_label(f"{name} Sign", length, fixture, at, solid)

    def _face_label(
        self, name: str, text: str, fixture: Fixture, at: Vector, solid: bpy.types.Object
    ) -> None:
        """Where a player sees it coming: on the face, or on the top beyond a gap."""
        size = self._size
        if fixture.start.z:
            far = fixture.blocks[-1]
            inset = min(size, (far.high[1] - far.low[1]) / 2)
            middle = at + Vector((0.0, far.low[1] + inset, far.high[2]))
            self._label(name, text, self._coat(middle, 1), 0.7 * inset, solid)
            return
        wall = fixture.blocks[0]
        height = wall.high[2]
        letters = min(0.6 * size, height * 0.8)
        middle = at + Vector((0.0, wall.low[1] - _PAINT * size, height - letters * 0.62))
        self._label(name, text, middle, letters, solid).rotation_euler.x = math.pi / 2

    def _label(
        self,
        name: str,
        text: str,
        middle: Vector,
        height: float,
        parent: bpy.types.Object | None = None,
        colour: str = "ink",
    ) -> bpy.types.Object:
        """It lies flat."""
        site = self._site
        curve: Any = bpy.data.curves.new(name, "FONT")
        curve.body, curve.size, curve.resolution_u = text, height * site.scale, _CURVE_STEPS
        curve.align_x = curve.align_y = "CENTER"
        curve.offset = curve.size * _BOLDNESS
        curve.materials.append(site.material(colour))
        label = bpy.data.objects.new(name, curve)
        label.parent = parent
        label.location = site.placed(middle) - (parent.location if parent else Vector())
        object_properties(label).collide = False
        site.collection.objects.link(label)
        return label

    def _ramp(self, deck: Block, at: Vector) -> Piece:
        (left, end, _), (right, _, height) = deck.low[:], deck.high[:]
        low, high = Vector((left, end - self._ramp_length(height), 0)), Vector((right, end, height))
        return {**piece(at + low, at + high, "slate", "wall"), "shape": "ramp"}

    def _ramp_length(self, height: float) -> float:
        return height / math.tan(min(_RAMP_SLOPE, self._settings.slope_limit * 0.9))

    def _lead_in(self, fixture: Fixture) -> float:
        if not fixture.start.z:
            return max(run_up(self._settings), _APRON * self._size)
        deck = -fixture.blocks[0].low[1]
        return deck + self._ramp_length(fixture.start.z) + _APRON * self._size

    def _bay_width(self, limits: Limits) -> float:
        widths = [_width(exhibit.fixture) for exhibit in limits.exhibits]
        return sum(widths) + _BETWEEN_LANES * self._size * (len(widths) - 1)

    def _row_width(self, row: list[Limits]) -> float:
        return sum(map(self._bay_width, row)) + _BETWEEN_BAYS * self._size * (len(row) - 1)

    def _coat(self, point: Vector, coats: int) -> Vector:
        return point + UP * (coats * _PAINT * self._size)


def _width(fixture: Fixture) -> float:
    return 2 * max(block.high[0] for block in fixture.blocks)


def _piece_of(block: Block, at: Vector, colour: str) -> Piece:
    colours = (colour, f"{colour}_top") if block.is_tested else ("slate", "wall")
    return piece(at + block.low, at + block.high, *colours)
