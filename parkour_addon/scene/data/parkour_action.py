"""The ParkourAction data-block: when a move applies, its clips, and how it meets the obstacle."""

import contextlib
import math
import uuid
from typing import Any

import bpy
from bpy.props import StringProperty
from mathutils import Vector

from ...core.animation.humanoid import LIMBS
from ...core.animation.windows import MatchTarget
from ...core.moves import DEFAULT_TRIGGER, MOVES
from ...core.sim.actions import BANDS, Band, Conditions, Finish, Mirror, Stance
from ...core.sim.move import TriggerFamily
from ...core.sim.settings import Unit
from . import fields
from .rollback import copied

_CLIP_SOURCES = {
    "BUILT_IN": "One of the moves that come with Parkour",
    "ACTION": "An Action that is keyed on the character's armature",
}
_TRIGGERS = {
    family.value: {move.id: move.description for move in MOVES.of_family(family)}
    for family in TriggerFamily
}
_LIMBS = {name: f"Carry the {name.replace('_', ' ')} to the target" for name in LIMBS}


class ClipEntry(fields.Declared, bpy.types.PropertyGroup):
    source: str = fields.choice("Source", "Where the motion comes from", "BUILT_IN", _CLIP_SOURCES)
    built_in: str = fields.text("Move", "The built-in move to play")
    action: bpy.types.Action | None = fields.pointer(
        bpy.types.Action, "Action", "The Action to play"
    )
    trim_start: float = fields.fraction("Trim Start", "Where to begin, as a share of the clip", 0.0)
    trim_end: float = fields.fraction("Trim End", "Where to stop, as a share of the clip", 1.0)
    speed: float = fields.number("Speed", "Multiplies the rate of playback", 1.0, 0.05, 10.0)
    height: float = fields.number(
        "For Height",
        "Play this clip only on obstacles nearest to this height; 0 plays it on all",
        *(0.0, 0.0, 100.0, Unit.LENGTH),
        precision=3,
    )


class MatchWindow(fields.Declared, bpy.types.PropertyGroup):
    limb: str = fields.choice("Limb", "The body part that meets the target", "right_hand", _LIMBS)
    target: str = fields.enum_choice("Target", "Where the limb arrives", MatchTarget.FRONT_EDGE)
    start: float = fields.fraction(
        "Start", "When matching begins, as a share of the trimmed clip", 0.1
    )
    end: float = fields.fraction(
        "End", "When the limb arrives, as a share of the trimmed clip", 0.4
    )
    offset: Vector = fields.vector(
        "Offset",
        "From the target: to the side, forward and up, facing the obstacle",
        subtype="TRANSLATION",
        min=-10.0,
        max=10.0,
    )
    weights: Vector = fields.vector(
        "Weights",
        "How fully the target is met: to the side, forward and up",
        subtype="XYZ",
        default=(0.0, 1.0, 1.0),
        min=0.0,
        max=1.0,
    )


def _band_end(name: str, description: str) -> Any:
    return fields.number(name, description, 0.0, 0.0, 100.0, Unit.LENGTH, precision=3)


def _read_id(action: "ParkourAction") -> str:
    # Blender forbids writing while it draws; the id then settles at the next read or save.
    with contextlib.suppress(AttributeError):
        settle_action_ids()
    return action.stored_id


class ParkourAction(fields.Declared, bpy.types.NodeTree):
    """A parkour move: when it applies, which clips play and which limb meets which target"""

    # A node tree is the one kind of data-block that an add-on can define.
    bl_idname = "ParkourAction"
    bl_label = "Parkour Action"
    bl_icon = "ARMATURE_DATA"

    format_version: int = fields.format_version()
    stored_id: str = fields.hidden_text("Stored ID", "Holds the ID; read that instead")
    action_id: str = fields.maker(StringProperty)(
        "ID", "Identifies this action, whatever its name", get=_read_id
    )
    trigger: str = fields.choice_in_columns(
        "Trigger", "What starts the action", DEFAULT_TRIGGER, _TRIGGERS
    )
    height_min: float = _band_end("Min Height", "The lowest obstacle that the action takes")
    height_max: float = _band_end("Max Height", "The highest obstacle that it takes; 0 is no limit")
    depth_min: float = _band_end("Min Depth", "The thinnest obstacle that the action takes")
    depth_max: float = _band_end("Max Depth", "The deepest obstacle that it takes; 0 is no limit")
    clearance_min: float = _band_end(
        "Min Clearance", "The lowest opening under the obstacle that the action takes"
    )
    clearance_max: float = _band_end(
        "Max Clearance", "The highest opening that it takes; 0 is no limit"
    )
    obstacle_tag: str = fields.text(
        "Tag", "Take only obstacles with this tag; leave it empty to take any"
    )
    finish: str = fields.enum_choice("Finish", "Where the action ends", Finish.ON_TOP)
    stance: str = fields.enum_choice(
        "Stance", "How low the body goes under an obstacle", Stance.LYING
    )
    mirror: str = fields.enum_choice("Mirror", "When to swap left and right", Mirror.NEVER)
    turn_to_obstacle: bool = fields.switch(
        "Turn to Obstacle", "Face the obstacle squarely, from the first window on", True
    )
    blend_time: float = fields.number(
        "Blend Time", "Time taken to blend into the action", 0.2, 0.0, 2.0, Unit.TIME
    )
    control_delay: float = fields.number(
        "Control Delay", "How long input stays locked afterwards", 0.0, 0.0, 5.0, Unit.TIME
    )
    clips: Any = fields.rows(ClipEntry, "Clips", "The motions that play, in order")
    windows: Any = fields.rows(MatchWindow, "Windows", "When each limb meets its target")

    @classmethod
    def poll(cls, context: bpy.types.Context | None) -> bool:
        """Keeps the type out of the node editor."""
        return False


def new_action(name: str) -> ParkourAction:
    action: Any = bpy.data.node_groups.new(name, ParkourAction.bl_idname)  # type: ignore[arg-type]
    action.use_fake_user = True
    action.stored_id = uuid.uuid4().hex
    fields.stamp(action)
    return action  # type: ignore[no-any-return]


def uses(action: ParkourAction, field: str) -> bool:
    """Whether its move reads a field. The trigger, the clips and the blend time always count."""
    if field == "stance" and action.finish != Finish.UNDER.name:
        return False
    return action.trigger in MOVES and field in MOVES[action.trigger].fields


def band_of(action: ParkourAction, measure: str, size: float = 1.0) -> Band:
    low, high = getattr(action, f"{measure}_min"), getattr(action, f"{measure}_max")
    return Band(low * size, high * size if high > 0.0 else math.inf)


def conditions_of(action: ParkourAction, size: float = 1.0) -> Conditions | None:
    """Without those that its move ignores. None if only a newer release knows its choices."""
    if not (action.trigger and action.finish and action.stance):
        return None
    bands: dict[str, Any] = {band: band_of(action, band, size) for band in BANDS}
    tag, finish = action.obstacle_tag.strip(), Finish[action.finish]
    stored = Conditions(
        action.name, action.trigger, tag=tag, finish=finish, stance=Stance[action.stance], **bands
    )
    return MOVES[action.trigger].relevant(stored)


def editable_fields(kind: type) -> list[str]:
    """The properties of an action, a clip or a window that a user sets."""
    bookkeeping = ("format_version", "stored_id", "action_id")
    return [name for name in kind.__annotations__ if name not in bookkeeping]


def content_of(stored: Any) -> dict[str, object]:
    """A copy of every value that a user can edit, for comparing."""
    return {name: copied(getattr(stored, name)) for name in editable_fields(type(stored))}


def local_actions() -> list[ParkourAction]:
    """This file's own actions, oldest first."""
    actions = [tree for tree in bpy.data.node_groups if isinstance(tree, ParkourAction)]
    own = (action for action in actions if action.library is None)
    return sorted(own, key=lambda action: action.session_uid)


def settle_action_ids() -> None:
    """Blender copies an id with the rest and tells no one: the oldest holder keeps it."""
    taken = {""}
    for action in local_actions():
        if not fields.is_newer(action) and action.stored_id in taken:
            action.stored_id = uuid.uuid4().hex
            fields.stamp(action)
        taken.add(action.stored_id)
