"""Enabling and disabling the add-on leaves nothing behind."""

import gc
import sys
import types

import bpy
import pytest
from bl_ui.space_toolsystem_common import ToolSelectPanelHelper

import parkour_addon
from parkour_addon import api
from support.play_state import handler_counts
from support.studio import Studio


def our_functions():
    modules = [each for name, each in sys.modules.items() if name.startswith("parkour_addon")]
    members = (member for module in modules for member in vars(module).values())
    return {member for member in members if isinstance(member, types.FunctionType)}


def references():
    """Blender cannot list its draw handlers, but holds a reference to each one's function."""
    gc.collect()
    return {f"{each.__module__}.{each.__name__}": sys.getrefcount(each) for each in our_functions()}


def traces():
    handlers = (each for event in handler_counts() for each in getattr(bpy.app.handlers, event))
    keymaps = bpy.context.window_manager.keyconfigs.addon.keymaps
    keys = ((keymap.name, item.idname) for keymap in keymaps for item in keymap.keymap_items)
    menus = (each for each in bpy.types.Menu.__subclasses__() if each.is_registered)
    entries = (entry for menu in menus for entry in getattr(menu.draw, "_draw_funcs", ()))
    tools = ToolSelectPanelHelper._tool_class_from_space_type("VIEW_3D")._tools
    holders = (getattr(bpy.types, name) for name in ("Object", "Scene", "Collection", "Action"))
    fields = (each.bl_rna.properties for each in (*holders, bpy.types.WindowManager))
    return {
        "handlers": [each.__name__ for each in handlers if "parkour" in each.__module__],
        "timers": [each for each in our_functions() if bpy.app.timers.is_registered(each)],
        "references": references(),
        "keys": [key for key in keys if "parkour" in str(key).lower()],
        "menu entries": [each.__name__ for each in entries if "parkour" in each.__module__],
        "tools": {mode: len(listed) for mode, listed in tools.items()},
        "types": [name for name in dir(bpy.types) if "parkour" in name.lower()],
        "operators": dir(bpy.ops.parkour),
        "properties": [name for each in fields for name in each.keys() if "parkour" in name],  # noqa: SIM118
    }


@pytest.mark.smoke
def test_fifty_rounds_leave_nothing_behind(tmp_path):
    studio = Studio(tmp_path)
    studio.simulate()  # loads whatever is loaded on first use
    enabled = traces()
    parkour_addon.unregister()
    try:
        disabled = traces()
        for round_number in range(50):
            parkour_addon.register()
            if round_number % 25 == 0:  # these start timers and draw handlers
                api.generate_climb_points([studio.wall])
                bpy.ops.parkour.check_level()
                studio.fence.location.x += 0.01
                bpy.ops.parkour.preview()
                assert traces()["timers"]
            parkour_addon.unregister()
        after = traces()
    finally:
        parkour_addon.register()
    assert after == disabled
    for kind in ("handlers", "timers", "keys", "menu entries", "types", "operators", "properties"):
        assert after[kind] == [], kind
    for kind in ("handlers", "references", "keys", "menu entries", "tools"):
        assert enabled[kind] != after[kind], f"this test cannot see {kind}"
