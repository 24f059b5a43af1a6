"""What Parkour stores on objects, collections and scenes, each under the name `parkour`."""

from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, PointerProperty

from ...core.collision.protocol import KILL, NO_CLIMB
from ...core.sim.settings import ABOUT, Settings
from . import fields
from .parkour_action import ParkourAction

_RAY_SOURCES = {
    "AUTO": "Scene when playing a small blockout, and Cached for everything else",
    "SCENE": "Cast the scanner's rays into the live scene. Slows down as objects are added",
    "CACHED": "Cast all rays into a copy of the level that is made at the start",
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
    about, default = ABOUT[name], getattr(Settings(), name)
    label = fields.label_for(name)
    if about.options:
        return fields.enum_choice(label, about.description, about.options[default])
    if isinstance(default, bool):
        return fields.switch(label, about.description, default)
    return fields.number(label, about.description, default, about.low, about.high, about.unit)


class ActionSlot(bpy.types.PropertyGroup):
    if TYPE_CHECKING:
        action: ParkourAction | None
    else:
        action: PointerProperty(
            type=ParkourAction,
            name="Action",
            description="A move that the character can make",
            poll=lambda _slot, tree: isinstance(tree, ParkourAction),
            **fields.EDITABLE,
        )


class MappedBone(bpy.types.PropertyGroup):
    """Its `name` is a humanoid role, such as "left_upper_arm"."""

    if TYPE_CHECKING:
        bone: str
    else:
        bone: fields.text("Bone", "The armature's bone that plays this role")


class ObjectProperties(bpy.types.PropertyGroup):
    """Also holds one property for each of the core's settings."""

    if TYPE_CHECKING:
        format_version: int
        tag: str
        collide: bool
        is_character: bool
        size: float  # added at registration, from rig/size.py
        custom_size: float
        ray_source: str
        profile: str
        actions: Any
        active_action_index: int
        bones: Any
    else:
        format_version: fields.format_version()
        tag: _tag("this object")
        collide: _collide("this object")
        is_character: fields.switch(
            "Character", "This armature can be played", False, update=fields.stamp
        )
        custom_size: fields.number(
            "Custom Size", "The size that was set; 0 follows the armature", 0.0, 0.0, LARGEST_SIZE
        )
        ray_source: fields.choice("Ray Source", "What answers the scanner", "AUTO", _RAY_SOURCES)
        profile: fields.text("Profile", "The control profile that was last applied")
        actions: CollectionProperty(
            type=ActionSlot,
            name="Actions",
            description="The character's moves, in order: the first that fits wins",
            override=fields.UNNAMED_ROWS,
        )
        active_action_index: fields.list_index("Active Action")
        bones: CollectionProperty(
            type=MappedBone,
            name="Bones",
            description="The bone for each humanoid role",
            override={"LIBRARY_OVERRIDABLE", "USE_INSERTION"},
        )

    def bone_map(self) -> dict[str, str]:
        return {entry.name: entry.bone for entry in self.bones if entry.bone}


ObjectProperties.__annotations__.update({name: _setting(name) for name in ABOUT})


class CollectionProperties(bpy.types.PropertyGroup):
    if TYPE_CHECKING:
        format_version: int
        tag: str
        collide: bool
    else:
        format_version: fields.format_version()
        tag: _tag("everything in this collection")
        collide: _collide("the objects in this collection")


class SceneProperties(bpy.types.PropertyGroup):
    if TYPE_CHECKING:
        format_version: int
        character: bpy.types.Object | None
        collision_collection: bpy.types.Collection | None
        use_stand_in: bool
    else:
        format_version: fields.format_version()
        character: PointerProperty(
            type=bpy.types.Object,
            name="Character",
            description="The character that plays when no other is active",
            poll=lambda _scene, candidate: is_character(candidate),
            update=fields.stamp,
        )
        collision_collection: PointerProperty(
            type=bpy.types.Collection,
            name="Collision Collection",
            description=(
                "Collide only with this collection, even if it is hidden. "
                "Leave it empty to collide with everything visible"
            ),
            update=fields.stamp,
        )
        use_stand_in: BoolProperty(
            name="Proxy Level",
            description=(
                "In a level of more than 500 objects, play in a temporary merged copy, "
                "which Blender updates much faster"
            ),
            default=True,
            update=fields.stamp,
        )


CLASSES = (ActionSlot, MappedBone, ObjectProperties, CollectionProperties, SceneProperties)


def object_properties(owner: bpy.types.Object) -> ObjectProperties:
    return owner.parkour  # type: ignore[attr-defined, no-any-return]


def collection_properties(owner: bpy.types.Collection) -> CollectionProperties:
    return owner.parkour  # type: ignore[attr-defined, no-any-return]


def scene_properties(owner: bpy.types.Scene) -> SceneProperties:
    return owner.parkour  # type: ignore[attr-defined, no-any-return]


def is_character(candidate: bpy.types.Object) -> bool:
    return candidate.type == "ARMATURE" and object_properties(candidate).is_character
