"""The error that says where a route ends short of its goal, and why."""

from mathutils import Vector

from ...core.errors import ParkourError
from ...core.navigation.routing import Blocked
from ...core.refusal import Refusal


class NoRoute(ParkourError):
    """Positions are in Blender units; the refusal's measurements are in metres and degrees."""

    closest: Vector  # the point nearest to the goal that can be reached
    path: tuple[Vector, ...]  # from the start to `closest`
    obstacle: str | None  # the name of the object or climb point that stops it there
    obstacle_position: Vector | None
    refusal: Refusal | None
    reason: str  # the obstacle and its refusal, as one phrase

    def __init__(self, blocked: Blocked, metres_per_unit: float) -> None:
        target, found = blocked.target, blocked.obstruction
        self.path = tuple(each / metres_per_unit for each in blocked.path)
        self.closest = self.path[-1]
        self.refusal = found.refusal if found else None
        self.obstacle = found.refusal.obstacle if found else None
        self.obstacle_position = found.position / metres_per_unit if found else None
        self.reason = blocked.reason
        short = (target.position - blocked.path[-1]).length
        where = ", ".join(f"{round(value, 1) + 0.0:g}" for value in self.closest[:])
        remedy = "Move it" if target.place is None else "Move it, or change the level there"
        super().__init__(
            f"There is no route to {target.name}. {self.reason}. The closest point is ({where}), "
            f"{short:.1f} m short. {remedy}."
        )
