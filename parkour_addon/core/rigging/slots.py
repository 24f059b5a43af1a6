"""Clip slots: what a user's clip can be offered for, and how a clip is matched to one.

Each family of moves declares its own slots. A slot needs an id, a tooltip, the phrases that name it
and a test of the motion; every other field has a default.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from ..animation.clip import Clip
from ..animation.skeleton import Skeleton
from ..animation.track import Track
from ..animation.windows import Window
from .clip_names import is_unnamed, other_activity, says
from .recognition import ClipFeatures

Trim = tuple[float, float]  # the start and the end, as fractions of a clip


def never(_features: ClipFeatures) -> bool:
    return False


@dataclass(frozen=True, eq=False)
class ClipSlot:
    """A move that uses a slot in its own way makes a variant with `dataclasses.replace`.

    A variant keeps the slot's id, so it is offered the same clips, and is not listed itself.
    """

    id: str  # stored in files, so it never changes
    tooltip: str
    # A name fits the slot if it has all the words of one of these, in any order.
    phrases: tuple[str, ...]
    # Of the slots that a name or a motion fits, the highest wins. The default is above plain
    # locomotion, so "Running Slide" is no run, and below the moves on obstacles and walls.
    priority: int = 100
    opposite: str | None = None  # the id of the slot that the mirrored clip serves
    stand_in: str | None = None  # the id of the slot whose clip serves when this one has none
    stands_in_for: str | None = None  # the same, said by the slot whose clip it is

    # A gait plays outside actions. This names the built-in clip that a user's own replaces.
    built_in: str = ""
    short_label: str = ""  # for a gait whose id is too long for the sidebar
    has_stride: bool = False  # a step cycle, whose speed is measured and can be set
    # The id of a gait that this one carries on from. A user's clip for either serves both.
    extends: str = ""

    # Whether the motion alone shows this slot.
    looks_like: Callable[[ClipFeatures], bool] = never
    # Whether a motion that does not show it still agrees with a name that says so.
    passes_for: Callable[[ClipFeatures], bool] = never
    # The ids of slots whose names people also give to this move: "Climb" for a climb from a hang.
    refines: tuple[str, ...] = ()
    is_vague: bool = False  # other things look the same, so a name that says nothing is a doubt
    needs_name: bool = False  # and so is having no name at all

    trim: Callable[[Track], Trim] = lambda _track: (0.0, 1.0)
    # The match windows of a clip that is already trimmed; none if no fitting contact is found.
    windows: Callable[[Track], tuple[Window, ...]] = lambda _track: ()
    # The height of the obstacle, drop or hold that the clip was made for.
    height: Callable[[Track], float] = lambda _track: 0.0
    # Makes a trimmed clip ready to play. It raises ParkourError if the clip cannot serve.
    prepare: Callable[[Clip, Skeleton], Clip] = lambda clip, _skeleton: clip
    recovery: "ClipSlot | None" = None  # its clip is played after one that ends in a crouch

    @property
    def is_gait(self) -> bool:
        return bool(self.built_in)

    @property
    def label(self) -> str:
        return self.id.replace("_", " ").title()

    def accepts(self, offered_for: "ClipSlot | None") -> bool:
        """Whether a clip of that slot serves this one, as it is, mirrored or for want of one."""
        if offered_for is None:
            return False
        own = (self.id, self.opposite, self.stand_in)
        return offered_for.id in own or offered_for.stands_in_for == self.id


class Verdict(NamedTuple):
    """The slot that a clip is offered for, if any, and why."""

    slot: ClipSlot | None
    reason: str


def recognise(name: str, track: Track, slots: Iterable[ClipSlot]) -> Verdict:
    """The motion must agree with the name. Where either leaves doubt, no slot is offered.

    The track's clip has its travel and its plants.
    """
    if word := other_activity(name):
        return Verdict(None, f'Its name says "{word}", which is no parkour move.')
    features, ranked = ClipFeatures(track), _by_priority(slots)
    alike = [slot for slot in ranked if slot.looks_like(features)]
    seen, named = next(iter(alike), None), named_slot(name, ranked)
    if named is None:
        if seen is None:
            return Verdict(None, "Neither its name nor its motion is that of a move.")
        if seen.needs_name or (seen.is_vague and not is_unnamed(name)):
            return Verdict(None, f"It moves like {seen.label}, but its name does not say so.")
        return Verdict(seen, f"It moves like {seen.label}, and its name says nothing else.")
    if seen and named not in alike and named.id in seen.refines:
        return Verdict(seen, f"Its name says {named.label}, and its motion shows {seen.label}.")
    if named in alike or named.passes_for(features):
        return Verdict(named, f"Its name and its motion both say {named.label}.")
    motion = f"moves like {seen.label}" if seen else "does not move like that"
    return Verdict(None, f"Its name says {named.label}, but it {motion}.")


def named_slot(name: str, slots: Iterable[ClipSlot]) -> ClipSlot | None:
    fitting = (s for s in _by_priority(slots) if any(says(name, each) for each in s.phrases))
    return next(fitting, None)


def _by_priority(slots: Iterable[ClipSlot]) -> list[ClipSlot]:
    """The id breaks ties, so that the order of `slots` never matters."""
    return sorted(slots, key=lambda slot: (-slot.priority, slot.id))
