"""Makes a virtual environment that holds the real bpy package, starting from any Python."""

import os
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]


class Release(NamedTuple):
    python: str  # each Blender is built for exactly one
    requirements: tuple[str, ...]


RELEASES = {
    "4.2": Release("3.11", ("bpy==4.2.23", "numpy<2")),
    "4.5": Release("3.11", ("bpy==4.5.18", "numpy<2")),
    "5.2": Release("3.13", ("bpy==5.2.6",)),
    "5.3": Release("3.13", ("bpy==5.3.1",)),
}
_PREFERRED = ("4.5", "5.2")


def default_release() -> str:
    """One that is set up already, else one whose Python is at hand."""
    ready = (name for name in _PREFERRED if _python_in(_folder(name)).exists())
    possible = (name for name in _PREFERRED if find_python(RELEASES[name].python))
    return next(ready, None) or next(possible, _PREFERRED[0])


def prepare(release: str, *groups: str) -> Path:
    """Returns the environment's Python, with these dependency groups of pyproject.toml."""
    folder = _folder(release)
    python, record = _python_in(folder), folder / "installed.txt"
    version = RELEASES[release].python
    if not succeeds(python, "-c", "import pip"):
        _make_venv(find_python(version) or fetch_python(version), folder)

    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    wanted = set(RELEASES[release].requirements)
    wanted.update(*(project["dependency-groups"][group] for group in groups))
    installed = set(record.read_text().splitlines()) if record.exists() else set()
    if not wanted <= installed:
        print(f"Installing {', '.join(sorted(wanted - installed))} in {folder.name}", flush=True)
        if subprocess.call([python, "-m", "pip", "install", "--quiet", *sorted(wanted)]):
            raise SystemExit(
                "pip could not install them; its reason is above. It needs the network, and bpy "
                "exists for Windows, macOS and x86-64 Linux only."
            )
        record.write_text("\n".join(sorted(wanted | installed)))
    return python


def find_python(version: str) -> Path | None:
    report = "import sys; print('%d.%d' % sys.version_info[:2], sys.executable)"
    for command in _python_commands(version):
        found, _, path = _output(*command, "-c", report).partition(" ")
        if found == version:
            return Path(path)
    return None


def fetch_python(version: str) -> Path:
    """Downloads an interpreter into the checkout, with conda if it is there, else with uv."""
    folder = _download_folder(version)
    print(f"Blender needs Python {version}; fetching it into {folder.name}", flush=True)
    conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if conda:
        channel = ("--override-channels", "--channel", "conda-forge")
        subprocess.call([conda, "create", "-qy", "--prefix", folder, *channel, f"python={version}"])
    if not find_python(version):
        tools = _python_in(ROOT / ".venv-uv")
        _make_venv(Path(sys.executable), ROOT / ".venv-uv")
        if not subprocess.call([tools, "-m", "pip", "install", "--quiet", "uv"]):
            install = ("python", "install", "--no-bin", "--install-dir")
            subprocess.call([tools, "-m", "uv", *install, folder, version])
    if python := find_python(version):
        return python
    raise SystemExit(
        f"Blender needs Python {version}, which is not installed and could not be downloaded. "
        f"Install it with `uv python install {version}` or `pyenv install {version}`, or from "
        "python.org, then run this command again."
    )


def _python_commands(version: str) -> Iterator[tuple[str | Path, ...]]:
    yield (sys.executable,)
    yield (f"python{version}",)
    yield ("py", f"-{version}")
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    yield from ((path,) for path in pyenv.glob(f"versions/{version}*/bin/python"))
    for pattern in ("bin/python", "python.exe", "*/bin/python", "*/python.exe"):
        yield from ((path,) for path in _download_folder(version).glob(pattern))
    if path := _output("uv", "python", "find", version):
        yield (path,)


def _make_venv(python: Path, folder: Path) -> None:
    if subprocess.call([python, "-m", "venv", "--clear", folder]):
        raise SystemExit(
            f"{python} could not make {folder}. On Debian and Ubuntu, first run: "
            f"sudo apt-get install {python.resolve().name}-venv"
        )


def _folder(release: str) -> Path:
    return ROOT / f".venv-bpy{release}"


def _download_folder(version: str) -> Path:
    return ROOT / f".venv-python{version}"


def _python_in(folder: Path) -> Path:
    return folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def succeeds(*command: str | Path) -> bool:
    try:
        return subprocess.run(command, capture_output=True).returncode == 0
    except OSError:
        return False


def _output(*command: str | Path) -> str:
    try:
        return subprocess.run(command, capture_output=True, text=True).stdout.strip()
    except OSError:
        return ""
