"""Sets up everything that a task needs, then runs it. Works from any Python 3.11 or later."""

import argparse
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036
    raise SystemExit("This needs Python 3.11 or later. Install one from python.org.")

from environment import RELEASES, ROOT, default_release, prepare
from system_libraries import install_system_libraries


def run(*command: str | Path) -> int:
    return subprocess.call(command, cwd=ROOT)


def demo(release: str, arguments: Sequence[str]) -> int:
    """build the zip, then run the demo course into a .blend, a video, a WebP and a sheet"""
    install_system_libraries()
    python = prepare(release)
    failure = build(release, ()) or run(python, "-m", "parkour_addon", "demo", *arguments)
    return failure or run(python, "-m", "tools.demo_animation", *arguments)


def test(release: str, arguments: Sequence[str]) -> int:
    """run the tests on every core; further arguments go to pytest"""
    install_system_libraries()
    # Each core has a worker already, and NumPy's own threads would only spin against them.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    parallel = ("--numprocesses", "auto", "--dist", "worksteal")
    return run(prepare(release, "test"), "-m", "pytest", *parallel, *arguments)


def lint(release: str, arguments: Sequence[str]) -> int:
    """check style, formatting, types and the direction of imports"""
    programs = prepare(release, "lint").parent
    checks = (("ruff", "check"), ("ruff", "format", "--check"), ("mypy",), ("lint-imports",))
    failed = [name for name, *options in checks if run(programs / name, *options)]
    if failed:
        print(f"Failed: {', '.join(failed)}")
    return int(bool(failed))


def build(release: str, arguments: Sequence[str]) -> int:
    """build and validate the extension's zips in dist/"""
    return run(prepare(release), "tools/build_zip.py", ROOT / "dist")


def bench(release: str, arguments: Sequence[str]) -> int:
    """print each measured figure beside its target"""
    install_system_libraries()
    return run(prepare(release), "-m", "benchmarks.run", *arguments)


def moves(release: str, arguments: Sequence[str]) -> int:
    """render built-in moves as contact sheets, and print their motion limits"""
    install_system_libraries()
    os.environ["PYTHONPATH"] = str(ROOT)
    return run(prepare(release, "test"), "tests/move_sheets.py", *arguments)


def main() -> int:
    tasks: dict[str, Callable[[str, Sequence[str]], int]] = {
        task.__name__: task for task in (demo, test, lint, build, bench, moves)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="task", required=True)
    for name, task in tasks.items():
        command = commands.add_parser(name, help=task.__doc__, allow_abbrev=False)
        command.add_argument("--bpy", choices=RELEASES, help="the release of Blender to use")
    options, arguments = parser.parse_known_args()
    if arguments and options.task in ("lint", "build"):
        parser.error(f"unrecognized arguments: {' '.join(arguments)}")
    try:
        return tasks[options.task](options.bpy or default_release(), arguments)
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
