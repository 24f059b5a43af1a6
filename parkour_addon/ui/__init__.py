"""What the user sees and presses: operators, panels, menus and viewport drawing."""

import bpy
from bpy.props import PointerProperty

from ..scene.data.jobs import running_jobs
from . import check, climb, clips, exchange, preview, routes, sidebar, takes
from .common import jobs
from .controls import operators as preferences
from .editor import action_list
from .editor import list_operators as action_operators
from .editor import part_operators as action_part_operators
from .play import registration as play
from .play.settings import ParkourWindowSettings
from .rig import operators as rig_operators
from .sidebar import add_operators, profile_operators

_FEATURES = (preferences, jobs, play, climb, preview, routes, takes, check, exchange)
# Panels appear in this order, and the action editor is long enough to hide any that follow it.
_PANELS = sorted(
    (
        *sidebar.CLASSES,
        *clips.PANELS,
        *climb.PANELS,
        *routes.PANELS,
        *takes.PANELS,
        *check.PANELS,
        *exchange.PANELS,
    ),
    key=action_list.CLASSES.__contains__,
)
_CLASSES = (
    ParkourWindowSettings,
    *add_operators.CLASSES,
    *rig_operators.CLASSES,
    *profile_operators.CLASSES,
    *action_operators.CLASSES,
    *action_part_operators.CLASSES,
    *clips.OPERATORS,
    *_PANELS,
)


def register() -> None:
    for interface_type in _CLASSES:
        bpy.utils.register_class(interface_type)
    bpy.types.WindowManager.parkour = PointerProperty(type=ParkourWindowSettings, name="Parkour")  # type: ignore[attr-defined, func-returns-value]
    for feature in _FEATURES:
        feature.register()
    bpy.types.VIEW3D_MT_add.append(add_operators.draw_add_menu_entry)


def unregister() -> None:
    running_jobs.end_all()
    bpy.types.VIEW3D_MT_add.remove(add_operators.draw_add_menu_entry)
    for feature in reversed(_FEATURES):
        feature.unregister()
    del bpy.types.WindowManager.parkour  # type: ignore[attr-defined]
    for interface_type in reversed(_CLASSES):
        bpy.utils.unregister_class(interface_type)
