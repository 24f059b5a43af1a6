"""Imports a .glb from Export: Blender's own importer reads the meshes, and the data is put back."""

import os
from pathlib import Path
from typing import Any

import bpy

from ...core.errors import ParkourError
from ..characters.setup import setup_character
from ..data.access import current_scene, current_view_layer
from ..data.formats import data_blocks, run_format_operator
from ..data.guards import require_changeable, require_registered
from ..data.properties import object_properties
from ..data.rollback import all_or_nothing, write_values
from ..rig.characters import find_character
from .document import LEVEL_KEY, NODE_KEY, read_document
from .glb_file import read_gltf
from .importing import ImportSummary, apply_document, full_path
from .json_file import JsonTable
from .notices import Notices

_Row = dict[str, Any]


def import_gltf(path: str | os.PathLike[str], actions: bool = True) -> ImportSummary:
    """Adds the file's meshes with their data. After an error, the scene is as it was."""
    require_registered()
    require_changeable(current_scene())
    source, notices = full_path(path), Notices()
    values = _level_data(source)
    read_document(JsonTable(values, str(source)), with_actions=False)
    _leave_out_missing_clips(values, notices)
    read_document(JsonTable(values, str(source)), actions)

    before = data_blocks()
    with all_or_nothing() as undo:
        undo.callback(lambda: bpy.data.batch_remove(data_blocks() - before))
        run_format_operator("import_scene.gltf", source)
        made = [each for each in bpy.data.objects if each not in before]
        nodes = _claimed_nodes(made)
        current_view_layer().update()
        _name_objects(values, nodes)
        document = read_document(JsonTable(values, str(source)), actions)
        if rig := nodes.get(values.get("character", {}).get("node")):
            _as_a_character(rig, document.character, notices)
        return apply_document(document, source, find_character(bpy.context), notices)


def has_level_data(path: Path) -> bool:
    """False too for a file that cannot be read, which Blender's importer then explains."""
    try:
        return bool(_level_data(path))
    except ParkourError:
        return False


def _level_data(path: Path) -> _Row:
    nodes = read_gltf(path).get("nodes", ())
    extras = (node.get("extras") for node in nodes if isinstance(node, dict))
    found = (each.get(LEVEL_KEY) for each in extras if isinstance(each, dict))
    if not isinstance(values := next(filter(None, found), None), dict):
        raise ParkourError(
            f"{path} has no Parkour data. Write it with File > Export > Parkour Level, "
            "or read its meshes with File > Import > glTF."
        )
    return values


def _leave_out_missing_clips(values: _Row, notices: Notices) -> None:
    """The file has each move as it played, and not the Action that it was made from."""

    def has_its_clips(action: _Row) -> bool:
        clips = action.get("clips") if isinstance(action.get("clips"), list) else ()
        names = (clip.get("action") for clip in clips or () if isinstance(clip, dict))
        if missing := [name for name in names if name and str(name) not in bpy.data.actions]:
            cause = "Their clips are not in this .blend, so these actions were left out"
            notices.add(cause, str(action.get("name")))
        return not missing

    values["actions"] = list(filter(has_its_clips, values.get("actions") or ()))


def _claimed_nodes(made: list[Any]) -> dict[int, bpy.types.Object]:
    """The objects by their ids. The extras are taken off them, since they are stored properly."""
    nodes = {}
    for each in made:
        if LEVEL_KEY in each:
            bpy.data.objects.remove(each)
        elif own := each.get(NODE_KEY):
            nodes[own["id"]] = each
            object_properties(each).collide = bool(own["collide"]) or each.type == "ARMATURE"
            del each[NODE_KEY]
    return nodes


def _as_a_character(rig: bpy.types.Object, settings: _Row, notices: Notices) -> None:
    rig.animation_data_clear()
    try:
        setup_character(rig)
        write_values(object_properties(rig), settings)
    except ParkourError:
        notices.add("Not recognised, so to be set up with Map by Hand", rig.name)


def _name_objects(values: _Row, nodes: dict[int, bpy.types.Object]) -> None:
    """Names in the data become those that the imported objects got, which may have a number."""
    rails = {row.get("name") for row in values.get("rails", ())}
    for look in (each for each in nodes.values() if each.name in rails):
        look.name += " Mesh"  # the rail itself comes back as a curve
    for row in (*values.get("points", ()), *values.get("rails", ())):
        row["parent"] = nodes[row["node"]].name if row.get("node") in nodes else None
    tags: dict[str, _Row] = {}
    for row in values.get("tags", ()):
        objects = [nodes[each] for each in row.get("nodes", ()) if each in nodes]
        if "collection" in row and objects:
            collection = bpy.data.collections.new(row["collection"])
            current_scene().collection.children.link(collection)
            for each in objects:
                collection.objects.link(each)
            tags[f"collection {collection.name}"] = row | {"collection": collection.name}
        else:
            tags |= {f"object {each.name}": row | {"object": each.name} for each in objects}
    values["tags"] = list(tags.values())
