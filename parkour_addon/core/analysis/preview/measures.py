"""Holds a preview run to the motion limits, and finds the heights at which it keeps them."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from mathutils import Vector

from ...animation.humanoid import HEAD, HIPS, LIMBS, ROLES, UPPER_CHEST
from ...animation.level_solid import LevelSolid
from ...animation.limb_colliders import bend_radius, end_spheres
from ...animation.pose import Figure
from ...errors import ParkourError
from ...geometry import UP, ZERO, Placement, yaw_of, yaw_rotation
from ...sim.actions import Band
from ...sim.inputs import STEP
from ...sim.mode import AIR
from .run import PreviewRun

_Sample = tuple[float, int, str]  # a value, its step and the part of the body
# Metres at size 1.
_TRUNK_RADIUS = 0.1
_SKULL_RISE = 0.09  # from the head joint to the middle of the skull
_OVER_A_RUNG = 0.1  # metres at size 1
_NEAR = 0.3  # a part of the body any further from the level is not measured

_SPACING = 0.1  # at size 1
_PRECISION = 0.03


class Limit(NamedTuple):
    label: str
    most: float  # at size 1
    unit: str


MISS = Limit("Miss", 0.01, "m")
SLIDE = Limit("Slide", 0.02, "m")
PENETRATION = Limit("Penetration", 0.03, "m")
JOINT_TURN = Limit("Joint Turn", 1600.0, "°/s")
JOINT_SPEED = Limit("Joint Speed", 16.0, "m/s")
HIPS_SPEED = Limit("Hips Speed", 8.0, "m/s")
BEND = Limit("Bend", 155.0, "°")
FLOAT = Limit("Float", 1.25, "m")  # about what a champion high jumper's hips rise in the air


class Measure(NamedTuple):
    """The worst value of a preview run."""

    limit: Limit
    allowed: float  # for this character's size
    value: float
    step: int
    part: str

    @property
    def is_broken(self) -> bool:
        return self.value > self.allowed


def measure(run: PreviewRun) -> tuple[Measure, ...]:
    skeleton, size = run.character.skeleton, run.character.settings.size
    figures = [
        Figure(skeleton, frame.pose.placed(frame.position, yaw_rotation(yaw_of(frame.facing))))
        for frame in run.frames
    ]
    limb_joints = [joint for limb in LIMBS.values() for joint in range(limb.upper, limb.end + 1)]
    samples = {
        MISS: _misses(run, figures),
        SLIDE: _slides(run, figures),
        PENETRATION: _depths(run, figures),
        JOINT_TURN: _turns(run),
        JOINT_SPEED: _speeds(run, figures, limb_joints),
        HIPS_SPEED: _speeds(run, figures, [HIPS]),
        BEND: _bends(figures),
        FLOAT: _rises(run, figures),
    }
    return tuple(
        Measure(
            limit,
            limit.most * (size if limit.unit.startswith("m") else 1.0),
            *max((s for s in found if s[1] > run.entry), default=(0.0, run.entry, "")),
        )
        for limit, found in samples.items()
    )


def _misses(run: PreviewRun, figures: Sequence[Figure]) -> Iterator[_Sample]:
    """Of planted limbs from their spots, and of any other limb as its window ends."""
    pinned = set()
    for step, frame in enumerate(run.frames):
        for limb, target in frame.contacts if run.character.settings.use_ik else ():
            pinned.add((limb, step))
            yield (figures[step].contact_point(LIMBS[limb]) - target).length, step, limb
    for limb, step, target, weights in run.arrivals:
        if (limb, step) in pinned:
            continue
        miss = figures[step].contact_point(LIMBS[limb]) - target
        yield (run.placement.direction_to_local(miss) * weights).length, step, limb


def _slides(run: PreviewRun, figures: Sequence[Figure]) -> Iterator[_Sample]:
    planted: dict[str, Vector] = {}
    for step, frame in enumerate(run.frames):
        now = {limb: figures[step].contact_point(LIMBS[limb]) for limb, _ in frame.contacts}
        planted = {limb: planted.get(limb, point) for limb, point in now.items()}
        for limb, point in now.items():
            yield (point - planted[limb]).length, step, limb


def _depths(run: PreviewRun, figures: Sequence[Figure]) -> Iterator[_Sample]:
    world, size = run.world.trees, run.character.settings.size
    solid = LevelSolid(world, Placement(ZERO, 0.0), size)
    for step, figure in enumerate(figures[run.entry :], run.entry):
        for part, centre, radius, root in _limb_colliders(figure):
            if touch := world.nearest(centre, _NEAR * size):
                distance = (touch.point - centre).length
                solid.start_at(root)
                is_inside = solid.probe(centre)[1]
                if is_inside:  # fingers round a rung are hidden behind it, but in view from above
                    solid.start_at(root)
                    if not solid.probe(above := centre + UP * (_OVER_A_RUNG * size))[1]:
                        solid.start_at(above)
                        is_inside = solid.probe(centre)[1]
                yield max(0.0, radius + (distance if is_inside else -distance)), step, part


def _limb_colliders(figure: Figure) -> Iterator[tuple[str, Vector, float, Vector]]:
    """Spheres, each with a point of the body from which it can be seen unless it is buried."""
    joints, size = figure.positions, figure.skeleton.size
    skull = joints[HEAD] + figure.rotations[HEAD] @ (UP * (_SKULL_RISE * size))
    yield "head", skull, _TRUNK_RADIUS * size, joints[HIPS]
    yield "chest", joints[UPPER_CHEST], _TRUNK_RADIUS * size, skull
    yield "hips", joints[HIPS], _TRUNK_RADIUS * size, skull
    for limb in LIMBS.values():
        root, middle, end = joints[limb.upper : limb.end + 1]
        for centre in (root.lerp(middle, 0.5), middle, middle.lerp(end, 0.5)):
            yield ROLES[limb.upper + 1], centre, bend_radius(figure, limb), root
        for centre, radius in end_spheres(figure, limb):
            yield limb.name, centre, radius, root


def _turns(run: PreviewRun) -> Iterator[_Sample]:
    for step, (before, after) in enumerate(pairwise(run.frames), start=1):
        turns = zip(ROLES, before.pose.rotations, after.pose.rotations, strict=True)
        cosine, role = min((abs(old.dot(new)), role) for role, old, new in turns)
        yield math.degrees(2.0 * math.acos(min(1.0, cosine))) / STEP, step, role


def _speeds(run: PreviewRun, figures: Sequence[Figure], joints: Sequence[int]) -> Iterator[_Sample]:
    for step, (before, after) in enumerate(pairwise(figures), start=1):
        frame = run.frames[step]
        if frame.state != AIR and "land" not in frame.events:
            for joint in joints:
                travel = after.positions[joint] - before.positions[joint]
                yield travel.length / STEP, step, ROLES[joint]


def _rises(run: PreviewRun, figures: Sequence[Figure]) -> Iterator[_Sample]:
    """Of the hips since a limb last touched. A jump's height is the character's own setting."""
    if not run.character.moves[run.action.trigger].meets_obstacles:
        return
    lowest = math.inf
    for step, (frame, figure) in enumerate(zip(run.frames, figures, strict=True)):
        height, is_own = figure.positions[HIPS].z, frame.action == run.action.name
        lowest = min(lowest, height) if is_own and not frame.contacts else height
        yield height - lowest, step, ROLES[HIPS]


def _bends(figures: Sequence[Figure]) -> Iterator[_Sample]:
    for step, figure in enumerate(figures):
        for limb in LIMBS.values():
            root, middle, end = figure.positions[limb.upper : limb.end + 1]
            bend = math.degrees((middle - root).angle(end - middle, 0.0))
            yield bend, step, ROLES[limb.upper + 1]


class Coverage:
    """One try takes a moment, so they are made one at a time, with `advance`."""

    def __init__(
        self, run_at: Callable[[float], PreviewRun], limits: Band, also: Iterable[float] = ()
    ) -> None:
        self._run_at = run_at
        steps = range(math.ceil(limits.low / _SPACING), math.floor(limits.high / _SPACING) + 1)
        wanted = (*limits, *also, *(step * _SPACING for step in steps))
        self._waiting = sorted({round(height, 2) for height in wanted if limits.holds(height)})
        self._passes: dict[float, bool] = {}

    @property
    def is_done(self) -> bool:
        return not self._waiting

    @property
    def progress(self) -> float:
        return len(self._passes) / max(1, len(self._passes) + len(self._waiting))

    @property
    def bands(self) -> list[Band]:
        """Each runs from one height that passed to another, with no failure between."""
        runs = groupby(sorted(self._passes), key=self._passes.__getitem__)
        passed = (list(heights) for passes, heights in runs if passes)
        return [Band(heights[0], heights[-1]) for heights in passed]

    def advance(self) -> None:
        height = self._waiting.pop(0)
        try:
            measures = measure(self._run_at(height))
            self._passes[height] = not any(each.is_broken for each in measures)
        except ParkourError:
            self._passes[height] = False
        if not self._waiting:
            self._waiting = [
                round((low + high) / 2, 2)
                for low, high in pairwise(sorted(self._passes))
                if self._passes[low] != self._passes[high] and high - low > _PRECISION + 1e-6
            ]
