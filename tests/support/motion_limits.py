"""Measures a run on the evaluated armature and skin, never on the solver's own numbers."""

import math
from collections import namedtuple
from functools import cached_property
from itertools import pairwise
from unittest.mock import patch

import bpy
import numpy as np
from bpy_extras.mesh_utils import mesh_linked_triangles
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from parkour_addon import api
from parkour_addon.core.animation import humanoid
from parkour_addon.core.sim.posing.speed_limiter import JointSpeedLimiter
from parkour_addon.scene.rig.compiling import compile_rig
from support import weight

LIMBS = {
    f"{side}_{end}": [f"{side}_{role}" for role in roles]
    for side in ("left", "right")
    for end, roles in (
        ("hand", ("upper_arm", "lower_arm", "hand")),
        ("foot", ("upper_leg", "lower_leg", "foot")),
    )
}
LIMITS = {
    "contact": 0.01,
    "slide": 0.02,
    "depth": 0.03,
    "turn": 1600,
    "joint_speed": 16,
    "hips_speed": 8,
    "bend": 155,
    "stretch": 1e-4,
}
NEAR = 0.2  # metres: depths are negative outside the level, down to this
HANDING_OVER = 20  # frames
_ASKEW = Vector((0.13, 0.21, 0.97)).normalized()  # along no face or edge of a level
Piece = namedtuple("Piece", "normals offsets low high corners faces")


class Recording:
    """Stands in for a Simulation, and keeps what Blender shows after each step."""

    def __init__(self, sim, rig, solids=()):
        self.sim, self.rig = sim, rig
        self.bones = api.bone_map(rig)
        self.size = rig.parkour.size
        self.skin = next((each for each in rig.children if "Mannequin" in each.name), None)
        self._rest = compile_rig(rig, bpy.context.scene)
        roles = {name: role for role, name in self.bones.items()}
        self._parents = {
            role: next(
                (roles[p.name] for p in rig.data.bones[name].parent_recursive if p.name in roles),
                None,
            )
            for role, name in self.bones.items()
        }
        self._limb_bones = [(parent, role) for role, parent in self._parents.items() if parent]
        self.solids = [piece for solid in solids for piece in _convex_pieces(solid)]
        self.frames, self.poses, self.depths, self.limited = [], [], [], []
        self._pads = {limb: self._pad(limb) for limb in LIMBS}

    def step(self, **inputs):
        applied = JointSpeedLimiter.applied
        self.limited.append([])

        def watched(limiter, pose, *rest):
            shown = applied(limiter, pose, *rest)
            turns = zip(humanoid.ROLES, shown.rotations, pose.rotations, strict=True)
            self.limited[-1] = [
                role
                for role, after, before in turns
                if abs(after.normalized().dot(before.normalized())) < 1 - 1e-6
            ]
            return shown

        with patch.object(JointSpeedLimiter, "applied", watched):
            frame = self.sim.step(**inputs)
        self.sim.show()
        graph = bpy.context.evaluated_depsgraph_get()
        rig = self.rig.evaluated_get(graph)
        bones = rig.pose.bones
        self.frames.append(frame)
        self.poses.append({r: rig.matrix_world @ bones[b].matrix for r, b in self.bones.items()})
        self.depths.append(self._depth(graph))
        return frame

    def pad(self, index, limb):
        """The palm, or the sole under the ball of the foot."""
        return self.poses[index][limb] @ self._pads[limb]

    def sole_gap(self, index):
        """From the nearer sole to the level's own faces, which a stair's convex core lacks."""
        soles = (self.pad(index, limb) for limb in ("left_foot", "right_foot"))
        found = (self._faces.find_nearest(sole)[3] for sole in soles)
        return min((distance for distance in found if distance is not None), default=math.inf)

    @cached_property
    def _faces(self):
        corners = [corner for piece in self.solids for corner in piece.corners.tolist()]
        return BVHTree.FromPolygons(corners, np.arange(len(corners)).reshape(-1, 3).tolist())

    def head(self, index, role):
        return self.poses[index][role].translation

    def worst(self, names=tuple(LIMITS)):
        """For each limit: the worst value, its frame and its part."""
        return {name: max(getattr(self, f"_{name}s")(), default=(0, 0, "")) for name in names}

    def check(self, names=tuple(LIMITS), slack=1):
        broken = self.broken(names, slack)
        assert not broken, f"{broken}"

    def broken(self, names=tuple(LIMITS), slack=1):
        """The limits exceeded: by what value, how many frames into which motion, and where."""
        return {
            name: (round(value, 3), *self._when(index), part)
            for name, (value, index, part) in self.worst(names).items()
            if value > self._limit(name, slack)
        }

    def broken_by_motion(self, names, slack=1):
        """For each limit and motion of a long run: the worst value, its frame and its part."""
        found = {}
        for name in names:
            limit = self._limit(name, slack)
            for value, index, part in sorted(getattr(self, f"_{name}s")()):
                if value > limit:
                    found[name, self._motion(index)] = round(value, 3), index, part
        return found

    def _motion(self, index):
        """With the action before it, if that has just ended or has left the body in the air."""
        frame = self.frames[index]
        since = self.frames[0 if frame.state == "AIR" else max(0, index - HANDING_OVER) : index]
        before = next((each.action for each in reversed(since) if each.action), None)
        return frame.action or (f"{frame.mode} after {before}" if before else frame.mode)

    def _limit(self, name, slack):
        scales = dict.fromkeys(("contact", "slide", "depth", "parabola"), self.size * slack)
        scales |= dict.fromkeys(
            ("joint_speed", "hips_speed", "push_on_foot", "push", "fall"), self.size
        )
        return (LIMITS | weight.WEIGHT)[name] * scales.get(name, 1)

    def _when(self, index):
        start = max((i for i in range(index + 1) if self.frames[i].events), default=0)
        return self.frames[index].action or self.frames[index].state, index - start

    def _in_bone(self, joint, vector):
        """A direction of the T-pose, in the space of that joint's bone."""
        bone = self.rig.data.bones[self.bones[humanoid.ROLES[joint]]]
        axes = (self._rest.to_character @ bone.matrix_local).to_3x3()
        return axes.inverted() @ (self._rest.skeleton.alignments[joint].conjugated() @ vector)

    def _pad(self, name):
        limb = humanoid.LIMBS[name]
        return self._in_bone(limb.end, self._rest.skeleton.contact_offset(limb))

    def _depth(self, graph):
        """Of the mannequin's skin, or of another rig's bones."""
        if not self.solids:
            return -NEAR, ""
        points = self._skin_points(graph) if self.skin else self._bone_points()
        low, high = points.min(axis=0) - NEAR, points.max(axis=0) + NEAR
        near = [
            piece for piece in self.solids if (piece.low < high).all() and (low < piece.high).all()
        ]
        if not near:
            return -NEAR, ""
        depths = np.max([depths_in(piece, points) for piece in near], axis=0)
        deepest = int(depths.argmax())
        if not self.skin:
            return float(depths.max()), self._limb_bones[deepest // 3][1]
        group = self.skin.data.vertices[deepest].groups[0].group
        return float(depths.max()), self.skin.vertex_groups[group].name

    def _skin_points(self, graph):
        skin = self.skin.evaluated_get(graph)
        points = np.empty(len(skin.data.vertices) * 3, np.float32)
        skin.data.attributes["position"].data.foreach_get("vector", points)
        matrix = np.array(skin.matrix_world)
        return points.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3]

    def _bone_points(self):
        ends = [(self.head(-1, parent), self.head(-1, role)) for parent, role in self._limb_bones]
        return np.array([start.lerp(end, share / 3) for start, end in ends for share in (1, 2, 3)])

    def _depths(self):
        return ((depth, index, part) for index, (depth, part) in enumerate(self.depths))

    def _push_on_foots(self):
        return weight.pushes(self, on_foot=True)

    def _pushs(self):
        return weight.pushes(self, on_foot=False)

    def _falls(self):
        return weight.falls(self)

    def _parabolas(self):
        return weight.parabolas(self)

    def _contacts(self):
        for index, frame in enumerate(self.frames):
            for limb, target in frame.contacts:
                yield (self.pad(index, limb) - target).length, index, limb

    def _slides(self):
        since = {}
        for index, frame in enumerate(self.frames):
            since = {limb: since.get(limb, index) for limb, _ in frame.contacts}
            for limb, first in since.items():
                yield (self.pad(index, limb) - self.pad(first, limb)).length, index, limb

    def _steps(self):
        for index, pair in enumerate(pairwise(self.poses), 1):
            if "respawn" not in self.frames[index].events:
                yield index, *pair

    def _turns(self):
        def local(pose, role):
            own, parent = pose[role].to_quaternion(), self._parents[role]
            return pose[parent].to_quaternion().conjugated() @ own if parent else own

        for index, before, after in self._steps():
            for role in before:
                cosine = min(1.0, abs(local(before, role).dot(local(after, role))))
                yield math.degrees(2 * math.acos(cosine)) * 60, index, role

    def _joint_speeds(self, roles=None):
        for index, before, after in self._steps():
            if self.frames[index].state != "AIR" and "land" not in self.frames[index].events:
                for role in roles or [role for chain in LIMBS.values() for role in chain]:
                    yield (
                        (after[role].translation - before[role].translation).length * 60,
                        index,
                        role,
                    )

    def _hips_speeds(self):
        return self._joint_speeds(["hips"])

    def _bends(self):
        """A joint that bends the wrong way counts as bent by more than half a turn."""
        for limb, roles in LIMBS.items():
            axes = humanoid.LIMBS[limb]
            hinge = self._in_bone(axes.upper, axes.along.cross(axes.bend) * -1)
            for index, pose in enumerate(self.poses):
                root, middle, end = (pose[role].translation for role in roles)
                upper, lower = middle - root, end - middle
                bend = math.degrees(upper.angle(lower))
                backwards = upper.cross(lower).dot(pose[roles[0]].to_3x3() @ hinge) < 0
                yield (360 - bend if backwards and bend > 0.5 else bend), index, roles[1]

    def _stretchs(self):
        for roles in LIMBS.values():
            for upper, lower in pairwise(roles):
                lengths = [
                    (self.head(i, upper) - self.head(i, lower)).length
                    for i in range(len(self.poses))
                ]
                yield max(lengths) - min(lengths), 0, upper


def depths_in(piece, points):
    if piece.faces is None:
        return (piece.offsets[:, None] - piece.normals @ points.T).min(axis=0)
    depths = np.full(len(points), -NEAR)
    is_near = ((piece.low - NEAR < points) & (points < piece.high + NEAR)).all(axis=1)
    for index in np.flatnonzero(is_near):
        start = Vector(points[index])
        if (distance := piece.faces.find_nearest(start, NEAR)[3]) is None:
            distance = NEAR
        crossings = 0
        while (hit := piece.faces.ray_cast(start, _ASKEW)[0]) is not None:
            start, crossings = hit + _ASKEW * 1e-4, crossings + 1
        depths[index] = distance if crossings % 2 else -distance
    return depths


def _convex_pieces(solid):
    """Each connected part as outward planes. One that is not convex counts only by its core.

    A pitched roof has its middle in the open air, and so no core. It is judged by its faces.
    """
    bpy.context.view_layer.update()
    corners = np.array([solid.matrix_world @ vertex.co for vertex in solid.data.vertices])
    solid.data.calc_loop_triangles()
    for part in mesh_linked_triangles(solid.data):
        triangles = corners[[triangle.vertices[:] for triangle in part]]
        first, second, third = triangles.transpose(1, 0, 2)
        normals = np.cross(second - first, third - first)
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        sides = np.sign((normals * (first - triangles.mean(axis=(0, 1)))).sum(axis=1))
        normals *= sides[:, None]
        points, faces = triangles.reshape(-1, 3), None
        if sides.min() < 0 < sides.max():
            indices = np.arange(len(points)).reshape(-1, 3)
            faces = BVHTree.FromPolygons(points.tolist(), indices.tolist())
        offsets = (normals * first).sum(axis=1)
        yield Piece(normals, offsets, points.min(axis=0), points.max(axis=0), points, faces)
