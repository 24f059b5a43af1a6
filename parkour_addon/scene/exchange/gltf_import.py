"""Imports a .glb from Export: Blender's own importer reads the meshes, and the data is put back."""

import os
from collections import defaultdict
from pathlib import Path
from typing import Any

import bpy

from ...core.errors import ParkourError
from ...core.geometry import heading
from ..characters.setup import add_character, setup_character
from ..data.access import current_scene, current_view_layer
from ..data.formats import data_blocks, run_format_operator
from ..data.guards import require_changeable, require_registered
from ..data.properties import object_properties, scene_properties
from ..data.rollback import all_or_nothing, remember, write_values
from ..data.units import metres_per_unit
from ..features.reading import read_network
from ..level.collision_rules import CollisionRules
from ..rig.characters import find_character
from .character import CharacterEntry
from .document import LEVEL_KEY, NODE_KEY, Document, read_document
from .glb_file import read_gltf
from .importing import ImportSummary, apply_document, full_path
from .json_file import JsonTable
from .notices import Notices

_Row = dict[str, Any]
_Nodes = dict[int, bpy.types.Object]


def import_gltf(path: str | os.PathLike[str], actions: bool = True) -> ImportSummary:
    """Adds the file's meshes with their data. After an error, the scene is as it was."""
    require_registered()
    require_changeable(current_scene())
    source, notices = full_path(path), Notices()
    values = _level_data(source)
    _refuse_a_repeat(read_document(JsonTable(values, str(source)), with_actions=False), source)
    _leave_out_missing_clips(values, notices)
    read_document(JsonTable(values, str(source)), actions)

    before = data_blocks()
    with all_or_nothing() as undo:
        undo.callback(lambda: bpy.data.batch_remove(data_blocks() - before))
        remember(scene_properties(current_scene()), undo, "character", "format_version")
        run_format_operator("import_scene.gltf", source)
        nodes, tags = _claimed_nodes([each for each in bpy.data.objects if each not in before])
        current_view_layer().update()
        _name_objects(values, nodes, tags)
        document = read_document(JsonTable(values, str(source)), actions)
        rig = nodes.get(values.get("character", {}).get("node"))
        if document.character and (rig or find_character(bpy.context) is None):
            _add_character(rig, document.character, notices)
        return apply_document(document, source, find_character(bpy.context), notices)


def _refuse_a_repeat(document: Document, source: Path) -> None:
    """Its meshes would be added again, and its points torn off the ones that are here."""
    network = read_network(current_scene(), current_view_layer()).network
    ids = {*document.points, *(each.rail.id for each in document.rails)}
    here = {e.id: e.name for e in network.points} | {e.id: e.name for e in network.rails}
    if names := [here[each] for each in ids & set(here)]:
        raise ParkourError(
            f"The scene already has {min(names)} of {source.name}. Import the level into a new "
            "file, or update this one from Parkour Data (.json)."
        )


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


def _claimed_nodes(made: list[Any]) -> tuple[_Nodes, dict[str, list[int]]]:
    """The objects by their ids, and the ids with each tag. The extras are taken off them."""
    nodes, tags = {}, defaultdict(list)
    for each in made:
        if LEVEL_KEY in each:
            bpy.data.objects.remove(each)
        elif own := each.get(NODE_KEY):
            nodes[own["id"]] = each
            if each.type == "MESH" and not own["collide"]:
                object_properties(each).collide = False
            if not own["visible"]:
                each.display_type, each.hide_render = "WIRE", True
            for tag in own["tags"]:
                tags[tag].append(own["id"])
            del each[NODE_KEY]
    # Here a hull collides in the place of its mesh only while that mesh is switched on.
    for mesh in set(nodes.values()).intersection(CollisionRules(current_scene()).hulls.values()):
        object_properties(mesh).collide = True
    return nodes, tags


def _add_character(rig: bpy.types.Object | None, entry: CharacterEntry, notices: Notices) -> None:
    """The mannequin stands in for a character that is not in the file."""
    position, yaw = entry.placement
    location, facing = position / metres_per_unit(current_scene()), heading(yaw)[:2]
    if rig is None:
        rig = add_character(location, facing)
        rig.scale *= entry.properties["size"]
    else:
        rig.animation_data_clear()
        try:
            setup_character(rig, location=location, facing=facing)
        except ParkourError:
            notices.add("Not recognised, so to be set up with Map by Hand", rig.name)
            return
    write_values(object_properties(rig), entry.properties)


def _name_objects(values: _Row, nodes: _Nodes, tagged: dict[str, list[int]]) -> None:
    """Names in the data become those that the imported objects got, which may have a number."""
    rails = {row.get("name") for row in values.get("rails", ())}
    for look in (each for each in nodes.values() if each.name in rails):
        look.name += " Mesh"  # the rail itself comes back as a curve
    for row in (*values.get("points", ()), *values.get("rails", ())):
        row["parent"] = nodes[row["node"]].name if row.get("node") in nodes else None
    tags: dict[str, _Row] = {}
    rows = list(values.get("tags", ()))
    for tag, ids in tagged.items():  # a collection passes on what an instancer did
        given = {each for row in rows if row["tag"] == tag for each in row.get("nodes", ())}
        rows.append({"collection": tag, "tag": tag, "nodes": sorted(set(ids) - given)})
    for row in rows:
        objects = [nodes[each] for each in row.get("nodes", ()) if each in nodes]
        if "collection" in row and objects:
            collection = bpy.data.collections.new(row["collection"])
            current_scene().collection.children.link(collection)
            for each in objects:
                collection.objects.link(each)
            tags[f"collection {collection.name}"] = row | {"collection": collection.name}
        else:
            for each in objects:
                own = {"object": each.name, "collide": object_properties(each).collide}
                tags[f"object {each.name}"] = row | own
    values["tags"] = list(tags.values())
