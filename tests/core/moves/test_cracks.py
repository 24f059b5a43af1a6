"""Filling in cracks never gives ground outside the ray, on which a walk down a column relies."""

import random

from mathutils import Vector

from parkour_addon.core.collision.capsule import Capsule
from support.scene_parts import add_box, read_level


def test_ground_among_rubble_lies_between_the_ends_of_the_ray():
    chance = random.Random(1)

    def spot():
        return Vector([chance.uniform(-0.8, 0.8) for _ in range(3)])

    for _ in range(150):
        stone = add_box("Stone", spot(), [chance.uniform(0.03, 0.4) for _ in range(3)])
        stone.rotation_euler.z = chance.uniform(0, 3)
    capsule, filled = Capsule(read_level().trees, 1.8, 0.3, 0.3, 0.8), 0
    for _ in range(30_000):
        origin, distance = spot(), chance.uniform(0.05, 1)
        if hit := capsule.ground(origin, distance):
            assert -1e-6 <= origin.z - hit.point.z <= distance + 1e-6
            filled += hit != capsule.world.ray(origin, Vector((0, 0, -1)), distance)
    assert filled > 100
