"""What Parkour stores on objects, collections and scenes, each under the name `parkour`."""

from typing import TYPE_CHECKING, Any

import bpy

from ...core.collision.protocol import KILL, NO_CLIMB
from ...core.moves import ABOUT, MOVES
from . import fields
from .parkour_action import ParkourAction

_RAY_SOURCES = {
    "AUTO": "Scene when playing a small blockout, and Cached for everything else",
    "SCENE": "Cast the scanner's rays into the live scene. Slows down as objects are added",
    "CACHED": "Cast all rays into a copy of the level that is made at the start",
}
_DOUBTFUL_PARTS = {
    "WARN": "They collide, and Play, the check and What Collides point them out",
    "KEEP": "They are meant to collide, and are not pointed out",
    "IGNORE": "They do not collide, while the rest of the object does",
}
SMALLEST_SIZE, LARGEST_SIZE = 0.001, 1000.0


def _known_tags(_owner: object, _context: object, _typed: str) -> list[str]:
    wanted = {tree.obstacle_tag for tree in bpy.data.node_groups if isinstance(tree, ParkourAction)}
    return sorted({NO_CLIMB, KILL, *wanted} - {""})


def _tag(subject: str) -> Any:
    description = (
        f"Tells actions what {subject} is. {NO_CLIMB} offers no action, and touching {KILL} "
        "respawns the character"
    )
    return fields.text("Tag", description, search=_known_tags, update=fields.stamp)


def _collide(subject: str) -> Any:
    description = f"The character collides with {subject}"
    return fields.switch("Collide", description, True, update=fields.stamp)


def _setting(name: str) -> Any:
    about, default = ABOUT[name], getattr(MOVES.settings(), name)
    label = fields.label_for(name)
    if about.options:
        return fields.enum_choice(label, about.description, about.options[default])
    if isinstance(default, bool):
        return fields.switch(label, about.description, default)
    if about.is_count:
        return fields.whole_number(
            label, about.description, default, int(about.low), int(about.high)
        )
    return fields.number(label, about.description, default, about.low, about.high, about.unit)


class ActionSlot(fields.Declared, bpy.types.PropertyGroup):
    action: ParkourAction | None = fields.pointer(
        ParkourAction,
        "Action",
        "A move that the character can make",
        poll=lambda _slot, tree: isinstance(tree, ParkourAction),
        **fields.EDITABLE,
    )


class MappedBone(fields.Declared, bpy.types.PropertyGroup):
    """Its `name` is a humanoid role, such as "left_upper_arm"."""

    bone: str = fields.text("Bone", "The armature's bone that plays this role")


class ObjectProperties(fields.Declared, bpy.types.PropertyGroup):
    """Also holds one property for each of the core's settings."""

    format_version: int = fields.format_version()
    tag: str = _tag("this object")
    collide: bool = _collide("this object")
    doubtful: str = fields.choice(
        "Doubtful",
        "For parts that look like a wire volume, foliage or a sky",
        "WARN",
        _DOUBTFUL_PARTS,
    )
    is_character: bool = fields.switch(
        "Character", "This armature can be played", False, update=fields.stamp
    )
    custom_size: float = fields.number(
        "Custom Size", "The size that was set; 0 follows the armature", 0.0, 0.0, LARGEST_SIZE
    )
    ray_source: str = fields.choice("Ray Source", "What answers the scanner", "AUTO", _RAY_SOURCES)
    profile: str = fields.text("Profile", "The control profile that was last applied")
    actions: Any = fields.rows(
        ActionSlot,
        "Actions",
        "The character's moves, in order: the first that fits wins",
        override=fields.UNNAMED_ROWS,
    )
    active_action_index: int = fields.list_index("Active Action")
    bones: Any = fields.rows(
        MappedBone, "Bones", "The bone for each humanoid role", override=fields.NAMED_ROWS
    )
    map_doubts: str = fields.text("Map Doubts", "What looked wrong when the bones were found")
    if TYPE_CHECKING:
        size: float  # added at registration, from rig/compiling.py

    def bone_map(self) -> dict[str, str]:
        return {entry.name: entry.bone for entry in self.bones if entry.bone}


ObjectProperties.__annotations__.update({name: _setting(name) for name in ABOUT})


class CollectionProperties(fields.Declared, bpy.types.PropertyGroup):
    format_version: int = fields.format_version()
    tag: str = _tag("everything in this collection")
    collide: bool = _collide("the objects in this collection")


class SceneProperties(fields.Declared, bpy.types.PropertyGroup):
    format_version: int = fields.format_version()
    character: bpy.types.Object | None = fields.pointer(
        bpy.types.Object,
        "Character",
        "The character that plays when no other is active",
        poll=lambda _scene, candidate: is_character(candidate),
        update=fields.stamp,
    )
    collision_collection: bpy.types.Collection | None = fields.pointer(
        bpy.types.Collection,
        "Collision Collection",
        "Collide only with this collection, even if it is hidden. "
        "Leave it empty to collide with everything visible",
        update=fields.stamp,
    )
    use_stand_in: bool = fields.switch(
        "Proxy Level",
        "In a level of more than 500 objects, play in a temporary merged copy, "
        "which Blender updates much faster",
        True,
        update=fields.stamp,
    )


def object_properties(owner: bpy.types.Object) -> ObjectProperties:
    return owner.parkour  # type: ignore[attr-defined, no-any-return]


def collection_properties(owner: bpy.types.Collection) -> CollectionProperties:
    return owner.parkour  # type: ignore[attr-defined, no-any-return]


def scene_properties(owner: bpy.types.Scene) -> SceneProperties:
    return owner.parkour  # type: ignore[attr-defined, no-any-return]


def listed_actions(rig: bpy.types.Object) -> list[ParkourAction]:
    """In their order, without the empty rows."""
    return [slot.action for slot in object_properties(rig).actions if slot.action]


def is_character(candidate: bpy.types.Object) -> bool:
    return candidate.type == "ARMATURE" and object_properties(candidate).is_character
