"""Reads and rewrites the JSON inside a .glb, and leaves its binary part as it is."""

import json
import struct
from pathlib import Path
from typing import Any

from ...core.errors import ParkourError
from .json_file import MOST_BYTES

# Magic, version, the file's length, and then the first chunk's length and type.
_HEADER = struct.Struct("<4sIII4s")


def read_gltf(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            magic, _, _, length, kind = _HEADER.unpack(file.read(_HEADER.size))
            if (magic, kind) != (b"glTF", b"JSON"):
                raise ValueError("it has no glTF header")
            if length > MOST_BYTES:
                raise ParkourError(
                    f"{path} has over {MOST_BYTES:,} bytes of data. Split the level."
                )
            gltf = json.loads(file.read(length))
    except OSError as error:
        raise ParkourError(f"Cannot read {path}: {error.strerror}. Choose another.") from error
    except (ValueError, struct.error, RecursionError) as error:
        raise ParkourError(
            f"{path} is not a whole .glb file ({error}). Export it again."
        ) from error
    return gltf if isinstance(gltf, dict) else {}


def write_gltf(path: Path, gltf: dict[str, Any]) -> None:
    """`path` is the .glb that `gltf` was read from."""
    data = path.read_bytes()
    binary = data[_HEADER.size + _HEADER.unpack_from(data)[3] :]
    text = json.dumps(gltf, ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    length = _HEADER.size + len(text) + len(binary)
    path.write_bytes(_HEADER.pack(b"glTF", 2, length, len(text), b"JSON") + text + binary)
