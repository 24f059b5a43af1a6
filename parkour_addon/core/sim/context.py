"""A compiled character, and the same character placed in a level."""

import math
from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property

from mathutils import Vector

from ..animation.cache import ClipCache
from ..animation.clip import SAMPLES_PER_SECOND, Clip
from ..animation.locomotion import Locomotion
from ..animation.matching import RootPath
from ..animation.momentum import Ends, weighed
from ..animation.skeleton import Skeleton
from ..animation.track import Track
from ..arrays import Floats
from ..collision.capsule import Capsule
from ..collision.edges import EdgeFinder
from ..collision.gaps import GapFinder
from ..collision.protocol import World
from ..collision.scanner import DEEPEST, Scanner
from ..collision.strips import StripFinder
from ..features.network import Network
from ..features.rail_rules import RailRules
from ..features.rails import Rail, RailKind
from ..features.rules import ClimbRules
from ..features.stations import SPACING
from ..features.still_rules import StillRules
from .actions import Action, Stance
from .inputs import STEP
from .move import GuidedWalk, KeyHint, LowWalk, Move, MoveSet, RailMove
from .settings import Settings

_HIGHEST_OVERHANG = 3.0  # metres at size 1: the scanner looks no higher for an obstacle
_DEEPEST_TOP, _PAST_A_BAND = 6.0, 0.15  # metres at size 1: it looks a little past the deepest band
_LOW_SLACK = 0.002  # metres at size 1
_ROUGH_RATE, _SWEPT_RATE = 8, 20  # samples a second


@dataclass(frozen=True, eq=False)
class Character:
    settings: Settings  # already multiplied by the character's size
    skeleton: Skeleton
    actions: tuple[Action, ...]  # the first that fits wins
    gaits: Mapping[str, Clip]  # by the id of their clip slot
    locomotion: Locomotion
    cache: ClipCache

    moves: MoveSet
    preferred: tuple[str, ...] = ()  # the names of the actions that a director asked for

    def choosing(self, use: tuple[str, ...], avoid: tuple[str, ...]) -> "Character":
        """With the actions that are named in `use` first, and without those in `avoid`."""
        allowed = (action for action in self.actions if action.name not in avoid)
        actions = tuple(sorted(allowed, key=lambda action: action.name not in use))
        moves = self.moves.with_first({each.trigger for each in actions if each.name in use})
        return replace(self, actions=actions, moves=moves, preferred=use)

    def triggered_by(self, trigger: str) -> list[Action]:
        return [action for action in self.actions if action.trigger == trigger]

    def playable(self, trigger: str) -> list[Action]:
        return [action for action in self.triggered_by(trigger) if action.has_clip]

    def can_use(self, trigger: str) -> bool:
        """Whether the move is turned on, and has an action with a clip."""
        return self.moves[trigger].is_on(self.settings) and trigger in self._first_playable

    def first_playable(self, trigger: str) -> Action | None:
        return self._first_playable.get(trigger)

    @cached_property
    def _first_playable(self) -> dict[str, Action]:
        return {action.trigger: action for action in reversed(self.actions) if action.has_clip}

    @property
    def _able(self) -> list[Move]:
        return [move for move in self.moves.values() if self.first_playable(move.id)]

    @cached_property
    def low_walk(self) -> LowWalk | None:
        """The way in which this character can walk where it cannot stand, if it has one."""
        return next((move for move in self._able if isinstance(move, LowWalk)), None)

    @cached_property
    def guided_walks(self) -> list[GuidedWalk]:
        return [move for move in self._able if isinstance(move, GuidedWalk)]

    @cached_property
    def rail_moves(self) -> dict[RailKind, RailMove]:
        return {move.kind: move for move in self._able if isinstance(move, RailMove)}

    def key_hints(self, mode: str) -> list[KeyHint]:
        """For the moves that this character can start in a mode."""
        able = (m for m in self.moves.values() if not m.needs_action or self.first_playable(m.id))
        hints = (h for move in able if move.is_on(self.settings) for h in move.hints)
        return list(dict.fromkeys(hint for hint in hints if hint.mode == mode))


def height_of(settings: Settings, stance: Stance) -> float:
    """The least clearance that a body in this stance passes under."""
    lower = {Stance.CROUCHED: settings.crouch_height, Stance.LYING: settings.slide_height}
    return min(settings.capsule_height, lower.get(stance, math.inf))


def capsule_for(settings: Settings, world: World, stance: Stance = Stance.STANDING) -> Capsule:
    # A low capsule is a little short of its height, so that it passes a gap of exactly that.
    height = height_of(settings, stance) - _LOW_SLACK * settings.size * (
        stance is not Stance.STANDING
    )
    radius = settings.capsule_radius + settings.capsule_skin
    return Capsule(world.trees, height, radius, settings.step_height, settings.slope_limit)


def _scanner_for(character: Character, world: World, capsule: Capsule) -> Scanner:
    """It looks as far up, and as far across, as any action needs."""
    settings, size = character.settings, character.settings.size
    able = (a for a in character.actions if character.moves[a.trigger].is_on(settings))
    scanned = [a for a in able if {"height", "depth"} <= character.moves[a.trigger].fields]
    highest = max((action.height.high for action in scanned), default=0)
    depths = [end for action in scanned for end in action.depth if math.isfinite(end)]
    deepest = min(max(depths, default=0.0) + _PAST_A_BAND * size, _DEEPEST_TOP * size)
    overhead = min(highest, _HIGHEST_OVERHANG * size)
    return Scanner(
        world, capsule, settings.knee_height, overhead, size, max(DEEPEST * size, deepest)
    )


class CharacterContext:
    """All that a step reads and never changes: the character, and its senses in one level."""

    def __init__(
        self, character: Character, world: World, network: Network | None = None, posed: bool = True
    ) -> None:
        """Moves that are only tried, and never `posed`, need no pins for their limbs."""
        self.character, self.world, self.posed = character, world, posed
        self.network, self.is_rough = network or Network(), False
        self.settings = settings = character.settings
        self.moves = character.moves
        self._choices: dict[object, CharacterContext] = {}
        self.capsules = {stance: capsule_for(settings, world, stance) for stance in Stance}
        self.capsule = self.capsules[Stance.STANDING]
        self.climbing = ClimbRules(self.capsule, settings)
        self.rails = RailRules(self.capsule, settings)
        # Those that the level has and the character can take.
        self.rail_kinds = tuple(k for k in character.rail_moves if k in self.network.stations.kinds)
        self.scanner = _scanner_for(character, world, self.capsule)
        self.strips = StripFinder(self.capsule, settings.edge_drop, settings.size)
        self.edges = EdgeFinder(
            self.capsule, settings.edge_reach, settings.edge_ray_spacing, settings.edge_drop
        )
        self.gaps = GapFinder(
            self.capsule,
            settings.gravity,
            settings.run_speed,
            settings.gap_width,
            settings.gap_apex,
            settings.gap_drop,
            STEP,
        )

    def choosing(self, use: tuple[str, ...], avoid: tuple[str, ...]) -> "CharacterContext":
        """As for `Character.choosing`. The senses stay the same."""
        if not (use or avoid):
            return self
        if (use, avoid) not in self._choices:
            self._choices[use, avoid] = other = copy(self)
            other.character, other._choices = self.character.choosing(use, avoid), {}
            other.moves = other.character.moves
            other.rail_kinds = tuple(k for k in self.rail_kinds if k in other.character.rail_moves)
        return self._choices[use, avoid]

    def is_low(self, position: Vector, stance: Stance) -> bool:
        """Whether a body fits here in this stance, and not upright."""
        return not self.capsule.fits(position) and self.capsules[stance].fits(position)

    def stations_near(
        self, position: Vector, radius: float, kind: RailKind | None = None
    ) -> list[int]:
        """Nearest first. Only those on rails that the character can take."""
        kinds = (kind,) if kind else self.rail_kinds
        return self.network.stations.near(self.world, position, radius, kinds) if kinds else []

    def rails_near(
        self, position: Vector, radius: float, kind: RailKind | None = None
    ) -> list[Rail]:
        """Each once, by its nearest station."""
        near = self.stations_near(position, radius, kind)
        return list(dict.fromkeys(self.network.stations[index].rail for index in near))

    def is_on_a_rail(self, point: Vector) -> bool:
        """Whether a point of the level's surface is on a bar, a cable or a rope."""
        rails = (rail for rail in self.rails_near(point, SPACING) if not rail.kind.is_braced)
        return any(self.rails.now(rail).touches(point) for rail in rails)

    def coarse(self) -> "CharacterContext":
        """For finding where moves end in a still level. It fits them on fewer samples."""
        rough = copy(self)
        rough.posed, rough.is_rough, rough._choices = False, True, {}
        rough.climbing = StillRules(self.capsule, self.settings)
        return rough

    def weighed(
        self, track: Track, path: RootPath, ends: Ends, sag: Floats | None = None
    ) -> RootPath:
        """A coarse trial needs only the path's end, which its weight does not move."""
        if self.is_rough:
            return replace(path, exit_velocity=ends.exit)
        return weighed(track, path, ends, self.settings.gravity, STEP, sag)

    def sided(self, clip: Clip, mirrored: bool) -> Clip:
        return self.character.cache.get(Clip.mirrored, clip) if mirrored else clip

    def track(self, clip: Clip, mirrored: bool, swept: bool = False) -> Track:
        """`swept` says that its path will be tested against the level."""
        cache, played = self.character.cache, self.sided(clip, mirrored)
        rate = (_SWEPT_RATE if swept else _ROUGH_RATE) if self.is_rough else SAMPLES_PER_SECOND
        return cache.get(Track, played, self.character.skeleton, rate)
