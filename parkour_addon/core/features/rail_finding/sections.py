"""Cuts meshes with three sets of parallel planes, and keeps the outlines that a hand could hold.

An outline does not depend on how the surface is divided or wound, nor on what else is in the mesh.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...arrays import Bools, Floats, Ints, components, face_normals, runs
from ...collision.cached import ColliderMesh
from ..rims import LONGEST_EDGE, vertex_numbers

STEP = 0.1  # between the planes: even the shortest rung is cut, however it is turned
_PHASE = 0.3719  # of a step: keeps the planes off the round numbers at which faces are built
_THICKEST = 0.27  # a little over the thickest pipe
_LONGEST_CUT = 0.48  # across a face of the thickest pipe, at the most oblique angle
_FARTHEST = 1e6  # a coordinate beyond this is a stray vertex
_NO_AREA = 1e-10  # twice a triangle's area, below which it has no normal
_FACES_THE_PLANE = 0.9  # the cosine above which a face is a rod's end, and not its side
_WIDEST_OPENING = 0.66  # of an outline's length: half a tube passes, and an angle iron does not
# The mean square of the normals along the axis, as a share of that across it. A ball has more.
_MOST_TAPER = 0.16
_BOARD = 3.0  # an open outline with sides in a higher ratio is only the edge of a board
_CORNERED = 0.89  # of its box's diagonal: a hexagon spans 0.76 of it, and a bevelled square 0.93
# Each rod is taken from the planes that it is most square to. These settle a tie at 45 degrees.
_PREFERENCE = np.array([1.0, 1.013, 0.971])


class Sections(NamedTuple):
    """A row for each outline, measured square to its rod."""

    centre: Floats
    axis: Floats  # of unit length, either way along the rod
    reach: Floats  # how far its faces go on, against the axis and with it
    thickness: Floats  # the diameter, or the longer side
    thinness: Floats  # the shorter side
    radius: Floats  # to its farthest corner
    is_square: Bools
    is_open: Bools  # at its back, or because the plane passes through its end
    collider: Ints

    def rows(self, chosen: Bools | Ints) -> "Sections":
        return Sections._make(each[chosen] for each in self)


def joined(parts: Sequence[Sections]) -> Sections:
    return Sections._make(map(np.concatenate, zip(*parts, strict=True)))


def sections_of(meshes: Sequence[ColliderMesh], size: float) -> Iterator[Sections]:
    """One result for each set of planes that finds any."""
    surface = _Surface(meshes, size)
    for across in range(3):
        cuts = _small_outlines(surface.cut(across))
        if len(cuts.outline):
            found = _measured(cuts, surface)
            yield found.rows((np.abs(found.axis) * _PREFERENCE).argmax(axis=1) == across)


class _Cuts(NamedTuple):
    """A row for each line in which a plane meets a triangle."""

    outline: Ints
    triangle: Ints
    ends: Floats  # (n, 2, 3)
    is_loose: Bools  # (n, 2): no other line goes on from this end


class _Surface:
    """Triangles whose corners are welded within each mesh."""

    def __init__(self, meshes: Sequence[ColliderMesh], size: float) -> None:
        corners = np.concatenate([mesh.vertices[mesh.triangles] for mesh in meshes]) / size
        counts = [len(mesh.triangles) for mesh in meshes]
        colliders = np.repeat([mesh.collider.index for mesh in meshes], counts)
        is_near = (np.abs(corners) < _FARTHEST).all(axis=(1, 2))  # drops NaN too
        places, self.colliders = corners[is_near].reshape(-1, 3), colliders[is_near]
        keys = vertex_numbers(places, 1.0) + np.repeat(self.colliders, 3) * (len(places) + 1)
        _, firsts, numbers = np.unique(keys, return_index=True, return_inverse=True)
        self.vertices, self.triangles = places[firsts], numbers.reshape(-1, 3)
        self.corners = self.vertices[self.triangles]
        normals = face_normals(self.corners)
        self._areas = np.linalg.norm(normals, axis=1)
        self.normals = normals / np.maximum(self._areas, _NO_AREA)[:, None]
        # Each edge is in the column of the corner that it lies opposite to.
        first, second = (np.roll(self.triangles, turn, axis=1) for turn in (1, 2))
        pairs = np.minimum(first, second) * len(firsts) + np.maximum(first, second)
        pairs, edges = np.unique(pairs.ravel(), return_inverse=True)
        self._edges = edges.reshape(-1, 3)
        self._edge_ends = np.stack(np.divmod(pairs, max(len(firsts), 1)), axis=1)

    def cut(self, across: int) -> _Cuts:
        """Leaves out wide faces, so a pipe that is fused with its wall gives an open outline."""
        heights = self.vertices[:, across] / STEP - _PHASE
        layers = np.floor(heights).astype(np.intp)
        is_narrow = self._is_narrow(across)
        is_used = np.zeros(len(self._edge_ends), bool)
        is_used[self._edges[is_narrow]] = True

        # A node is where a plane meets an edge.
        spans = np.sort(layers[self._edge_ends], axis=1)
        counts = (spans[:, 1] - spans[:, 0]) * is_used
        node_base = np.cumsum(counts) - counts - spans[:, 0] - 1
        edge_of, plane_of = runs(spans[:, 0] + 1, counts)

        narrow = np.flatnonzero(is_narrow)
        order = np.argsort(layers[self.triangles[narrow]], axis=1)
        low, middle, high = np.take_along_axis(layers[self.triangles[narrow]], order, 1).T
        upper, whole, lower = np.take_along_axis(self._edges[narrow], order, 1).T
        row, plane = runs(low + 1, high - low)
        crossed = np.stack((whole[row], np.where(plane <= middle[row], lower[row], upper[row])), 1)
        nodes = node_base[crossed] + plane[:, None]

        labels = components(len(edge_of), nodes[:, 0], nodes[:, 1])
        is_loose = np.bincount(nodes.ravel(), minlength=len(labels)) == 1
        by_outline = np.argsort(labels[nodes[:, 0]], kind="stable")
        nodes = nodes[by_outline]
        start, end = np.moveaxis(self._edge_ends[edge_of[nodes]], 2, 0)
        share = (plane_of[nodes] - heights[start]) / (heights[end] - heights[start])
        ends = self.vertices[start] + (self.vertices[end] - self.vertices[start]) * share[..., None]
        return _Cuts(labels[nodes[:, 0]], narrow[row[by_outline]], ends, is_loose[nodes])

    def _is_narrow(self, across: int) -> Bools:
        facing = np.minimum(np.abs(self.normals[:, across]), 1.0)
        extent = np.ptp(self.corners[:, :, across], axis=1)
        is_short = self._areas * np.sqrt(1.0 - facing**2) <= _LONGEST_CUT * extent
        return np.asarray(is_short & (facing < _FACES_THE_PLANE) & (extent < LONGEST_EDGE))


def _grouped(outline: Ints) -> tuple[Ints, Ints]:
    """Of sorted labels: the first row of each, and the number of each row's."""
    is_first = np.diff(outline, prepend=-1) != 0
    return np.flatnonzero(is_first), np.cumsum(is_first) - 1


def _small_outlines(cuts: _Cuts) -> _Cuts:
    """Those that are small enough for a rod, and closed or nearly so."""
    if not len(cuts.outline):
        return cuts
    firsts, group = _grouped(cuts.outline)
    low = np.minimum.reduceat(cuts.ends.min(axis=1), firsts)
    high = np.maximum.reduceat(cuts.ends.max(axis=1), firsts)
    length = np.bincount(group, np.linalg.norm(cuts.ends[:, 1] - cuts.ends[:, 0], axis=1))
    rows, sides = np.nonzero(cuts.is_loose)
    tips, owners = cuts.ends[rows, sides], group[rows]
    gaps = np.linalg.norm(np.diff(tips, axis=0), axis=1) * (np.diff(owners) == 0)
    opening = np.bincount(owners[1:], gaps, len(firsts))
    is_small = (high - low).max(axis=1) < 2 * _LONGEST_CUT
    is_kept = (is_small & (opening < _WIDEST_OPENING * length))[group]
    return _Cuts._make(each[is_kept] for each in cuts)


def _measured(cuts: _Cuts, surface: _Surface) -> Sections:
    firsts, group = _grouped(cuts.outline)
    normals = surface.normals[cuts.triangle]
    lengths = np.linalg.norm(cuts.ends[:, 1] - cuts.ends[:, 0], axis=1)
    weights = (lengths / np.bincount(group, lengths)[group])[:, None]
    centre = np.add.reduceat(cuts.ends.mean(axis=1) * weights, firsts)
    # The axis is the direction that is most nearly square to all the normals.
    moments = np.add.reduceat((normals * weights)[:, :, None] * normals[:, None, :], firsts)
    spreads, directions = np.linalg.eigh(moments)
    axis = directions[:, :, 0]

    def extent(points: Floats, direction: Floats) -> Floats:
        along = np.einsum("nkj,nj->nk", points, direction[group])
        low, high = along.min(axis=1), along.max(axis=1)
        return np.stack((-np.minimum.reduceat(low, firsts), np.maximum.reduceat(high, firsts)), 1)

    # Measuring square to its widest face gives a rectangle's true sides.
    side = np.cross(axis, normals[np.lexsort((-lengths, group))[firsts]])
    side /= np.maximum(np.linalg.norm(side, axis=1), _NO_AREA)[:, None]
    offsets = cuts.ends - centre[group, None]
    sides = np.stack([extent(offsets, each).sum(axis=1) for each in (side, np.cross(axis, side))])
    off_axis = np.linalg.norm(np.cross(offsets, axis[group, None]), axis=2)
    radius = np.maximum.reduceat(off_axis.max(axis=1), firsts)
    is_square = 2 * radius > _CORNERED * np.hypot(*sides)
    thickness = np.where(is_square, sides.max(axis=0), 2 * radius)
    reach = extent(surface.corners[cuts.triangle] - centre[group, None], axis)
    colliders = surface.colliders[cuts.triangle[firsts]]
    is_open = np.logical_or.reduceat(cuts.is_loose.any(axis=1), firsts)
    found = Sections(
        centre, axis, reach, thickness, sides.min(0), radius, is_square, is_open, colliders
    )
    is_an_edge = is_open & (sides.max(axis=0) > _BOARD * sides.min(axis=0))
    is_straight = spreads[:, 0] < _MOST_TAPER * spreads[:, 1]
    return found.rows(is_straight & (thickness < _THICKEST) & ~is_an_edge)
