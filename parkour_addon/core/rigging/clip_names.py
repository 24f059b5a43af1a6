"""What the words in a clip's name say about it."""

import re

from .bone_words import WORDS

_ENDINGS = r"(?:\w?ing|\w?ed|s)?"
_FILLERS = frozenset(("loop", "cycle", "start", "forward", "fwd", "anim", "rm", "in", "place"))
# What exporters and capture studios call a clip when nobody has named it.
_PLACEHOLDERS = (
    "take clip action animation armature mixamo com layer base scene capture mocap motion cmu "
    "untitled unreal export new copy test fbx bvh"
)
# A clip with one of these in its name does something else, whatever it looks like.
_OTHER_ACTIVITIES = (
    "dance dancing attack punch hit shoot throw spell death dead die dying swim fly levitate "
    "levitating sit sleep crawl jack flip backflip frontflip cartwheel drunk injured wounded"
)


def says(name: str, phrase: str) -> bool:
    """Whether the name has all the phrase's words, in any order and with any ending."""
    words, patterns = _words_of(name), (stem + _ENDINGS for stem in phrase.split())
    return all(any(re.fullmatch(pattern, word) for word in words) for pattern in patterns)


def other_activity(name: str) -> str | None:
    """The word that says that the clip is no parkour move."""
    words, stems = _words_of(name), _OTHER_ACTIVITIES.split()
    return next((word for word in words if any(says(word, stem) for stem in stems)), None)


def is_unnamed(name: str) -> bool:
    """True of "Take 001" and "mixamo.com", and not of a name in another script."""
    has_other_letters = any(letter.isalpha() and not letter.isascii() for letter in name)
    return not has_other_letters and _FILLERS.union(_PLACEHOLDERS.split()).issuperset(
        _words_of(name)
    )


def plainness(name: str) -> int:
    """Higher for "Idle_Loop" than for "Sword_Idle"."""
    return -sum(word not in _FILLERS for word in _words_of(name))


def _words_of(name: str) -> list[str]:
    """Leaves out the character's name, which Mixamo puts before an @, and any numbers."""
    words = WORDS.findall(name.rpartition("@")[2])
    return " ".join(words).lower().replace("freehang", "free hang").split()
