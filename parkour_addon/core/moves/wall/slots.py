"""The clips of the moves on walls. They are known by their names, and their travel is ignored."""

from dataclasses import replace

from mathutils import Vector

from ...animation.clip import Clip, Plant, Surface
from ...animation.humanoid import FEET, Limb
from ...animation.skeleton import Skeleton
from ...animation.track import Track
from ...arrays import true_spans
from ...geometry import FORWARD, RIGHT
from ...rigging.gaits import looped
from ...rigging.recognition import ClipFeatures
from ...rigging.slots import ClipSlot
from ..obstacle import slots as obstacle

_ON_THE_WALL = 0.04  # metres at size 1: a foot this near to its furthest reach is on the wall
_NEAR_THE_WALL = 0.2  # the same, for a foot that is known to be planted
_LEAN = 0.2  # the sideways part of the back's direction
_SHORTEST_STRIDE = 0.5  # metres at size 1: a clip that travels less plays in place


def _leaves_the_ground(clip: ClipFeatures) -> bool:
    """One that is keyed in place may keep its feet low, but then it leans away from the wall."""
    is_off = clip.flights or clip.stays_in_the_air or any(abs(b.x) > _LEAN for b in clip.backs)
    return bool(is_off) and not (clip.starts_hanging or clip.tumbles or clip.lies_down)


def _reaches(track: Track, inward: Vector) -> dict[Limb, list[float]]:
    samples = range(track.last + 1)
    return {foot: [track.contact_from_hips(foot, i).dot(inward) for i in samples] for foot in FEET}


def _with_steps(clip: Clip, skeleton: Skeleton, inward: Vector) -> Clip:
    """Its steps on the wall are the plants that reach for it.

    In a clip that plays in place no foot stays still, so each steps where it reaches furthest.
    """
    track = Track(clip, skeleton)
    reaches, slack = _reaches(track, inward), _ON_THE_WALL * skeleton.size
    near = max(map(max, reaches.values())) - _NEAR_THE_WALL * skeleton.size
    plants = [p for p in clip.plants if p.limb.is_leg]
    steps = [p for p in plants if reaches[p.limb][track.index(p.start)] >= near]
    take_offs = [p for p in plants if p not in steps and p.surface is Surface.FLOOR]
    steps = [step._replace(surface=Surface.WALL) for step in steps] or [
        Plant(foot, track.times[first], track.times[after - 1], Surface.WALL)
        for foot, reach in reaches.items()
        for first, after in true_spans([each >= max(max(reach) - slack, near) for each in reach])
    ]
    return replace(clip, plants=(*take_offs, *steps))


def _side_on(clip: Clip, skeleton: Skeleton) -> Clip:
    """With the wall on its right. The feet reach for the wall, so they tell its side."""
    across = [x for reach in _reaches(Track(clip, skeleton), RIGHT).values() for x in reach]
    return _with_steps(clip.mirrored() if max(across) < -min(across) else clip, skeleton, RIGHT)


def _cycle(clip: Clip, skeleton: Skeleton) -> Clip:
    travel = clip.travel.length
    stride = travel if travel > _SHORTEST_STRIDE * skeleton.size else clip.stride
    return replace(looped(_side_on(clip, skeleton)), stride=stride)


WALL_RUN = ClipSlot(
    "WALL_RUN",
    "Whole strides along a wall on either side, which are looped",
    ("wall run", "wallrun"),
    priority=obstacle.CLIMB_UP.priority + 3,
    passes_for=_leaves_the_ground,
    prepare=_cycle,
)
WALL_RUN_UP = replace(
    WALL_RUN,
    id="WALL_RUN_UP",
    tooltip="From the take-off, through the steps up a wall, to the reach for its top",
    phrases=("wall run up", "wallrun up"),
    priority=WALL_RUN.priority + 1,
    prepare=lambda clip, skeleton: _with_steps(clip, skeleton, FORWARD),
)
WALL_JUMP = replace(
    WALL_RUN,
    id="WALL_JUMP",
    tooltip="Kicking off a wall on either side, and the flight that follows",
    phrases=("wall jump", "walljump", "wall kick", "tic tac"),
    priority=WALL_RUN.priority + 2,
    prepare=_side_on,
)
