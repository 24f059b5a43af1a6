"""A `Recording` that measures depth on any rig's evaluated skin, and not on its bones."""

import numpy as np

from support.drawing import points_of
from support.motion_limits import NEAR, Recording, depths_in

# What a hand holds, and cloth, is left to the animator.
NOT_BODY = ("Sword", "Shield", "Cape")


def body_meshes(rig):
    meshes = [m for m in rig.children_recursive if m.type == "MESH" and m.visible_get()]
    return [m for m in meshes if not (m.parent_bone and any(word in m.name for word in NOT_BODY))]


class SkinRecording(Recording):
    def __init__(self, sim, rig, solids=()):
        super().__init__(sim, rig, solids)
        self.meshes = body_meshes(rig)
        self.skin = self.meshes[0]

    def _depth(self, graph):
        return max(self._depth_of(mesh, graph) for mesh in self.meshes)

    def _depth_of(self, mesh, graph):
        shown = mesh.evaluated_get(graph)
        matrix, near = np.array(shown.matrix_world), NEAR * self.size
        points = points_of(shown.data) @ matrix[:3, :3].T + matrix[:3, 3]
        low, high = points.T.copy().min(axis=1) - near, points.T.copy().max(axis=1) + near
        pieces = [p for p in self.solids if (p.low < high).all() and (low < p.high).all()]
        if not pieces:
            return -near, ""
        depths = np.max([depths_in(piece, points) for piece in pieces], axis=0)
        groups = mesh.data.vertices[int(depths.argmax())].groups
        heaviest = max(groups, key=lambda each: each.weight, default=None)
        return float(depths.max()), mesh.vertex_groups[
            heaviest.group
        ].name if heaviest else mesh.name
