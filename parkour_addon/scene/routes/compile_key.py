"""Tells whether a finder that was compiled earlier still stands for the scene."""

from typing import NamedTuple

from ...core.progress import Steps, mapped
from ...core.sim.context import Character
from ..data.properties import scene_properties
from ..run.compiling import RunSources
from .fingerprint import MOVEMENT_SETTINGS, hidden_digest, motion_digest

_DIGESTS_IN_A_SLICE = 20  # each takes about a tenth of a millisecond


class CompileKey(NamedTuple):
    """Plain values only, so it outlives an undo."""

    rules: object  # the character's, and the unit scale
    level: object  # the same on every frame
    frame: float
    movers: list[bytes]  # where they are on that frame

    def matches(self, other: "CompileKey") -> bool:
        """Movers are compiled as on the start frame, so a change of frame is not an edit."""
        is_moved = self.frame == other.frame and self.movers != other.movers
        return not is_moved and (self.rules, self.level) == (other.rules, other.level)


def key_steps(sources: RunSources) -> Steps[CompileKey]:
    """Ask before the level is built."""
    (character, _, notices), level, points = sources
    movers, moving, unseen = level.movers, level.moving_indices(), level.unread_members()
    shapes = [
        (each.collider, each.shape.digest if each.collider.index in moving else each.key)
        for each in level.shapes
    ]
    only = scene_properties(level.scene).collision_collection
    owners = list(dict.fromkeys(mover.owner for mover in movers))
    motions = yield from mapped(motion_digest, owners, _DIGESTS_IN_A_SLICE)
    digests = yield from mapped(hidden_digest, unseen, _DIGESTS_IN_A_SLICE)
    hidden = [(each.name, digest) for each, digest in zip(unseen, digests, strict=True) if digest]
    said = (*notices, *level.notices, *level.doubts)
    return CompileKey(
        (_rules_of(character), level.metres_per_unit),
        (shapes, motions, hidden, only and only.name, points, said),
        level.scene.frame_float,
        [mover.placed.key for mover in movers],
    )


def _rules_of(character: Character) -> object:
    """Skeletons and clips are compared by identity, which the clip cache keeps."""
    return (
        [getattr(character.settings, name) for name in ("camera_mode", *MOVEMENT_SETTINGS)],
        character.skeleton,
        [vars(action).copy() for action in character.actions],
        character.gaits,
    )
