"""Hand over hand round an outer corner, so that one hand always holds on."""

from collections.abc import Iterator

from mathutils import Quaternion

from ...animation.humanoid import HANDS
from ...animation.pin_fitting import PinFitter
from ...animation.pins import Pin
from ...collision.protocol import World
from ...features.hang import Hang
from ...geometry import Placement, flat, right_of, shortest_turn
from .pose import holds_of

CORNER_RATE = 0.75  # of playback: the hands take three holds in the time of a shimmy's two
# The parts of the clip for which each hand has each of its holds.
_LEADER_STAYS, _LEADER_ARRIVES = (0.0, 0.48), (0.74, 1.0)
_FOLLOWER_STAYS, _FOLLOWER_ON_THE_CORNER, _FOLLOWER_ARRIVES = (0.0, 0.22), (0.46, 0.75), (0.93, 1.0)
_HAIRPIN = 0.5  # the sine of a turn so sharp that the two edges meet far from both holds
_ON_THE_TIP = 0.02  # metres at size 1: a wrist is wider than the corner that it hangs by
_ROUNDED = 0.4  # metres at size 1: a corner may be cut back this far from where the edges meet


def hands_round_corner(
    world: World, fitter: PinFitter, frame: Placement, start: Hang, end: Hang
) -> Iterator[Pin | None]:
    """The leading hand stays until the other has come to the corner, and then goes round it."""
    along, travel = right_of(-start.point.normal), end.point.position - start.point.position
    follower, leader = HANDS if travel.dot(along) > 0.0 else HANDS[::-1]
    first, last = holds_of(start), holds_of(end)
    corner, outward = first[leader].lerp(last[follower], 0.5), flat(end.point.normal)
    if along.dot(outward) > _HAIRPIN:
        way = (last[follower] - first[leader]).dot(outward) / along.dot(outward)
        corner = first[leader] + along * way
    if nearest := world.nearest(corner, _ROUNDED * start.size):
        corner = nearest.point
    corner = corner + (start.point.normal + outward).normalized() * (_ON_THE_TIP * start.size)
    before, after = (shortest_turn(frame.yaw, hang.yaw) for hang in (start, end))
    for limb, shares, point, yaw in (
        (leader, _LEADER_STAYS, first[leader], before),
        (leader, _LEADER_ARRIVES, last[leader], after),
        (follower, _FOLLOWER_STAYS, first[follower], before),
        (follower, _FOLLOWER_ON_THE_CORNER, corner, (before + after) / 2),
        (follower, _FOLLOWER_ARRIVES, last[follower], after),
    ):
        opens, closes = (round(share * fitter.track.last) for share in shares)
        yield fitter.fit(limb, (opens, closes), frame.to_local(point), Quaternion(), yaw)
