"""The clips of the rails. Each kind's loop shapes the body, while IK places hands and feet."""

from dataclasses import replace

from ...features.rails import RailKind
from ...rigging.gaits import looped
from ...rigging.slots import ClipSlot
from ..hang.slots import HANG_BRACED, HANG_FREE, HOP_UP, MOUNT
from ..obstacle.slots import CLIMB_UP

_PRIORITY = max(slot.priority for slot in (HANG_BRACED, HANG_FREE, HOP_UP)) + 1


def _loop(slot_id: str, tooltip: str, *phrases: str) -> ClipSlot:
    """Only its name tells it from a hang or a hop."""
    return ClipSlot(
        slot_id,
        tooltip,
        phrases,
        priority=_PRIORITY,
        passes_for=lambda _clip: True,
        alike=(HANG_BRACED.id, HANG_FREE.id, HOP_UP.id),
        prepare=lambda clip, _skeleton: looped(clip),
    )


LADDER_TOP = replace(
    _loop("LADDER_TOP", "From the last rungs of a ladder until the body stands on the floor"),
    phrases=("ladder top", "ladder exit", "ladder off"),
    priority=max(_PRIORITY, MOUNT.priority, CLIMB_UP.priority) + 1,
    built_in="ladder_top",
    alike=(HANG_BRACED.id, HOP_UP.id, MOUNT.id, CLIMB_UP.id),
    prepare=lambda clip, _skeleton: clip,
)
SLOTS = {
    RailKind.LADDER: _loop(
        "CLIMB_LADDER", "One cycle up a ladder, beginning with the left hand", "ladder"
    ),
    RailKind.PIPE: _loop(
        "CLIMB_PIPE", "One cycle up a pipe, beginning with the left hand", "pipe", "pole climb"
    ),
    RailKind.BAR: _loop(
        "SWING_ON_BAR", "Hanging from a bar by both hands", "bar hang", "bar swing"
    ),
    RailKind.ZIP_LINE: _loop("RIDE_ZIP_LINE", "Hanging under a zip line", "zip line", "zipline"),
    RailKind.ROPE: _loop(
        "CLIMB_ROPE", "One cycle up a rope, beginning with the left hand", "rope climb"
    ),
}
