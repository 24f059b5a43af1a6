"""A network in which some points are on moving colliders, and are wherever those are now."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from mathutils import Vector

from ..collision.protocol import Collider, World
from ..geometry import flat
from .network import ClimbPoint, Network


class CarriedNetwork(Network):
    def __init__(self, read: Network, carriers: Sequence[Collider | None], world: World) -> None:
        """`read` has its points where they were when the colliders were read."""
        pairs = zip(read.points, carriers, strict=True)
        super().__init__([point._replace(carrier=carrier) for point, carrier in pairs], read.links)
        self._world = world
        members: dict[Collider | None, list[int]] = defaultdict(list)
        for index, carrier in enumerate(carriers):
            members[carrier].append(index)
        self._groups = [
            (carrier, indices, Network([read.points[index] for index in indices]))
            for carrier, indices in members.items()
        ]
        self.points = _PresentPoints(self.points, world)

    def near(self, position: Vector, radius: float) -> list[int]:
        found: list[int] = []
        for carrier, indices, group in self._groups:
            moved = self._world.displacement(carrier) if carrier else None
            centre = position if moved is None else moved.inverted_safe() @ position
            found += [indices[each] for each in group.near(centre, radius)]
        return sorted(
            found, key=lambda each: ((self.points[each].position - position).length, each)
        )


class _PresentPoints(Sequence[ClimbPoint]):
    """Each is moved when it is asked for, so that a step does not pay for them all."""

    def __init__(self, read: Sequence[ClimbPoint], world: World) -> None:
        self._read, self._world = read, world

    def __len__(self) -> int:
        return len(self._read)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        point = self._read[index]
        moved = self._world.displacement(point.carrier) if point.carrier else None
        if moved is None:
            return point
        normal = flat(moved.to_quaternion() @ point.normal)
        return point._replace(
            position=moved @ point.position,
            normal=normal.normalized() if normal.length > 1e-3 else point.normal,
        )
