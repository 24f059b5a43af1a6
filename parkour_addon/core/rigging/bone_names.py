"""Maps bones by the naming conventions in presets/bones."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, NamedTuple

from ..animation.humanoid import FINGER_ROLES, JOINT, LIMBS, OPTIONAL_ROLES, ROLES, SIDES
from ..preset_files import preset_names, read_preset
from .bone_tree import BoneTree

# A limb with no hand or foot ends where its last bone does.
REQUIRED_ROLES = tuple(role for role in ROLES if role not in {*OPTIONAL_ROLES, *LIMBS})

_COUNTER = re.compile(r"^\d+[\W_]|[\W_]\d+$")


class IkLimb(NamedTuple):
    """The bones through which a control rig's arm or leg is posed with IK."""

    switchboard: str  # the bone that has the limb's switches
    joints: tuple[str, ...]  # those that show the limb in FK and in IK, from its upper bone down
    control: str
    pole: str
    upper: str  # scales the limb
    pivot: str = ""  # rolls a foot while its control stays
    toes: str = ""
    resting: tuple[str, ...] = ()


class IkControls(NamedTuple):
    limbs: Mapping[str, IkLimb]  # by the role of the limb's end
    switches: Mapping[str, float]  # those of each switchboard
    on_root: Mapping[str, float]  # the further ones that make the controls move with the root...
    off_root: Mapping[str, float]  # ...or leave the hand or foot where it is


class Controls(NamedTuple):
    """How a control rig is made to follow its FK controls."""

    mechanism: tuple[str, ...]  # name patterns of the bones that are never keyed
    resting: tuple[str, ...]  # name patterns of the controls that stay at rest
    switches: Mapping[tuple[str, str], float]  # by bone and custom property
    ik: IkControls | None = None


@dataclass(frozen=True, eq=False)
class NameTable:
    name: str
    spellings: Mapping[str, tuple[str, ...]]  # for each role, in order of preference
    controls: Controls | None

    def match(self, tree: BoneTree) -> dict[str, str]:
        """Ignores case, punctuation and counters, and any prefix or suffix that the bones share."""
        maps = (
            self._matched(tree, bones, *ends)
            for bones in _plain_names(tuple(tree.bones))
            for ends in self._affixes(bones)
        )
        return max(maps, key=lambda found: completeness(tree, found), default={})

    def _matched(
        self, tree: BoneTree, bones: Mapping[str, str], prefix: str, suffix: str
    ) -> dict[str, str]:
        found: dict[str, str] = {}
        for role, spellings in self.spellings.items():
            names = (prefix + spelling + suffix for spelling in spellings)
            own = [bones[name] for name in names if name in bones]
            if own := [bone for bone in own if bone not in found.values()]:
                # Of two bones with the role's names, the one that moves the other is the joint.
                best = max(own, key=tree.moves_skin)
                found[role] = next(bone for bone in tree.lineage(best) if bone in own)
        return found

    def _affixes(self, bones: Mapping[str, str]) -> list[tuple[str, str]]:
        landmarks = (*self.spellings["hips"], *self.spellings["left_upper_leg"])
        parts = (name.rpartition(landmark) for name in bones for landmark in landmarks)
        affixes = {(prefix, suffix) for prefix, landmark, suffix in parts if landmark}
        return sorted(affixes, key=lambda ends: (len("".join(ends)), ends))


def completeness(tree: BoneTree, bone_map: Mapping[str, str]) -> tuple[int, int, int]:
    """Orders maps: by the roles that are needed, by those that move the skin, then by all."""
    needed = [bone_map[role] for role in REQUIRED_ROLES if role in bone_map]
    return len(needed), sum(map(tree.moves_skin, needed)), len(bone_map)


@lru_cache(maxsize=1)
def _plain_names(names: tuple[str, ...]) -> tuple[dict[str, str], ...]:
    """The bones by name: as they are, as if each had a counter, and as if only some had."""
    whole = {_plain(name): name for name in names}
    uncounted = {_plain(_COUNTER.sub("", name)): name for name in reversed(names)}
    return whole, uncounted, uncounted | whole


@cache
def name_tables() -> tuple[NameTable, ...]:
    return tuple(_read_table(read_preset("bones", name)) for name in preset_names("bones"))


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


def _read_table(table: Mapping[str, Any]) -> NameTable:
    spellings = {}
    endings = table.get("side_endings", (None, None))
    for (side, _), word, ending in zip(SIDES, table["sides"], endings, strict=True):
        for role, listed in _entries(table, side):
            names = [listed] if isinstance(listed, str) else listed
            sided = [name.format(side=word) for name in names]
            sided += [n.format(side="") + ending for n in names if ending and "{side}" in n]
            spellings[role] = tuple(map(_plain, sided))
    controls = None
    if stored := table.get("controls"):
        switches = {
            (bone.format(side=word), switch): value
            for bone, values in stored["switches"].items()
            for word in table["sides"]
            for switch, value in values.items()
        }
        ik = _read_ik(stored["ik"], table["sides"]) if "ik" in stored else None
        controls = Controls(tuple(stored["mechanism"]), tuple(stored["resting"]), switches, ik)
    return NameTable(table["name"], spellings, controls)


def _read_ik(stored: Mapping[str, Any], words: Sequence[str]) -> IkControls:
    def sided(names: str | list[str], word: str) -> Any:
        if isinstance(names, str):
            return names.format(side=word)
        return tuple(sided(name, word) for name in names)

    limbs = {
        f"{side}_{end}": IkLimb(**{part: sided(names, word) for part, names in stored[end].items()})
        for (side, _), word in zip(SIDES, words, strict=True)
        for end in ("hand", "foot")
    }
    return IkControls(limbs, *(stored[key] for key in IkControls._fields[1:]))


def _entries(table: Mapping[str, Any], side: str) -> Iterator[tuple[str, str | list[str]]]:
    for part, names in table["bones"].items():
        yield part if part in JOINT else f"{side}_{part}", names
    for finger, names in table.get("fingers", {}).items():
        yield from zip(finger_roles(side, finger), names, strict=True)


def finger_roles(side: str, finger: str) -> list[str]:
    """From the knuckle outwards."""
    return [role for role in FINGER_ROLES if role.startswith(f"{side}_{finger}_")]
