"""What several readers ask of an object: what places it, and what it instances."""

import bpy

from .access import reachable


def has_plain_parent(owner: bpy.types.Object) -> bool:
    """True too if it has none. A curve is not plain: it can carry its children along its path."""
    parent = owner.parent
    return parent is None or (owner.parent_type == "OBJECT" and parent.type != "CURVE")


def is_plainly_placed(owner: bpy.types.Object) -> bool:
    """Whether its own transform and its parent's say where it is, with nothing to evaluate."""
    return not (owner.constraints or owner.rigid_body) and has_plain_parent(owner)


def kit_of(instancer: bpy.types.Object) -> bpy.types.Collection | None:
    """The collection that it instances."""
    return instancer.instance_collection if instancer.instance_type == "COLLECTION" else None


def enabled_members(kit: bpy.types.Collection) -> list[bpy.types.Object]:
    """Those that its instances show."""
    shown = reachable(kit, lambda each: (e for e in each.children if not e.hide_viewport))
    members = (each for collection in shown for each in collection.objects)
    return [] if kit.hide_viewport else [e for e in dict.fromkeys(members) if not e.hide_viewport]


def library_path(block: bpy.types.ID) -> str | None:
    """Of the file that it is linked from."""
    return block.library.filepath if block.library else None
