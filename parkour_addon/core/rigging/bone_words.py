"""What the words in a bone's name say about it, whichever convention it follows."""

import re
import unicodedata
from functools import lru_cache

from ..animation.humanoid import SIDES

WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")  # in CamelCase, or between punctuation

_SIDES = {"left": ("left", "l", "左"), "right": ("right", "r", "右")}
_PARTS = {
    "head": "head 頭",
    "upper_arm": "arm upperarm uparm humerus bicep 腕",
    "lower_arm": "forearm lowerarm elbow ひじ 肘",
    "hand": "hand wrist 手首",
    "upper_leg": "thigh upleg upperleg femur 太もも",
    "lower_leg": "shin calf knee lowerleg ひざ 膝",
    "foot": "foot ankle 足首",
}
_EXTRAS = (
    "hair ponytail twintail pigtail braid tail skirt dress coat cape cloak cloth sleeve scarf "
    "ribbon wing ear horn twist roll ik pole target end nub tip leaf top "
    "髪 テール 尻尾 しっぽ スカート 袖 リボン 羽 翼 耳 捩 先"
)


def side_in_name(name: str) -> float:
    """-1 if the name says left, 1 if it says right, or else 0."""
    return sum(sign for side, sign in SIDES if _says(name, " ".join(_SIDES[side])))


def name_evidence(name: str, part: str) -> int:
    """1 if the name is that part's, -1 if it is hair's, cloth's or a helper's, or else 0."""
    return -1 if _says(name, _EXTRAS) else int(_says(name, _PARTS[part]))


@lru_cache(maxsize=8192)
def _says(name: str, wanted: str) -> bool:
    """Japanese has no spaces, so its words count wherever they stand."""
    name = unicodedata.normalize("NFKC", name.rpartition(":")[2])
    words = [word.lower() for word in WORDS.findall(name)]
    words += ["".join(words[index : index + 2]) for index in range(len(words) - 1)]
    return any(word in (words if word.isascii() else name) for word in wanted.split())
