"""The `parkour` command. Start at `arguments.py`; each command is the module of its name.

It imports Blender late, so that it can explain a broken installation in words.
"""

import ctypes
import io
import os
import sys
import traceback
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from ..core.errors import ParkourError
from .arguments import parse
from .terminal import INTERRUPTED

_CANNOT_RUN = 2
_EGL_DRIVERS = ("libEGL_mesa.so.0", "libEGL_nvidia.so.0")


def run() -> NoReturn:
    """Runs the command and ends the process."""
    status = main(sys.argv[1:])
    # Blender 4.x can crash or hang at interpreter exit once classes are registered.
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def main(arguments: Sequence[str], in_blender: bool = False) -> int:
    """Returns the exit status. `in_blender` is for `blender --command parkour`."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # A pipe's encoding may lack a name's letters.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        options = parse(arguments, "blender --command parkour" if in_blender else "parkour")
        if not in_blender:
            _start_blender()
        succeeded = import_module(f".{options.command}", __package__).run(options)
    except SystemExit as exit_:  # from the parser
        return int(exit_.code or 0)
    except ParkourError as error:
        print(f"parkour: {error}", file=sys.stderr)
        return _CANNOT_RUN
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception:
        traceback.print_exc()
        return _CANNOT_RUN
    return 0 if succeeded else 1


def _start_blender() -> None:
    try:
        import_module("bpy")
    except ImportError as error:
        remedy = (
            "With Python 3.11 or 3.13, run `pip install bpy`"
            if isinstance(error, ModuleNotFoundError)
            else "Install the system package that provides that library"
        )
        raise ParkourError(f"Cannot load Blender: {error}. {remedy}.") from error
    # Blender loads these only when it renders, and then aborts if they are missing.
    if sys.platform == "linux" and not (_loads("libEGL.so.1") and any(map(_loads, _EGL_DRIVERS))):
        raise ParkourError(
            "Blender needs libEGL.so.1 and a driver for it. Install Mesa's EGL packages."
        )
    from .. import registration

    if not registration.is_registered():
        registration.register()


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
