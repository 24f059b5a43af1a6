"""Runs Blender's own importers and exporters, and says in words why one failed."""

from pathlib import Path

import bpy

from ...core.errors import ParkourError


def run_format_operator(name: str, path: Path, **options: object) -> None:
    """`name` is such as "import_scene.gltf"."""
    group, _, kind = name.partition(".")
    if kind not in dir(getattr(bpy.ops, group)):
        raise ParkourError(f"Blender's {kind.upper()} add-on is off. Enable it under Add-ons.")
    try:
        result = getattr(getattr(bpy.ops, group), kind)(filepath=str(path), **options)
    except RuntimeError as error:
        result = {cause_of(error)}
    if "FINISHED" not in result:
        verb, remedy = ("read", "Export it again") if "import" in group else ("write", "Mend that")
        raise ParkourError(f"Blender could not {verb} it ({min(result)}). {remedy}.")


def cause_of(error: RuntimeError) -> str:
    """An operator that is written in Python puts a whole traceback in its error's text."""
    lines = (line for line in reversed(str(error).splitlines()) if line.strip())
    cause = next((line for line in lines if not line.startswith("Location:")), "")
    return cause.removeprefix("Error: ").strip()


def data_blocks() -> set[bpy.types.ID]:
    kinds = (each for each in bpy.data.bl_rna.properties if each.type == "COLLECTION")
    return {block for kind in kinds for block in getattr(bpy.data, kind.identifier)}
