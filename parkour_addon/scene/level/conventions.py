"""The two conventions that hold outside a collision collection: Boolean cutters, and hulls.

A hull is an engine's collision mesh, whatever its shape. The naming rules are those of Unreal's
FBX importer and Godot's scene importer.
"""

import re
from collections.abc import Iterator
from typing import Any

import bpy

SOLID_TYPES = ("MESH", "CURVE", "SURFACE", "FONT", "META")  # the objects that can have faces
_UNREAL = re.compile(r"(?:UCX|UBX|USP|UCP)_(.*)", re.DOTALL)
_GODOT = re.compile(r"[-_$](?:conv)?colonly[\d\s._]*$", re.IGNORECASE)
_COPY_NUMBER = re.compile(r"\.\d{3,}$")  # Blender adds it to a name that is in use

Hulls = dict[bpy.types.Object, bpy.types.Object | None]  # the mesh that each names, if there is one


def is_drawn_as_wire(drawn: bpy.types.Object) -> bool:
    return drawn.display_type in ("WIRE", "BOUNDS")


def without_copy_number(name: str) -> str:
    return _COPY_NUMBER.sub("", name)


def find_cutters() -> set[bpy.types.Object]:
    """The Boolean operands that are drawn as wire or bounds."""
    operands = {each for cut in bpy.data.objects if cut.modifiers for each in _operands_of(cut)}
    return set(filter(is_drawn_as_wire, operands))


def _operands_of(cut: Any) -> Iterator[bpy.types.Object]:
    for modifier in (each for each in cut.modifiers if each.type == "BOOLEAN"):
        if modifier.operand_type == "OBJECT":
            yield from filter(None, [modifier.object])
        elif modifier.collection is not None:
            # Blender passes over these members too.
            yield from (e for e in modifier.collection.all_objects if e.type == "MESH" and e != cut)


def is_hull(candidate: bpy.types.Object) -> bool:
    name = candidate.name
    # The search is slow, and this is asked of every object in the file.
    is_named = _UNREAL.match(name) or ("colonly" in name.lower() and _GODOT.search(name))
    return bool(is_named) and candidate.type == "MESH"


def find_hulls(scene: bpy.types.Scene) -> Hulls:
    """Of the whole file, since an instance can bring any of them into the scene."""
    hulls: Hulls = dict.fromkeys(filter(is_hull, bpy.data.objects))
    if not hulls:
        return hulls
    meshes: dict[object, list[bpy.types.Object]] = {}
    for each in bpy.data.objects:
        if each.type == "MESH" and each not in hulls:
            meshes.setdefault((each.name.casefold(), each.library), []).append(each)
    in_scene = set(scene.objects)
    for hull in hulls:
        names = _names_in(hull.name)
        named = [
            each
            for name in names
            for each in meshes.get((name.casefold(), hull.library), ())
            if each in in_scene or hull not in in_scene
        ]
        # The copies of a mesh and of its hulls are numbered apart, so the parent is a surer guide.
        stems = {without_copy_number(name).casefold() for name in names}
        parent = hull.parent
        if parent and parent.type == "MESH" and parent not in hulls:
            named[:0] = [parent] if without_copy_number(parent.name).casefold() in stems else []
        # Of two names that differ only in case, the exact one is meant.
        twins = [each for each in named if each.name.casefold() == named[0].name.casefold()]
        hulls[hull] = min(twins, key=lambda each: each.name not in names, default=None)
    return hulls


def _names_in(hull: str) -> list[str]:
    """The names that its mesh may have, the likeliest first."""
    name = without_copy_number(hull)
    stems = [_GODOT.sub("", name)]
    if match := _UNREAL.match(name):
        # Several hulls of one mesh are told apart by a last part, as in UCX_Tree_01_00.
        stems = [match[1], match[1].rpartition("_")[0]]
    numbered = [stem + hull[len(name) :] for stem in stems]
    return list(dict.fromkeys((*numbered, *stems)))
