"""The clips of the dodges. They are known only by name, and the capsule supplies their travel."""

from ...rigging.proposal import trim_until_standing
from ...rigging.slots import ClipSlot
from ...rigging.travel import without_travel

ROLL = ClipSlot(
    "ROLL",
    "A forward roll, as a dodge and after a hard landing",
    ("roll",),
    priority=80,
    trim=trim_until_standing,
    prepare=without_travel,
)
BACKSTEP = ClipSlot(
    "BACKSTEP",
    "Dodging backwards",
    ("backstep", "back step", "dodge back", "dodge backward"),
    priority=70,
    prepare=without_travel,
)
