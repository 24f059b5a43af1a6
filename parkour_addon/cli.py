"""The `parkour` command. It imports Blender late, to explain a broken installation in words."""

import argparse
import os
import sys
import tomllib
import traceback
from collections.abc import Sequence
from importlib import import_module, metadata
from pathlib import Path
from typing import NoReturn

from .core.errors import ParkourError
from .system_libraries import missing_libraries, remedy
from .terminal import Progress, blender_output_to


def run() -> NoReturn:
    """Runs the command and ends the process."""
    try:
        status = main(sys.argv[1:])
    except KeyboardInterrupt:
        status = 130
    except Exception:
        traceback.print_exc()
        status = 1
    # Blender 4.x can crash or hang at interpreter exit once classes are registered.
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def main(arguments: Sequence[str]) -> int:
    options = _parser().parse_args(arguments)
    try:
        _start_blender()
        options.command(options)
    except ParkourError as error:
        print(f"parkour: {error}", file=sys.stderr)
        return 1
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("parkour", description="Author and preview parkour.")
    parser.add_argument("--version", action="version", version=f"parkour {_version()}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    about = "run the demo course, and write a .blend, a video and a contact sheet of the run"
    demo = commands.add_parser("demo", help=about, description=about)
    demo.set_defaults(command=_demo)
    demo.add_argument(
        "--output",
        type=Path,
        default=Path("parkour-demo"),
        metavar="DIR",
        help="the folder to write to (default: %(default)s)",
    )
    demo.add_argument("--draft", action="store_true", help="render small and rough, in seconds")
    return parser


def _version() -> str:
    manifest = Path(__file__).resolve().parents[1] / "blender_manifest.toml"
    if manifest.exists():
        return str(tomllib.loads(manifest.read_text(encoding="utf-8"))["version"])
    return metadata.version("parkour")


def _start_blender() -> None:
    if missing := missing_libraries():
        raise ParkourError(remedy(missing))
    try:
        import_module("bpy")
    except ImportError as error:
        raise ParkourError(
            f"Cannot load Blender: {error}. With Python 3.11 or 3.13, run `pip install bpy`."
        ) from error
    from .scene import registration

    registration.register()


def _demo(options: argparse.Namespace) -> None:
    from .scene.demo import DemoFiles, write_demo

    folder = options.output.expanduser().resolve()
    files = DemoFiles.inside(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        log = files.blend.with_suffix(".log").open("w")
    except OSError as error:
        raise ParkourError(
            f"Cannot write to {folder}: {error.strerror}. Choose another folder with --output."
        ) from error
    if earlier := [path.name for path in files if path.exists()]:
        print(f"Replacing {', '.join(earlier)}")
    with log, blender_output_to(log) as terminal, Progress(terminal) as progress:
        write_demo(files, progress.report, draft=options.draft)
    print(f"Video:          {files.video}")
    print(f"Contact sheet:  {files.sheet}")
    print(f"Ready to play:  {files.blend}")
    print("Open it in Blender with the extension installed, and press Play in the Parkour tab.")
