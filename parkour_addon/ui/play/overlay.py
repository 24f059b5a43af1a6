"""The scanner overlay: the controller's capsule, rays and targets, and the height it measured."""

import math

from mathutils import Vector

from ...core.geometry import FORWARD, RIGHT, UP, right_of
from ...core.sim.runner import Insight
from ..common import props
from ..common.access import window_manager
from ..common.sketch import HEIGHT, TARGET, Label, Pen, Sketch, arc, ball, ring, segments

CAPSULE = Pen((0.35, 0.80, 1.0, 0.75), 1.2)
RAY_MISS = Pen((0.85, 0.85, 0.85, 0.45), 1.0)
RAY_HIT = Pen((1.0, 0.30, 0.22, 0.95), 1.5)
LEADER = HEIGHT._replace(width=1.0)
GOAL = Pen((1.0, 1.0, 1.0, 1.0), 2.5)
GOAL_RIM = Pen((0.05, 0.05, 0.06, 0.8), 5.5)  # keeps it clear on a pale floor

_MARK = 0.25  # the size of marks, as a share of the capsule's radius


def sketch_of(insight: Insight, metres_per_unit: float) -> Sketch:
    mark = insight.radius * _MARK
    lines = {
        CAPSULE: _capsule(insight.position, insight.radius, insight.height),
        RAY_MISS: [end for ray in insight.rays if not ray.hit for end in (ray.start, ray.end)],
        RAY_HIT: [end for ray in insight.rays if ray.hit for end in (ray.start, ray.end)],
        TARGET: [point for target in insight.targets for point in ball(target, mark)],
    }
    labels = []
    obstacle = insight.obstacle
    if obstacle and math.isfinite(obstacle.height):
        # A dimension line, set off to the side so that it is not drawn over the character.
        side = right_of(-obstacle.normal) * insight.radius
        base, edge = obstacle.base, obstacle.edge
        lines[HEIGHT] = [base + side * 3, edge + side * 3]
        lines[LEADER] = [base, base + side * 3.5, edge, edge + side * 3.5]
        labels.append(Label(base.lerp(edge, 0.5) + side * 3, f"{obstacle.height:.2f} m"))
    if insight.verdict:
        labels.append(Label(insight.position + UP * insight.height * 1.25, str(insight.verdict)))
    return Sketch(lines, labels).scaled(1.0 / metres_per_unit)


def goal_marker(goal: Vector, radius: float) -> Sketch:
    """A ring on the ground with a pin in it."""
    points = [goal, goal + UP * radius * 1.5, *ring(goal, radius), *ring(goal, radius * 0.15)]
    return Sketch({GOAL_RIM: points, GOAL: points}, [])


def _capsule(feet: Vector, radius: float, height: float) -> list[Vector]:
    low, high = feet + UP * radius, feet + UP * (height - radius)
    points = ring(low, radius) + ring(high, radius)
    for across in (RIGHT * radius, FORWARD * radius):
        outline = arc(high, across, UP * radius, 0.5) + arc(low, -across, -UP * radius, 0.5)
        points += segments([*outline, outline[0]])
    return points


class ParkourWindowSettings(props.WindowGroup):
    """`WindowManager.parkour`."""

    show_overlay: bool = props.switch(
        "Scanner Overlay",
        "During Play, draw the capsule, the scanner's rays, the targets and the measured height",
    )


def window_settings() -> ParkourWindowSettings:
    return window_manager().parkour  # type: ignore[attr-defined, no-any-return]
