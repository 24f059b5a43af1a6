"""Sets a preview up: on a move's own fixture, or before an obstacle of the real level."""

from collections.abc import Iterator
from typing import NamedTuple

from mathutils import Vector

from ...collision.cached import CachedWorld
from ...collision.protocol import Hit, World
from ...errors import ParkourError
from ...features.network import Network
from ...geometry import DOWN, UP, Placement, at_height, flat, heading, yaw_rotation
from ...sim.fixture import Box, Fixture, Pace, rods
from ...sim.settings import Settings

_RAY_HEIGHTS = (0.5, 0.2, 0.75, 0.9, 0.97)  # shares of the obstacle's height
_MOST_SURFACES = 200  # that a ray passes on its way to the obstacle
_PAST_A_SURFACE = 1e-3  # metres
_FLATTEST_SIDE = 0.7  # the upward part of a normal
# Metres at size 1.
_FLOOR = 50.0  # how far a fixture's floor reaches each way
_THICKEST_BAR = 0.1  # a block this low is a hold or a rung
_OVER_THE_FACE, _DEEPEST_GROUND = 0.05, 10.0  # where the ground before an obstacle is looked for


class PreviewLevel(NamedTuple):
    """In world space, in metres."""

    world: World
    fixture: Fixture  # its start, facing, mark and goal, and its inputs
    network: Network | None = None
    boxes: tuple[Box, ...] = ()  # of a preview obstacle, without its floor
    holds: tuple[Box, ...] = ()  # and without these, the bars on its wall

    @property
    def handle(self) -> tuple[Vector, Vector] | None:
        return self.fixture.handle


def placed(fixture: Fixture, placement: Placement, size: float) -> PreviewLevel:
    """On a floor through `placement`, and ahead of it."""

    def to_world(point: Vector) -> Vector:
        return placement.to_world(point * size)

    turn, handle = yaw_rotation(placement.yaw), fixture.handle
    bars = [block for block in fixture.blocks if block.up[1] - block.up[0] <= _THICKEST_BAR]
    rails = [] if bars else fixture.placed_rails(placement, size)
    bare = [rod for rail in rails for rod in rods(rail)]
    return PreviewLevel(
        CachedWorld(fixture.meshes(placement, size, _FLOOR)),
        fixture._replace(
            start=to_world(fixture.start),
            facing=turn @ fixture.facing,
            mark=fixture.mark and to_world(fixture.mark),
            goal=fixture.goal and to_world(fixture.goal),
            handle=handle and (to_world(handle[0]), turn @ handle[1]),
        ),
        fixture.network(placement, size),
        tuple(block.corners(placement, size) for block in fixture.blocks if block not in bars),
        (*(block.corners(placement, size) for block in bars), *bare),
    )


def run_up_to(
    world: World,
    name: str,
    corners: list[Vector],
    character: Placement,
    settings: Settings,
    pace: Pace,
) -> PreviewLevel:
    """To the side that the character faces, or else the side towards it. `corners` bound it."""
    face, size = next(_sides(world, name, corners, character), None), settings.size
    if face is None:
        raise ParkourError(
            f"{name} has no solid side towards the character. Select an obstacle that collides."
        )
    outward = flat(face.normal).normalized()
    start = face.point + outward * (pace.run_up * size)
    ground = world.ray(start + UP * (_OVER_THE_FACE * size), DOWN, _DEEPEST_GROUND * size)
    if ground is None:
        raise ParkourError(f"There is no ground before {name}. Add some, or approach Standing.")
    run_up = Fixture(
        start=ground.point,
        facing=-outward,
        lead_in=pace.inputs,
        cue=pace.inputs._replace(jump=True),
        mark=face.point + outward * settings.scan_reach,
    )
    return PreviewLevel(world, run_up)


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
                if hit.collider.name == name and abs(hit.normal.z) < _FLATTEST_SIDE:
                    yield hit
                origin = hit.point + direction * _PAST_A_SURFACE
