"""Every kind of move, one package for each family, and the one list of them.

Where two moves could start at once, the earlier wins. docs/architecture.md says how to add one.
"""

from ..sim.move import MoveSet
from ..sim.settings import about_fields
from . import air, crouch, dodge, ground, hang, obstacle, slide
from .ground.slots import locomotion_of
from .hang.pose import hanging_pose

__all__ = ["ABOUT", "MOVES", "hanging_pose", "locomotion_of"]

MOVES = MoveSet(
    (*obstacle.MOVES, *slide.MOVES, *air.MOVES, *hang.MOVES, *dodge.MOVES, *crouch.MOVES),
    gaits=ground.SLOTS,
    standing=ground.Grounded,
    falling=air.Airborne,
    holding=hang.holding,
)
ABOUT = about_fields(MOVES.settings)  # every setting, the moves' own included
