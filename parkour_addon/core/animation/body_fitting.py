"""Refits a built-in clip to a body that is far from the mannequin's shape.

Copied rotations put a round belly into the wall, a big head into the floor and short arms nowhere
near the edge. So the body is moved, leant and bowed by the least that keeps its volumes out of the
clip's scenery with its hands and feet in reach of their spots. The whole clip is solved at once,
by Gauss-Newton steps on a spline, so that the body makes room in good time.
"""

import math
from typing import NamedTuple

import numpy as np
from mathutils import Quaternion, Vector

from ..arrays import Floats
from ..geometry import FORWARD, UP, ZERO, flat
from . import ik
from .clip import Clip, Plant, Surface
from .humanoid import FEET, HANDS, HEAD, HIPS, PARENTS, ROLES, SPINE, Limb
from .limb_colliders import bulk_spheres, end_spheres, trunk_carriers, trunk_spheres
from .pose import Figure, Pose
from .scenery import Scenery, climbs_a_rail, scenery_of
from .skeleton import REFERENCE, Skeleton
from .track import Track

# Lengths are in metres at size 1.
_UNLIKE = 0.1  # a body whose legs or arms differ by more than this from the mannequin's is refitted
_GIVES = 0.015  # flesh gives, and the spheres stand out from the skin
_USUAL_BELLY = 0.115
_LONGEST, _SHORTEST = 0.92, 0.4  # of a limb's length: how far its root may be from its spot
_KNOT_SECONDS, _MOST_KNOTS = 0.07, 18
_MOST_STEPS, _SOLVED = 9, 0.01  # a step of less than this, in metres or radians, is the last
_SAME_POSE = 1e-4  # metres between the hips at the two ends of a loop

# What a metre of each error costs, or a radian of each turn.
_OVERLAP, _OUT_OF_REACH = 10.0, 10.0
_ARM_SHAPE, _LEG_SHAPE, _BRACED_LEG_SHAPE = 1.0, 1.5, 0.2  # of a root, from where the clip has it
_MOVING = {True: 0.02, False: 1.0}  # the whole body, by whether the clip is held by its hands
_TURNING = {HIPS: 0.9, SPINE: 0.9, HEAD: 0.5}
_JERKING = 0.004  # of each m/s² or radian/s² that is added
_LONGEST_STEP = 0.3
_DAMPING = 0.3  # of each step, which keeps it from overshooting a corner

_PIVOTS = tuple(_TURNING)  # each carries the next
_UNKNOWNS = 3 + 2 * len(_PIVOTS)  # a shift, and a turn about X and about Y at each pivot


def _pivots_over(joint: int) -> int:
    return 0 if joint < 0 else _pivots_over(PARENTS[joint]) + (joint in _PIVOTS)


_CARRIED_BY = np.array([_pivots_over(joint) for joint in range(len(ROLES))])


class _Spot(NamedTuple):
    """One plant. Arrays have a row for each sample."""

    limb: Limb
    held: Floats  # 1 during the plant
    weights: list[float]  # the same, with its fades
    ends: Floats  # where the wrist or ankle belongs
    roots: Floats  # where the shoulder or hip would be, if the body were no obstacle
    shape: float  # the cost of leaving that


def needs_fitting(skeleton: Skeleton) -> bool:
    limbs = (HANDS[0], FEET[0])
    extras = (skeleton.limb_length(e) / skeleton.size - REFERENCE.limb_length(e) for e in limbs)
    return skeleton.volumes.is_bulky or any(abs(extra) > _UNLIKE for extra in extras)


def fitted_to_body(clip: Clip, source: Clip, skeleton: Skeleton) -> Clip:
    """`clip` is `source` retargeted to the skeleton."""
    track, made = Track(clip, skeleton), Track(source, REFERENCE)
    scenery = scenery_of(made, skeleton.size)
    if not scenery.has_floor and scenery.tops is None:
        return clip
    plants = [p for p in clip.plants if p.surface is not Surface.WALL or scenery.tops is not None]
    if climbs_a_rail(made):
        plants = [Plant(limb, 0.0, clip.duration, Surface.WALL) for limb in (*HANDS, *FEET)]
    spots = [_spot(plant, track, made, scenery) for plant in plants]
    solver, figures = _Solver(track, scenery, spots), track.figures
    if scenery.tops is not None or solver.overlaps():
        changes = solver.solved([figures[index] for index in solver.samples])
        # The thighs carry part of a belly, so it is measured again once the legs have moved.
        changes = solver.solved([_with_limbs(track, i, changes[i], spots) for i in solver.samples])
        figures = [_with_limbs(track, index, row, spots) for index, row in enumerate(changes)]
    for index, figure in enumerate(figures if scenery.has_floor else ()):
        if figure.positions[HIPS].y < scenery.brink:
            _lift_feet(figure, [spot for spot in spots if spot.weights[index]], index)
    poses = iter(figures)
    return clip.with_poses(lambda _pose, _time: next(poses).pose())


def _spot(plant: Plant, track: Track, made: Track, scenery: Scenery) -> _Spot:
    limb, skeleton, clip = plant.limb, track.skeleton, track.clip
    size, first, last = skeleton.size, track.index(plant.start), track.index(plant.end)
    weights = [clip.planted(plant, time) for time in track.times]
    held = (np.array(weights) >= 1.0).astype(float)
    roots = _array([figure.positions[limb.upper] for figure in track.figures])
    if limb.is_leg and plant.surface is not Surface.WALL:
        shift = np.array(
            ZERO if scenery.tops is None else _step_shift(plant, track, made, scenery.tops.min())
        )
        ends = _array([figure.positions[limb.end] for figure in track.figures])
        return _Spot(limb, held, weights, ends + shift, roots + shift, _LEG_SHAPE)
    planted = made.figures[first : last + 1]
    nearest = np.clip(np.arange(len(weights)), first, last) - first
    offsets = _array([f.rotations[limb.end] @ skeleton.contact_offset(limb) for f in planted])
    if scenery.tops is None:
        ends = (np.array(flat(track.arrival(plant))) - offsets)[nearest]
    else:
        ends = (_array([f.contact_point(limb) for f in planted]) * size - offsets)[nearest]
        spans = _array([f.positions[limb.upper] - f.positions[limb.end] for f in planted])
        roots = ends + spans[nearest] * (skeleton.limb_length(limb) / REFERENCE.limb_length(limb))
    return _Spot(limb, held, weights, ends, roots, _BRACED_LEG_SHAPE if limb.is_leg else _ARM_SHAPE)


def _step_shift(plant: Plant, track: Track, made: Track, top: float) -> Vector:
    """Strides grow with the legs, but the obstacle grows with the whole body."""
    skeleton = track.skeleton
    shift = made.arrival(plant) * skeleton.size - track.arrival(plant)
    if made.arrival(plant).z * skeleton.size < top - skeleton.leg_length / 2:
        belly = max((s.centre.y + s.radius for s in skeleton.volumes.trunk), default=0.0)
        extra = max(0.0, belly - _USUAL_BELLY * skeleton.size)
        shift += FORWARD * math.copysign(extra, made.arrival(plant).y)
    return Vector((0.0, shift.y, shift.z))


def _array(vectors: list[Vector]) -> Floats:
    return np.array([vector[:] for vector in vectors])


def _with_limbs(track: Track, index: int, change: Floats, spots: list[_Spot]) -> Figure:
    played = track.figures[index]
    figure = _changed(played, track.clip.sample(track.times[index]), change)
    for limb in dict.fromkeys(spot.limb for spot in spots):
        own = [spot for spot in spots if spot.limb is limb and spot.weights[index]]
        if total := sum(spot.weights[index] for spot in own):
            end = sum((Vector(s.ends[index]) * (s.weights[index] / total) for s in own), ZERO)
            share = min(total, 1.0)
            turn = figure.rotations[limb.end].slerp(played.rotations[limb.end], share)
            ik.turn_end(figure, limb, turn)
            ik.reach(figure, limb, figure.positions[limb.end].lerp(end, share))
    return figure


def _changed(figure: Figure, pose: Pose, change: Floats) -> Figure:
    rotations = list(pose.rotations)
    for pivot, (x, y) in zip(_PIVOTS, change[3:].reshape(-1, 2), strict=True):
        turned = Quaternion(Vector((x, y, 0.0))) @ figure.rotations[pivot]
        parent = PARENTS[pivot]
        rotations[pivot] = figure.rotations[parent].conjugated() @ turned if parent >= 0 else turned
    return Figure(
        figure.skeleton, Pose(pose.hips + Vector(change[:3].tolist()), (*rotations,), pose.curls)
    )


def _lift_feet(figure: Figure, spots: list[_Spot], index: int) -> None:
    """A big boot on a short leg would plough the floor as it swings."""
    for foot in FEET:
        free = 1.0 - max((spot.held[index] for spot in spots if spot.limb is foot), default=0.0)
        spheres = end_spheres(figure, foot) + bulk_spheres(figure, foot)
        depth = max(radius - at.z for at, radius in spheres) - _GIVES * figure.skeleton.size
        if depth * free > 0.0:
            ik.reach(figure, foot, figure.positions[foot.end] + UP * depth)


class _Solver:
    """Its arrays have a row for each of `samples`."""

    def __init__(self, track: Track, scenery: Scenery, spots: list[_Spot]) -> None:
        self._skeleton, self._size = track.skeleton, track.skeleton.size
        is_loop = (track.hips[0] - track.hips[-1]).length < _SAME_POSE
        self._curves, bends = _spline(track.times, is_loop)
        count = self._curves.shape[1]
        self.samples = rows = np.linspace(0, track.last, count * 2).round().astype(int)
        self._figures, self._basis = [track.figures[row] for row in rows], self._curves[rows]
        self._spots = [
            s._replace(held=s.held[rows], ends=s.ends[rows], roots=s.roots[rows]) for s in spots
        ]
        self._scenery = (
            scenery if scenery.tops is None else scenery._replace(tops=scenery.tops[rows])
        )
        self._pivots = np.stack([_array([f.positions[j] for f in self._figures]) for j in _PIVOTS])
        carriers = [*trunk_carriers(track.skeleton), *(spot.limb.upper for spot in spots)]
        self._carried_by = _CARRIED_BY[carriers]
        self._radii = np.array([radius for _, radius in trunk_spheres(track.figures[0])])
        self._radii -= _GIVES * self._size
        costs = [_MOVING[scenery.tops is not None]] * 3 + [*np.repeat([*_TURNING.values()], 2)]
        self._costs = np.square(costs)
        self._smoothing = np.kron(bends[rows].T @ bends[rows] * _JERKING**2, np.eye(_UNKNOWNS))
        self._scales = np.array([self._size] * 3 + [1.0] * (_UNKNOWNS - 3))
        self._knots = np.zeros((count, _UNKNOWNS))  # their shifts are at size 1

    def overlaps(self) -> bool:
        spheres = self._points(self._figures)[:, : len(self._radii)]
        return any((away < self._radii).any() for away, _ in self._scenery.distances(spheres))

    def solved(self, figures: list[Figure]) -> Floats:
        """The changes to every pose of the clip. `figures` have those that were found so far."""
        changes = self._basis @ self._knots * self._scales
        points = self._points(figures) - changes[:, None, :3]
        for order in range(len(_PIVOTS)):  # back to where they are with no changes
            turns, carried = -changes[:, 3 + 2 * order : 5 + 2 * order], self._carried_by > order
            points[:, carried] = _turned(points[:, carried], self._pivots[order], turns)
        if self._scenery.tops is not None and not changes.any():
            self._step(points, is_placing=True)
        for _ in range(_MOST_STEPS):
            if self._step(points, is_placing=False) < _SOLVED:
                break
        solution: Floats = self._curves @ self._knots * self._scales
        return solution

    def _step(self, points: Floats, is_placing: bool) -> float:
        """Gives its length. `is_placing` only carries the body to its spots, through anything."""
        basis, now = self._basis, self._basis @ self._knots
        errors, slopes = self._errors(points, now * self._scales, is_placing)
        damping = 0.0 if is_placing else _DAMPING**2
        hessians = slopes.transpose(0, 2, 1) @ slopes + np.diag(self._costs + damping)
        gradients = np.einsum("nei,ne->ni", slopes, errors) + self._costs * now
        hessian = np.tensordot(basis[:, :, None] * basis[:, None, :], hessians, (0, 0))
        matrix = hessian.transpose(0, 2, 1, 3).reshape(self._smoothing.shape) + self._smoothing
        gradient = (basis.T @ gradients).ravel() + self._smoothing @ self._knots.ravel()
        step = np.linalg.solve(matrix, gradient).reshape(self._knots.shape)
        # The slopes hold only for small turns.
        step /= 1.0 if is_placing else max(1.0, np.abs(basis @ step).max() / _LONGEST_STEP)
        self._knots -= step
        return float(np.abs(basis @ step).max())

    def _points(self, figures: list[Figure]) -> Floats:
        """The spheres' centres, and then the root of each spot's limb."""
        roots = [spot.limb.upper for spot in self._spots]
        rows = (
            [at for at, _ in trunk_spheres(f)] + [f.positions[j] for j in roots] for f in figures
        )
        return np.stack([_array(row) for row in rows])

    def _moved(self, points: Floats, changes: Floats) -> tuple[Floats, Floats]:
        """The points and the pivots."""
        count = points.shape[1]
        both = np.concatenate([points, self._pivots.transpose(1, 0, 2)], axis=1)
        carried_by = np.concatenate([self._carried_by, _CARRIED_BY[list(_PIVOTS)]])
        for order in reversed(range(len(_PIVOTS))):
            turns, carried = changes[:, 3 + 2 * order : 5 + 2 * order], carried_by > order
            both[:, carried] = _turned(both[:, carried], self._pivots[order], turns)
        both += changes[:, None, :3]
        return both[:, :count], both[:, count:]

    def _errors(self, points: Floats, changes: Floats, is_placing: bool) -> tuple[Floats, Floats]:
        """Each error, and its slope along each unknown."""
        points, pivots = self._moved(points, changes)
        spheres = np.arange(len(self._radii))
        terms = []  # the points, their errors, the directions in which those grow, and their costs
        for away, normals in () if is_placing else self._scenery.distances(points[:, spheres]):
            terms.append((spheres, away - self._radii, normals, _OVERLAP * (away < self._radii)))
        for point, spot in enumerate(self._spots, len(spheres)):
            root, held = points[:, point], spot.held[:, None]
            axes = np.broadcast_to(np.eye(3), (len(root), 3, 3))
            terms.append((np.full(3, point), root - spot.roots, axes, held * spot.shape))
            length, limb = self._skeleton.limb_length(spot.limb), root - spot.ends
            reach = np.linalg.norm(limb, axis=1, keepdims=True)
            shortest = 0.0 if spot.limb.is_leg else length * _SHORTEST
            miss = reach - np.clip(reach, shortest, length * _LONGEST)
            cost = held * (miss != 0.0) * _OUT_OF_REACH * min(spot.shape, 1.0) * (not is_placing)
            terms.append((np.full(1, point), miss, (limb / reach)[:, None], cost))
        which = np.concatenate([term[0] for term in terms])
        errors = np.concatenate([error * cost for _, error, _, cost in terms], axis=1)
        ways = np.concatenate([way * cost[..., None] for _, _, way, cost in terms], axis=1)
        slopes = [ways]
        for order in range(len(_PIVOTS)):
            levers = (points[:, which] - pivots[:, order, None]) / self._size
            is_carried = (self._carried_by[which] > order)[:, None] * (not is_placing)
            slopes.append(np.cross(levers, ways)[..., :2] * is_carried)
        return errors / self._size, np.concatenate(slopes, axis=2)


def _turned(points: Floats, pivots: Floats, turns: Floats) -> Floats:
    """By Rodrigues' formula. `turns` are the X and Y of each sample's rotation vector."""
    vectors = np.pad(turns, ((0, 0), (0, 1)))[:, None]
    angles = np.linalg.norm(vectors, axis=2, keepdims=True)
    across = np.cross(vectors, points - pivots[:, None])
    inwards = np.cross(vectors, across) * np.sinc(angles / math.tau) ** 2 / 2
    turned: Floats = points + across * np.sinc(angles / math.pi) + inwards
    return turned


def _spline(times: list[float], is_loop: bool) -> tuple[Floats, Floats]:
    """How much each knot of a cubic B-spline adds to each sample, and to its second derivative."""
    spans = min(max(4, round(times[-1] / _KNOT_SECONDS)), _MOST_KNOTS)
    seconds = times[-1] / spans
    apart = np.abs(np.array(times)[:, None] / seconds - np.arange(-1, spans + 2))
    outer, inner = np.maximum(2.0 - apart, 0.0), np.maximum(1.0 - apart, 0.0)
    knots = np.eye(spans)[np.arange(spans + 3) % spans] if is_loop else np.eye(spans + 3)
    return (outer**3 - 4 * inner**3) / 6 @ knots, (outer - 4 * inner) / seconds**2 @ knots
