"""The clips of the rails. Each is a loop that shapes the body, while IK places hands and feet."""

from ...features.rails import RailKind
from ...rigging.gaits import looped
from ...rigging.slots import ClipSlot
from ..hang.slots import HANG_BRACED, HANG_FREE, HOP_UP


def _loop(slot_id: str, tooltip: str, *phrases: str) -> ClipSlot:
    """Only its name tells it from a hang or a hop."""
    return ClipSlot(
        slot_id,
        tooltip,
        phrases,
        priority=max(slot.priority for slot in (HANG_BRACED, HANG_FREE, HOP_UP)) + 1,
        passes_for=lambda _clip: True,
        alike=(HANG_BRACED.id, HANG_FREE.id, HOP_UP.id),
        prepare=lambda clip, _skeleton: looped(clip),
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
