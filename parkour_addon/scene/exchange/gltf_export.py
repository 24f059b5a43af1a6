"""Export as one .glb: Blender's own exporter writes the meshes, and the level's data is added.

The data is in the extras of one node, and names other nodes by an id in their own extras, since
engines rename nodes.
"""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Vector
from numpy.typing import NDArray

from ...core.errors import ParkourError
from ...core.progress import Steps, between
from ..data.access import current_scene, current_view_layer
from ..data.files import draft_of
from ..data.formats import run_format_operator
from ..data.guards import require_registered
from ..data.rail_properties import is_rail
from ..data.units import metres_per_unit
from ..features.properties import is_point
from ..level.collision_rules import CollisionRules
from ..level.conventions import SOLID_TYPES, find_cutters
from ..level.timeline import HeldFrame
from ..rig.characters import find_character
from .document import AXES, LATEST_VERSION, LEVEL_KEY, NODE_KEY
from .exporting import Exported, Row, checked_text, counts_in, document_steps
from .glb_file import read_gltf, write_gltf
from .importing import full_path
from .move_animations import Animated, animated_copy

_AXES = "GODOT"  # which are glTF's
_NEAR = 0.1  # metres at size 1: ground this near to an object's bounds is taken for its own


def gltf_export_steps(
    path: str | os.PathLike[str],
    selected: bool = False,
    character: bool = False,
    traversal_links: bool = True,
) -> Steps[Exported]:
    """The file is replaced whole, or not at all, and the scene is left as it was."""
    require_registered()
    if (target := full_path(path)).suffix.lower() != ".glb":
        raise ParkourError(f"{target} does not end in .glb. Give the path of a .glb file.")
    if bpy.context.mode != "OBJECT":
        raise ParkourError("A .glb is exported from Object Mode. Switch to it first.")
    scene, rig, notices = current_scene(), find_character(bpy.context), list[str]()
    if character and rig is None:
        raise ParkourError("The scene has no character to export. Add one, or turn Character off.")
    rules = CollisionRules(scene)
    level = _level_objects(rules, selected, notices)
    steps = document_steps(_AXES, LATEST_VERSION, traversal_links, True, notices)
    document = yield from between(0.0, 0.8, steps)
    if selected:
        _keep_what_is_on(document, set(level))
    with ExitStack() as undo:
        layer = current_view_layer()
        undo.callback(_select, layer.objects.selected[:], layer.objects.active)
        animated = None
        if rig and character:
            animated = yield from between(0.8, 0.95, animated_copy(rig, undo, notices))
            undo.callback(HeldFrame(scene).restore)
        with draft_of(target) as draft:
            _write_meshes(draft, [*level, *(animated.objects if animated else ())], bool(animated))
            gltf = read_gltf(draft)
            _name_nodes(gltf, document, rules, animated, rig)
            checked_text(document, target.name)
            _add_level_node(gltf, document, metres_per_unit(scene))
            write_gltf(draft, gltf)
    return Exported(target, counts_in(document), tuple(notices))


def _level_objects(
    rules: CollisionRules, selected: bool, notices: list[str]
) -> list[bpy.types.Object]:
    """What can be seen of the level. Markers are data, and a Boolean's cutter is no part of it."""
    cutters, found, hidden = find_cutters(), [], []
    for each in current_view_layer().objects:
        traits = rules.own_traits(each)
        has_shape = each.type in SOLID_TYPES or each.instance_collection is not None
        has_shape = has_shape and not (is_rail(each) and not each.data.bevel_depth)  # type: ignore[union-attr]
        if has_shape and not (traits.of_character or is_point(each) or each in cutters):
            if each.visible_get() and (each.select_get() or not selected):
                found.append(each)
            elif not selected and each in rules.hulls:
                hidden.append(each.name)
    only = current_scene().parkour.collision_collection  # type: ignore[attr-defined]
    if only and not selected:
        hidden += sorted(each.name for each in set(only.all_objects) - set(found))
    if hidden:
        notices.append(
            f"{len(hidden):,} colliders, such as {hidden[0]}, are hidden and so left out."
        )
    if not found:
        remedy = "Select part of the level" if selected else "Add a mesh, or unhide one"
        raise ParkourError(f"There is nothing to export. {remedy}.")
    return found


def _keep_what_is_on(document: Row, level: Collection[bpy.types.Object]) -> None:
    """Of a selection, the points and rails that are on it or are selected, and what joins those."""
    names = {each.name for each in (*level, *current_view_layer().objects.selected)}
    for key in ("points", "rails"):
        document[key] = [row for row in document[key] if names & {row["parent"], row["name"]}]
    ids = {row["id"] for key in ("points", "rails") for row in document[key]}
    document["links"] = [row for row in document["links"] if {row["source"], row["target"]} <= ids]
    document["ledges"] = [row for row in document["ledges"] if ids.issuperset(row["points"])]
    document["tags"] = [
        row for row in document["tags"] if names & {row.get("object"), *row.get("objects", ())}
    ]
    boxes = _boxes_of(level, _NEAR * document.get("character", {}).get("size", 1.0))

    def is_kept(link: Row, side: str) -> bool:
        if hold := link.get(f"{side}_point") or link.get(f"{side}_rail"):
            return hold in ids
        place = np.array(AXES[_AXES].in_blender_axes(link[f"{side}_position"]))
        return bool(((boxes[:, 0] <= place) & (place <= boxes[:, 1])).all(axis=1).any())

    document["traversal_links"] = [
        row for row in document["traversal_links"] if is_kept(row, "start") and is_kept(row, "end")
    ]


def _boxes_of(objects: Collection[bpy.types.Object], margin: float) -> NDArray[np.float64]:
    """The lowest and highest corner of each of them, and of all that they instance, in metres."""
    boxes, metres = [], metres_per_unit(current_scene())
    for each in bpy.context.evaluated_depsgraph_get().object_instances:
        part: Any = each
        if (part.parent if part.is_instance else part.object).original in objects:
            corners = np.array([part.matrix_world @ Vector(c) for c in part.object.bound_box])
            boxes.append((corners.min(0) * metres - margin, corners.max(0) * metres + margin))
    return np.array(boxes).reshape(-1, 2, 3)


def _select(objects: Sequence[bpy.types.Object], active: bpy.types.Object | None) -> None:
    (layer := current_view_layer()).update()  # or it would still list objects that have gone
    for each in layer.objects.selected[:]:
        each.select_set(False)
    for each in objects:
        each.select_set(True)
    layer.objects.active = active


def _write_meshes(path: Path, objects: Sequence[bpy.types.Object], is_animated: bool) -> None:
    with ExitStack() as undo:
        for locked in (each for each in objects if each.hide_select):
            locked.hide_select = False
            undo.callback(setattr, locked, "hide_select", True)
        _select(objects, None)
        run_format_operator(
            "export_scene.gltf",
            path,
            export_format="GLB",
            use_selection=True,
            use_active_scene=True,
            export_apply=True,
            export_gn_mesh=True,
            export_extras=False,
            export_current_frame=True,
            export_animations=is_animated,
            export_animation_mode="ACTIONS",
            export_anim_single_armature=False,
        )


def _name_nodes(
    gltf: Row,
    document: Row,
    rules: CollisionRules,
    animated: Animated | None,
    rig: bpy.types.Object | None,
) -> None:
    """Gives each object's nodes their id and tags, and puts those ids beside the names."""
    objects = {each.name: each for each in sorted(bpy.data.objects, key=lambda o: not o.library)}
    joints = {joint for skin in gltf.get("skins", ()) for joint in skin["joints"]}
    ids: dict[str, list[int]] = defaultdict(list)
    for index, node, chain in _nodes(gltf, gltf["scenes"][0]["nodes"], objects, joints, []):
        traits = rules.joined_traits(chain)
        own = {"id": index, "tags": list(traits.tags), "collide": traits.collides}
        node["extras"] = {NODE_KEY: own}
        ids[node.get("name", "")].append(index)
    for row in (*document["points"], *document["rails"]):
        row["node"] = next(iter(ids[row["parent"]]), None)
    for row in document["tags"]:
        row["nodes"] = [
            each for name in row.get("objects", [row.get("object")]) for each in ids[name]
        ]
    if animated and rig:
        document["character"] |= {"node": ids[animated.objects[0].name][0], "root": animated.root}
        gltf["nodes"][document["character"]["node"]]["name"] = rig.name
        _name_animations(gltf, document, animated)


def _nodes(
    gltf: Row,
    indices: Sequence[int],
    objects: dict[str, bpy.types.Object],
    joints: set[int],
    instancers: list[bpy.types.Object],
) -> Iterator[tuple[int, Row, list[bpy.types.Object]]]:
    """Each node that is no bone, with its object and then all that instance that."""
    for index in indices:
        node = gltf["nodes"][index]
        own = None if index in joints else objects.get(node.get("name", ""))
        if index not in joints:
            yield index, node, [*filter(None, [own]), *instancers]
        above = [own, *instancers] if own and own.is_instancer else instancers
        yield from _nodes(gltf, node.get("children", ()), objects, joints, above)


def _name_animations(gltf: Row, document: Row, animated: Animated) -> None:
    """The exporter names each after its Action, which has a number if the name was taken."""
    tracks = animated.objects[0].animation_data.nla_tracks  # type: ignore[union-attr]
    names = {track.strips[0].action.name: track.name for track in tracks if track.strips[0].action}
    for animation in gltf.get("animations", ()):
        animation["name"] = names.get(animation["name"], animation["name"])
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
