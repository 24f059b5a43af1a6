"""Thin walls, parapets and ledges, for the preview and the metrics course. Metres at size 1."""

from mathutils import Vector

from ...geometry import UP
from ...sim.fixture import HALF_WIDTH, Block, Fixture
from ...sim.inputs import Inputs

THIN = 0.3  # the depth of a parapet, and the width of a ledge
EDGE = 2.7  # the height of a hold: too high to climb to, and low enough to grab
_AT_THE_WALL = 0.02
_FRONT, _ROOF, _WALL_ABOVE = 0.6, 2.4, 2.6


def parapet_fixture(height: float, cue: Inputs, depth: float = THIN) -> Fixture:
    """A roof behind a parapet of this height. It starts in a hang on the outside."""
    back, hold = _FRONT + depth, Vector((0.0, _FRONT, EDGE))
    roof = Block((back, back + _ROOF), (0.0, EDGE - height), is_tested=False)
    return Fixture(
        (Block((_FRONT, back), (0.0, EDGE)), roof),
        cue=cue,
        goal=Vector((0.0, back + _ROOF / 2, EDGE - height)),
        holds=(hold,),
        hangs=True,
        handle=(Vector((HALF_WIDTH, back, EDGE)), -UP),
    )


def narrow_ledge_fixture(width: float, cue: Inputs) -> Fixture:
    """It starts in a hang from a ledge along a wall, and leads onto the ledge."""
    face, hold = _FRONT + width, Vector((0.0, _FRONT, EDGE))
    wall = Block((face, face + THIN), (0.0, EDGE + _WALL_ABOVE), is_tested=False)
    return Fixture(
        (Block((_FRONT, face), (0.0, EDGE)), wall),
        cue=cue,
        goal=Vector((0.0, face - _AT_THE_WALL, EDGE)),
        holds=(hold,),
        hangs=True,
        handle=(Vector((HALF_WIDTH, _FRONT, EDGE)), Vector((0.0, 1.0, 0.0))),
    )
