"""An armature's rest pose as plain values: names, parents and joint positions."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mathutils import Vector


class Bone(NamedTuple):
    name: str
    parent: str | None
    head: Vector
    deforms: bool = True


class BoneTree:
    """Positions may be in any unit and any right-handed space."""

    def __init__(self, bones: Iterable[Bone]) -> None:
        self.bones = {bone.name: bone for bone in bones}
        self.heads = {name: bone.head for name, bone in self.bones.items()}
        self.children: dict[str, list[str]] = {name: [] for name in self.bones}
        for bone in self.bones.values():
            if bone.parent is not None:
                self.children[bone.parent].append(bone.name)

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
