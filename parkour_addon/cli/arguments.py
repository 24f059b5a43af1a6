"""The commands and their options. Each command is the module of its name, with a `run`."""

import argparse
import math
import re
import tomllib
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

Place = str | tuple[float, ...]  # an object's name, or X, Y and Z

_PLACE_OPTIONS = ("--start", "--goal", "--via", "--forbid")
_PLACES = "A PLACE is an object's name, or X,Y,Z in the scene's units with Z up."
_COORDINATES = re.compile(r"[-+.,\de\s]*,[-+.,\de\s]*")


def parse(arguments: Sequence[str], program: str) -> argparse.Namespace:
    return new_parser(program).parse_args(_with_places_attached(arguments))


def new_parser(program: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(program, description="Author and preview parkour.")
    parser.add_argument("--version", action="version", version=f"parkour {_version()}")
    commands = parser.add_subparsers(
        title="commands", metavar="COMMAND", dest="command", required=True
    )
    for add in (_add_check, _add_route, _add_export, _add_demo):
        add(commands)
    return parser


def _add_check(commands: Any) -> None:
    about = "report what the character can reach, and fail if a goal or a saved route is broken"
    add = _level_command(commands, "check", about).add_argument
    add("--goal", help="also fail unless this can be reached (repeatable)", **_REPEATED_PLACE)
    add("--forbid", help="also fail if this can be reached (repeatable)", **_REPEATED_PLACE)
    add("--json", action="store_true", help="print the whole report as JSON")


def _add_route(commands: Any) -> None:
    about = "find a run to a goal, and bake it to a new file"
    command = _level_command(commands, "route", about)
    which = command.add_mutually_exclusive_group()
    which.add_argument("--goal", type=_place, metavar="PLACE", help="where the run ends")
    which.add_argument("--route", metavar="NAME", help="a saved route (default: the only one)")
    add = command.add_argument
    add("--via", help="a waypoint on the way to --goal (repeatable)", **_REPEATED_PLACE)
    _add_output(command, "a .blend, .glb or .fbx (default: LEVEL-route.blend)")
    add("--render", type=_path, metavar="FILE", help="also render the run to this .mp4")
    add("--draft", action="store_true", help="render small and rough, in seconds")
    add("--overwrite", action="store_true", help="replace outputs that already exist")


def _add_export(commands: Any) -> None:
    about = "write the level and its parkour data as a .glb for an engine, or the data as JSON"
    command = _level_command(commands, "export", about)
    _add_output(command, "a .glb or a .json (default: LEVEL.parkour.json)")
    command.add_argument(
        "--with-character",
        action="store_true",
        help="put the character in the .glb, with each action as an animation",
    )
    command.add_argument(
        "--format-version",
        type=int,
        choices=(1, 2),
        default=1,
        help="of the JSON; 2 holds everything (default: %(default)s)",
    )
    command.add_argument(
        "--axes",
        type=str.lower,
        choices=("blender", "unity", "godot", "unreal"),
        default="blender",
        help="whose axes and unit to write in (default: %(default)s)",
    )
    command.add_argument(
        "--no-traversal-links",
        dest="traversal_links",
        action="store_false",
        help="leave them out, which spares the survey of the level",
    )
    command.add_argument(
        "--no-rails",
        dest="rails",
        action="store_false",
        help="leave them out of version 2 of the JSON",
    )


def _add_demo(commands: Any) -> None:
    about = "run the rooftop course, and write a .blend, a video and a contact sheet of the run"
    demo = commands.add_parser("demo", help=about, description=about)
    demo.add_argument(
        "--output",
        type=_path,
        default="parkour-demo",
        metavar="DIR",
        help="the folder to write to (default: %(default)s)",
    )
    demo.add_argument("--draft", action="store_true", help="render small and rough, in seconds")


def _level_command(commands: Any, name: str, about: str) -> Any:
    command = commands.add_parser(
        name, help=about, description=about, epilog=_PLACES, allow_abbrev=False
    )
    command.add_argument(
        "level", type=_path, metavar="LEVEL", help="a .blend, .glb, .gltf, .fbx or .obj file"
    )
    add = command.add_argument_group("setting up the level, in memory only").add_argument
    add("--scene", metavar="NAME", help="the scene to use (default: the active one)")
    add("--character", metavar="NAME", help="an armature (default: the scene's, or a mannequin)")
    add("--start", type=_place, metavar="PLACE", help="where the character stands")
    add("--profile", metavar="NAME", help="a control profile to apply, such as Souls")
    add("--import", type=_path, dest="data", metavar="FILE", help="apply an exported .json")
    add("--generate", action="store_true", help="generate climb points")
    return command


def _add_output(command: Any, about: str) -> None:
    command.add_argument("-o", "--output", type=_path, metavar="FILE", help=about)


def _path(text: str) -> Path:
    return Path(text).expanduser().absolute()


def _place(text: str) -> Place:
    if not _COORDINATES.fullmatch(text):
        return text
    try:
        numbers = tuple(map(float, text.split(",")))
    except ValueError:
        numbers = ()
    if len(numbers) != 3 or not all(map(math.isfinite, numbers)):
        raise argparse.ArgumentTypeError(f"{text} is not three numbers. Write it as 4,-2.5,0")
    return numbers


_REPEATED_PLACE = {"type": _place, "action": "append", "default": [], "metavar": "PLACE"}


def _with_places_attached(arguments: Sequence[str]) -> list[str]:
    """The parser would take -4,0,2 for an option."""
    joined: list[str] = []
    for argument in arguments:
        if joined and joined[-1] in _PLACE_OPTIONS and _COORDINATES.fullmatch(argument):
            joined[-1] += f"={argument}"
        else:
            joined.append(argument)
    return joined


def _version() -> str:
    manifest = Path(__file__).resolve().parents[2] / "blender_manifest.toml"
    if manifest.exists():
        return str(tomllib.loads(manifest.read_text(encoding="utf-8"))["version"])
    return metadata.version("parkour")
