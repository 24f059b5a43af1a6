"""Cuts a level's data down to what is on the selected objects."""

from collections.abc import Collection, Iterable

import bpy
import numpy as np

from ..level.evaluation import read_positions, transformed
from .axes import Axes
from .exporting import Row
from .level_nodes import LevelNode

_NEAR = 0.1  # metres at size 1: ground this near to a mesh's bounds is taken for its own


def keep_what_is_on(document: Row, selected: Collection[bpy.types.Object]) -> None:
    """The points and rails that are on them or are selected, and what joins those."""
    names = {each.name for each in selected}
    for key in ("points", "rails"):
        document[key] = [row for row in document[key] if names & {row["parent"], row["name"]}]
    ids = _holds_in(document)
    document["links"] = [row for row in document["links"] if {row["source"], row["target"]} <= ids]
    document["ledges"] = [row for row in document["ledges"] if ids.issuperset(row["points"])]


def keep_links_between(
    document: Row, nodes: Iterable[LevelNode], axes: Axes, metres: float
) -> None:
    """The traversal links with both ends on these meshes, or on the document's points and rails."""
    placed = (transformed(read_positions(e.mesh), e.matrix) * metres for e in nodes if e.mesh)
    lows, highs = np.swapaxes([(each.min(0), each.max(0)) for each in placed], 0, 1)
    ids, margin = _holds_in(document), _NEAR * document.get("character", {}).get("size", 1.0)

    def is_kept(link: Row, side: str) -> bool:
        if hold := link.get(f"{side}_point") or link.get(f"{side}_rail"):
            return hold in ids
        place = np.array(axes.in_blender_axes(link[f"{side}_position"]))
        return bool(((lows - margin <= place) & (place <= highs + margin)).all(axis=1).any())

    document["traversal_links"] = [
        row for row in document["traversal_links"] if is_kept(row, "start") and is_kept(row, "end")
    ]


def _holds_in(document: Row) -> set[str]:
    return {row["id"] for key in ("points", "rails") for row in document[key]}
