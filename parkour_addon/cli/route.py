"""`parkour route`."""

import sys
from argparse import Namespace
from functools import partial
from pathlib import Path

import bpy

from ..core.errors import ParkourError
from ..scene.courses import render
from ..scene.data.access import current_scene, frame_or_start
from ..scene.data.files import draft_of
from ..scene.data.route_properties import StoredRoute, scene_routes
from ..scene.data.units import frames_per_second
from ..scene.rig.compiling import compile_rig
from ..scene.routes.finding import NoRoute
from ..scene.routes.saved import add_route, read_route
from ..scene.run.take import Take
from ..scene.takes.bake import BakeOptions, baking
from ..scene.takes.solving import solving
from ..scene.takes.store import keep_take
from .setting_up import (
    OpenLevel,
    blender_errors,
    enable_format,
    located,
    opened_level,
    require_output,
    warn,
)
from .terminal import exit_on_interrupt

_FORMATS = (".blend", ".glb", ".fbx")
_REMEDY = "Check that its folder can be written to and has room"
_VIDEO_SIZE, _DRAFT_SIZE = (960, 540), (192, 108)


def run(options: Namespace) -> bool:
    path = options.output or options.level.with_name(f"{options.level.stem}-route.blend")
    if options.via and not options.goal:
        raise ParkourError("--via has no goal to lead to. Add --goal.")
    notices: list[str] = []
    try:
        with opened_level(options) as level:
            notices = level.notices
            for output, suffixes in ((path, _FORMATS), (options.render, (".mp4",))):
                if output:
                    require_output(
                        output, suffixes, (options.level, options.data), options.overwrite
                    )
                    _require_folder(output)
            stored = _route(options, level.rig)
            runner = None if options.character else read_route(current_scene(), stored).character
            level = level._replace(rig=runner or level.rig)
            name, take = stored.name, level.work("Finding the route", solving(level.rig, stored))
            notices += take.notices
            _bake(level, stored, take)
            _write(path)
            if options.render:
                _render(level, options.render, options.draft)
    except NoRoute as error:
        warn(notices)
        print(f"parkour: {error}", file=sys.stderr)
        return False
    warn(notices)
    print(f"{name} takes {take.duration:.1f} s")
    for time, move in take.moves():
        print(f"{time:7.1f} s  {move}")
    for written in filter(None, (path, options.render)):
        print(f"Wrote {written}")
    return True


def _require_folder(output: Path) -> None:
    if not output.parent.is_dir():
        raise ParkourError(f"There is no folder {output.parent}. Make it, or choose another.")


def _route(options: Namespace, rig: bpy.types.Object) -> StoredRoute:
    scene = current_scene()
    if options.goal:
        waypoints, start = list(map(located, options.via)), compile_rig(rig, scene).position
        return add_route(scene, located(options.goal), waypoints, start, character=rig)
    routes = scene_routes(scene).routes
    chosen: list[StoredRoute] = [each for each in routes if options.route in (None, each.name)]
    if len(chosen) == 1:
        return chosen[0]
    if not routes:
        raise ParkourError("The level has no saved route. Give --goal.")
    wrong = (
        f'no route called "{options.route}"' if options.route and not chosen else "several routes"
    )
    raise ParkourError(
        f"The level has {wrong}. Give --route with one of: {', '.join(routes.keys())}."
    )


def _bake(level: OpenLevel, stored: StoredRoute, take: Take) -> None:
    """The scene is cut to the run, and seen through the camera that follows it."""
    scene = current_scene()
    if level.rig.library is None:
        keep_take(level.rig, take, stored.name, stored.uid)
    scene.camera, start = None, read_route(scene, stored).start_frame
    options = BakeOptions(stored.name, camera=True, start_frame=start)
    level.work("Baking", baking(level.rig, take, options))
    scene.frame_start = frame_or_start(scene, start)
    scene.frame_end = scene.frame_start + round(take.duration * frames_per_second(scene))
    scene.frame_set(scene.frame_start)


def _write(path: Path) -> None:
    """Under another name first, so that a failure leaves an earlier file whole."""
    suffix = path.suffix.lower()
    with blender_errors(f"Cannot write {path}", _REMEDY):
        if suffix == ".blend":  # Blender does the same itself, and must know the folder.
            bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True, compress=True)
            return
        enable_format(suffix)
        with draft_of(path) as draft:
            if suffix == ".glb":
                bpy.ops.export_scene.gltf(filepath=str(draft), use_active_scene=True)
            else:
                bpy.ops.export_scene.fbx(
                    filepath=str(draft),
                    add_leaf_bones=False,
                    bake_anim_use_all_actions=False,
                    bake_anim_use_nla_strips=False,
                    bake_anim_simplify_factor=0.0,
                )


def _render(level: OpenLevel, path: Path, draft: bool) -> None:
    """After the file is written, which therefore keeps its own render settings."""
    scene = current_scene()
    render.set_up_daylight(scene)
    settings = scene.render
    settings.resolution_x, settings.resolution_y = _DRAFT_SIZE if draft else _VIDEO_SIZE
    settings.resolution_percentage, scene.frame_step = 100, 1
    settings.use_compositing = settings.use_sequencer = settings.use_border = False
    settings.use_file_extension = False
    for marker in scene.timeline_markers:
        marker.camera = None
    # Blender would put frame numbers in the place of any # in the name.
    with (
        blender_errors(f"Cannot write {path}", _REMEDY),
        draft_of(path) as video,
        exit_on_interrupt(video),
    ):
        render.render_video(scene, video, partial(level.progress.report, "Rendering"), draft)
