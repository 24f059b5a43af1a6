"""Pieces of a path that are made of steady forces: a push, a free fall, a catch."""

from collections.abc import Iterable
from typing import NamedTuple

from mathutils import Vector

from ..geometry import DOWN, ZERO
from .inputs import STEP

_HARDEST_PUSH = 16.0  # m/s² at size 1, sideways: what a stroke should stay under
_FASTEST_DROP = 0.9  # of gravity: a body that holds on drops no faster than one that does not


class Stroke(NamedTuple):
    """One acceleration in each half. Of all ways between two states, this takes the least force."""

    start: Vector
    velocity: Vector  # at the start
    first: Vector
    second: Vector
    seconds: float

    @classmethod
    def between(
        cls, start: Vector, velocity: Vector, end: Vector, final: Vector, seconds: float
    ) -> "Stroke":
        travel = (end - start) * 4.0
        first = (travel - (velocity * 3.0 + final) * seconds) / seconds**2
        second = ((velocity + final * 3.0) * seconds - travel) / seconds**2
        return cls(start, velocity, first, second, seconds)

    @classmethod
    def falling(cls, start: Vector, velocity: Vector, gravity: float, seconds: float) -> "Stroke":
        return cls(start, velocity, DOWN * gravity, DOWN * gravity, seconds)

    def at(self, time: float) -> Vector:
        late = max(0.0, time - self.seconds / 2)
        place = self.start + (self.velocity + self.first * (time / 2)) * time
        return place + (self.second - self.first) * (late * late / 2)

    @property
    def end(self) -> Vector:
        return self.at(self.seconds)

    @property
    def final(self) -> Vector:
        """The velocity at the end."""
        return self.velocity + (self.first + self.second) * (self.seconds / 2)

    def strain(self, gravity: float, size: float) -> float:
        """Up to 1, a person could do it."""
        return max(
            max(each.xy.length / (_HARDEST_PUSH * size), -each.z / (_FASTEST_DROP * gravity))
            for each in (self.first, self.second)
        )


def place_on(strokes: Iterable[Stroke], time: float) -> Vector:
    """Of strokes that follow each other. It stays at the end of the last."""
    for stroke in strokes:
        if time < stroke.seconds:
            return stroke.at(time)
        time -= stroke.seconds
    return stroke.end


def closing(
    gap: Vector, rate: Vector, wait: float, push: float, glide: float, catch: float
) -> tuple[Stroke, ...]:
    """Brings a gap to nothing, with a force only in the push and the catch. Those are seconds."""
    start = gap + rate * wait
    steady = -(start + rate * (push / 2)) / (push / 2 + glide + catch / 2)
    strokes, forces = [], (ZERO, (steady - rate) / push, ZERO, -steady / catch)
    for seconds, force in zip((wait, push, glide, catch), forces, strict=True):
        strokes.append(stroke := Stroke(gap, rate, force, force, seconds))
        gap, rate = stroke.end, stroke.final
    return tuple(strokes)


def whole_steps(seconds: float) -> float:
    return max(1, round(seconds / STEP)) * STEP
