"""Export: the level's data as a document, in an engine's axes and unit."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import bpy

from ...core.errors import ParkourError
from ...core.features.network import Network
from ...core.progress import Steps
from ..actions.sets import actions_to_write
from ..data.access import current_scene, current_view_layer
from ..data.files import draft_of
from ..data.guards import require_registered
from ..data.jobs import running_jobs
from ..data.units import metres_per_unit
from ..features.properties import direction_name
from ..features.reading import EmptyIndex, Owner, SceneNetwork
from ..features.stale_points import read_usable_network
from ..rig.characters import find_character
from .actions import action_rows, fits_the_file
from .axes import AXES, Axes
from .character import character_row
from .document import FORMAT, MOST, MOST_LATER, VERSION, id_of, link_entries, read_document
from .importing import full_path
from .json_file import MOST_BYTES, json_text, parsed_json
from .ledges import ledge_rows
from .places import goal_rows, route_rows
from .rails import rail_rows
from .tags import tag_rows
from .traversal import traversal_rows

Row = dict[str, Any]


class Exported(NamedTuple):
    path: Path
    counts: dict[str, int]  # by the file's key
    notices: tuple[str, ...]

    def __str__(self) -> str:
        counts = (f"{key.replace('_', ' ')}: {count:,}" for key, count in self.counts.items())
        return f"Wrote {self.path} ({', '.join(counts)})"


def export_target(path: str | os.PathLike[str], suffix: str) -> Path:
    require_registered()
    if (target := full_path(path)).suffix.lower() != suffix:
        raise ParkourError(f"{target} does not end in {suffix}. Give the path of a {suffix} file.")
    return target


def export_steps(
    path: str | os.PathLike[str],
    axes: str,
    traversal_links: bool,
    rails: bool = True,
    version: int = VERSION,
) -> Steps[Exported]:
    """Writes only what import would accept. The file is replaced whole, or not at all."""
    target = export_target(path, ".json")
    if not isinstance(axes, str) or (name := axes.upper()) not in AXES:
        raise ParkourError(f"axes is {axes!r}. Give one of {', '.join(AXES)}.")
    notices: list[str] = []
    document = yield from document_steps(name, version, traversal_links, rails, notices)
    if (metres := metres_per_unit(current_scene())) != 1.0:
        notices.append(
            f"The scene's unit is {metres:g} m. This file applies that, as FBX does, but Blender's "
            "glTF exporter does not. For glTF, export the level as one Parkour .glb."
        )
    text = checked_text(document, target.name)
    with draft_of(target) as draft:
        draft.write_bytes(text.encode())
    return Exported(target, counts_in(document), tuple(notices))


def document_steps(
    name: str, version: int, traversal_links: bool, rails: bool, notices: list[str]
) -> Steps[Row]:
    """`name` is that of the axes."""
    scene, rig, axes = current_scene(), find_character(bpy.context), AXES[name]
    running_jobs.end_preview()
    climbing = read_usable_network(scene, current_view_layer())
    notices += climbing.notices
    document: Row = {"format": FORMAT, "version": version, "axes": name, "unit": axes.unit}
    if rig:
        document["character"] = character_row(rig, axes, in_full=version > VERSION)
    else:
        notices.append("The scene has no character, so the file has no actions or traversal links.")
    document |= {
        "points": _by_id(_point_rows(climbing, axes)),
        "links": _by_id(_link_rows(climbing.network)),
        "tags": list(tag_rows(scene)),
        "actions": list(action_rows(rig, axes, version)) if rig else [],
        "traversal_links": [],
    }
    later = {
        "rails": _by_id(rail_rows(climbing, axes, _parent_finder())),
        # A ledge is only its points and links again, so version 1 loses nothing with it.
        "ledges": _by_id(ledge_rows(climbing.network, axes)) if version > VERSION else [],
        "goals": list(goal_rows(scene, axes)),
        "routes": list(route_rows(scene, axes, notices if version > VERSION else [])),
    }
    if version == VERSION:
        notices += _left_out_of_the_first(later, rig)
    else:
        document |= later if rails else later | {"rails": []}
    if traversal_links and rig:
        try:
            document["traversal_links"] = _by_id((yield from traversal_rows(rig, axes, version)))
        except ParkourError as error:
            raise ParkourError(f"{error} Or export without traversal links.") from error
    return document


def checked_text(document: Row, name: str) -> str:
    text, place = json_text(document), f"Cannot export {name}"
    if len(text.encode()) > MOST_BYTES:
        raise ParkourError(f"{place}: it is over {MOST_BYTES:,} bytes. Split the level into parts.")
    read_document(parsed_json(text, place))
    return text


def counts_in(document: Row) -> dict[str, int]:
    return {key: len(document[key]) for key in MOST | MOST_LATER if key in document}


def _left_out_of_the_first(later: Row, rig: bpy.types.Object | None) -> Iterator[str]:
    if lost := [f"{key} ({len(rows):,})" for key, rows in later.items() if rows]:
        yield f"Version 1 cannot hold the level's {', '.join(lost)}. Export version 2 for those."
    actions = actions_to_write(rig) if rig else []
    if names := [each.name for each in actions if not fits_the_file(each, VERSION)]:
        yield (
            f"The file cannot hold these actions: {', '.join(names)}. "
            "Their traversal links are in it. Export version 2 for their settings."
        )


def _by_id(rows: Iterable[Row]) -> list[Row]:
    """Sorted, so that an edit changes only its own lines. A repeated id gets a number."""
    unique = {tuple(map(str, row.values())): row for row in rows}
    seen: Counter[str] = Counter()
    for _, row in sorted(unique.items()):
        seen[row["id"]] += 1
        row["id"] += f".{seen[row['id']]}" if seen[row["id"]] > 1 else ""
    return sorted(unique.values(), key=lambda row: row["id"])


def _parent_finder() -> Callable[[Owner], str | None]:
    empties = EmptyIndex()

    def parent_of(owner: Owner) -> str | None:
        parent = empties.parent_of(owner)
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
            row = {"id": id_of(link.source, link.target), **link._asdict()}
            yield row | {"direction": direction_name(link.direction)}
