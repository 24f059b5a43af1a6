"""Every kind of move, one package for each family, and the one list of them.

Where two moves could start at once, the earlier wins. docs/architecture.md says how to add one.
"""

from ..sim.move import MoveSet
from ..sim.settings import about_fields
from . import air, balance, crouch, dodge, ground, hang, leap, obstacle, over, rail, slide, wall
from .ground.slots import locomotion_of
from .hang.pose import hanging_pose
from .rail import rail_pose

__all__ = ["ABOUT", "DEFAULT_TRIGGER", "MOVES", "hanging_pose", "locomotion_of", "rail_pose"]

MOVES = MoveSet(
    (
        *(over.KongVault(), obstacle.ObstacleMove(), *slide.MOVES),
        *(*rail.MOVES, over.ClimbOver(), over.Perch()),
        *(leap.PostHop(), air.GapJump(), leap.Leap(), wall.WallRun()),
        *(air.JumpDown(), air.FreeJump()),
        *(*hang.MOVES, *over.ON_THE_WALL, leap.AirMantle(), leap.Eject()),
        *(wall.WallRunUp(), wall.WallJump()),
        *(*dodge.MOVES, *crouch.MOVES, *balance.MOVES),
    ),
    gaits=ground.SLOTS,
    standing=ground.Grounded,
    falling=air.Airborne,
    holding=hang.holding,
)
DEFAULT_TRIGGER = obstacle.ObstacleMove.id  # of a new action
ABOUT = about_fields(MOVES.settings)  # every setting, the moves' own included
