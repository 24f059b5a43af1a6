"""Builds the extension's zip with Blender's own builder: python tools/build_zip.py FOLDER."""

import subprocess
import sys
import tomllib
from importlib.metadata import files
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def run_builder(*arguments: str | Path) -> None:
    """Runs the script behind `blender --command extension`, which the bpy package holds."""
    script = next(file for file in files("bpy") or () if file.name == "blender_ext.py")
    result = subprocess.run(
        [sys.executable, str(script.locate()), *arguments], capture_output=True, text=True
    )
    if result.returncode:
        raise SystemExit(f"Blender's extension builder failed:\n{result.stdout}{result.stderr}")


def build_zip(folder: Path) -> Path:
    manifest = tomllib.loads((ROOT / "blender_manifest.toml").read_text(encoding="utf-8"))
    path = folder / f"{manifest['id']}-{manifest['version']}.zip"
    folder.mkdir(parents=True, exist_ok=True)
    run_builder("build", "--source-dir", ROOT, "--output-filepath", path)
    run_builder("validate", path)
    return path


if __name__ == "__main__":
    print(f"Built {build_zip(Path(sys.argv[1]))}")
