"""`WindowManager.parkour`: how Play looks. None of it is part of a scene."""

from typing import TYPE_CHECKING

from bpy.props import BoolProperty
from bpy.types import PropertyGroup

from ..common.access import window_manager


class ParkourWindowSettings(PropertyGroup):
    if TYPE_CHECKING:
        show_overlay: bool
    else:
        show_overlay: BoolProperty(
            name="Scanner Overlay",
            description="During Play, draw the capsule, the scanner's rays, the targets and the "
            "measured height",
        )


def window_settings() -> ParkourWindowSettings:
    return window_manager().parkour  # type: ignore[attr-defined, no-any-return]
