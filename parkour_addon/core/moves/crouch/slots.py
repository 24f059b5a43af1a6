"""The clips of crouching. Only their names tell them from other low poses."""

from ...rigging.gaits import standing_loop, step_cycle
from ...rigging.slots import ClipSlot

CROUCH_IDLE = ClipSlot(
    "CROUCH_IDLE",
    "Crouching still",
    ("crouch idle", "crouch still"),
    priority=45,
    prepare=standing_loop,
)
CROUCH_WALK = ClipSlot(
    "CROUCH_WALK",
    "A crouched walk cycle, in place or travelling",
    ("crouch walk", "crouch fwd", "crouch forward", "sneak"),
    priority=46,
    built_in="crouch_walk",
    short_label="Crouch",
    has_stride=True,
    prepare=step_cycle,
)
