"""Jump towards a small top: it lands on the middle, ready for the next."""

import math
from collections.abc import Iterator

from mathutils import Vector

from ...geometry import UP, heading, right_of, yaw_rotation
from ...rigging.slots import ClipSlot
from ...sim.actions import Action
from ...sim.context import Character, CharacterContext
from ...sim.envelope import Envelope
from ...sim.fixture import Block, Fixture, MetricsFamily, Pace, run_up_deck, top_speed
from ...sim.inputs import STEP
from ...sim.move import Situation
from ...sim.settings import Settings
from ...sim.site import Attempt, Site
from ...sim.state import Start
from ..air import slots
from ..air.edge_jumps import LANE_PIT, GapJump, far_edge_ahead, jump_across, take_off_ahead
from .settings import LeapSettings, tuning

_TURNS = tuple(
    yaw_rotation(math.radians(angle)) for angle in range(0, 90, 15)
)  # of the cuts across a top
_ROUNDING = 1.02  # a square top is this much wider along the nearest of those cuts
# Metres at size 1.
_GRID = 0.22  # between the rays that seek a post beside the body's line: less than the smallest
_LANES = (1, -1, 2, -2, 3, -3)
_ONTO_THE_TOP = 0.02
_POST = 0.4  # of a fixture

POST_HOP = slots.leaving_an_edge(
    "POST_HOP", "Springing from one post towards the next", "post hop", "precision jump"
)


class PostHop(GapJump):
    id = "POST_HOP"
    description = "Jump at an edge, towards a small top; the clip is the take-off"
    clip_slots: tuple[ClipSlot, ...] = (POST_HOP, slots.POST_LANDING)
    settings = LeapSettings
    is_in_first_export = False

    def evaluate(self, situation: Situation) -> Start | None:
        context, state = situation.context, situation.state
        action = context.character.first_playable(self.id)
        if action is None or (take_off := situation.shared(take_off_ahead)) is None:
            return None
        facing = heading(state.yaw)
        if far_edge := situation.shared(far_edge_ahead):
            tops = iter([far_edge + facing * (_ONTO_THE_TOP * context.settings.size)])
        else:
            tops = _tops_beside(context, take_off.lip, facing)
        middle = next(filter(None, (_post_at(context, top, facing) for top in tops)), None)
        if middle is None or (arc := context.gaps.arc_onto(take_off.lip, middle)) is None:
            return None
        return jump_across(context, state, action, take_off, arc, stops=True)

    def candidates(self, site: Site) -> list[Attempt]:
        """The same press starts a gap jump, whose attempts and envelope serve both."""
        return [] if site.context.character.first_playable(GapJump.id) else super().candidates(site)

    def reach(self, context: CharacterContext) -> list[Envelope]:
        return [] if context.character.first_playable(GapJump.id) else super().reach(context)

    def fixture(self, action: Action, settings: Settings, extent: float, pace: Pace) -> Fixture:
        gap = super().fixture(action, settings, extent, pace)
        deck, far = gap.blocks
        post = Block((far.along[0], far.along[0] + _POST), far.up, (-_POST / 2, _POST / 2))
        return gap._replace(
            blocks=(deck, post), goal=Vector((0.0, sum(post.along) / 2, post.up[1]))
        )

    def metrics(self, character: Character) -> Iterator[MetricsFamily]:
        settings, size = character.settings, character.settings.size
        deck, half = LANE_PIT * size, _POST * size / 2

        def build(width: float) -> Fixture:
            near = run_up_deck(settings, deck)
            post = Block((width, width + half * 2), (0.0, deck), (-half, half))
            return Fixture((near, post), start=UP * deck, goal=Vector((0.0, width, deck)))

        if settings.edge_guard and character.first_playable(self.id):
            marks, play = (settings.gap_width,), top_speed(settings) * STEP
            yield MetricsFamily("Gaps", "Post", "Too far", build, marks, play=play)


def _tops_beside(context: CharacterContext, lip: Vector, facing: Vector) -> Iterator[Vector]:
    """Ground a little to either side of the body's line, the nearest to it first."""
    settings, gaps, side = tuning(context.settings), context.gaps, right_of(facing)
    grid, spread = _GRID * settings.size, math.tan(settings.leap_angle)
    for lane in _LANES:
        last = math.inf
        for row in range(1, math.ceil(gaps.widest / grid) + 1):
            above = lip + (facing * row + side * lane) * grid + UP * gaps.highest_apex
            hit = context.world.trees.ray(above, -UP, gaps.highest_apex + gaps.deepest)
            height = hit.point.z if hit else -math.inf
            if hit and height - last > settings.step_height and abs(lane) <= row * spread:
                yield hit.point
            last = height


def _post_at(context: CharacterContext, point: Vector, facing: Vector) -> Vector | None:
    """The middle of the top that a point is on, if that is the size of a post."""
    settings, strips = tuning(context.settings), context.strips
    diagonal = settings.post_width_max * math.sqrt(2) * _ROUNDING
    for way in (facing, right_of(facing)) * 2:
        if (cut := strips.section(point, way, diagonal)) is None:
            return None
        point = cut.middle
    pairs = [
        [strips.section(point, turn @ way, diagonal) for way in (facing, right_of(facing))]
        for turn in _TURNS
    ]
    widths = [[cut.width if cut else math.inf for cut in pair] for pair in pairs]
    longest = sorted(map(max, widths))
    is_small = longest[0] <= settings.post_width_max * _ROUNDING and math.isfinite(longest[-1])
    is_broad = min(map(min, widths)) * _ROUNDING >= settings.post_width_min
    ground = strips.ground(point) if is_small and is_broad else None
    return ground and ground.point
