"""Plain materials that look the same in Solid view and in a render."""

from typing import Any

import bpy
from mathutils import Color

_ROUGHNESS = 0.55


def linear_colour(code: str) -> tuple[float, float, float]:
    """From an sRGB code such as "#F2B277"."""
    colour = Color([byte / 255 for byte in bytes.fromhex(code.removeprefix("#"))])
    linear = colour.from_srgb_to_scene_linear()
    return linear.r, linear.g, linear.b


def plain_material(name: str, code: str) -> bpy.types.Material:
    """The file's material of this name if there is one, so that a user's recolouring holds."""
    if existing := bpy.data.materials.get(name):
        return existing
    material = bpy.data.materials.new(name)
    material.diffuse_color = (*linear_colour(code), 1.0)
    material.roughness = _ROUGHNESS
    # From Blender 5 a new material has nodes, which renders use instead.
    for node in material.node_tree.nodes if material.node_tree else ():
        if isinstance(node, bpy.types.ShaderNodeBsdfPrincipled):
            inputs: Any = node.inputs
            inputs["Base Color"].default_value = material.diffuse_color
            inputs["Roughness"].default_value = _ROUGHNESS
    return material
