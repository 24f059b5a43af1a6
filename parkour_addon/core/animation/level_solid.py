"""The real level as something with an inside, which spheres can be pushed out of.

Triangles have no inside. So the questions follow a limb outwards from a point that is known to be
in the open, and a point is inside when the way to it from the last open one enters the level.
"""

from mathutils import Vector

from ..collision.protocol import Collider, Hit, Touch, World, ray_between
from ..geometry import DOWN, UP, ZERO, Placement, clamp, flat, yaw_rotation

Overlap = tuple[Vector, Vector]  # a point of the body, and the push that frees it

_SAMPLE_SPACING = 1.8  # radii: the least between the points at which a bone is tested
# In metres at size 1.
_SIGHT = 1.0  # the nearest face is sought this far, which clears most of a body at once
_ON_A_FACE = 0.004  # a ray from nearer than this may start on either side of it
_SHALLOW = 0.015  # a point no deeper than this leaves by the face that it came in by
_FAR_SIDE = 3.0  # how much longer a way out counts for leading away from the body
_OPPOSITE = -0.7  # the cosine between the two sides of a wall, as against those of a corner


def depth_of(overlap: Overlap) -> float:
    return overlap[1].length


class LevelSolid:
    """It serves one step. Points are in the frame of `placement`."""

    def __init__(
        self, world: World, placement: Placement, size: float, unseen: Collider | None = None
    ) -> None:
        self._world, self._size, self._unseen = world, size, unseen
        self._origin, self._turn = placement.origin, yaw_rotation(placement.yaw)
        self._back = self._turn.conjugated()
        # Empty balls, as a centre and a radius: the first that was found, and the latest.
        self.body: tuple[Vector, float] = ZERO, 0.0
        self.open = self.body

    def room(self, point: Vector, most: float) -> float:
        """The distance to the level, from either side."""
        spot = self._origin + self._turn @ point
        touch = self._nearest(spot, most)
        return most if touch is None else (spot - touch.point).length

    def start_at(self, point: Vector) -> None:
        """Takes a point to be in the open."""
        self.open = self.body = point, self.room(point, _SIGHT * self._size)

    def is_by_the_body(self, point: Vector, radius: float) -> bool:
        """Whether a sphere is in the empty ball round the starting point."""
        centre, room = self.body
        return (point - centre).length + radius <= room

    def escape(self, point: Vector, radius: float) -> Vector:
        """The shortest push that frees a sphere. It is `ZERO` itself if the sphere is free."""
        centre, room = self.open
        if (point - centre).length + radius <= room:
            return ZERO
        away, is_inside = self.probe(point)
        if is_inside:
            return away + away.normalized() * radius
        distance = away.length
        return away * (radius / distance - 1.0) if 0.0 < distance < radius else ZERO

    def along(
        self, start: Vector, end: Vector, thickest: float, thinnest: float, follows: bool = False
    ) -> list[Overlap]:
        """Of a tapered bone, by sphere tracing: each test shows how much more of it is free.

        If it `follows` another bone, its start has been tested already.
        """
        centre, room = self.open
        if (end - centre).length + thickest <= room:
            return []
        bone, overlaps = end - start, []
        length, way, gone = bone.length, bone.normalized(), thickest * _SAMPLE_SPACING * follows
        taper = (thinnest - thickest) / length
        while True:
            gone = min(gone, length)
            point, radius = start + way * gone, thickest + taper * gone
            if (spare := room - radius - (point - centre).length) < radius or gone == length:
                away, is_inside = self.probe(point)
                spare = 0.0 if is_inside else away.length - radius
                if is_inside:
                    overlaps.append((point, away + away.normalized() * radius))
                elif spare < radius:
                    # An edge is nearest to the bone between two tests, and slides along it.
                    slide = clamp(-away.dot(way), -gone, length - gone)
                    away, wide = away + way * slide, radius + taper * slide
                    if 0.0 < (distance := away.length) < wide:
                        overlaps.append((point + way * slide, away * (wide / distance - 1.0)))
                centre, room = self.open
            if gone == length or (end - centre).length + radius <= room:
                return overlaps
            gone += max(spare * 2, radius * _SAMPLE_SPACING)

    def probe(self, point: Vector) -> tuple[Vector, bool]:
        """From the nearest face to a point in the open, or the way out for one that is inside."""
        (centre, room), sight = self.open, _SIGHT * self._size
        spot = self._origin + self._turn @ point
        touch = self._nearest(spot, sight)
        away = spot - touch.point if touch else UP * sight
        distance = away.length
        # Two empty balls that overlap are on the same side of every face.
        if (point - centre).length >= room + distance:
            start = self._origin + self._turn @ centre
            if (entry := self._ray(start, spot)) and (out := self._exit(start, spot, entry, -away)):
                return self._back @ out, True
        if distance > _ON_A_FACE * self._size:
            self.open = point, distance
        return self._back @ away, False

    def _exit(self, start: Vector, spot: Vector, entry: Hit, nearest: Vector) -> Vector | None:
        """None if the way from `start` only cuts a corner, as that to fingers over an edge does."""
        retreat = entry.normal * (entry.point - spot).dot(entry.normal)
        margin = _ON_A_FACE * self._size
        if (last := self._ray(spot, start)) is None:  # the way only grazes an edge
            return None
        is_through = last.from_behind == entry.from_behind
        if is_through and last.normal.dot(entry.normal) > _OPPOSITE:
            return None
        if is_through and (last.point - entry.point).length > margin:
            spot, nearest = entry.point.lerp(last.point, 0.5), DOWN
        depth = retreat.length
        if depth < _SHALLOW * self._size:
            return retreat
        side = entry.normal.cross(UP)
        ways = (way.normalized() * depth for way in (nearest, UP, side, -side) if way.length)
        faces = (self._ray(spot, spot + way) for way in ways)
        exits = (face.normal * (face.point - spot).dot(face.normal) for face in faces if face)
        outwards = flat(spot - self._origin - self._turn @ self.body[0]).normalized()

        def effort(out: Vector) -> float:
            """A limb that leaves a post by its far side is caught behind it."""
            return out.length + _FAR_SIDE * max(0.0, out.dot(outwards))

        for out in sorted((each for each in exits if effort(each) < depth), key=effort):
            # A face that is buried, as a box's bottom is, has no open air beyond it.
            normal = out.normalized()
            outside = spot + out + normal * margin
            corner = start + normal * max(0.0, (outside - start).dot(normal))
            if not (self._ray(start, corner) or self._ray(corner, outside)):
                return out
        return retreat

    def _nearest(self, spot: Vector, reach: float) -> Touch | None:
        touch = self._world.nearest(spot, reach)
        if self._unseen is None or touch is None or touch.collider != self._unseen:
            return touch
        others = (e for e in self._world.overlap(spot, reach) if e.collider != self._unseen)
        return min(others, key=lambda each: (each.point - spot).length, default=None)

    def _ray(self, start: Vector, end: Vector) -> Hit | None:
        hit = ray_between(self._world, start, end)
        return None if hit is None or hit.collider == self._unseen else hit
