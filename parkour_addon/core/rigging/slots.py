"""Clip slots: what a user's clip can be offered for, and how a clip is matched to one.

Each family of moves declares its own slots. A slot needs only an id, a tooltip and the phrases that
name it; every other field has a default.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from ..animation.clip import Clip
from ..animation.skeleton import Skeleton
from ..animation.track import Track
from ..animation.windows import Window
from .bone_words import WORDS
from .recognition import ClipFeatures

Trim = tuple[float, float]  # the start and the end, as fractions of a clip

_WORD_ENDINGS = r"(?:\w?ing|\w?ed|s)?"
_FILLERS = frozenset(("loop", "cycle", "start", "forward", "fwd", "anim", "rm", "in", "place"))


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

    # A gait plays outside actions. This names the built-in clip that a user's own replaces.
    built_in: str = ""
    short_label: str = ""  # for a gait whose id is too long for the sidebar
    has_stride: bool = False  # a step cycle, whose speed is measured and can be set
    # The id of a gait that this one carries on from. A user's clip for either serves both.
    extends: str = ""

    # Whether the motion is this slot's. None for a slot that is known only by its name.
    looks_like: Callable[[ClipFeatures], bool] | None = None
    # Whether the name is believed, when the motion looks like no slot's.
    passes_for: Callable[[ClipFeatures], bool] = lambda _features: False
    # The ids of slots with so similar a motion that the name decides. Either of a pair may say so.
    alike: tuple[str, ...] = ()
    # Other moves often look like this one, so a slot that is known only by its name overrules it.
    is_vague: bool = False
    needs_name: bool = False  # the motion is not enough for a clip whose name fits no slot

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

    def accepts(self, offered_for: "ClipSlot | None") -> bool:
        """Whether a clip of that slot serves this one, as it is or mirrored."""
        return offered_for is not None and offered_for.id in (self.id, self.opposite)


def recognise(name: str, track: Track, slots: Iterable[ClipSlot]) -> ClipSlot | None:
    """Goes by what the body does, and by the name where that leaves doubt.

    The track's clip has its travel and its plants.
    """
    features, ranked = ClipFeatures(track), _by_priority(slots)
    seen = next((slot for slot in ranked if slot.looks_like and slot.looks_like(features)), None)
    named = named_slot(name, ranked)
    if named is None:
        return None if seen is None or seen.needs_name else seen
    if named.looks_like is None and (seen is None or seen.is_vague):
        return named
    if seen is None:
        return named if named.passes_for(features) else None
    return named if named.id in seen.alike or seen.id in named.alike else seen


def named_slot(name: str, slots: Iterable[ClipSlot]) -> ClipSlot | None:
    words = _words_of(name)

    def says(phrase: str) -> bool:
        patterns = (stem + _WORD_ENDINGS for stem in phrase.split())
        return all(any(re.fullmatch(pattern, word) for word in words) for pattern in patterns)

    return next((slot for slot in _by_priority(slots) if any(map(says, slot.phrases))), None)


def plainness(name: str) -> int:
    """Higher for "Idle_Loop" than for "Sword_Idle"."""
    return -sum(word not in _FILLERS for word in _words_of(name))


def _by_priority(slots: Iterable[ClipSlot]) -> list[ClipSlot]:
    """The id breaks ties, so that the order of `slots` never matters."""
    return sorted(slots, key=lambda slot: (-slot.priority, slot.id))


def _words_of(name: str) -> list[str]:
    """Leaves out the character's name, which Mixamo puts before an @, and any numbers."""
    words = WORDS.findall(name.rpartition("@")[2])
    return " ".join(words).lower().replace("freehang", "free hang").split()
