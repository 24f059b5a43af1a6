"""The clips of the moves on walls. They are known by their names, and their travel is ignored."""

from dataclasses import replace

from mathutils import Vector

from ...animation.clip import Clip, Plant, Surface
from ...animation.humanoid import FEET
from ...animation.skeleton import Skeleton
from ...animation.track import Track, true_spans
from ...geometry import FORWARD, RIGHT, flat
from ...rigging.gaits import looped
from ...rigging.slots import ClipSlot
from ..air import slots as air
from ..ground import slots as ground
from ..hang import slots as hang
from ..obstacle import slots as obstacle

# A move on a wall may look like nearly any other, so its name decides.
_LIKE = tuple(
    slot.id
    for family in (ground, air, obstacle, hang)
    for slot in vars(family).values()
    if isinstance(slot, ClipSlot)
)
_ON_THE_WALL = 0.04  # metres at size 1: a foot this near to its furthest reach is on the wall
_SHORTEST_STRIDE = 0.5  # metres at size 1: a clip that travels less plays in place


def _wall_on_the_right(clip: Clip, skeleton: Skeleton) -> Clip:
    """The feet reach for the wall, so they tell which side it is on."""
    track = Track(clip, skeleton)
    steps = [(p.limb, track.index(p.start)) for p in clip.plants if p.limb.is_leg]
    steps = steps or [(foot, index) for foot in FEET for index in range(track.last)]
    is_left = sum(track.contact_from_hips(*step).x for step in steps) < 0.0
    return clip.mirrored() if is_left else clip


def _with_steps(clip: Clip, skeleton: Skeleton, inward: Vector) -> Clip:
    """In place, no foot stays still. Each is then taken to step where it reaches furthest."""
    if any(plant.limb.is_leg and plant.surface is not Surface.FLOOR for plant in clip.plants):
        return clip
    track, plants = Track(clip, skeleton), []
    samples = range(track.last + 1)
    reaches = {
        foot: [track.contact_from_hips(foot, i).dot(inward) for i in samples] for foot in FEET
    }
    furthest, slack = max(map(max, reaches.values())), _ON_THE_WALL * skeleton.size
    for foot, reach in reaches.items():
        least = max(max(reach) - slack, furthest - slack * 3)
        for first, after in true_spans([each >= least for each in reach]):
            plants.append(Plant(foot, track.times[first], track.times[after - 1], Surface.WALL))
    return replace(clip, plants=tuple(plants))


def _side_on(clip: Clip, skeleton: Skeleton) -> Clip:
    return _with_steps(_wall_on_the_right(clip, skeleton), skeleton, RIGHT)


def _cycle(clip: Clip, skeleton: Skeleton) -> Clip:
    travel = flat(clip.poses[-1].hips - clip.poses[0].hips).length
    stride = travel if travel > _SHORTEST_STRIDE * skeleton.size else clip.stride
    return replace(looped(_side_on(clip, skeleton)), stride=stride)


WALL_RUN = ClipSlot(
    "WALL_RUN",
    "Whole strides along a wall on either side, which are looped",
    ("wall run", "wallrun"),
    priority=obstacle.CLIMB_UP.priority + 3,
    passes_for=lambda _clip: True,
    alike=_LIKE,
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
