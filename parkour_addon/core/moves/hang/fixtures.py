"""Walls with holds, for the preview and the metrics course. Lengths are metres at size 1."""

from functools import partial

from mathutils import Vector

from ...collision.protocol import NO_CLIMB
from ...features.network import Direction, LinkKind
from ...geometry import RIGHT, UP
from ...sim.actions import Band
from ...sim.fixture import HALF_LANE, HALF_WIDTH, Block, Extent, Fixture, MetricsFamily
from ...sim.inputs import Inputs
from ...sim.settings import Settings

USUAL_LEDGE = 2.4
LEDGE_HEIGHTS = Extent("Height", Band(1.5, 4.0), USUAL_LEDGE)
_WALL = 0.6  # how far ahead a preview's wall stands
_LEDGE_DEPTH, _FROM_THE_EDGE = 1.4, 0.5  # of its top, and of a start or a goal on that
_HALF_BAR, _BAR_OUT, _BAR_THICKNESS = 0.4, 0.1, 0.08
_WALL_DEPTH, _WALL_ABOVE = 0.5, 0.8  # of a wall with bars; it ends this far over the highest


def ledge_fixture(height: float, cue: Inputs) -> Fixture:
    """It starts on the ground before the ledge, and leads to the hold on its edge."""
    hold = Vector((0.0, _WALL, height))
    return Fixture(
        (Block((_WALL, _WALL + _LEDGE_DEPTH), (0.0, height)),),
        cue=cue,
        goal=hold,
        holds=(hold,),
        handle=(Vector((HALF_WIDTH, _WALL, 0.0)), UP),
    )


def ledge_top(height: float) -> Vector:
    return Vector((0.0, _WALL + _FROM_THE_EDGE, height))


def link_fixture(kind: LinkKind, direction: Direction, distance: float) -> Fixture:
    way = RIGHT * direction[0] + UP * direction[1]
    first = Vector((0.0, _WALL - _BAR_OUT, USUAL_LEDGE + (distance if way.z < 0 else 0.0)))
    return bars_fixture(1.0, first, first + way * distance)._replace(
        cue=Inputs(move=direction, jump=kind is LinkKind.JUMP),
        link=kind,
        hangs=True,
        handle=(first + (UP * 0.25 if way.x else RIGHT * 0.6), way),
    )


def bars_fixture(size: float, *holds: Vector) -> Fixture:
    """Tagged, so that no obstacle action takes the wall in place of its holds."""
    reach, face = _HALF_BAR * size, holds[0].y + _BAR_OUT * size
    half = max(HALF_LANE * size, *(abs(hold.x) + reach * 2 for hold in holds))
    top = max(hold.z for hold in holds) + _WALL_ABOVE * size
    wall = Block((face, face + _WALL_DEPTH * size), (0.0, top), (-half, half), is_tested=False)
    bars = (
        Block((at.y, face), (at.z - _BAR_THICKNESS * size, at.z), (at.x - reach, at.x + reach))
        for at in holds
    )
    return Fixture((wall, *bars), NO_CLIMB, goal=holds[-1], holds=holds)


def hold_family(settings: Settings) -> MetricsFamily:
    def build(height: float) -> Fixture:
        return bars_fixture(settings.size, UP * height)

    marks, hops = (settings.grab_height_max,), partial(_hop_families, settings)
    return MetricsFamily("Holds", "Hold", "Too high", build, marks, then=hops)


def _hop_families(settings: Settings, highest_hold: float) -> list[MetricsFamily]:
    """From the highest hold, so that the next one up is out of reach of the ground."""

    def build(way: Vector, length: float) -> Fixture:
        first = UP * highest_hold - RIGHT * (way.x * length / 2)
        return bars_fixture(settings.size, first, first + way * length)

    marks = (settings.jump_link_length,)
    return [
        MetricsFamily("Holds", title, "Too far", partial(build, way), marks)
        for title, way in (("Hop Across", RIGHT), ("Hop Up", UP))
    ]
