"""What Parkour stores about clips: `Action.parkour`, and `Object.parkour_clips` on a character."""

from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import CollectionProperty, PointerProperty

from ...core.animation.clip import Surface
from ...core.animation.humanoid import LIMBS
from ...core.moves import MOVES
from ...core.rigging.slots import ClipSlot
from ...core.sim.settings import Unit
from ..data import fields

GAITS = tuple(slot for slot in MOVES.clip_slots if slot.is_gait)
NO_SLOT = "NONE"
_SLOTS = {NO_SLOT: "Not offered for any move"} | {
    slot.id: slot.tooltip for slot in MOVES.clip_slots
}
_LIMBS = {name: f"The {name.replace('_', ' ')} is planted" for name in LIMBS}
_SURFACES = {
    Surface.FLOOR.name: "The ground before the obstacle",
    Surface.WALL.name: "The obstacle's face",
    Surface.TOP.name: "The obstacle's top, or a hold",
    Surface.LANDING.name: "The ground beyond the obstacle",
}


class StoredPlant(bpy.types.PropertyGroup):
    if TYPE_CHECKING:
        limb: str
        surface: str
        start: float
        end: float
    else:
        limb: fields.choice("Limb", "The hand or foot that stays put", "right_foot", _LIMBS)
        surface: fields.choice("Surface", "What it is planted on", "FLOOR", _SURFACES)
        start: fields.fraction("Start", "When it arrives, as a share of the clip", 0.0)
        end: fields.fraction("End", "When it leaves, as a share of the clip", 1.0)


class ClipProperties(bpy.types.PropertyGroup):
    if TYPE_CHECKING:
        format_version: int
        move: str
        height: float
        speed: float
        plants: Any
    else:
        format_version: fields.format_version()
        move: fields.choice("Move", "The move that this clip is offered for", NO_SLOT, _SLOTS)
        height: fields.number(
            "Made for Height",
            "The height of the obstacle that the clip was made on, for a character of size 1",
            *(0.0, 0.0, 100.0, Unit.LENGTH),
        )
        speed: fields.number(
            "Speed",
            "The speed at which a walk or run does not skate, at size 1; 0 measures it",
            *(0.0, 0.0, 100.0, Unit.SPEED),
        )
        plants: CollectionProperty(
            type=StoredPlant,
            name="Plants",
            description="When hands and feet stay put. With none, they are found from the motion",
        )


def pointer_name(gait: ClipSlot) -> str:
    """The property of `Object.parkour_clips` that holds the gait's Action."""
    return gait.id.lower()


def _clip_pointer(name: str, description: str) -> Any:
    return PointerProperty(
        type=bpy.types.Action, name=name, description=description, **fields.EDITABLE
    )


class LibraryRow(bpy.types.PropertyGroup):
    if TYPE_CHECKING:
        action: bpy.types.Action | None
    else:
        action: _clip_pointer("Clip", "An Action that is keyed on the character's armature")


class CharacterClips(bpy.types.PropertyGroup):
    """Also holds an Action, or None for the built-in clip, under the name of each gait."""

    if TYPE_CHECKING:
        format_version: int
        library: Any
        active_index: int
    else:
        format_version: fields.format_version()
        library: CollectionProperty(
            type=LibraryRow,
            name="Clips",
            description="The clips that were imported for this character",
            override=fields.UNNAMED_ROWS,
        )
        active_index: fields.list_index("Active Clip")

    def actions(self) -> list[bpy.types.Action]:
        return [row.action for row in self.library if row.action is not None]

    def offer(self, action: bpy.types.Action) -> None:
        fields.stamp(self)
        self.library.add().action = action
        self.active_index = len(self.library) - 1

    def gait(self, slot: ClipSlot) -> bpy.types.Action | None:
        return getattr(self, pointer_name(slot))  # type: ignore[no-any-return]

    def set_gait(self, slot: ClipSlot, action: bpy.types.Action | None) -> None:
        fields.stamp(self)
        setattr(self, pointer_name(slot), action)


CharacterClips.__annotations__.update(
    {
        pointer_name(slot): _clip_pointer(
            fields.label_for(slot.id), f"{slot.tooltip}. Leave it empty for the built-in clip"
        )
        for slot in GAITS
    }
)


def clip_properties(action: bpy.types.Action) -> ClipProperties:
    return action.parkour  # type: ignore[attr-defined, no-any-return]


def character_clips(rig: bpy.types.Object) -> CharacterClips:
    return rig.parkour_clips  # type: ignore[attr-defined, no-any-return]


def offered_slot(action: bpy.types.Action) -> ClipSlot | None:
    """A slot that only a newer release knows reads as none."""
    stored = clip_properties(action).move
    return next((slot for slot in MOVES.clip_slots if slot.id == stored), None)
