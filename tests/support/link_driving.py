"""Drives a character along links by their inputs, and watches its evaluated bones."""

import bpy
from mathutils.bvhtree import BVHTree

from parkour_addon import api
from parkour_addon.core.animation.humanoid import ROLES
from parkour_addon.core.features.network import LinkKind
from parkour_addon.scene.features.reading import read_network

DEEPEST = 0.03
FRAMES_BETWEEN_CHECKS = 3
LONGEST_MOVE = 180


def level_triangles(rig):
    """Read without the add-on's help."""
    vertices, triangles = [], []
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        solid = instance.object
        if solid.type == "MESH" and solid.original.parent != rig:
            first = len(vertices)
            vertices += [instance.matrix_world @ vertex.co for vertex in solid.data.vertices]
            triangles += [[first + i for i in each.vertices] for each in solid.data.loop_triangles]
    return BVHTree.FromPolygons(vertices, triangles)


class LinkDriver:
    """It empties the scene of all but the rig, so that an update costs only the pose."""

    def __init__(self, rig):
        self.rig, self.level = rig, level_triangles(rig)
        self.network = read_network(bpy.context.scene, bpy.context.view_layer).network
        self.bones = {role: name for role, name in api.bone_map(rig).items() if role in ROLES}
        self.sim = api.Simulation(rig)
        bpy.data.batch_remove([each for each in bpy.data.objects if each != rig])

    def failure(self, link):
        """In words, or None if the character arrives without entering the level."""
        if refusal := self.sim.runner.hang_at(link.source):
            return str(refusal)
        # Along a slope a player pushes sideways, since up would mount.
        hops = link.kind is LinkKind.JUMP
        frame = self.sim.step(move=link.direction if hops else (link.direction[0], 0), jump=hops)
        action = frame.action
        if action is None:
            return f"nothing starts: {frame.refusal}"
        for count in range(LONGEST_MOVE):
            arrived = frame.state == "HANG"
            if (arrived or count % FRAMES_BETWEEN_CHECKS == 0) and (role := self.crossing()):
                return f"{role} enters the level in frame {count} of {action}"
            if arrived:
                return None if self.holds(link.target) else f"{action} ends somewhere else"
            frame = self.sim.step()
        return f"{action} never ends"

    def pose(self):
        self.sim.show()
        rig = self.rig.evaluated_get(bpy.context.evaluated_depsgraph_get())
        matrix, bones = rig.matrix_world, rig.pose.bones
        return {
            role: (matrix @ bones[name].head, matrix @ bones[name].tail)
            for role, name in self.bones.items()
        }

    def crossing(self):
        """A bone that has more than DEEPEST of its length on each side of a triangle."""
        for role, (head, tail) in self.pose().items():
            along, middle = (tail - head).normalized(), (tail - head).length - 2 * DEEPEST
            if middle > 0 and self.level.ray_cast(head + along * DEEPEST, along, middle)[0]:
                return role
        return None

    def holds(self, point):
        pose = self.pose()
        wrists = pose["left_hand"][0].lerp(pose["right_hand"][0], 0.5)
        is_near = (wrists - self.network.points[point].position).length < 0.25
        return is_near and self.sim.runner.state.mode.point == point
