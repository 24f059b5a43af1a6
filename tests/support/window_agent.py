"""Runs inside a Blender window, and executes the code that `BlenderWindow` leaves in a folder."""

import contextlib
import importlib
import json
import runpy
import sys
import traceback
from pathlib import Path

import addon_utils
import bpy

mailbox = Path(sys.argv[-1])
EXTENSION = "bl_ext.user_default.parkour"


def addon(module):
    """A module of the installed add-on, such as `addon("scene.courses.building")`."""
    return importlib.import_module(f"{EXTENSION}.parkour_addon.{module}")


def main_window():
    return bpy.context.window_manager.windows[0]


def viewport(window=None):
    areas = (window or main_window()).screen.areas
    return next(area for area in areas if area.type == "VIEW_3D")


def region(kind="WINDOW", window=None):
    """In quad view the last region is the free view."""
    return [region for region in viewport(window).regions if region.type == kind][-1]


def in_viewport(window=None):
    window = window or main_window()
    return bpy.context.temp_override(
        window=window, area=viewport(window), region=region(window=window)
    )


def on_screen(x, y, window=None):
    """From a window's pixels to the screen's, whose y runs down."""
    window = window or main_window()
    return window.x + round(x), SCREEN_HEIGHT - 1 - window.y - round(y)


def add_block(name, x, y, z):
    """A box between (low, high) pairs."""
    bpy.ops.mesh.primitive_cube_add(size=1, location=[sum(span) / 2 for span in (x, y, z)])
    bpy.context.object.name = name
    bpy.context.object.scale = [high - low for low, high in (x, y, z)]
    return bpy.context.object


def start_afresh():
    if EXTENSION not in bpy.context.preferences.addons:
        addon_utils.enable(EXTENSION, default_set=True)
    bpy.ops.wm.read_homefile(use_empty=True)


def show_sidebar():
    """The tab can be chosen only once the sidebar has been drawn: call this until it is true."""
    viewport().spaces.active.show_region_ui = True
    with contextlib.suppress(AttributeError, TypeError):
        region("UI").active_panel_category = "Parkour"
    return region("UI").active_panel_category == "Parkour"


def last_check():
    return addon("scene.data.caches").caches.of(addon("ui.check.result").LastCheck).result


def running(module, kind):
    """The running job of that class, or None."""
    return addon("scene.data.jobs").running_jobs.find(getattr(addon(module), kind))


def playing():
    """The PlaySession of the running Play, or None."""
    return running("ui.play.session", "PlaySession")


def modal_operators():
    windows = bpy.context.window_manager.windows
    return [operator.bl_idname for window in windows for operator in window.modal_operators]


def reports():
    """What operators have reported since the file was loaded, as the Info editor lists it."""
    area = next(area for area in main_window().screen.areas if area.type == "OUTLINER")
    area.type = "INFO"
    with bpy.context.temp_override(window=main_window(), area=area):
        bpy.ops.info.select_all(action="SELECT")
        bpy.ops.info.report_copy()
    area.type = "OUTLINER"
    return bpy.context.window_manager.clipboard


def count_draw():
    scope["draws"] += 1


def answer(request):
    try:
        if request["mode"] == "exec":
            exec(request["code"], scope)
            return json.dumps({"value": None})
        return json.dumps({"value": eval(request["code"], scope)}, default=list)
    except Exception:
        return json.dumps({"error": traceback.format_exc()})


def serve():
    request = mailbox / "request"
    if request.exists():
        content = json.loads(request.read_text())
        request.unlink()
        draft = mailbox / "reply.part"
        draft.write_text(answer(content))
        sys.stdout.flush()
        draft.replace(mailbox / "reply")
    return 0.01


SCREEN_HEIGHT = int(sys.argv[-2])
scope = {**globals(), **runpy.run_path(str(Path(__file__).with_name("play_state.py"))), "draws": 0}
bpy.context.preferences.view.show_splash = False
bpy.context.preferences.view.smooth_view = 0
bpy.context.preferences.view.show_tooltips = False
bpy.context.preferences.system.viewport_aa = "OFF"
bpy.types.SpaceView3D.draw_handler_add(count_draw, (), "WINDOW", "POST_PIXEL")
bpy.app.timers.register(serve, persistent=True)
