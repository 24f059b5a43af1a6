"""What a climber can do. Play, generation and validation all ask here, so they never disagree."""

import math
from functools import partial
from itertools import pairwise, starmap
from typing import NamedTuple

from mathutils import Vector

from ..collision.capsule import Capsule, GroundContact
from ..collision.protocol import Hit, ray_between
from ..geometry import (
    DOWN,
    UP,
    angle_between,
    at_height,
    flat,
    hump,
    lerp,
    progress,
    right_of,
    shortest_turn,
    yaw_of,
    yaw_rotation,
)
from ..refusal import Refusal, Rule, way_blocked
from .clearance import Queries, along, first_blocker
from .hang import (
    BODY_PARTS,
    BRACED_HIPS,
    FOOTHOLD,
    FREE_HIPS,
    SPINE_PARTS,
    Chain,
    Hang,
    blended,
    body_centres,
    limb_chains,
    placed,
)
from .mount_rules import MountRules
from .network import ClimbPoint, LinkKind
from .settings import ClimbSettings

CORNER = math.radians(20.0)  # points whose normals differ by more than this are round a corner
_FULL_CORNER = math.radians(60.0)  # from here on, a shimmy may be as long as a corner's
_SHARPEST_CORNER = math.radians(125.0)  # the arms cannot span a sharper one
LENGTH_ROUNDING = 1e-3  # metres: what is built at exactly a limit is within it
_SETBACK_BOW = 0.5  # of the difference in how far two ledges stand out: how far a hop bows out
_FACES_THE_FOOT = 0.7  # the least cosine between a foothold's normal and the point's
_GRIP_SPREADS = (1.0, 0.8, 0.6, 0.4)  # of the usual spread, tried in turn on a short edge
_GRAB_SPOTS = (0.55, 0.95)  # of the grab's reach: where ground is sought, out from the wall
_GRAB_SQUEEZE, _PASSAGE_SQUEEZE = 0.7, 0.95  # of a body part's radius: in motion it may brush past
_LINE = 1e-4  # metres: the radius of a sphere that only tests the line between its centres
# Lengths are in metres, for a character of size 1.
_HALF_HAND = 0.045  # half its width
_EDGE_SLACK = 0.06  # a point or a grip this near to a surface is on it
_TOP_SLACK, _INTO_THE_TOP = 0.15, 0.02  # a grip's top is sought this far up and down, and inwards
_BEFORE_THE_WALL = 0.08  # a wall beside a grip is sought this far out from the edge
_OVER_THE_TOP = 0.06  # fingers need the room up to here
_SNAP = 0.002  # a grip that is any nearer to its surface stays where it is
_DEEPEST_FOOTHOLD, _NEAREST_FOOTHOLD = 0.35, 0.12  # behind the edge, and before it
_LEG_ROOM = 1.42  # from the edge down to the ground, with the knees drawn up
_SAME_FLOOR = 0.1  # ground under the foot and under the hip that differs by less is one floor
_FOOTHOLD_SHIFTS = (0.0, -0.06, 0.08, -0.12, -0.18, 0.16, -0.24)  # upwards, tried in turn
_ALONG_THE_FOOT = (0.03, -0.06, -0.15)  # the heights of the spheres that stand for a braced foot
_FOOT_OUT, _FOOT = 0.075, 0.06  # their distance from the wall, and their radius
_STANDING_SPINE = (1.55, 1.3, 0.95)  # the heights of the head, the chest and the pelvis
_LEAPING_HANDS = (1.85, 2.2)  # their least and greatest reach over the feet
_LEAP_STRIDE = 0.5  # between the rays that seek ground to leap from
_PASSAGE_STEP = 0.2  # between the places where a passage is tested
_SWING_OUT = (0.0, 0.15, 0.3)  # the bows that are tried for a hop
_LEAN_OUT = (0.0, 0.08, 0.16)  # and for a shimmy, which keeps one hand on the edge
_TURNING_BOW = 0.15  # the least for a hop round a corner
_KNEE, _SWINGING_FOOT = 0.05, 0.1  # radii
_FOREARM = ((0.0, 0.07), (0.55, 0.05), (0.95, 0.03))  # shares of the way to the wrist, and radii


class Passage(NamedTuple):
    """The hips' way between two hangs: a straight line, bowed outwards at its middle."""

    start: Hang
    end: Hang
    bow: Vector

    @property
    def turn(self) -> float:
        return shortest_turn(self.start.yaw, self.end.yaw)

    def hips(self, share: float) -> Vector:
        return self.start.hips.lerp(self.end.hips, share) + self.bow * hump(share)


class ClimbRules(MountRules):
    def __init__(self, capsule: Capsule, settings: ClimbSettings) -> None:
        super().__init__(capsule, settings)
        self._between = partial(ray_between, capsule.world)

    def hang(self, point: ClimbPoint) -> Hang | Refusal:
        hang = self.unchecked_hang(point)
        name, needed = point.name, _LEG_ROOM * self._size
        ground = self._world.ray(hang.hips, DOWN, needed)
        if ground and (room := point.position.z - ground.point.z) < needed:
            text = f"'{name}' has {room:.2f} m of room for the legs; a hang needs {needed:.2f}"
            return Refusal(text, Rule.ROOM_TO_HANG, obstacle=name, measured=room, limit=needed)
        if (blocker := first_blocker(self._in_hang(hang))) and hang.footholds:
            # Legs that hang straight may pass what bent knees cannot.
            hips = point.position + yaw_rotation(hang.yaw) @ (FREE_HIPS * self._size)
            hang = hang._replace(footholds=None, hips=hips)
            blocker = first_blocker(self._in_hang(hang))
        if blocker:
            text = f"No room to hang at '{point.name}': '{blocker.name}' is in the way"
            return Refusal(text, Rule.ROOM_TO_HANG, obstacle=point.name)
        return hang

    def unchecked_hang(self, point: ClimbPoint) -> Hang:
        """Where the body would be, whether or not it fits."""
        size, turn = self._size, yaw_rotation(yaw_of(-point.normal))
        touch = self._world.nearest(point.position, _EDGE_SLACK * size)
        grips = (self._grip(point, -1.0, bool(touch)), self._grip(point, 1.0, bool(touch)))
        left, right = (self._foothold(point, sign) for sign in (-1.0, 1.0))
        footholds = (left, right) if left and right else None
        hips = point.position + turn @ ((BRACED_HIPS if footholds else FREE_HIPS) * size)
        has_lip = touch is None or self._top_near(point.position, point) is not None
        return Hang(point, grips, footholds, hips, has_lip, touch and touch.collider, size)

    def longest_link(self, source: ClimbPoint, target: ClimbPoint, kind: LinkKind) -> float:
        if kind is LinkKind.JUMP:
            return self.settings.jump_link_length
        corner = progress(angle_between(source.normal, target.normal), CORNER, _FULL_CORNER)
        return lerp(self.settings.move_link_length, self.settings.corner_link_length, corner)

    def out_of_reach(
        self, source: ClimbPoint, target: ClimbPoint, kind: LinkKind
    ) -> Refusal | None:
        """Why a link cannot be taken, whatever the level holds."""
        length = (target.position - source.position).length
        limit = self.longest_link(source, target, kind)
        if length > limit + LENGTH_ROUNDING:
            allowance = f"a {kind.name.title()} link allows {limit:.2f}"
            text = f"'{target.name}' is {length:.2f} m away; {allowance}"
            return Refusal(text, Rule.REACH, obstacle=target.name, measured=length, limit=limit)
        if (turn := angle_between(source.normal, target.normal)) > _SHARPEST_CORNER:
            angle, most = math.degrees(turn), math.degrees(_SHARPEST_CORNER)
            text = f"'{target.name}' faces {angle:.0f}° away; a link turns up to {most:.0f}°"
            return Refusal(text, Rule.ANGLE, obstacle=target.name, measured=angle, limit=most)
        return None

    def passage(self, start: Hang, end: Hang, kind: LinkKind) -> Passage | Refusal:
        """The same both ways."""
        source, target = start.point, end.point
        if refusal := self.out_of_reach(source, target, kind):
            return refusal
        outward = (source.normal + target.normal).normalized()
        around = self._corner_bow(start, end, outward)
        if kind is LinkKind.JUMP:
            # Between ledges that stand out by different amounts, the legs must clear the outer one.
            around += abs((target.position - source.position).dot(outward)) * _SETBACK_BOW
            if angle_between(source.normal, target.normal) > CORNER:
                around = max(around, _TURNING_BOW * self._size)
        blocker = None
        for swing in _SWING_OUT if kind is LinkKind.JUMP else _LEAN_OUT:
            passage = Passage(start, end, outward * (around + swing * self._size))
            if (blocker := first_blocker(self._in_passage(passage))) is None:
                return passage
        return way_blocked(target.name, blocker.name if blocker else None)

    def ground_below(self, hang: Hang) -> GroundContact | None:
        """Where a character can stand to grab this hang."""
        point, settings = hang.point, self.settings
        fall = settings.grab_height_max - settings.grab_height_min + 2 * LENGTH_ROUNDING
        for share in _GRAB_SPOTS:
            spot = point.position + point.normal * (settings.grab_reach * share)
            spot.z -= settings.grab_height_min - LENGTH_ROUNDING
            contact = self.capsule.stand(spot, 0.0, fall)
            if contact and self.clear_grab(contact.position, hang):
                return contact
        return None

    def has_ground_across(self, hang: Hang) -> bool:
        """Whether ground faces this hang over a gap, near enough to leap from."""
        point, settings, size = hang.point, self.settings, self._size
        above = settings.gap_drop - _LEAPING_HANDS[0] * size
        depth, stride = above + settings.gap_apex + _LEAPING_HANDS[1] * size, _LEAP_STRIDE * size
        wall = self._world.ray(hang.hips, point.normal, settings.gap_width + stride)
        has_gap = False
        for count in range(1, int((settings.gap_width + stride) / stride) + 1):
            spot = point.position + point.normal * (count * stride)
            ground = self._world.ray(spot + UP * above, DOWN, depth)
            if has_gap and ground and self.capsule.stand(ground.point, size / 10, size / 10):
                head = ground.point + UP * self.capsule.height
                return self._between(head, point.position + point.normal * (stride / 2)) is None
            if wall and count * stride > wall.distance + stride * 2:
                break
            has_gap |= ground is None
        return False

    def is_entry(self, hang: Hang) -> bool:
        """Whether it can be got onto from some ground, by a grab or a leap."""
        return self.ground_below(hang) is not None or self.has_ground_across(hang)

    def clear_grab(self, feet: Vector, hang: Hang) -> bool:
        """Whether a body standing at `feet` can rise to the hang."""
        return not any(
            first_blocker(
                along(
                    self._world, [feet + UP * (height * self._size), centre], radius * _GRAB_SQUEEZE
                )
            )
            for height, (centre, radius) in zip(_STANDING_SPINE, hang.spheres(), strict=False)
        )

    def _top_near(self, spot: Vector, point: ClimbPoint) -> Vector | None:
        slack = _TOP_SLACK * self._size
        inside = spot - point.normal * (_INTO_THE_TOP * self._size)
        for rise in (slack / 4, slack):
            # On a wall with no top here, the ray starts inside it and finds nothing.
            hit = self._world.ray(inside + UP * rise, DOWN, rise + slack)
            if hit and self.capsule.can_stand_on(hit.normal):
                return at_height(spot, hit.point.z)
        return None

    def _grip(self, point: ClimbPoint, sign: float, on_level: bool) -> Vector:
        """As far to one side as the edge goes, following its slope and its curve."""
        size, spread = self._size, self.settings.grip_spread
        side = right_of(-point.normal) * sign
        if not on_level:
            return point.position + side * spread
        before = point.position + point.normal * (_BEFORE_THE_WALL * size)
        wall = self._world.ray(before, side, spread * 2)
        room = wall.distance - _HALF_HAND * 2 * size if wall else math.inf
        for share in _GRIP_SPREADS:
            spot = point.position + side * (spread * share)
            spot = self._top_near(spot, point) or spot
            beyond = spot + side * (_HALF_HAND * size)
            touch = self._world.nearest(spot, _EDGE_SLACK * size)
            rim = self._world.nearest(beyond, _EDGE_SLACK * size)
            goes_on = rim and (beyond - rim.point).dot(side) < _HALF_HAND * size / 2
            if touch and goes_on and spread * share <= room:
                # Beyond the end of a ledge, the wall that carries it goes on with no top.
                is_walled = partial(self._stops_fingers, point=point)
                if is_walled(beyond) and not is_walled(point.position):
                    continue
                return touch.point if (touch.point - spot).length > _SNAP * size else spot
        return point.position + side * (_HALF_HAND * size)

    def _stops_fingers(self, spot: Vector, point: ClimbPoint) -> bool:
        """Whether a wall rises just over this spot of the edge."""
        out, size = point.normal * (_BEFORE_THE_WALL * self._size), self._size
        above = spot + UP * (_OVER_THE_TOP * size)
        hit = self._between(above + out, above - point.normal * (_INTO_THE_TOP * size))
        return hit is not None and not self.capsule.can_stand_on(hit.normal)

    def _foothold(self, point: ClimbPoint, sign: float) -> Vector | None:
        """On the wall, moved up or down where a moulding or a lower hold would meet the heel."""
        size, out = self._size, -BRACED_HIPS.y * self._size
        side = right_of(-point.normal) * (FOOTHOLD.x * sign)
        for shift in _FOOTHOLD_SHIFTS:
            origin = point.position + point.normal * out + (side + UP * (FOOTHOLD.z + shift)) * size
            hit = self._world.ray(origin, -point.normal, out + _DEEPEST_FOOTHOLD * size)
            if hit is None or hit.distance < out - _NEAREST_FOOTHOLD * size:
                return None
            if hit.normal.dot(point.normal) < _FACES_THE_FOOT:
                return None
            foot = (hit.point + (hit.normal * _FOOT_OUT + UP * z) * size for z in _ALONG_THE_FOOT)
            if not any(self._world.nearest(centre, _FOOT * size) for centre in foot):
                return hit.point
        return None

    def _in_hang(self, hang: Hang) -> Queries:
        spheres = hang.spheres()
        yield from starmap(self._world.nearest, spheres)
        # Spheres miss a solid that they are wholly inside, so the parts must see one another.
        point, size = hang.point, self._size
        lifted = (point.normal * 0.06 + UP * 0.03) * size
        spine = [centre for centre, _ in spheres[: len(SPINE_PARTS)]]
        yield from along(self._world, [point.position + lifted, *spine], _LINE)
        for centre, _ in spheres[len(SPINE_PARTS) :]:
            yield from along(self._world, [spine[1], centre], _LINE)
        for grip in hang.grips:
            yield from along(self._world, [spine[1], grip + lifted], _LINE)
        limbs = placed(limb_chains(hang), hang.hips, hang.yaw)
        knuckles = (point.normal * 0.012 + UP * 0.03) * size
        for arm, grip in zip(limbs[::2], hang.grips, strict=True):
            yield from along(self._world, [arm.end, grip + knuckles], _LINE)
        yield from self._in_limbs(limbs)

    def _in_limbs(self, chains: list[Chain]) -> Queries:
        for arm, leg in zip(chains[::2], chains[1::2], strict=True):
            for share, radius in _FOREARM:
                yield self._world.nearest(arm.bend.lerp(arm.end, share), radius * self._size)
            yield self._world.nearest(leg.bend, _KNEE * self._size)
            yield from starmap(self._between, (*pairwise(arm), (leg.root, leg.bend)))
            yield self._before_foot(leg.bend, leg)

    def _before_foot(self, start: Vector, leg: Chain) -> Hit | None:
        """Feet that hang free are drawn up off a floor, but not off a rail or a sill."""
        if (hit := self._between(start, leg.end)) is None:
            return None
        floor = self._world.ray(leg.root, DOWN, leg.root.z - leg.end.z)
        is_level = floor is not None and abs(floor.point.z - hit.point.z) < _SAME_FLOOR * self._size
        return None if is_level and self.capsule.can_stand_on(hit.normal) else hit

    def _corner_bow(self, start: Hang, end: Hang, outward: Vector) -> float:
        """How far the hips must swing out to go round an outer corner, and not through it."""
        source, target = start.point, end.point
        travel = flat(target.position - source.position)
        if travel.dot(target.normal - source.normal) <= 0.0:
            return 0.0
        half_turn = angle_between(source.normal, target.normal) / 2
        corner = travel.length / 2 * math.tan(half_turn)
        return corner + -BRACED_HIPS.y * self._size * (1.0 - math.cos(half_turn))

    def _in_passage(self, passage: Passage) -> Queries:
        start, end, size = passage.start, passage.end, self._size
        shares = self._shares(passage)
        places = [(passage.hips(share), start.yaw + passage.turn * share) for share in shares]
        bodies = (
            body_centres(hips, yaw, lerp(start.freedom, end.freedom, share), size)
            for share, (hips, yaw) in zip(shares, places, strict=True)
        )
        for part, centres in zip(BODY_PARTS, zip(*bodies, strict=True), strict=True):
            yield from along(self._world, centres, part.radius * size * _PASSAGE_SQUEEZE)
        first, last = limb_chains(start), limb_chains(end)
        figures = [
            placed(blended(first, last, share, size), hips, yaw)
            for share, (hips, yaw) in zip(shares, places, strict=True)
        ]
        for chains in figures[1:-1]:
            yield from self._in_limbs(chains)
        if start.freedom != end.freedom:
            for share, chains in zip(shares[1:-1], figures[1:-1], strict=True):
                # A foot that swings onto a wall, or off it, goes toes first.
                radius = _SWINGING_FOOT * self._size * 4 * share * (1 - share)
                yield from (self._world.nearest(leg.end, radius) for leg in chains[1::2])
        for before, after in pairwise(figures):
            for limb, moved in zip(before, after, strict=True):
                yield self._between(limb.bend, moved.bend)
            for leg, moved in zip(before[1::2], after[1::2], strict=True):
                yield self._before_foot(leg.end, moved)

    def _shares(self, passage: Passage) -> list[float]:
        length = (passage.end.hips - passage.start.hips).length + passage.bow.length
        length += abs(passage.turn) * -BRACED_HIPS.y * self._size
        count = max(2, math.ceil(length / (_PASSAGE_STEP * self._size)))
        return [index / count for index in range(count + 1)]
