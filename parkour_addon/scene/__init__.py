"""Blender data in and out: properties, colliders, rigs, Actions and baking."""
