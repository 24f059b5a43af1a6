"""One rail of each kind, for the preview and the metrics course. Lengths are metres at size 1."""

from collections.abc import Iterator
from dataclasses import replace

from mathutils import Vector

from ...collision.protocol import NO_CLIMB
from ...features.rails import Rail, RailKind
from ...geometry import FORWARD, UP
from ...sim.actions import Band
from ...sim.fixture import (
    HALF_WIDTH,
    Block,
    Extent,
    Fixture,
    MetricsFamily,
    lane,
    run_up_deck,
)
from ...sim.inputs import Inputs
from ...sim.settings import Settings
from .settings import tuning

_ONWARD = Inputs(move=(0.0, 1.0), jump=True)
_FACE, _DEPTH, _STAND_OFF = 1.0, 1.6, 0.16  # of the wall behind an upright rail
_RUNG, _HALF_RUNG, _HALF_LADDER = 0.3, 0.02, 0.25
_HALF_PIPE = 0.05
_BAR_OUT = 2.5  # over a lane's gap, so that the bar is the only way across
_DECK, _LIP, _OVERHEAD = 4.5, 0.6, 2.4  # the near side of a gap, and a bar over it
_LANDING, _ROPE = 4.0, 3.0
_FALL = 0.15  # of a zip line, for each metre

EXTENTS = {
    RailKind.LADDER: Extent("Height", Band(2.7, 8.0), 4.2),
    RailKind.PIPE: Extent("Height", Band(2.7, 8.0), 3.8),
    RailKind.BAR: Extent("Distance", Band(1.5, 4.0), 3.8),
    RailKind.ZIP_LINE: Extent("Length", Band(6.0, 14.0), 11.0),
    RailKind.ROPE: Extent("Distance", Band(2.5, 5.5), 5.0),
}


def _rail(kind: RailKind, *line: Vector, radius: float = _HALF_RUNG) -> Rail:
    return Rail(kind.value, f"the {kind.label}", kind, line, -FORWARD, radius)


def _ladder(y: float, low: float, high: float) -> tuple[Rail, list[Block]]:
    heights = [high - index * _RUNG for index in range(int((high - low) / _RUNG + 1e-6) + 1)]
    thick = (y - _HALF_RUNG, y + _HALF_RUNG)
    rungs = [
        Block(thick, (z - _HALF_RUNG, z + _HALF_RUNG), (-_HALF_LADDER, _HALF_LADDER))
        for z in heights
    ]
    return _rail(RailKind.LADDER, *(Vector((0.0, y, z)) for z in (heights[-1], high))), rungs


def _up_a_wall(kind: RailKind, height: float) -> Fixture:
    wall, y = Block((_FACE, _FACE + _DEPTH), (0.0, height), is_tested=False), _FACE - _STAND_OFF
    rail, blocks = _ladder(y, _RUNG / 2, height - _RUNG / 2)
    if kind is RailKind.PIPE:
        rail, blocks = _rail(kind, FORWARD * y, FORWARD * y + UP * height, radius=_HALF_PIPE), []
    return Fixture(
        (wall, *blocks),
        cue=_ONWARD,
        during=_ONWARD._replace(jump=False),
        goal=Vector((0.0, _FACE + _DEPTH / 2, height)),
        handle=(Vector((HALF_WIDTH, _FACE, 0.0)), UP),
        rails=(rail,),
    )


def _over_a_gap(kind: RailKind, extent: float) -> Fixture:
    hands, low = Vector((0.0, _LIP - 0.1, _DECK + _OVERHEAD)), _DECK
    if kind is RailKind.BAR:
        line = [hands + Vector((side * HALF_WIDTH, 0.0, 0.0)) for side in (-1, 1)]
    elif kind is RailKind.ROPE:
        hands.y += _LIP
        line = [hands - UP * _OVERHEAD, hands + UP * _ROPE]
    else:
        low -= extent * _FALL
        line = [hands - FORWARD * _LIP, hands + (FORWARD - UP * _FALL) * (extent + _LANDING / 2)]
        low -= _LANDING * _FALL
    far = Block((hands.y + extent, hands.y + extent + _LANDING), (0.0, low))
    return Fixture(
        (Block((-_LIP * 2, _LIP), (0.0, _DECK)), far),
        start=UP * _DECK + FORWARD * (_LIP / 3 * (kind is RailKind.ROPE)),
        cue=_ONWARD,
        during=_ONWARD,
        goal=Vector((0.0, far.along[0] + 0.8, low)),
        handle=(Vector((HALF_WIDTH, hands.y, _DECK)), FORWARD),
        rails=(_rail(kind, *line),),
    )


def fixture_of(kind: RailKind, extent: float) -> Fixture:
    return _up_a_wall(kind, extent) if kind.is_braced else _over_a_gap(kind, extent)


def families_of(kind: RailKind, settings: Settings) -> Iterator[MetricsFamily]:
    """The limit of each kind that a level has to keep to: how high it may begin, or how far off."""
    size = settings.size
    across = lane(size)

    def raised(foot: float) -> Fixture:
        top = foot + _ROPE * size
        wall = Block((0.0, _DEPTH * size), (0.0, top), across)
        line = (Vector((0.0, -_STAND_OFF * size, z)) for z in (foot, top - _RUNG / 2 * size))
        radius = _HALF_RUNG if kind is RailKind.LADDER else _HALF_PIPE
        rail = replace(_rail(kind, *line, radius=radius * size), width=_HALF_LADDER * 2 * size)
        return Fixture((wall,), goal=UP * top + FORWARD * (size / 10), rails=(rail,))

    def swung(width: float) -> Fixture:
        """`width` is from the bar to the landing."""
        deck, out = _DECK * size, _BAR_OUT * size
        line = (Vector((side, out, deck + _OVERHEAD * size)) for side in across)
        far = Block((out + width, out + width + _LANDING * size), (0.0, deck), across)
        goal, rail = Vector((0.0, out + width, deck)), _rail(kind, *line, radius=_HALF_RUNG * size)
        near = run_up_deck(settings, deck)
        return Fixture((near, far), NO_CLIMB, UP * deck, goal=goal, rails=(rail,))

    if kind.is_braced:
        title = f"Foot of a {kind.label.title()}"
        yield MetricsFamily(
            "Rails", title, "Too high", raised, (), settings.grab_height_max, searched=size * 6
        )
    elif kind is RailKind.BAR:
        yield MetricsFamily(
            "Rails", "Swing from a Bar", "Too far", swung, (tuning(settings).swing_reach,)
        )
