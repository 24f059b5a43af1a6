"""Parkour: author and preview parkour in Blender. Scripts use `parkour_addon.api`."""

# As a Python module, Blender provides `mathutils` only once `bpy` is loaded.
import bpy  # noqa: F401
