"""A platform's zip brings its own SDL, and an installed add-on keeps the user's keys."""

import json
import os
import platform
import subprocess
import sys
import sysconfig
import tomllib
import zipfile
from pathlib import Path

import bpy
import pytest

from tools import build_zip
from tools.build_zip import PLATFORMS, ROOT, build_platform_zip

INSTALL = """
import bpy, importlib.util
assert importlib.util.find_spec("sdl2") is None
bpy.ops.extensions.package_install_files(
    filepath=sys.argv[1], repo="user_default", enable_on_install=True
)
sdl, problem = importlib.import_module(f"{EXTENSION}.parkour_addon.ui.controls.sdl").load()
assert not problem, problem
for path in (sdl.__file__, sdl.get_dll_file()):
    assert path.startswith(os.environ["BLENDER_USER_RESOURCES"]), path
bpy.ops.parkour.reset_controls(to="ESDF")
bpy.ops.wm.save_userpref()
"""

RESTART = """
import bpy
bpy.ops.wm.read_userpref()
data = importlib.import_module(f"{EXTENSION}.parkour_addon.ui.controls.preferences")
assert data.has_preferences()
assert data.wanted_bindings()[data.Control.FORWARD] == ("E", "UP_ARROW")
"""


def this_platform():
    system = {"linux": "linux", "darwin": "macos", "win32": "windows"}[sys.platform]
    return f"{system}-{'arm64' if platform.machine().lower() in ('arm64', 'aarch64') else 'x64'}"


def borrow_packages_without_sdl(folder):
    """The tests' own SDL would be found before the zip's."""
    (folder / "packages").mkdir()
    for package in Path(sysconfig.get_path("purelib")).iterdir():
        if "sdl2" not in package.name.lower():
            (folder / "packages" / package.name).symlink_to(package, package.is_dir())


def run_in_blender(code, folder, *arguments):
    opening = 'import importlib, os, sys\nEXTENSION = "bl_ext.user_default.parkour"'
    packages = str(folder / "packages")
    # Loading SDL in an earlier test leaves its folder in the environment.
    inherited = {name: value for name, value in os.environ.items() if name != "PYSDL2_DLL_PATH"}
    result = subprocess.run(
        [sys.executable, "-S", "-c", f"{opening}\n{code}\nos._exit(0)", *arguments],
        env={**inherited, "BLENDER_USER_RESOURCES": str(folder), "PYTHONPATH": packages},
        cwd=folder,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.slow
@pytest.mark.smoke
@pytest.mark.skipif(not PLATFORMS.get(this_platform()), reason="this platform has no SDL wheel")
def test_the_zip_loads_its_own_sdl_and_keys_outlast_a_restart(extension_zip, tmp_path):
    path = build_platform_zip(extension_zip, this_platform())
    with zipfile.ZipFile(path) as bundle, zipfile.ZipFile(extension_zip) as plain:
        manifest = tomllib.loads(bundle.read("blender_manifest.toml").decode())
        added = set(bundle.namelist()) ^ set(plain.namelist())
    assert manifest["platforms"] == [this_platform()]
    assert {f"./{name}" for name in added - {"wheels/"}} == set(manifest["wheels"])
    borrow_packages_without_sdl(tmp_path)
    run_in_blender(INSTALL, tmp_path, path)
    if bpy.app.version >= (4, 3):  # without a window, 4.2 crashes on reading any preferences
        run_in_blender(RESTART, tmp_path)


@pytest.mark.slow
def test_the_zips_make_a_repository_that_blender_accepts(tmp_path):
    build_zip.main(tmp_path)
    build_zip.run_builder("server-generate", "--repo-dir", tmp_path)
    listed = json.loads((tmp_path / "index.json").read_bytes())["data"]
    assert sorted(each["platforms"] for each in listed) == sorted([each] for each in PLATFORMS)
    assert all("files" in each["permissions"] for each in listed)
    assert len([each for each in listed if "copyright" in each]) == len(PLATFORMS) - 1


def test_the_tests_use_the_sdl_that_ships():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    pins = project["project"]["optional-dependencies"]["gamepad"]
    assert set(pins) < set(project["dependency-groups"]["test"])
