"""Builds the extension's zips with Blender's own builder: python tools/build_zip.py FOLDER.

There is one for each platform, with the SDL wheels that gamepads need. The extension platform
rejects a zip for all platforms beside those, so the plain one is only their source.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import tomllib
from importlib.metadata import files
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
MANIFEST = "blender_manifest.toml"
WHEEL_CACHE = ROOT / "build" / "wheels"

# Blender's name for each platform, and pip's. There is no SDL wheel for Windows on Arm.
PLATFORMS = {
    "linux-x64": "manylinux_2_28_x86_64",
    "macos-arm64": "macosx_11_0_arm64",
    "macos-x64": "macosx_10_11_x86_64",
    "windows-x64": "win_amd64",
    "windows-arm64": "",
}
# The extension platform asks who made the wheels.
COPYRIGHT = ["2012 Marcus von Appen", "2025 Austin Hurst", "1997-2025 Sam Lantinga"]


def run_builder(*arguments: str | Path) -> None:
    """Runs the script behind `blender --command extension`, which the bpy package holds."""
    script = next(file for file in files("bpy") or () if file.name == "blender_ext.py")
    _run_python(str(script.locate()), *arguments, problem="Blender's extension builder failed.")


def _run_python(*arguments: str | Path, problem: str) -> None:
    result = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
    if result.returncode:
        raise SystemExit(f"{result.stdout}{result.stderr}\n{problem}")


def build_zip(folder: Path) -> Path:
    """The plain zip, which needs no network."""
    manifest = _read_toml(ROOT / MANIFEST)
    folder.mkdir(parents=True, exist_ok=True)
    return _build(ROOT, folder / f"{manifest['id']}-{manifest['version']}.zip")


def build_platform_zip(plain_zip: Path, platform: str) -> Path:
    """The plain zip's content and one platform's wheels, beside the plain zip."""
    wheels = fetch_wheels(platform)
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder)
        shutil.unpack_archive(plain_zip, source)
        header = f'platforms = ["{platform}"]\n'
        if wheels:
            (source / "wheels").mkdir()
            for wheel in wheels:
                shutil.copy(wheel, source / "wheels")
            header += f"wheels = {json.dumps([f'./wheels/{wheel.name}' for wheel in wheels])}\n"
            header += f"copyright = {json.dumps(COPYRIGHT)}\n"
        manifest = (source / MANIFEST).read_text(encoding="utf-8")
        (source / MANIFEST).write_text(header + manifest, encoding="utf-8")
        return _build(source, plain_zip.with_stem(f"{plain_zip.stem}-{platform}"))


def fetch_wheels(platform: str) -> list[Path]:
    """The pinned wheels of pyproject.toml's `gamepad` extra. Each is downloaded once."""
    pins = _read_toml(ROOT / "pyproject.toml")["project"]["optional-dependencies"]["gamepad"]
    return [_fetch_wheel(pin, platform) for pin in pins if PLATFORMS[platform]]


def _fetch_wheel(pin: str, platform: str) -> Path:
    folder = WHEEL_CACHE / platform / pin.replace("==", "-")
    if not any(folder.glob("*.whl")):
        download = ("download", "--no-deps", "--only-binary", ":all:", "--dest", str(folder))
        problem = f"pip could not download {pin} for {platform}. Check the network."
        _run_python("-m", "pip", *download, "--platform", PLATFORMS[platform], pin, problem=problem)
    return next(folder.glob("*.whl"))


def _build(source: Path, path: Path) -> Path:
    run_builder("build", "--source-dir", source, "--output-filepath", path)
    run_builder("validate", path)
    return path


def _read_toml(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8"))


def main(folder: Path) -> None:
    plain_zip = build_zip(folder)
    for platform in PLATFORMS:
        print(f"Built {build_platform_zip(plain_zip, platform)}", flush=True)
    plain_zip.unlink()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
