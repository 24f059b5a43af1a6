"""The five third-party levels."""

import random

import bpy
from mathutils import Vector

STARTS = {
    "gdquest_playground.glb": (-4, 0.2, 2),
    "collision_world.glb": (0.7, 0.6, -1.745),
    "recast_nav_test.obj": (5.7, -0.4, -2.366),
    "navcat_bridges.glb": (8.4, 2.4, 1),
    "zdm2.glb": (-11.3, 11, -6.816),
}
RAYS = 4000
HEADROOM = 2.0  # metres over the level, so that rays also find its highest top


def import_level(test_data, name):
    path = str(test_data / "levels" / name)
    if name.endswith(".obj"):
        bpy.ops.wm.obj_import(filepath=path)
    else:
        bpy.ops.import_scene.gltf(filepath=path)


def spots_under_random_rays(seed):
    """The rays start at every height, so they find the floors under roofs too."""
    scene, depsgraph = bpy.context.scene, bpy.context.evaluated_depsgraph_get()
    meshes = (each for each in scene.objects if each.type == "MESH")
    corners = [each.matrix_world @ Vector(corner) for each in meshes for corner in each.bound_box]
    spans = [[min(values), max(values)] for values in zip(*corners, strict=True)]
    spans[2][1] += HEADROOM
    rng = random.Random(seed)
    origins = ([rng.uniform(*span) for span in spans] for _ in range(RAYS))
    hits = (scene.ray_cast(depsgraph, origin, (0, 0, -1)) for origin in origins)
    return [spot for is_hit, spot, *_ in hits if is_hit]
