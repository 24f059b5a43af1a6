"""What a tile of ground holds, whichever way it was found."""

from enum import IntFlag
from typing import NamedTuple, Protocol

import numpy as np

from ...arrays import Bools, Floats, Ints

CELLS, PATCH_CELLS = 64, 4  # along the side of a tile, and of a patch
# Builders use round numbers. An edge on a line of the grid would cover the cells on both sides.
_OFFSET = (0.371, 0.293)  # in cells


class Shape(NamedTuple):
    """All that tiles depend on besides triangles. Lengths are in metres."""

    cell: float  # half the capsule's radius
    step: float  # the highest that is walked over
    least_up: float  # the Z of the steepest walkable normal
    heights: tuple[float, ...]  # of the stances that can walk, tallest first
    lowest: float  # the height of the lowest stance of any move

    def in_cells(self, points: Floats) -> Floats:
        """X and Y only."""
        return points[..., :2] / self.cell - _OFFSET

    def in_metres(self, cells: Floats) -> Floats:
        return (cells + _OFFSET) * self.cell


class Mark(IntFlag):
    """What is known of a patch. The first four are the sides on which walking stops."""

    RIGHT, FORWARD, LEFT, BACK = 1, 2, 4, 8
    CHUTE = 16  # a steep slope leads down from it
    LOW_GAP = 32  # the floor goes on, under something too low to stand under
    WIDE = 64  # it is more than a beam, a pipe or a sill
    SIDES = 15


class Patches(NamedTuple):
    """A patch is connected ground of about half a metre square, in one stance.

    The sums and marks cover only the cells inside the tile. A patch of a neighbouring tile is
    listed too, as a guest, so that this tile can join its own to it and add to it.
    """

    position: Floats  # (n, 3)
    stance: Ints  # an index of `Shape.heights`; -1 where the body may not fit
    room: Floats  # the most headroom in it
    air: Ints  # a label of the connected space that it is in; 0 is the open sky
    is_guest: Bools
    area: Floats
    rim: Floats  # (n, 4): the sum of the places at which walking stops, and their count
    outward: Floats  # (n, 2): the sum of the directions in which the ground drops away
    wall: Floats  # the height of the lowest walkable top that rises from it
    marks: Ints


class Joins(NamedTuple):
    """Between patches that touch. They hold both ways."""

    sure: Ints  # (n, 2): the body has room all the way
    tight: Ints  # (m, 2): only a try can tell
    via: Floats  # (m, 3): where the two meet
    room: Floats  # the headroom there


class Vents(NamedTuple):
    """Places just outside the tile, where its enclosed air goes on."""

    position: Floats
    air: Ints


NO_VENTS = Vents(np.empty((0, 3)), np.empty(0, np.intp))


class Tile(Protocol):
    patches: Patches
    joins: Joins
    vents: Vents
    enclosures: int  # its highest label of air

    def look_up(self, points: Floats) -> tuple[Ints, Ints]:
        """The patch within a step of each point, and the air there. Either is -1 for none."""

    def triangles(self, chosen: Bools) -> Floats:
        """(n, 3) corners that cover the chosen patches."""
