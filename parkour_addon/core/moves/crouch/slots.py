"""The clips of crouching. Only their names tell them from other low poses."""

from ...rigging.gaits import standing_loop, step_cycle
from ...rigging.recognition import ClipFeatures
from ...rigging.slots import ClipSlot

_LOW = 0.88  # of the hips' standing height


def _is_low(clip: ClipFeatures) -> bool:
    return max(clip.statures) < _LOW


CROUCH_IDLE = ClipSlot(
    "CROUCH_IDLE",
    "Crouching still",
    ("crouch idle", "crouch still", "crouch"),
    priority=45,
    passes_for=lambda clip: clip.stands_about and _is_low(clip),
    prepare=standing_loop,
)
CROUCH_WALK = ClipSlot(
    "CROUCH_WALK",
    "A crouched walk cycle, in place or travelling",
    ("crouch walk", "crouch fwd", "crouch forward", "sneak"),
    priority=46,
    passes_for=lambda clip: clip.steps_along and _is_low(clip),
    built_in="crouch_walk",
    short_label="Crouch",
    has_stride=True,
    prepare=step_cycle,
)
