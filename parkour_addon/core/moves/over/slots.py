"""The clips that go over thin things. Only their names tell them from plain climbs and vaults."""

from dataclasses import replace

from ...animation.clip import Surface
from ...animation.track import Track
from ...animation.windows import MatchTarget, Window
from ...rigging import proposal
from ...rigging.recognition import plants_on
from ...rigging.slots import ClipSlot, never
from ..hang.slots import DROP_TO_HANG, MOUNT
from ..hang.wall_fit import fitted_to_wall
from ..obstacle.slots import CLIMB_UP, VAULT

_BEFORE_THE_FAR_EDGE = -0.16  # metres at size 1: where a foot pushes off a thin top
_LOWEST_WALL = 0.6  # metres at size 1: how far the hips rise, at the least, to get over one


def _push_off_window(track: Track) -> tuple[Window, ...]:
    steps = plants_on(track, Surface.TOP, is_leg=True)[:1]
    far, weights = MatchTarget.FAR_EDGE, proposal.FORWARD_AND_UP
    return tuple(
        proposal.window_for(
            track,
            step,
            step.start - proposal.WINDOW_SECONDS / 2,
            far,
            _BEFORE_THE_FAR_EDGE,
            weights,
        )
        for step in steps
    )


def _turning_hand_window(track: Track) -> tuple[Window, ...]:
    hands = plants_on(track, Surface.TOP, is_leg=False)[:1]
    far, weights = MatchTarget.FAR_EDGE, proposal.FORWARD_AND_UP
    return tuple(
        proposal.window_for(track, hand, hand.start - proposal.WINDOW_SECONDS, far, 0.0, weights)
        for hand in hands
    )


def _like(slot: ClipSlot, slot_id: str, tooltip: str, *phrases: str) -> ClipSlot:
    """It is prepared as another slot is, and moves as that one does."""
    return replace(
        slot,
        id=slot_id,
        tooltip=tooltip,
        phrases=phrases,
        priority=slot.priority + 1,
        looks_like=never,
        passes_for=lambda clip: slot.looks_like(clip) or slot.passes_for(clip),
    )


KONG = replace(
    _like(VAULT, "KONG_VAULT", "Diving over an obstacle on both hands", "kong", "monkey vault"),
    stands_in_for=VAULT.id,
)
MOUNT_LEDGE = _like(MOUNT, "MOUNT_LEDGE", "Climbing upright onto a narrow ledge", "narrow climb")
LEDGE_TO_HANG = _like(
    DROP_TO_HANG, "LEDGE_TO_HANG", "Lowering from a narrow ledge to a hang", "narrow drop hang"
)
CLIMB_OVER = ClipSlot(
    "CLIMB_OVER",
    "Climbing a thin wall from the ground, until the body drops behind it",
    ("climb over",),
    priority=CLIMB_UP.priority + 1,
    passes_for=lambda clip: clip.uses_hands and clip.lift > _LOWEST_WALL and not clip.hangs,
    windows=lambda track: (*CLIMB_UP.windows(track), *_push_off_window(track)),
)
MOUNT_OVER = ClipSlot(
    "MOUNT_OVER",
    "Climbing from a hang over a parapet, until the body drops behind it",
    ("mount over", "hang climb over"),
    priority=MOUNT.priority + 1,
    passes_for=lambda clip: clip.starts_hanging and clip.lift > _LOWEST_WALL,
    windows=_push_off_window,
    prepare=fitted_to_wall,
)
OVER_TO_HANG = ClipSlot(
    "OVER_TO_HANG",
    "Vaulting a railing with a half turn, to hang on its outside",
    ("turn vault", "over to hang"),
    priority=DROP_TO_HANG.priority + 2,
    passes_for=lambda clip: clip.ends_hanging and not clip.starts_hanging,
    windows=_turning_hand_window,
)
