"""Finds where to start, to meet a real obstacle head on."""

from collections.abc import Iterator

from mathutils import Vector

from ...collision.protocol import Hit, World
from ...errors import ParkourError
from ...geometry import DOWN, UP, Placement, at_height, flat, heading
from .fixtures import Pace, Setting

_RAY_HEIGHTS = (0.5, 0.2, 0.75, 0.9, 0.97)  # shares of the obstacle's height
_MOST_SURFACES = 200


def run_up_to(
    world: World, name: str, corners: list[Vector], character: Placement, size: float, pace: Pace
) -> Setting:
    """To the side that the character faces, or else the side towards it. `corners` bound it."""
    face = next(_sides(world, name, corners, character), None)
    if face is None:
        raise ParkourError(
            f"{name} has no solid side towards the character. Select an obstacle that collides."
        )
    outward = flat(face.normal).normalized()
    start = face.point + outward * (pace.run_up * size)
    ground = world.ray(start + UP * (0.05 * size), DOWN, 10.0 * size)
    if ground is None:
        raise ParkourError(f"There is no ground before {name}. Add some, or approach Standing.")
    cue = pace.inputs._replace(jump=True)
    return Setting(world, ground.point, -outward, pace.inputs, cue, mark=face.point)


def _sides(world: World, name: str, corners: list[Vector], character: Placement) -> Iterator[Hit]:
    centre = sum(corners, Vector()) / len(corners)
    low, high = min(corner.z for corner in corners), max(corner.z for corner in corners)
    reach = max((corner - character.origin).length for corner in corners)
    for direction in (heading(character.yaw), flat(centre - character.origin).normalized()):
        for share in _RAY_HEIGHTS:
            origin = at_height(character.origin, low + (high - low) * share)
            for _ in range(_MOST_SURFACES):
                if (hit := world.ray(origin, direction, reach)) is None:
                    break
                if hit.collider.name == name and abs(hit.normal.z) < 0.7:
                    yield hit
                origin = hit.point + direction * 1e-3
