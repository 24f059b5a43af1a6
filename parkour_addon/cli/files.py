"""Opens a level without running its scripts, and keeps outputs away from inputs."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import addon_utils
import bpy

from ..core.errors import ParkourError

_LEVELS = (".blend", ".glb", ".gltf", ".fbx", ".obj")
_ADD_ONS = {".glb": "io_scene_gltf2", ".gltf": "io_scene_gltf2", ".fbx": "io_scene_fbx"}


def open_level(path: Path) -> list[str]:
    """Replaces the open file. Returns warnings."""
    suffix = path.suffix.lower()
    if not path.is_file():
        raise ParkourError(f"{path} is not a file. Give the path of a level.")
    if suffix not in _LEVELS:
        raise ParkourError(f"{path} is not a level. Give one of {', '.join(_LEVELS)}.")
    with blender_errors(f"Cannot read {path}", "Check that Blender can open it"):
        if suffix == ".blend":
            bpy.ops.wm.open_mainfile(filepath=str(path), load_ui=False, use_scripts=False)
            return list(_warnings())
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        importer: Any = bpy.ops.wm.obj_import
        if suffix != ".obj":
            enable_format(suffix)
            importer = bpy.ops.import_scene.fbx if suffix == ".fbx" else bpy.ops.import_scene.gltf
        importer(filepath=str(path))
    if not bpy.data.meshes:
        raise ParkourError(f"{path} holds no mesh. Export the level again.")
    return []


def _warnings() -> Iterator[str]:
    if bpy.app.autoexec_fail:
        yield f"The file's scripts and drivers were not run ({bpy.app.autoexec_fail_message})."
    for library in bpy.data.libraries:
        if not Path(bpy.path.abspath(library.filepath)).is_file():
            yield f"The linked file {library.filepath} is missing, so its part of the level is too."


def enable_format(suffix: str) -> None:
    """The user may have turned it off. Their preferences are not saved."""
    if not addon_utils.check(_ADD_ONS[suffix])[1]:  # type: ignore[func-returns-value, index]
        addon_utils.enable(_ADD_ONS[suffix], default_set=True)


@contextmanager
def blender_errors(problem: str, remedy: str) -> Iterator[None]:
    """Blender's operators raise RuntimeError, with a traceback in its text if they are Python."""
    try:
        yield
    except RuntimeError as error:
        lines = [line for line in str(error).splitlines() if line and "Location:" not in line]
        cause = lines[-1].removeprefix("Error: ").rstrip(". ") if lines else "no reason given"
        raise ParkourError(f"{problem}: {cause}. {remedy}.") from error


def require_output(
    path: Path, suffixes: Collection[str], inputs: Collection[Path | None], overwrite: bool
) -> None:
    """The files that the open level links count as inputs too."""
    linked = (Path(bpy.path.abspath(library.filepath)) for library in bpy.data.libraries)
    exists = os.path.exists(path)  # noqa: PTH110 (Path's raises for a name that is too long)
    for source in filter(None, (*inputs, *linked)):
        if exists and source.exists() and path.samefile(source):
            raise ParkourError(f"{path} is an input, and is never replaced. Choose another name.")
    if path.suffix.lower() not in suffixes:
        raise ParkourError(f"Cannot write {path}. End its name in {' or '.join(suffixes)}.")
    if exists and not overwrite:
        raise ParkourError(f"{path} already exists. Choose another name, or add --overwrite.")
