"""Export as one .glb: Blender's own exporter writes the meshes, and the level's data is added.

The data is in the extras of one node, and names other nodes by an id in their own extras, since
engines rename nodes.
"""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

import bpy

from ...core.errors import ParkourError
from ...core.progress import Steps, between
from ..data.access import current_scene, current_view_layer
from ..data.files import draft_of
from ..data.formats import run_format_operator
from ..data.units import metres_per_unit
from ..level.reading import Level
from ..rig.characters import find_character
from .axes import AXES
from .document import LATEST_VERSION, LEVEL_KEY, NODE_KEY
from .exporting import Exported, Row, checked_text, counts_in, document_steps, export_target
from .glb_file import read_gltf, write_gltf
from .level_nodes import LevelNode, level_copies
from .move_animations import Animated, animated_copy, move_run_steps
from .selection import keep_links_between, keep_what_is_on
from .tags import tag_row, tagged_holders

_AXES = "GODOT"  # which are glTF's


def gltf_export_steps(
    path: str | os.PathLike[str],
    selected: bool = False,
    character: bool = False,
    traversal_links: bool = True,
) -> Steps[Exported]:
    """The file is replaced whole, or not at all, and the scene is left as it was."""
    target = export_target(path, ".glb")
    if bpy.context.mode != "OBJECT":
        raise ParkourError("A .glb is exported from Object Mode. Switch to it first.")
    scene, layer, rig = current_scene(), current_view_layer(), find_character(bpy.context)
    if character and rig is None:
        raise ParkourError("The scene has no character to export. Add one, or turn Character off.")
    only, notices = set(layer.objects.selected) if selected else None, list[str]()
    if only == set():
        raise ParkourError("Nothing is selected. Select part of the level.")
    steps = document_steps(_AXES, LATEST_VERSION, traversal_links, True, notices)
    document = yield from between(0.0, 0.8, steps)
    runs = (
        (yield from between(0.8, 0.95, move_run_steps(rig, notices))) if rig and character else {}
    )

    # Nothing is yielded from here on, so that the user never sees the copies.
    with ExitStack() as undo, draft_of(target) as draft:
        undo.callback(_select, layer.objects.selected[:], layer.objects.active)
        copies = _copies_for(document, only, undo)
        tags = list(tagged_holders(scene))
        animated = animated_copy(rig, runs, undo) if rig and character else None
        _write_meshes(draft, [*copies, *(animated.copies if animated else ())], animated)
        gltf = read_gltf(draft)
        _name_nodes(gltf, document, copies, tags)
        if animated:
            _name_character(gltf, document, animated)
        checked_text(document, target.name)
        _add_level_node(gltf, document, metres_per_unit(scene))
        write_gltf(draft, gltf)
    return Exported(target, counts_in(document), tuple(notices))


def _copies_for(
    document: Row, only: set[bpy.types.Object] | None, undo: ExitStack
) -> dict[bpy.types.Object, LevelNode]:
    level = Level(current_scene(), current_view_layer())
    if only:
        keep_what_is_on(document, only)
    names = {row["parent"] for row in (*document["points"], *document["rails"])}
    copies = level_copies(level, only, [e for e in level.scene.objects if e.name in names], undo)
    if not any(node.mesh for node in copies.values()):
        remedy = "Select part of the level" if only else "Add a mesh, or unhide one"
        raise ParkourError(f"There is nothing to export. {remedy}.")
    if only:
        keep_links_between(document, copies.values(), AXES[_AXES], level.metres_per_unit)
    return copies


def _select(objects: Sequence[bpy.types.Object], active: bpy.types.Object | None) -> None:
    (layer := current_view_layer()).update()  # or it would still list objects that have gone
    for each in layer.objects.selected[:]:
        each.select_set(False)
    for each in objects:
        each.select_set(True)
    layer.objects.active = active


def _write_meshes(
    path: Path, objects: Sequence[bpy.types.Object], animated: Animated | None
) -> None:
    _select(objects, None)
    run_format_operator(
        "export_scene.gltf",
        path,
        export_format="GLB",
        use_selection=True,
        use_active_scene=True,
        export_apply=True,
        export_extras=False,
        export_current_frame=True,
        export_animations=animated is not None,
        export_animation_mode="ACTIONS",
        export_anim_single_armature=False,
        export_def_bones=bool(animated and animated.is_control_rig),
    )


def _name_nodes(
    gltf: Row,
    document: Row,
    copies: Mapping[bpy.types.Object, LevelNode],
    tags: Sequence[bpy.types.Object | bpy.types.Collection],
) -> None:
    """Gives each copy's node its object's name and an id, and puts those ids beside the names."""
    by_name = {copy.name: (copy, node) for copy, node in copies.items()}
    ids, heads = defaultdict[bpy.types.Object, list[int]](list), {}
    for index, written in enumerate(gltf["nodes"]):
        if written.get("name") in by_name:
            copy, node = by_name[written["name"]]
            own = {"id": index, "tags": node.tags, "collide": node.collide, "visible": node.visible}
            written |= {"name": node.source.name, "extras": {NODE_KEY: own}}
            if "mesh" in written:
                gltf["meshes"][written["mesh"]]["name"] = node.source.name
            ids[node.source].append(index)
            if copy.parent is None:
                heads[node.source.name] = index
    for row in (*document["points"], *document["rails"]):
        row["node"] = heads.get(row["parent"])
    document["tags"] = []
    for holder in tags:
        members = holder.all_objects if isinstance(holder, bpy.types.Collection) else [holder]
        if nodes := sorted(index for each in members for index in ids[each]):
            document["tags"].append(tag_row(holder, holder.name_full) | {"nodes": nodes})


def _name_character(gltf: Row, document: Row, animated: Animated) -> None:
    """The exporter uses the names of the copies and of their Actions, which have numbers."""
    rig, names = (
        next(iter(animated.copies)),
        {e.name: own.name for e, own in animated.copies.items()},
    )
    joints = {joint for skin in gltf.get("skins", ()) for joint in skin["joints"]}
    for index, node in enumerate(gltf["nodes"]):
        if index not in joints and "extras" not in node and node.get("name") in names:
            if node["name"] == rig.name:
                own = {"id": index, "tags": [], "collide": False, "visible": True}
                node["extras"] = {NODE_KEY: own}
                document["character"] |= {"node": index, "root": animated.root}
            node["name"] = names[node["name"]]
    document["character"]["bones"] = animated.bones
    for animation in gltf.get("animations", ()):
        animation["name"] = animated.names.get(animation["name"], animation["name"])
    for row in document["actions"]:
        row["animation"] = animated.timings.get(row["name"])


def _add_level_node(gltf: Row, document: Row, metres: float) -> None:
    """glTF is in metres, and Blender's exporter ignores the scene's unit scale."""
    nodes, scene = gltf["nodes"], gltf["scenes"][0]
    if metres != 1.0:
        nodes.append({"name": "Level", "scale": [metres] * 3, "children": scene["nodes"]})
        scene["nodes"] = [len(nodes) - 1]
    nodes.append({"name": "Parkour", "extras": {LEVEL_KEY: document}})
    scene["nodes"].append(len(nodes) - 1)
