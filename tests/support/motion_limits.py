"""Measures a run on the evaluated armature and skin, never on the solver's own numbers."""

import math
from itertools import pairwise

import bpy
import numpy as np
from mathutils import Vector

from parkour_addon import api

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


class Recording:
    """Stands in for a Simulation, and keeps what Blender shows after each step."""

    def __init__(self, sim, rig, solids=()):
        self.sim, self.rig = sim, rig
        self.bones = api.bone_map(rig)
        self.size = rig.parkour.size
        self.skin = next(child for child in rig.children if child.type == "MESH")
        self.solids = [_planes(solid) for solid in solids]
        self.frames, self.poses, self.depths = [], [], []
        self._pads = {limb: self._pad(limb) for limb in LIMBS}

    def step(self, **inputs):
        frame = self.sim.step(**inputs)
        self.sim.show()
        graph = bpy.context.evaluated_depsgraph_get()
        rig = self.rig.evaluated_get(graph)
        bones = rig.pose.bones
        self.frames.append(frame)
        self.poses.append({r: rig.matrix_world @ bones[b].matrix for r, b in self.bones.items()})
        self.depths.append(self._depth(self.skin.evaluated_get(graph)))
        return frame

    def pad(self, index, limb):
        """The palm, or the sole under the ball of the foot."""
        return self.poses[index][limb] @ self._pads[limb]

    def head(self, index, role):
        return self.poses[index][role].translation

    def worst(self):
        """For each limit: the worst value, its frame and its part."""
        return {name: max(getattr(self, f"_{name}s")(), default=(0, 0, "")) for name in LIMITS}

    def check(self, names=tuple(LIMITS)):
        broken = self.broken(names)
        assert not broken, f"{broken}"

    def broken(self, names=tuple(LIMITS)):
        """The limits exceeded: by what value, how many frames into which motion, and where."""
        scaled = ("contact", "slide", "depth", "joint_speed", "hips_speed")
        return {
            name: (round(value, 3), *self._when(index), part)
            for name, (value, index, part) in self.worst().items()
            if name in names and value > LIMITS[name] * (self.size if name in scaled else 1)
        }

    def _when(self, index):
        start = max((i for i in range(index + 1) if self.frames[i].events), default=0)
        return self.frames[index].action or self.frames[index].state, index - start

    def _pad(self, limb):
        """In the bone's space, from the mannequin's rest pose."""
        bones = self.rig.data.bones
        bone = bones[self.bones[limb]]
        if limb.endswith("foot"):
            point = bones[self.bones[limb.replace("foot", "toes")]].head_local.xy.to_3d()
        else:
            along = (bone.head_local - bone.parent.head_local).normalized()
            point = bone.head_local + along * 0.06 - Vector((0, 0, 0.018))
        return bone.matrix_local.inverted() @ point

    def _depth(self, skin):
        if not self.solids:
            return 0.0, ""
        points = np.empty(len(skin.data.vertices) * 3, np.float32)
        skin.data.attributes["position"].data.foreach_get("vector", points)
        matrix = np.array(skin.matrix_world)
        points = points.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3]
        inside = [(offsets - points @ normals.T).min(axis=1) for normals, offsets in self.solids]
        depths = np.max(inside, axis=0)
        group = self.skin.data.vertices[int(depths.argmax())].groups[0].group
        return float(depths.max()), self.skin.vertex_groups[group].name

    def _depths(self):
        return ((depth, index, part) for index, (depth, part) in enumerate(self.depths))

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
        parents = {self.bones[role]: role for role in self.bones}
        parent_of = {
            role: parents.get(getattr(self.rig.data.bones[name].parent, "name", None))
            for role, name in self.bones.items()
        }

        def local(pose, role):
            own, parent = pose[role].to_quaternion(), parent_of[role]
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
            bone = self.rig.data.bones[self.bones[roles[0]]]
            towards = Vector((0, -1 if limb.endswith("foot") else 1, 0))
            hinge = bone.matrix_local.to_3x3().inverted() @ towards.cross(
                bone.tail_local - bone.head_local
            )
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


def _planes(solid):
    """Outward normals and offsets of a convex object's faces."""
    bpy.context.view_layer.update()
    corners = [solid.matrix_world @ vertex.co for vertex in solid.data.vertices]
    centre = sum(corners, Vector()) / len(corners)
    normals, offsets = [], []
    for face in solid.data.polygons:
        first, second, third = (corners[index] for index in face.vertices[:3])
        normal = (second - first).cross(third - first).normalized()
        normal *= math.copysign(1, normal.dot(first - centre))
        normals.append(normal)
        offsets.append(normal.dot(first))
    return np.array(normals), np.array(offsets)
