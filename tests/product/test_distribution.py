"""The zip, the wheel and a git install each work away from the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import bpy
import pytest
from mathutils import Vector

from parkour_addon.scene.courses.building import course_waypoints

ROOT = Path(__file__).resolve().parents[2]
SOURCES = ("parkour_addon", "presets", "pyproject.toml", "blender_manifest.toml", "LICENSE")

USE_THE_EXTENSION = """
import importlib, os, sys
import bpy

bpy.ops.extensions.package_install_files(
    filepath=sys.argv[1], repo="user_default", enable_on_install=True
)
bpy.ops.wm.read_homefile(use_empty=True)
package = "bl_ext.user_default.parkour.parkour_addon"
api = importlib.import_module(f"{package}.api")
importlib.import_module(f"{package}.scene.courses.building").add_course()
with api.Simulation(api.add_character()) as simulation:
    actions = {simulation.step(move=(0, 1), jump=True).action for _ in range(120)}
assert "VaultFence" in actions, actions
assert "parkour_addon" not in sys.modules

assert "play" in dir(bpy.ops.parkour)
bpy.ops.preferences.addon_disable(module="bl_ext.user_default.parkour")
assert not dir(bpy.ops.parkour) and not hasattr(bpy.types.Object, "parkour")
print("finished", flush=True)
os._exit(0)
"""


def run(*command, cwd):
    environment = {**os.environ, "BLENDER_USER_RESOURCES": str(cwd), "PYTHONPATH": ""}
    result = subprocess.run(
        command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=600
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def install(requirement, folder):
    """Into a new environment that borrows this one's bpy. Returns its `parkour` command."""
    venv.create(folder / "venv", symlinks=os.name == "posix")
    paths = sysconfig.get_paths("venv", vars={"base": str(folder / "venv")})
    (Path(paths["purelib"]) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    scripts = Path(paths["scripts"])
    pip = (scripts / "python", "-m", "pip")
    run(*pip, "install", "--no-index", "--no-build-isolation", requirement, cwd=folder)
    return scripts / "parkour"


def build_wheel(folder):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation", ROOT, cwd=folder)
    return next(folder.glob("*.whl"))


def commit_a_copy(folder):
    repository = folder / "repository"
    repository.mkdir()
    for name in (*SOURCES, "__init__.py", ".gitignore"):
        copy = shutil.copytree if (ROOT / name).is_dir() else shutil.copy
        copy(ROOT / name, repository / name)
    git = ("git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    for command in (("init",), ("add", "."), ("commit", "--no-gpg-sign", "-m", "Copy")):
        run(*git, *command, cwd=repository)
    return f"git+{repository.as_uri()}"


def files_in(folder, pattern):
    return {path.relative_to(folder) for path in folder.glob(pattern)}


def test_the_zip_holds_the_addon_and_every_preset_and_nothing_else(extension_zip):
    names = set(zipfile.ZipFile(extension_zip).namelist())
    top = {"__init__.py", "blender_manifest.toml", "LICENSE", "README.md"}
    assert {name.split("/")[0] for name in names} <= {*top, "parkour_addon", "presets"}
    assert {path.relative_to(ROOT).as_posix() for path in ROOT.glob("presets/*/*")} <= names
    assert not [name for name in names if name.endswith(".pyc")]


@pytest.mark.smoke
def test_the_zip_installs_vaults_and_disables(extension_zip, tmp_path):
    assert "finished" in run(sys.executable, "-c", USE_THE_EXTENSION, extension_zip, cwd=tmp_path)


@pytest.mark.slow
def test_a_git_install_has_the_command_and_every_preset(tmp_path):
    parkour = install(commit_a_copy(tmp_path), tmp_path)
    assert run(parkour, "--version", cwd=tmp_path).startswith("parkour 0.")
    package = next((tmp_path / "venv").glob("**/site-packages/parkour_addon"))
    assert files_in(package, "presets/*/*") == files_in(ROOT, "presets/*/*")
    assert files_in(package, "**/*.py") == files_in(ROOT / "parkour_addon", "**/*.py")


@pytest.mark.slow
@pytest.mark.smoke
def test_an_installed_wheel_runs_the_demo(tmp_path):
    parkour = install(build_wheel(tmp_path), tmp_path)
    assert run(parkour, "--version", cwd=tmp_path).startswith("parkour 0.")

    output = run(parkour, "demo", "--draft", cwd=tmp_path)

    assert "Rendering the video: 50%" in output
    stem = tmp_path / "parkour-demo" / "parkour-demo"
    video = bpy.data.movieclips.load(f"{stem}.mp4")
    assert 15 < video.frame_duration / video.fps < 60
    sheet = bpy.data.images.load(f"{stem}.png")
    assert len(set(sheet.pixels[:])) > 100, "the sheet is blank"
    run(sys.executable, "-m", "tools.demo_animation", "--output", stem.parent, cwd=ROOT)
    animation = stem.with_suffix(".webp").read_bytes()
    assert animation[8:12] == b"WEBP" and animation.count(b"ANMF") == video.frame_duration
    assert_holds_the_run_and_is_ready_to_play(f"{stem}.blend")


def assert_holds_the_run_and_is_ready_to_play(path):
    bpy.ops.wm.open_mainfile(filepath=path)
    scene = bpy.context.scene
    rig = scene.parkour.character
    assert rig.parkour.actions
    assert {"VaultFence", "WallRun", "ZipLine"} <= set(scene.timeline_markers.keys())

    def hips_at(frame):
        scene.frame_set(frame)
        return rig.matrix_world @ rig.pose.bones["hips"].head

    assert scene.frame_current == scene.frame_start
    assert hips_at(scene.frame_start)[:] == pytest.approx((0, 0, 0.95), abs=0.1)
    finish = course_waypoints("rooftops")[-1] + Vector((0, 0, 0.95))
    assert hips_at(scene.frame_end)[:] == pytest.approx(finish[:], abs=0.8)
    for frame in range(scene.frame_start, scene.frame_end, 5):
        hips, eye = hips_at(frame), scene.camera.matrix_world.translation
        _, point, *_ = scene.ray_cast(bpy.context.evaluated_depsgraph_get(), eye, hips - eye)
        assert (point - hips).length < 0.9, f"the camera cannot see the run at frame {frame}"
