"""How deep the evaluated skin is in a level whose meshes may be open, concave or overlapping.

It uses none of the add-on's collision. A way leads from the root bone along the bones to each
vertex, and counts the faces that it crosses: one up for a front and one down for a back. Most of
the skin has the same count, which is that of the open air. Any other vertex is inside, and its
depth is the shortest straight way back to the open air, so a buried face is no way out.
"""

import bpy
import numpy as np

DEEPEST = 0.5  # metres: a way out is sought no further, and a deeper vertex counts as this deep
_COINCIDENT = 1e-4  # metres: faces with a thinner gap between them have no air there
_ENOUGH = 5e-4  # metres: the depth is found this closely
# Ways start a little off the round coordinates on which a level's edges tend to lie.
_NUDGE = np.array((1.3e-6, 2.9e-6, 0.7e-6))


def _directions(count=200):
    """Spread evenly over a sphere."""
    heights = np.linspace(-1, 1, count + 2)[1:-1]
    turns, rings = np.arange(count) * np.pi * (3 - 5**0.5), np.sqrt(1 - heights**2)
    return np.stack([rings * np.cos(turns), rings * np.sin(turns), heights], axis=1)


_DIRECTIONS = _directions()


def world_points(obj):
    obj = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    points = np.empty(len(obj.data.vertices) * 3, np.float32)
    obj.data.attributes["position"].data.foreach_get("vector", points)
    matrix = np.array(obj.matrix_world)
    return points.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3]


def triangles_of(objects):
    """(n, 3, 3), wound as Blender shows them."""
    bpy.context.view_layer.update()
    parts = []
    for obj in objects:
        mesh = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
        corners = world_points(obj)[[each.vertices[:] for each in mesh.loop_triangles]]
        parts.append(corners[:, ::-1] if obj.matrix_world.is_negative else corners)
    return np.concatenate(parts)


class Faces:
    def __init__(self, corners):
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        areas = np.linalg.norm(normals, axis=1)
        has_area = areas > 1e-12
        self.corners, self.normals = corners[has_area], normals[has_area] / areas[has_area, None]
        self._offsets = (self.normals * self.corners[:, 0]).sum(axis=1)
        self._lows, self._highs = self.corners.min(axis=1), self.corners.max(axis=1)

    def near(self, points, reach=0.0):
        low, high = points.min(axis=0) - reach, points.max(axis=0) + reach
        return Faces(self.corners[((self._lows <= high) & (low <= self._highs)).all(axis=1)])

    def crossings(self, starts, ends):
        """Of line segments: which one, at what share of its length, and +1 or -1."""
        before, after = (points @ self.normals.T - self._offsets for points in (starts, ends))
        ways, faces = np.nonzero((before > 0) != (after > 0))
        before, after = before[ways, faces], after[ways, faces]
        shares = before / (before - after)
        spots = starts[ways] + (ends - starts)[ways] * shares[:, None]
        spokes = self.corners[faces] - spots[:, None]
        turns = np.cross(spokes, np.roll(spokes, -1, axis=1))
        is_on = (np.einsum("ijk,ik->ij", turns, self.normals[faces]) >= 0).all(axis=1)
        return ways[is_on], shares[is_on], np.where(before > 0, 1, -1)[is_on]

    def counts(self, starts, ends):
        ways, _, signs = self.crossings(starts, ends)
        return np.bincount(ways, signs, len(starts)).astype(int)

    def ways_out(self, points, counts, directions):
        """How far each point has to go in its direction to bring its count to zero."""
        ways, shares, signs = self.crossings(points, points + directions * DEEPEST)
        is_passed = (ways[:, None] == ways) & (shares <= shares[:, None] + _COINCIDENT / DEEPEST)
        is_out = (counts[ways] + is_passed @ signs) * counts[ways] <= 0
        lengths = np.full(len(points), DEEPEST)
        np.minimum.at(lengths, ways[is_out], shares[is_out] * DEEPEST)
        return lengths

    def deepest(self, points, counts):
        """The depth and the index of the deepest point. Those whose count is 0 are in the air."""
        inside = np.flatnonzero(counts)
        if not len(inside):
            return 0.0, 0
        points, counts = points[inside], counts[inside]
        faces, bounds, worst = self.near(points, DEEPEST), np.full(len(inside), DEEPEST), (0.0, 0)
        normals = np.unique(faces.normals.round(3), axis=0)
        directions = np.concatenate([_DIRECTIONS, normals, -normals])
        while bounds.max() > worst[0] + _ENOUGH:
            index = int(bounds.argmax())
            same = np.full(len(directions), index)
            around = faces.near(points[same], bounds[index])
            lengths = around.ways_out(points[same], counts[same], directions)
            depth = min(float(lengths.min()), float(bounds[index]))
            worst, bounds[index] = max(worst, (depth, int(inside[index]))), 0.0
            # One point's way out is a way out for the others too, if not their shortest.
            left = np.flatnonzero(bounds > worst[0])
            way = directions[np.full(len(left), lengths.argmin())]
            bounds[left] = np.minimum(bounds[left], faces.ways_out(points[left], counts[left], way))
        return worst


class SkinGauge:
    """For a rig with one skin, among still objects."""

    def __init__(self, rig, level):
        self._rig, self._faces = rig, Faces(triangles_of(level))
        self._skin = skin = next(each for each in rig.children if each.type == "MESH")
        groups = (max(each.groups, key=lambda g: g.weight).group for each in skin.data.vertices)
        self._parts = [skin.vertex_groups[group].name for group in groups]
        bones = [bone for bone in rig.data.bones if bone.name in set(self._parts)]
        self._bones = names = [bone.name for bone in bones]
        lines = [[e.name for e in (b, *b.parent_recursive) if e.name in names] for b in bones]
        self._parents = [names.index(line[:2][-1]) for line in lines]
        self._leads_to = np.array([[name in line for name in names] for line in lines], int)
        self._owners = np.array([names.index(part) for part in self._parts])

    def depth(self):
        """Of the skin as Blender shows it now, and the bone that the deepest vertex is on."""
        points = world_points(self._skin) + _NUDGE
        rig = self._rig.evaluated_get(bpy.context.evaluated_depsgraph_get())
        joints = np.array([rig.matrix_world @ rig.pose.bones[e].head for e in self._bones]) + _NUDGE
        faces = self._faces.near(np.concatenate([points, joints]))
        at_joints = self._leads_to @ faces.counts(joints[self._parents], joints)
        counts = at_joints[self._owners] + faces.counts(joints[self._owners], points)
        values, shares = np.unique(counts, return_counts=True)
        depth, vertex = self._faces.deepest(points, counts - values[shares.argmax()])
        return depth, self._parts[vertex] if depth else ""
