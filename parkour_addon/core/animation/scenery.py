"""What a built-in clip was made on, as its plants show it: a floor, and a block that faces -Y."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from .clip import Surface
from .humanoid import HANDS, HEAD
from .track import Track

# Metres on the reference figure.
_UNDER_THE_FLOOR = 0.15  # a clip whose feet go lower than this hangs from its origin
_BEFORE_THE_LANDING = 0.8  # where an obstacle that is crossed ends
_FAR = 1e3
_LOWEST_BLOCK = _SHORTEST_REACH = 0.1
# A hold may have more wall above it. That is ruled out as the head rises past the hands.
_HEAD_PASSES, _WALL_ABOVE = (-0.2, 0.2), 1.5


class Scenery(NamedTuple):
    has_floor: bool  # at z = 0
    tops: Floats | None = None  # the block's height at each sample, if there is one
    face: float = 0.0  # its Y
    back: float = math.inf
    brink: float = math.inf  # the Y at which the floor ends

    def distances(self, points: Floats) -> list[tuple[Floats, Floats]]:
        """For the floor and the block: how far outside each sample's points are, and which way."""
        found = []
        if self.has_floor:
            heights = np.where(points[..., 1] < self.brink, points[..., 2], _FAR)
            found.append((heights, np.broadcast_to((0.0, 0.0, 1.0), points.shape)))
        if self.tops is not None:
            y, above = points[..., 1], points[..., 2] - self.tops[:, None]
            beside = np.maximum(self.face - y, y - self.back)
            side = np.where(y > (self.face + self.back) / 2, 1.0, -1.0)
            is_inside = (beside <= 0.0) & (above <= 0.0)
            out = np.where(is_inside, beside > above, np.maximum(beside, 0.0))
            up = np.where(is_inside, beside <= above, np.maximum(above, 0.0))
            length = np.hypot(out, up)
            normals = np.stack([np.zeros_like(y), out * side / length, up / length], axis=-1)
            found.append((np.where(is_inside, np.maximum(beside, above), length), normals))
        return found


def climbs_a_rail(track: Track) -> bool:
    """Such a loop hangs from its origin and has no plants, since the rungs place its limbs."""
    heights = [point.z for point in track.contacts[HANDS[0].name]]
    is_hung = max(track.lowest) < -_UNDER_THE_FLOOR and not track.clip.plants
    return is_hung and max(heights) - min(heights) > _SHORTEST_REACH


def scenery_of(track: Track, size: float) -> Scenery:
    """`track` is on the reference figure, and the scenery is for one of this size."""

    if climbs_a_rail(track):
        return Scenery(has_floor=False, tops=np.full(len(track.times), _WALL_ABOVE * 2 * size))

    def spots(surface: Surface, is_leg: bool) -> Floats:
        plants = (p for p in track.clip.plants if (p.surface, p.limb.is_leg) == (surface, is_leg))
        return np.array([track.arrival(plant)[:] for plant in plants]).reshape(-1, 3)

    if not len(hands := spots(Surface.TOP, is_leg=False)):
        return Scenery(has_floor=min(track.lowest) > -_UNDER_THE_FLOOR)
    top, landings = hands[:, 2].max(), spots(Surface.LANDING, is_leg=True)
    on_walls = (plant for plant in track.clip.plants if plant.surface is Surface.WALL)
    walls = [(track.arrival(p).y, track.hips[track.index(p.start)].y) for p in on_walls]
    face = next((wall for wall, hips in walls if hips < wall), 0.0)
    far_faces = [wall for wall, hips in walls if hips > wall]
    far_faces += [max(y - _BEFORE_THE_LANDING, hands[:, 1].max()) for y in landings[:, 1]]
    heads = np.array([figure.positions[HEAD].z for figure in track.figures]) - top
    tops = top + np.interp(heads, _HEAD_PASSES, (_WALL_ABOVE * (not far_faces), 0.0))
    has_floor = bool((spots(Surface.FLOOR, is_leg=True)[:, 2] < top - _LOWEST_BLOCK).any())
    back = min(far_faces, default=math.inf) * size
    return Scenery(has_floor, tops * size, face * size, back, math.inf if len(landings) else back)
