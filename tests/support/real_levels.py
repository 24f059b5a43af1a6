"""The five third-party levels."""

import bpy

STARTS = {
    "gdquest_playground.glb": (-4, 0.2, 2),
    "collision_world.glb": (0.7, 0.6, -1.745),
    "recast_nav_test.obj": (5.7, -0.4, -2.366),
    "navcat_bridges.glb": (8.4, 2.4, 1),
    "zdm2.glb": (-11.3, 11, -6.816),
}


def import_level(test_data, name):
    path = str(test_data / "levels" / name)
    if name.endswith(".obj"):
        bpy.ops.wm.obj_import(filepath=path)
    else:
        bpy.ops.import_scene.gltf(filepath=path)
