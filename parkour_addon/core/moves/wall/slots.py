"""The clips of the moves on walls. They are known by their names, and their travel is ignored."""

from dataclasses import replace

from ...animation.clip import Clip
from ...animation.humanoid import FEET
from ...animation.skeleton import Skeleton
from ...animation.track import Track
from ...geometry import flat
from ...rigging.gaits import looped
from ...rigging.slots import ClipSlot
from ..obstacle.slots import CLIMB_UP, VAULT

_LIKE = (CLIMB_UP.id, VAULT.id, "RUN", "JUMP_UP", "STEP_UP")
_SHORTEST_STRIDE = 0.5  # metres at size 1: a clip that travels less plays in place


def _wall_on_the_right(clip: Clip, skeleton: Skeleton) -> Clip:
    """The feet reach for the wall, so they tell which side it is on."""
    track = Track(clip, skeleton)
    steps = [(p.limb, track.index(p.start)) for p in clip.plants if p.limb.is_leg]
    steps = steps or [(foot, index) for foot in FEET for index in range(track.last)]
    is_left = sum(track.contact_from_hips(*step).x for step in steps) < 0.0
    return clip.mirrored() if is_left else clip


def _cycle(clip: Clip, skeleton: Skeleton) -> Clip:
    travel = flat(clip.poses[-1].hips - clip.poses[0].hips).length
    stride = travel if travel > _SHORTEST_STRIDE * skeleton.size else clip.stride
    return replace(looped(_wall_on_the_right(clip, skeleton)), stride=stride)


WALL_RUN = ClipSlot(
    "WALL_RUN",
    "Whole strides along a wall on either side, which are looped",
    ("wall run", "wallrun"),
    priority=CLIMB_UP.priority + 3,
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
    prepare=lambda clip, _skeleton: clip,
)
WALL_JUMP = replace(
    WALL_RUN,
    id="WALL_JUMP",
    tooltip="Kicking off a wall on either side, and the flight that follows",
    phrases=("wall jump", "walljump", "wall kick", "tic tac"),
    priority=WALL_RUN.priority + 2,
    prepare=_wall_on_the_right,
)
