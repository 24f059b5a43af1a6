"""Preview Action: its operators, its panel, and what it draws."""

import bpy
from bpy.props import PointerProperty

from ...scene.data.metric_fields import add_metric_twins
from . import driver, gizmo, operators
from .options import ParkourPreviewOptions

_CLASSES = (ParkourPreviewOptions, *operators.CLASSES, gizmo.PARKOUR_GGT_stand_in)


def register() -> None:
    for interface_type in _CLASSES:
        bpy.utils.register_class(interface_type)
    add_metric_twins(ParkourPreviewOptions)
    options = PointerProperty(type=ParkourPreviewOptions, name="Parkour Preview")  # type: ignore[func-returns-value]
    bpy.types.WindowManager.parkour_preview = options  # type: ignore[attr-defined]
    driver.register()


def unregister() -> None:
    driver.unregister()
    del bpy.types.WindowManager.parkour_preview  # type: ignore[attr-defined]
    for interface_type in reversed(_CLASSES):
        bpy.utils.unregister_class(interface_type)
