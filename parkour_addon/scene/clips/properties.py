"""What Parkour stores about clips: `Action.parkour`, and `Object.parkour_clips` on a character."""

from typing import Any

import bpy

from ...core.animation.clip import Surface
from ...core.animation.humanoid import LIMBS
from ...core.moves import MOVES
from ...core.rigging.slots import ClipSlot
from ...core.sim.settings import Unit
from ..data import fields
from ..data.lists import row_at

# By the name of the property of `Object.parkour_clips` that holds the gait's Action.
GAITS = {slot.id.lower(): slot for slot in MOVES.clip_slots if slot.is_gait}
NO_SLOT = "NONE"
_SLOTS = {NO_SLOT: "Not offered for any move"} | {s.id: s.tooltip for s in MOVES.clip_slots}
_ON_A_BUTTON = "An Action that a spare button plays during Play, such as an attack or a wave"
_LIMBS = {name: f"The {name.replace('_', ' ')} is planted" for name in LIMBS}
_SURFACES = {
    Surface.FLOOR.name: "The ground before the obstacle",
    Surface.WALL.name: "The obstacle's face",
    Surface.TOP.name: "The obstacle's top, or a hold",
    Surface.LANDING.name: "The ground beyond the obstacle",
}


class StoredPlant(fields.Declared, bpy.types.PropertyGroup):
    limb: str = fields.choice("Limb", "The hand or foot that stays put", "right_foot", _LIMBS)
    surface: str = fields.choice("Surface", "What it is planted on", "FLOOR", _SURFACES)
    start: float = fields.fraction("Start", "When it arrives, as a share of the clip", 0.0)
    end: float = fields.fraction("End", "When it leaves, as a share of the clip", 1.0)


class ClipProperties(fields.Declared, bpy.types.PropertyGroup):
    format_version: int = fields.format_version()
    move: str = fields.choice("Move", "The move that this clip is offered for", NO_SLOT, _SLOTS)
    height: float = fields.number(
        "Made for Height",
        "The height of the obstacle that the clip was made on, for a character of size 1",
        *(0.0, 0.0, 100.0, Unit.LENGTH),
    )
    speed: float = fields.number(
        "Speed",
        "The speed at which a walk or run does not skate, at size 1; 0 measures it",
        *(0.0, 0.0, 100.0, Unit.SPEED),
    )
    plants: Any = fields.rows(
        StoredPlant,
        "Plants",
        "When hands and feet stay put. With none, they are found from the motion",
    )
    proposed: str = fields.text("Proposed Move", "The move that it was recognised as")
    reason: str = fields.text("Reason", "Why it was recognised as that, or as nothing")
    hangs_free: bool = fields.switch("Hangs Free", "It hangs with its feet off the wall", False)

    @property
    def why(self) -> str:
        """A clip from an earlier release has no reason."""
        return self.reason if self.proposed in ("", self.move) else "You chose its move."


def _clip_pointer(name: str, description: str) -> Any:
    return fields.pointer(bpy.types.Action, name, description, **fields.EDITABLE)


class LibraryRow(fields.Declared, bpy.types.PropertyGroup):
    action: Any = _clip_pointer("Clip", "An Action that is keyed on the character's armature")


class CharacterClips(fields.Declared, bpy.types.PropertyGroup):
    """Also holds an Action, or None for the built-in clip, under each name in `GAITS`."""

    format_version: int = fields.format_version()
    library: Any = fields.rows(
        LibraryRow,
        "Clips",
        "The clips that were imported for this character",
        override=fields.UNNAMED_ROWS,
    )
    active_index: int = fields.list_index("Active Clip")
    first_clip: Any = _clip_pointer("First Clip", _ON_A_BUTTON)
    second_clip: Any = _clip_pointer("Second Clip", _ON_A_BUTTON)

    def actions(self) -> list[bpy.types.Action]:
        return [row.action for row in self.library if row.action is not None]

    def active(self) -> bpy.types.Action | None:
        row: LibraryRow | None = row_at(self.library, self.active_index)
        return row.action if row else None

    def offer(self, action: bpy.types.Action) -> None:
        fields.stamp(self)
        self.library.add().action = action
        self.active_index = len(self.library) - 1

    def gait(self, slot: ClipSlot) -> bpy.types.Action | None:
        return getattr(self, slot.id.lower())  # type: ignore[no-any-return]

    def set_gait(self, slot: ClipSlot, action: bpy.types.Action | None) -> None:
        fields.stamp(self)
        setattr(self, slot.id.lower(), action)


for _name, _gait in GAITS.items():
    CharacterClips.__annotations__[_name] = _clip_pointer(
        fields.label_for(_name), f"{_gait.tooltip}. Leave it empty for the built-in clip"
    )


def clip_properties(action: bpy.types.Action) -> ClipProperties:
    return action.parkour  # type: ignore[attr-defined, no-any-return]


def character_clips(rig: bpy.types.Object) -> CharacterClips:
    return rig.parkour_clips  # type: ignore[attr-defined, no-any-return]


def offered_slot(action: bpy.types.Action) -> ClipSlot | None:
    """A slot that only a newer release knows reads as none."""
    stored = clip_properties(action).move
    return next((slot for slot in MOVES.clip_slots if slot.id == stored), None)
