"""What a rail's curve object stores, under the name `parkour_rail`."""

from typing import Any

import bpy

from ...core.features.rails import RailKind
from ...core.sim.settings import Unit
from . import fields
from .ids import on_marking

KINDS = {
    RailKind.LADDER.name: "Climbed by its rungs. The line runs through their middles",
    RailKind.PIPE.name: "An upright pipe, climbed from one side",
    RailKind.BAR.name: "A level bar, to swing on or to go along hand over hand",
    RailKind.ZIP_LINE.name: "A sloping cable, ridden downhill",
    RailKind.ROPE.name: "Hangs from its upper end, and is climbed and swung on",
}
RADII, WIDTHS = (0.001, 10.0), (0.01, 100.0)  # metres: the least and the most


def _on_change(stored: Any, _context: object = None) -> None:
    """Blender tells no one when a script sets a value, and the overlay and the check must know."""
    stored.id_data.update_tag(refresh={"OBJECT"})


def _on_marking(stored: "RailProperties", _context: object) -> None:
    _on_change(stored)
    on_marking(stored, _context)


class RailProperties(fields.Declared, bpy.types.PropertyGroup):
    """The side, the radius and the width are as before the object's transform, like its points."""

    format_version: int = fields.format_version()
    is_rail: bool = fields.switch(
        "Rail",
        "This curve is the centre line of something that the hands hold. It does not collide",
        False,
        update=_on_marking,
    )
    uid: str = fields.text("ID", "Survives renaming. A copy gets its own")
    copied_from: str = fields.hidden_text(
        "Copied From", "The id of the rail that this is a copy of"
    )
    kind: str = fields.choice(
        "Kind", "How the character moves on it", "LADDER", KINDS, update=_on_change
    )
    normal: Any = fields.vector(
        "Side",
        "Points from a ladder or pipe to its climber, along the object's own axes",
        size=3,
        default=(0.0, -1.0, 0.0),
        min=-1.0,
        max=1.0,
        subtype="XYZ",
        update=_on_change,
    )
    radius: float = fields.number(
        "Radius",
        "Half the thickness of what the hands hold",
        0.02,
        *RADII,
        Unit.LENGTH,
        precision=3,
        update=_on_change,
    )
    width: float = fields.number(
        "Width", "Of a ladder's rungs", 0.5, *WIDTHS, Unit.LENGTH, update=_on_change
    )


def rail_properties(owner: bpy.types.Object) -> RailProperties:
    return owner.parkour_rail  # type: ignore[attr-defined, no-any-return]


def is_rail(candidate: bpy.types.Object | None) -> bool:
    return (
        candidate is not None and candidate.type == "CURVE" and rail_properties(candidate).is_rail
    )
