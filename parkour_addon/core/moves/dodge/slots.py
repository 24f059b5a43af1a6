"""The clips of the dodges. The capsule supplies their travel."""

from ...rigging.proposal import trim_until_standing
from ...rigging.recognition import SWAY, ClipFeatures
from ...rigging.slots import ClipSlot
from ...rigging.travel import without_travel

_ON_THE_FLOOR = 0.45  # of the hips' standing height


def _rolls_forward(clip: ClipFeatures) -> bool:
    """A flip stays in the air, and a roll to the side or the back does not tip forwards."""
    if clip.hangs or not clip.tumbles:
        return False
    tipped = next(back for back in clip.backs if back.z < 0.0)
    return tipped.y > abs(tipped.x) and min(clip.statures) < _ON_THE_FLOOR


def _steps_back(clip: ClipFeatures) -> bool:
    goes_back = clip.stays_in_place or -clip.travel.y > max(SWAY, abs(clip.travel.x))
    return clip.is_level and clip.is_on_its_feet and goes_back and not clip.stands_about


ROLL = ClipSlot(
    "ROLL",
    "A forward roll, as a dodge and after a hard landing",
    ("roll",),
    priority=80,
    looks_like=_rolls_forward,
    is_vague=True,
    trim=trim_until_standing,
    prepare=without_travel,
)
BACKSTEP = ClipSlot(
    "BACKSTEP",
    "Dodging backwards",
    ("backstep", "back step", "dodge back", "dodge backward"),
    priority=70,
    passes_for=_steps_back,
    prepare=without_travel,
)
