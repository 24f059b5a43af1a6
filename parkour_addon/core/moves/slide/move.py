"""When a slide starts, where routes try one, and its fixture."""

import math
from collections.abc import Iterator

from mathutils import Quaternion

from ...animation.humanoid import FEET
from ...animation.track import Track
from ...collision.obstacle import Obstacle
from ...collision.openings import Opening
from ...collision.protocol import NO_CLIMB
from ...geometry import FORWARD, UP, clamp, flat, yaw_rotation
from ...refusal import Refusal, Rule
from ...rigging.proposal import stands_at, trim_between
from ...rigging.recognition import ClipFeatures
from ...rigging.slots import ClipSlot, Trim
from ...rigging.travel import without_travel
from ...sim.actions import SPEED_SLACK, Action, Band, Finish, Stance
from ...sim.context import Character, CharacterContext, height_of
from ...sim.envelope import Crossing, Envelope, Runway
from ...sim.fixture import Extent, Fixture, MetricsFamily, Pace
from ...sim.mode import GROUND
from ...sim.move import Cue, KeyHint, Move, Outcome, Situation, TriggerFamily, first_start
from ...sim.settings import Settings
from ...sim.site import Attempt, Family, Mark, Script, Site, Traversal
from ...sim.state import Start
from ...sim.stride import is_mirrored
from ..obstacle.move import obstacle_coming
from ..obstacle.openings import (
    clearance_extent,
    is_worth_trying,
    opening_family,
    opening_fixture,
    opening_refusal,
)
from ..obstacle.refusals import angle_refusal
from .mode import SlideSettings, Sliding, low_span, tuning

_SEATED = 0.45  # of the hips' standing height
_GOING_DOWN = 0.12  # seconds


def _slides(clip: ClipFeatures) -> bool:
    """It goes down on its seat with a foot ahead, and does not stay there."""
    lowest = min(clip.statures)
    sample = clip.statures.index(lowest)
    lead = max(clip.track.contact_from_hips(foot, sample).y for foot in FEET)
    goes_down = lowest < _SEATED < max(clip.statures) and not (clip.hangs or clip.tumbles)
    return goes_down and lead > clip.track.skeleton.leg_length / 2


def _trim_slide(track: Track) -> Trim:
    """The body has to be down by the time that it reaches an opening, so the run-up is cut."""
    statures = ClipFeatures(track).statures
    down = next((t for t, each in zip(track.times, statures, strict=True) if each < _SEATED), 0.0)
    return trim_between(track, max(0.0, down - _GOING_DOWN), stands_at(track))


SLIDE = ClipSlot(
    "SLIDE",
    "Going down into a slide and getting up again; the capsule supplies its travel",
    ("slide", "sliding"),
    looks_like=lambda clip: clip.goes_forward and _slides(clip),
    passes_for=_slides,
    is_vague=True,
    trim=_trim_slide,
    prepare=without_travel,
)

_WALL_DEPTH = 0.4  # metres at size 1, of a fixture
_RUN_UP = 1.4  # in scanner reaches: room to get down before the wall
_RUN_UPS = (1.0, 0.7, 0.5, 0.3)  # metres at size 1, before that: the first with ground is taken
_RUN_OUT, _LAST_STRETCH = 2.0, 4  # metres at size 1 past an exit; the points that give its way
_ASKEW = (0.35, -0.35, 0.7, -0.7)  # radians


class Slide(Move):
    id = "SLIDE"
    description = "Crouch pressed at speed, or Jump at speed at an opening that no vault takes"
    trigger_family = TriggerFamily.ON_FOOT
    starts_from = frozenset({Cue.ON_FOOT, Cue.JUMP_HELD})
    fields = frozenset({"clearance", "depth", "obstacle_tag", "mirror", "control_delay"})
    clip_slots = (SLIDE,)
    traversal = Traversal(
        needs_speed=True, is_showpiece=True, is_aimed=False, mark=Mark.OPENING, family=Family.UNDER
    )
    hints = (KeyHint(GROUND, "Slide", "crouch"),)
    settings = SlideSettings
    meets_obstacles = True

    def evaluate(self, situation: Situation) -> Outcome:
        if situation.cue is Cue.JUMP_HELD:
            return self._under(situation, situation.scan.obstacle)
        if not (situation.state.presses.crouch and _is_fast(situation)):
            return None
        action = situation.context.character.first_playable(self.id)
        return self._start(situation, action) if action else None

    def is_coming(self, situation: Situation) -> bool:
        return isinstance(self._under(situation, situation.shared(obstacle_coming)), Start)

    def _under(self, situation: Situation, obstacle: Obstacle | None) -> Outcome:
        """The action's bands and tag decide only this start, and not one by Crouch."""
        context = situation.context
        actions = context.character.triggered_by(self.id)
        if not actions or obstacle is None or obstacle.collider.has_tag(NO_CLIMB):
            return None
        if context.is_on_a_rail(
            obstacle.base + UP * context.capsule.height
        ):  # a rope is for grabbing
            return None
        opening = None if angle_refusal(context, obstacle) else situation.opening(obstacle)
        if opening is None or not is_worth_trying(context.settings, opening):
            return None
        outcome = first_start(
            _dead_end(action, obstacle, opening)
            or opening_refusal(context, action, Stance.LYING, obstacle, opening)
            or _too_slow(situation, action, obstacle, opening)
            or self._start(situation, action)
            for action in actions
        )
        return outcome if isinstance(outcome, Start) or _is_best_told(situation, opening) else None

    def _start(self, situation: Situation, action: Action) -> Start:
        context, state, clip = situation.context, situation.state, action.clip_for(0.0)
        assert state.mode.contact is not None
        track = context.track(clip, is_mirrored(context, state, action, clip), swept=True)
        down, up = low_span(context, track)
        mode = Sliding(
            track, down, up, Quaternion(), action, state.mode.contact, flat(state.velocity)
        )
        return Start(self.id, state._replace(mode=mode, refusal=None), action)

    def candidates(self, site: Site) -> Iterator[Attempt]:
        """By Crouch, since that slides wherever Jump does, and under much else."""
        character, settings = site.context.character, site.context.settings
        lowest = Band(height_of(settings, Stance.LYING))
        for wall in site.walls if character.first_playable(self.id) else ():
            if wall.opening and wall.opening.leads_through and lowest.holds(wall.opening.clearance):
                for length in (settings.scan_reach * _RUN_UP, settings.capsule_radius):
                    if attempts := site.run_up(wall, length, "crouch"):
                        yield from attempts
                        break

    def reach(self, context: CharacterContext) -> list[Envelope]:
        """A slide that has stopped can edge on, so it gets through a low passage of any length."""
        settings = tuning(context.settings)
        is_fast = settings.run_speed >= settings.slide_speed - SPEED_SLACK
        if not (is_fast and context.character.first_playable(self.id)):
            return []
        return [Envelope.box(math.inf, -math.inf, math.inf, _attempts, crawls=True, is_ruled=False)]

    def extent(self, action: Action, settings: Settings) -> Extent:
        return clearance_extent(settings, Stance.LYING, action.clearance)

    def fixture(self, action: Action, settings: Settings, extent: float, pace: Pace) -> Fixture:
        front, running = Pace.RUNNING.run_up, Pace.RUNNING.inputs
        return opening_fixture(
            1.0, front, _depth(action, settings) / settings.size, extent
        )._replace(
            tag=action.tag,
            lead_in=running,
            cue=running._replace(jump=True),
            during=running,
            mark=FORWARD * (front - settings.scan_reach / settings.size),
        )

    def metrics(self, character: Character) -> Iterator[MetricsFamily]:
        if action := character.first_playable(self.id):
            settings = character.settings
            lowest = max(action.clearance.low, height_of(settings, Stance.LYING))
            played = Fixture(tag=action.tag)
            yield opening_family(settings, "Opening", _depth(action, settings), lowest, played)


def _attempts(runway: Runway, crossing: Crossing, thorough: bool) -> Iterator[Attempt]:
    settings, end = runway.context.settings, crossing.end.position
    # The body gets up only once its head is out too.
    inside = (crossing.lip, *crossing.way)[-_LAST_STRETCH:][0]
    beyond = end + flat(end - inside).normalized() * (_RUN_OUT * settings.size)
    for angle in (0.0, *_ASKEW) if thorough else (0.0,):
        facing = yaw_rotation(angle) @ crossing.facing
        lead = settings.scan_reach * (_RUN_UP if angle or not thorough else _RUN_UP / 4)
        mark = crossing.lip - facing * lead
        origin = runway.stand(
            crossing.start, (mark - facing * (e * settings.size) for e in _RUN_UPS)
        )
        script = Script(beyond, mark, way=crossing.way[:-1])
        yield Attempt(origin, facing, "crouch", script=script)


def _depth(action: Action, settings: Settings) -> float:
    return clamp(_WALL_DEPTH * settings.size, *action.depth)


def _is_fast(situation: Situation) -> bool:
    return situation.state.velocity.length >= tuning(situation.settings).slide_speed - SPEED_SLACK


def _is_best_told(situation: Situation, opening: Opening) -> bool:
    """Whether the slide's refusal says more than the one that an obstacle action has given."""
    if (earlier := situation.refusal) is None:
        return True
    actions = situation.context.character.actions
    if any(each.name == earlier.action and each.finish is Finish.UNDER for each in actions):
        return False
    return opening.leads_through or earlier.rule is Rule.HEIGHT


def _dead_end(action: Action, obstacle: Obstacle, opening: Opening) -> Refusal | None:
    if opening.leads_through:
        return None
    text = f"{opening.clearance:.2f} m of clearance; {action.name} finds a wall or a drop beyond it"
    return Refusal(text, Rule.ROOM_BEYOND, action=action.name, obstacle=obstacle.collider.name)


def _too_slow(
    situation: Situation, action: Action, obstacle: Obstacle, opening: Opening
) -> Refusal | None:
    speed, least = situation.state.velocity.length, tuning(situation.settings).slide_speed
    if _is_fast(situation):
        return None
    return Refusal(
        f"{opening.clearance:.2f} m of clearance; {action.name} needs a run of {least:.1f} m/s",
        Rule.SPEED,
        action=action.name,
        obstacle=obstacle.collider.name,
        measured=speed,
        limit=least,
    )
