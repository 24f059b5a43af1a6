"""The clips of balancing and sidling. Only their names tell them from standing and walking."""

from ...rigging.gaits import standing_loop, step_cycle
from ...rigging.slots import ClipSlot

BALANCE_IDLE = ClipSlot(
    "BALANCE_IDLE",
    "Standing still on a beam, facing along it",
    ("balance idle", "beam idle"),
    priority=47,
    passes_for=lambda clip: clip.stands_about,
    prepare=standing_loop,
)
BALANCE_WALK = ClipSlot(
    "BALANCE_WALK",
    "A walk cycle along a beam, in place or travelling",
    ("balance walk", "beam walk", "tightrope", "rope walk"),
    priority=48,
    passes_for=lambda clip: clip.steps_along,
    built_in="balance_walk",
    short_label="Beam",
    has_stride=True,
    prepare=step_cycle,
)
BALANCE_ACROSS = ClipSlot(
    "BALANCE_ACROSS",
    "Standing still on a beam, facing across it",
    ("perch idle",),
    priority=47,
    built_in="balance_across",
    short_label="Perch",
    passes_for=lambda clip: clip.stands_about,
    prepare=standing_loop,
)
SIDLE_IDLE = ClipSlot(
    "SIDLE_IDLE",
    "Standing still with the back to a wall",
    ("sidle idle",),
    priority=49,
    passes_for=lambda clip: clip.stands_about,
    prepare=standing_loop,
)
SIDLE_WALK = ClipSlot(
    "SIDLE_WALK",
    "A cycle of side steps with the back to a wall, to either side",
    ("sidle",),
    priority=48,
    passes_for=lambda clip: clip.is_level and clip.is_on_its_feet and not clip.stays_in_place,
    built_in="sidle_walk",
    short_label="Sidle",
    has_stride=True,
    prepare=step_cycle,
)
