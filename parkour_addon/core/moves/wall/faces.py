"""Finds the wall beside a body in the air, and says why one cannot be used."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from mathutils import Vector

from ...collision.probe import where_it_ends
from ...collision.protocol import NO_CLIMB, Collider, Hit
from ...geometry import ANGLE_SLACK, UP, flat, right_of
from ...refusal import Refusal, Rule, too_slow
from ...sim.actions import Action
from ...sim.context import CharacterContext
from .settings import tuning

# Metres at size 1.
HIPS_UP, STEP_UP = 0.9, 0.3  # over the feet: there has to be wall at both heights
_SEAM = 0.08  # a ray that finds nothing is cast again this far aside, past a seam between pieces
_RELIEF = 0.25  # how far a wall's pieces may stand out or back, and still be one wall
_RUNG = 0.25  # between the rays that measure a wall's height
_HEIGHT_SLACK = 0.01  # a wall's ends are found only this exactly
_BISECTIONS = 6  # of a rung: finds a wall's top to 4 mm
_STEEP = math.sin(math.radians(40.0))  # a face whose normal has more Z is a floor or a ceiling
_GRAZING = 0.5  # a cosine: a ray that meets a face any more obliquely may be inside a seam
_SAME_FACE = math.cos(math.radians(20.0))


class Face(NamedTuple):
    """A wall, where it is nearest to the hips."""

    point: Vector
    normal: Vector
    outward: Vector  # the normal, made horizontal
    collider: Collider

    @classmethod
    def of(cls, hit: Hit) -> "Face":
        return cls(hit.point, hit.normal, flat(hit.normal).normalized(), hit.collider)

    @property
    def lean(self) -> float:
        """Positive where it leans back from the body, and negative where it overhangs."""
        return math.asin(self.normal.z)

    def distance_from(self, feet: Vector) -> float:
        distance: float = (feet - self.point).dot(self.outward)
        return distance

    def is_same(self, other: "Face", slack: float) -> bool:
        is_parallel = self.outward.dot(other.outward) > _SAME_FACE
        return is_parallel and abs((other.point - self.point).dot(self.normal)) < slack


def steep_hit(
    context: CharacterContext,
    origin: Vector,
    direction: Vector,
    distance: float,
    is_square: bool = True,
) -> Hit | None:
    """A ray that `is_square` to its wall does not slip into the seams."""
    ray = context.capsule.world.ray
    hit = ray(origin, direction, distance)
    if is_square and (hit is None or hit.normal.dot(direction) > -_GRAZING):
        aside = (right_of(direction) + UP) * (_SEAM * context.settings.size)
        beside = ray(origin + aside, direction, distance)
        if beside and ray(origin - aside, direction, distance):
            hit = beside._replace(point=origin + direction * beside.distance)
    return hit if hit and abs(hit.normal.z) < _STEEP else None


def face_towards(
    context: CharacterContext, feet: Vector, direction: Vector, distance: float
) -> Face | None:
    size = context.settings.size
    if (hit := steep_hit(context, feet + UP * (HIPS_UP * size), direction, distance)) is None:
        return None
    face = Face.of(hit)
    return face if _goes_on(context, face, (STEP_UP - HIPS_UP) * size) else None


def faces_near(
    context: CharacterContext, feet: Vector, facing: Vector, gap: float
) -> Iterator[Face]:
    """Those within `gap` of the capsule, the nearest first."""
    hips, reach = feet + UP * (HIPS_UP * context.settings.size), context.capsule.radius + gap
    if (touch := context.capsule.world.nearest(hips, reach)) is None:
        return
    seen: list[Face] = []
    for way in (flat(touch.point - hips).normalized(), right_of(facing), -right_of(facing)):
        face = face_towards(context, feet, way, reach * math.sqrt(2)) if way.length else None
        if face and all(face.outward.dot(other.outward) < _SAME_FACE for other in seen):
            seen.append(face)
            # It has to be beside the body, and not only somewhere along a slanting ray.
            if square := face_towards(context, feet, -face.outward, reach):
                yield square


def _goes_on(context: CharacterContext, face: Face, rise: float) -> bool:
    """Whether there is wall this much higher, too."""
    relief = _RELIEF * context.settings.size
    spot = face.point + (UP - face.outward * math.tan(face.lean)) * rise
    return steep_hit(context, spot + face.outward * relief, -face.outward, relief * 2) is not None


def height_of(context: CharacterContext, face: Face, enough: float) -> float:
    """From the wall's bottom to its top, or `enough` if it is at least as high."""
    return (up := extent_of(context, face, enough)) + extent_of(context, face, up - enough)


def low_wall(context: CharacterContext, face: Face) -> float | None:
    """The height of a wall that is too low."""
    least = tuning(context.settings).wall_height_min
    height = height_of(context, face, least)
    return height if height < least - _HEIGHT_SLACK * context.settings.size else None


def extent_of(context: CharacterContext, face: Face, most: float) -> float:
    """How far the wall goes on upwards, or downwards if `most` is negative, up to that far."""
    count = math.ceil(abs(most) / (_RUNG * context.settings.size))

    def goes_on(rungs: float) -> bool:
        return _goes_on(context, face, most * rungs / count)

    end = where_it_ends(goes_on, 1.0, count, _BISECTIONS)
    return abs(most) if end is None else abs(most) * end / count


def is_usable(context: CharacterContext, face: Face) -> bool:
    is_upright = abs(face.lean) <= tuning(context.settings).wall_lean + ANGLE_SLACK
    return is_upright and not face.collider.has_tag(NO_CLIMB)


def face_refusal(context: CharacterContext, face: Face, action: Action) -> Refusal | None:
    """The rules that hold for every move on a wall."""
    if is_usable(context, face):
        return None
    name = face.collider.name
    if face.collider.has_tag(NO_CLIMB):
        text = f"'{name}' has the tag {NO_CLIMB}"
        return Refusal(text, Rule.NO_CLIMB, action=action.name, obstacle=name)
    lean, most = math.degrees(abs(face.lean)), math.degrees(tuning(context.settings).wall_lean)
    text = f"The wall leans {lean:.0f}°; {action.name} allows up to {most:.0f}°"
    return Refusal(text, Rule.SLOPE, action=action.name, obstacle=name, measured=lean, limit=most)


def speed_refusal(
    context: CharacterContext, face: Face, action: Action, speed: float
) -> Refusal | None:
    least = tuning(context.settings).wall_run_speed
    if speed >= least or math.isclose(speed, least, rel_tol=1e-3):
        return None
    return too_slow(speed, least, face.collider.name, action.name)


def stand_off(context: CharacterContext, face: Face, usual: float) -> float:
    """From the wall to the hips. A leaning wall is nearer to one end of the capsule."""
    capsule, hips = context.capsule, HIPS_UP * context.settings.size
    end = hips - capsule.radius if face.lean > 0.0 else capsule.height - capsule.radius - hips
    least = capsule.radius / math.cos(face.lean) + end * math.tan(abs(face.lean))
    return max(usual * context.settings.size, least + capsule.tolerance)
