"""Takes copies of generated points for generated ones, when they were copied with their wall.

Shift+D and a full copy of the scene both give such points, which the record does not know by id.
"""

import math
import uuid
from collections import defaultdict
from collections.abc import Mapping

import bpy

from .generation_record import Record, basis_of
from .properties import climb_properties

Wall = bpy.types.Object | None


def adopt_copies(
    record: Record, empties: Mapping[str, bpy.types.Object], owners: dict[str, Wall]
) -> None:
    """Adds them to `record` and `owners`, with the user's edits of their originals. All by id."""
    walls = _copies_by_wall(record, empties, owners)
    if not walls:
        return
    deleted = defaultdict(list)
    for uid, made in record.points.items():
        if uid not in empties:
            deleted[made.owner].append(uid)
    twins: dict[str, dict[object, str]] = defaultdict(dict)  # an original's copy on each wall
    for wall, copies in walls.items():
        owner = wall if isinstance(wall, bpy.types.Object) else None
        for name in {record.points[original].owner for original in copies if owner}:
            copies = {uid: uuid.uuid4().hex for uid in deleted[name]} | copies
        for original, uid in copies.items():
            twins[original][wall] = uid
            record.points[uid] = record.points[original]
            owners[uid] = owner
    for link in list(record.links):
        for wall, holder in twins[link.holder].items():
            targets = twins[link.target]
            for target in [targets[wall]] if wall in targets else _across(holder, targets, empties):
                record.links.add(link._replace(holder=holder, target=target))


def _copies_by_wall(
    record: Record, empties: Mapping[str, bpy.types.Object], owners: Mapping[str, Wall]
) -> dict[object, dict[str, str]]:
    """From an original's id to its copy's. A copy whose wall has been deleted stands alone."""
    found = []
    for uid, empty in empties.items():
        original = climb_properties(empty).copied_from
        if uid in record.points or (made := record.points.get(original)) is None:
            continue
        # A copy on the same wall is one more point that the user wants there.
        if empty.parent is None or empty.parent != owners[original]:
            found.append((math.dist(basis_of(empty), made.basis), uid, original))
    walls: dict[object, dict[str, str]] = defaultdict(dict)
    for _, uid, original in sorted(found):
        walls[empties[uid].parent or uid].setdefault(original, uid)
    return walls


def _across(
    holder: str, targets: Mapping[object, str], empties: Mapping[str, bpy.types.Object]
) -> set[str]:
    """The far end of a link between two walls, if those were copied together."""
    links = climb_properties(empties[holder]).links if holder in empties else ()
    linked = {climb_properties(each.target).uid for each in links if each.target}
    return linked & set(targets.values())
