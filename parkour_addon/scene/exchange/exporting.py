"""Export: the scene's points, links, rails, tags and actions, in an engine's axes and unit."""

import hashlib
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import bpy

from ...core.errors import ParkourError
from ...core.features.network import Network
from ...core.navigation.passages import all_links
from ...core.progress import Steps, between
from ..actions.sets import actions_to_write
from ..data.access import current_scene, current_view_layer
from ..data.files import draft_of
from ..data.guards import require_registered
from ..data.jobs import running_jobs
from ..data.properties import object_properties
from ..features.properties import direction_name
from ..features.reading import Owner, SceneNetwork
from ..features.stale_points import read_usable_network
from ..rig.characters import find_character
from ..routes.finder import RouteFinder
from .actions import action_rows, fits_the_file
from .document import (
    AXES,
    FORMAT,
    MOST,
    POINT_ENDS,
    RAILS_VERSION,
    VERSION,
    Axes,
    link_entries,
    read_document,
)
from .importing import full_path
from .json_file import MOST_BYTES, json_text, parsed_json
from .rails import rail_rows
from .tags import tag_rows

Row = dict[str, Any]


class Exported(NamedTuple):
    path: Path
    counts: dict[str, int]  # by the file's key
    notices: tuple[str, ...]

    def __str__(self) -> str:
        counts = (f"{key.replace('_', ' ')}: {count:,}" for key, count in self.counts.items())
        return f"Wrote {self.path} ({', '.join(counts)})"


def export_steps(
    path: str | os.PathLike[str], axes: str, traversal_links: bool, rails: bool = True
) -> Steps[Exported]:
    """Writes only what import would accept. The file is replaced whole, or not at all."""
    require_registered()
    if (target := full_path(path)).suffix.lower() != ".json":
        raise ParkourError(f"{target} does not end in .json. Give the path of a .json file.")
    if not isinstance(axes, str) or (name := axes.upper()) not in AXES:
        raise ParkourError(f"axes is {axes!r}. Give one of {', '.join(AXES)}.")
    rig = find_character(bpy.context)
    running_jobs.end_preview()
    climbing = read_usable_network(current_scene(), current_view_layer())
    document, notices = _document(name, rig, climbing), list(climbing.notices)
    if (count := len(climbing.network.rails)) and rails:
        document["version"] = RAILS_VERSION
        document["rails"] = _by_id(rail_rows(climbing, AXES[name], _parent_finder()))
    elif count:
        notices.append(
            f"Rails are off, so the file is version {VERSION} and lacks the level's {count:,}. "
            "Traversal links that use them are still in it."
        )
    if traversal_links and rig:
        try:
            document["traversal_links"] = _by_id((yield from _traversal_rows(rig, AXES[name])))
        except ParkourError as error:
            raise ParkourError(f"{error} Or export without traversal links.") from error
    if rig is None:
        notices.append("The scene has no character, so the file has no actions or traversal links.")
    elif left_out := [each.name for each in actions_to_write(rig) if not fits_the_file(each)]:
        notices.append(
            f"The file cannot hold these actions: {', '.join(left_out)}. "
            "Their traversal links are in it; save an action set to hand over their settings."
        )
    text, place = json_text(document), f"Cannot export {target.name}"
    if len(data := text.encode()) > MOST_BYTES:
        raise ParkourError(f"{place}: it is over {MOST_BYTES:,} bytes. Split the level into parts.")
    read_document(parsed_json(text, place))
    with draft_of(target) as draft:
        draft.write_bytes(data)
    counts = {key: len(document[key]) for key in (*MOST, "rails") if key in document}
    return Exported(target, counts, tuple(notices))


def _document(name: str, rig: bpy.types.Object | None, climbing: SceneNetwork) -> Row:
    scene, axes = current_scene(), AXES[name]
    header = {"format": FORMAT, "version": VERSION, "axes": name, "unit": axes.unit}
    if rig:
        header["character"] = {"name": rig.name, "size": round(object_properties(rig).size, 6)}
    return {
        **header,
        "points": _by_id(_point_rows(climbing, axes)),
        "links": _by_id(_link_rows(climbing.network)),
        "tags": list(tag_rows(scene)),
        "actions": list(action_rows(rig, axes)) if rig else [],
        "traversal_links": [],
    }


def _by_id(rows: Iterable[Row]) -> list[Row]:
    """Sorted, so that an edit changes only its own lines. A repeated id gets a number."""
    unique = {tuple(map(str, row.values())): row for row in rows}
    seen: Counter[str] = Counter()
    for _, row in sorted(unique.items()):
        seen[row["id"]] += 1
        row["id"] += f".{seen[row['id']]}" if seen[row["id"]] > 1 else ""
    return sorted(unique.values(), key=lambda row: row["id"])


def _parent_finder() -> Callable[[Owner], str | None]:
    # Blender's own look-up by name is a search of every object.
    objects = {Owner.key_of(each): each for each in bpy.data.objects}

    def parent_of(owner: Owner) -> str | None:
        parent = objects[owner.name, owner.library].parent
        return owner.instancer or (parent.name if parent else None)

    return parent_of


def _point_rows(climbing: SceneNetwork, axes: Axes) -> Iterator[Row]:
    parent_of = _parent_finder()
    for point, owner in zip(climbing.network.points, climbing.owners, strict=True):
        yield {
            "id": point.id,
            "name": point.name,
            "position": axes.written_position(point.position),
            "normal": axes.written_direction(point.normal),
            "mount": point.mount,
            "parent": parent_of(owner),
        }


def _link_rows(network: Network) -> Iterator[Row]:
    for link in link_entries(network):
        if link.source != link.target:  # welding two instances can fold a link up
            row = {"id": _id_of(link.source, link.target), **link._asdict()}
            yield row | {"direction": direction_name(link.direction)}


def _traversal_rows(rig: bpy.types.Object, axes: Axes) -> Steps[list[Row]]:
    """The level's moves, for an engine's off-mesh links. Running is left to its navigation mesh.

    They come from a new graph, so that they depend neither on the start nor on earlier searches.
    """
    explorer = RouteFinder(rig).explorer
    graph, points = (
        (yield from between(0.0, 0.2, explorer.graph())),
        explorer.context.network.points,
    )
    rows = []
    for link in (yield from between(0.2, 1.0, all_links(explorer, graph))):
        start = link.attempt.position if link.attempt else graph.place(link.source)
        end = link.end or graph.place(link.target)
        decimetres = (str(round(value * 10)) for value in (*start[:], *end[:]))
        row = {
            "id": _id_of(link.action, *decimetres),
            "move": link.action,
            "start_position": axes.written_position(start),
            "end_position": axes.written_position(end),
            "seconds": round(link.seconds, 3),
        }
        ends = zip(
            POINT_ENDS, (link.source - graph.patches, link.target - graph.patches), strict=True
        )
        rows.append(
            row | {key: points[index].id for key, index in ends if 0 <= index < len(points)}
        )
    return rows


def _id_of(*parts: str) -> str:
    return hashlib.blake2b("\n".join(parts).encode(), digest_size=8).hexdigest()
