"""Finds what collides but probably should not: wire volumes, foliage and sky shells."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from enum import Enum
from typing import Any, NamedTuple

import bpy
import numpy as np
from numpy.typing import NDArray

from ...core.collision.protocol import KILL, NO_CLIMB, tag_key
from ...core.navigation.ground.triangles import find_skies
from ..data.properties import is_character, object_properties, scene_properties
from ..data.units import metres_per_unit
from ..data.wording import and_more
from .conventions import is_drawn_as_wire
from .evaluation import transformed
from .foliage import family_of, find_foliage
from .parts import Part
from .store import LevelCache

_SKY_ROOM = 10.0  # metres at size 1 between a sky and all else, which is what the check leaves too
_MOST_NAMED = 4
_DELIBERATE = {tag_key(KILL), tag_key(NO_CLIMB)}  # tags that make sense only on a collider


class DoubtKind(Enum):
    SKY = "a sky shell, which routes and checks leave out"
    WIRE = "drawn as wire or bounds"
    FOLIAGE = "foliage"


class Doubt(NamedTuple):
    """Plain values only, so it outlives an undo."""

    kind: DoubtKind
    name: str  # of the first object whose geometry it is, with that object's library
    objects: int  # how many such objects there are
    colliders: frozenset[str]  # their names, which for instances are those of the instancers
    indices: tuple[int, ...]  # of the colliders

    @property
    def label(self) -> str:
        return f"'{self.name}'{and_more(self.objects - 1)}"


def sift(
    parts: list[Part], hulls: Container[bpy.types.Object], scene: bpy.types.Scene, kept: LevelCache
) -> tuple[list[Part], list[Doubt]]:
    """The parts less those that the user has chosen to ignore, and the doubts that are left."""
    kinds: dict[bpy.types.Object, DoubtKind] = {}
    doubted, ignored = {}, set()
    for kind, index in _suspects(parts, scene, kept):
        part = parts[index]
        is_meant = part.source in hulls or not _DELIBERATE.isdisjoint(map(tag_key, part.tags))
        # An object has one kind only, so that ignoring its grass never takes its ground too.
        if not is_meant and kinds.setdefault(part.source, kind) is kind:
            if (choice := object_properties(part.source).doubtful) == "IGNORE":
                ignored.add(index)
            elif choice != "KEEP":
                doubted[index] = kind
    left = [index for index in range(len(parts)) if index not in ignored]
    groups: dict[tuple[DoubtKind, str], dict[int, Part]] = defaultdict(dict)
    for new, old in enumerate(left):
        if old in doubted:
            kind, name = doubted[old], parts[old].source.name_full
            # Copies of a plant are one decision, while each wire box may be another.
            stem = family_of(name) if kind is DoubtKind.FOLIAGE else name
            groups[kind, stem][new] = parts[old]
    doubts = [_doubt(kind, group) for (kind, _), group in groups.items()]
    order = list(DoubtKind)
    doubts.sort(key=lambda each: (order.index(each.kind), each.name))
    return [parts[index] for index in left], doubts


def _doubt(kind: DoubtKind, parts: dict[int, Part]) -> Doubt:
    names = {part.source.name_full for part in parts.values()}
    colliders = frozenset(part.owner.name for part in parts.values())
    return Doubt(kind, min(names), len(names), colliders, tuple(parts))


def _suspects(
    parts: Sequence[Part], scene: bpy.types.Scene, kept: LevelCache
) -> Iterator[tuple[DoubtKind, int]]:
    if not parts:
        return
    scale = metres_per_unit(scene) / _character_size(scene)
    with np.errstate(invalid="ignore", over="ignore"):  # A box that is not finite fits no rule.
        bounds = _bounds(parts) * scale
        sizes = bounds[:, 1] - bounds[:, 0]

    def corners_of(index: int, stride: int) -> NDArray[np.float64]:
        shape, matrix = parts[index].shape, parts[index].matrix
        with np.errstate(invalid="ignore", over="ignore"):
            corners = shape.vertices[shape.triangles[::stride]]
            return np.asarray(transformed(corners, matrix, np.float64) * scale)

    yield from ((DoubtKind.SKY, each) for each in find_skies(bounds, corners_of, _SKY_ROOM))
    yield from ((DoubtKind.FOLIAGE, each) for each in find_foliage(parts, sizes, scale, kept))
    # An instancer is drawn as bounds to spare the viewport, so only the source counts.
    yield from ((DoubtKind.WIRE, i) for i, e in enumerate(parts) if is_drawn_as_wire(e.source))


def _character_size(scene: bpy.types.Scene) -> float:
    rig = scene_properties(scene).character
    if rig is None or not is_character(rig):
        rig = next(filter(is_character, scene.objects), None)
    return object_properties(rig).size if rig else 1.0


def _bounds(parts: Sequence[Part]) -> NDArray[Any]:
    """(n, 2, 3) in Blender's units. They are loose round what is turned, but take one pass."""
    shapes = {part.shape.digest: part.shape.vertices for part in parts}
    vertices = np.concatenate(list(shapes.values()))
    firsts = np.cumsum([0, *map(len, shapes.values())])[:-1]
    numbers = {digest: number for number, digest in enumerate(shapes)}
    rows = [numbers[part.shape.digest] for part in parts]
    low, high = (each.reduceat(vertices, firsts)[rows] for each in (np.fmin, np.fmax))
    columns = (column[:] for part in parts for column in part.matrix.col)
    matrices = np.array(list(columns)).reshape(-1, 4, 4)[:, :, :3]
    centres = np.einsum("ni,nij->nj", (low + high) / 2, matrices[:, :3]) + matrices[:, 3]
    reaches = np.einsum("ni,nij->nj", (high - low) / 2, np.abs(matrices[:, :3]))
    return np.stack((centres - reaches, centres + reaches), axis=1)


def doubt_notices(doubts: Sequence[Doubt]) -> list[str]:
    """One message for them all."""
    if not doubts:
        return []
    named = [f"{each.label} ({each.kind.value})" for each in doubts[:_MOST_NAMED]]
    if len(doubts) > _MOST_NAMED:
        named.append(f"and {len(doubts) - _MOST_NAMED:,} more")
    return [
        f"Solid, but perhaps not meant to be: {'; '.join(named)}. Decide in Level > What Collides."
    ]
