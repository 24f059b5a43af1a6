"""The Linux libraries that the bpy package needs and does not hold, and how to install them.

dev.py loads this file before anything is installed, so it uses the standard library only.
"""

import ctypes
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence

from environment import succeeds

_MESA = "libEGL_mesa.so.0"
_NVIDIA = "libEGL_nvidia.so.0"
_DEBIAN_PACKAGES = {
    "libX11.so.6": "libx11-6",
    "libXext.so.6": "libxext6",
    "libXrender.so.1": "libxrender1",
    "libXfixes.so.3": "libxfixes3",
    "libXi.so.6": "libxi6",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libSM.so.6": "libsm6",
    "libICE.so.6": "libice6",
    "libGL.so.1": "libgl1",
    "libXxf86vm.so.1": "libxxf86vm1",
    "libgomp.so.1": "libgomp1",
    "libEGL.so.1": "libegl1",
    _MESA: "libegl-mesa0 libgl1-mesa-dri",
}


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return library == _MESA and _loads(_NVIDIA)  # either driver can render
    return True


def _missing_libraries() -> list[str]:
    if sys.platform != "linux":
        return []
    return [library for library in _DEBIAN_PACKAGES if not _loads(library)]


def _install_commands(libraries: Sequence[str]) -> list[list[str]]:
    """To be run as root. Empty if this system's package manager is not one that we know."""
    if shutil.which("apt-get"):
        packages = " ".join(_DEBIAN_PACKAGES[library] for library in libraries).split()
        return [["apt-get", "update"], ["apt-get", "install", "-y", *packages]]
    if shutil.which("dnf"):
        return [["dnf", "install", "-y", *(f"{library}()(64bit)" for library in libraries)]]
    return []


def install_system_libraries() -> None:
    """Installs them if that needs no password, and otherwise names the command."""
    if not (missing := _missing_libraries()):
        return
    sudo = ["sudo"] if os.geteuid() else []
    unattended = ["sudo", "-n"] if sudo else []
    if succeeds(*unattended, "true"):
        for command in _install_commands(missing):
            print(f"Running {shlex.join(unattended + command)}", flush=True)
            subprocess.call(
                unattended + command, env={**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
            )
    if missing := _missing_libraries():
        line = " && ".join(shlex.join(sudo + command) for command in _install_commands(missing))
        remedy = f"them with:\n\n    {line}\n" if line else "the packages that provide them."
        raise SystemExit(
            f"Blender needs system libraries that are missing: {', '.join(missing)}. "
            f"Install {remedy}"
        )
