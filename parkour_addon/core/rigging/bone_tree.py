"""An armature's rest pose as plain values: names, parents, joint positions and skin."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from mathutils import Vector

from ..arrays import Floats
from ..geometry import ZERO, angle_between

NO_SKIN: Floats = np.empty((0, 3))
_SAME_PLACE = 1e-3  # of the armature's extent
_HEAP = 4  # end bones of so many parents never share a place, unless their own places were lost
_MOST_BEND = math.radians(40.0)  # of an elbow or a knee in a rest pose
_LOWER_SHARES = (0.5, 0.95, 2.0)  # a forearm or a shin against the bone above: least, usual, most


class Bone(NamedTuple):
    name: str
    parent: str | None
    head: Vector
    tail: Vector
    deforms: bool = True
    skin: Floats = NO_SKIN  # the vertices that follow it more than any other bone


def limb_end(root: Vector, middle: Vector, tail: Vector) -> Vector:
    """The wrist or ankle of a limb whose last bone runs from `middle` to `tail`.

    Most files store no tails, and importers guess them, so one that no limb would have is replaced.
    """
    upper, lower = middle - root, tail - middle
    least, usual, most = (upper.length * share for share in _LOWER_SHARES)
    is_likely = angle_between(upper, lower) < _MOST_BEND and least <= lower.length <= most
    return tail if is_likely else middle + upper.normalized() * usual


class BoneTree:
    """Positions may be in any unit and any right-handed space."""

    def __init__(self, bones: Iterable[Bone]) -> None:
        self.bones = {bone.name: bone for bone in bones}
        self.heads = {name: bone.head for name, bone in self.bones.items()}
        self.children: dict[str, list[str]] = {name: [] for name in self.bones}
        for bone in self.bones.values():
            if bone.parent is not None:
                self.children[bone.parent].append(bone.name)
        self._skins: dict[str, Floats] = {}

    @cached_property
    def extent(self) -> float:
        heads = list(self.heads.values())
        return max(((head - heads[0]).length for head in heads), default=0.0)

    @cached_property
    def skin(self) -> Floats:
        return np.concatenate([NO_SKIN, *(bone.skin for bone in self.bones.values())])

    def skin_under(self, name: str) -> Floats:
        """All that moves when the bone does."""
        if name not in self._skins:
            self._skins[name] = np.concatenate([self.bones[b].skin for b in self.family(name)])
        return self._skins[name]

    def moves_skin(self, name: str) -> bool:
        """A rig with no skin has only its bones' word for it."""
        return bool(len(self.skin_under(name))) if len(self.skin) else self.bones[name].deforms

    def without_lost_ends(self) -> "BoneTree":
        """An exporter may give a bone with no skin no rest place, and it lands on the origin."""
        slack = self.extent * _SAME_PLACE
        if not 0.0 < slack < math.inf:
            return self
        parents = defaultdict(list)  # of the bare end bones in each place
        for bone in self.bones.values():
            if bone.parent and not self.children[bone.name] and not len(bone.skin):
                parents[(bone.head / slack).to_tuple(0)].append(bone.parent)
        heaps = [Vector(place) * slack for place, own in parents.items() if len(set(own)) >= _HEAP]

        def is_lost(name: str, parent: str) -> bool:
            places = (ZERO, self.heads[parent], *heaps)
            return all(
                not len(self.bones[each].skin)
                and any((self.heads[each] - place).length <= slack for place in places)
                for each in self.family(name)
            )

        lost = (b.name for b in self.bones.values() if b.parent and is_lost(b.name, b.parent))
        dropped = {each for name in lost for each in self.family(name)}
        return BoneTree(bone for bone in self.bones.values() if bone.name not in dropped)

    def lineage(self, name: str) -> list[str]:
        """From a root down to the bone itself."""
        line = [name]
        while (parent := self.bones[line[-1]].parent) is not None:
            line.append(parent)
        return line[::-1]

    def between(self, ancestor: str, name: str) -> list[str]:
        """The bones that join the two, without either; none if they are not in one line."""
        line = self.lineage(name)
        return line[line.index(ancestor) + 1 : -1] if ancestor in line else []

    def common_ancestor(self, first: str, second: str) -> str | None:
        pairs = zip(self.lineage(first), self.lineage(second), strict=False)
        return next((own for own, other in reversed(list(pairs)) if own == other), None)

    def family(self, name: str) -> Iterator[str]:
        """The bone and all that hang from it."""
        waiting = [name]
        while waiting:
            yield (bone := waiting.pop())
            waiting += self.children[bone]

    def distance(self, first: str, second: str) -> float:
        return (self.heads[first] - self.heads[second]).length

    def middle(self, first: str, second: str) -> Vector:
        return self.heads[first].lerp(self.heads[second], 0.5)

    def end_of(self, upper: str, lower: str) -> Vector:
        """Where a limb with no hand or foot ends."""
        return limb_end(self.heads[upper], self.heads[lower], self.bones[lower].tail)
