"""Finds the moving collider that each climb point goes with."""

from ...core.collision.protocol import Collider
from ...core.features.carried import CarriedNetwork
from ...core.features.network import ClimbPoint
from ..level.movement import can_move
from ..level.reading import Level
from .reading import Owner, SceneNetwork

# At size 1: how far from a collider its point may be, with no parent and with a moving one.
_ON_IT, _WITH_IT = 0.06, 2.0


def on_their_carriers(climbing: SceneNetwork, level: Level, size: float) -> SceneNetwork:
    """Ask before the colliders have left the frame on which both were read."""
    if not level.trees.has_movers:
        return climbing
    pairs = zip(climbing.network.points, climbing.owners, strict=True)
    carriers = [_carrier(point, owner, level, size) for point, owner in pairs]
    if not any(carriers):
        return climbing
    return climbing._replace(network=CarriedNetwork(climbing.network, carriers, level.trees))


def _carrier(point: ClimbPoint, owner: Owner, level: Level, size: float) -> Collider | None:
    trees, empty = level.trees, owner.empty()
    parent = empty.parent if empty else None
    instancer = level.scene.objects.get(owner.instancer) if owner.instancer else None
    holders = [each for each in (instancer, parent) if each is not None]
    if not holders:
        touch = trees.nearest(point.position, _ON_IT * size)
        return touch.collider if touch and trees.displacement(touch.collider) is not None else None
    if not any(map(can_move, holders)):
        return None
    touches = trees.overlap(point.position, _WITH_IT * size)
    nearest = min(
        (each for each in touches if trees.displacement(each.collider) is not None),
        key=lambda each: (
            level.owners[each.collider.index] != holders[0],
            (each.point - point.position).length,
        ),
        default=None,
    )
    return nearest.collider if nearest else None
