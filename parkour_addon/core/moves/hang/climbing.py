"""The moves from a hang: along a link, onto the top, and off the wall."""

from collections.abc import Iterator

from mathutils import Vector

from ...collision.protocol import ground_or_end
from ...features.hang import Hang
from ...features.network import Direction, Link, LinkKind, direction_between
from ...geometry import DOWN, FAR, FORWARD, ZERO, at_height, lerp
from ...refusal import Refusal, Rule
from ...rigging.slots import ClipSlot
from ...sim.actions import Action, Band
from ...sim.context import CharacterContext
from ...sim.envelope import Crossing, Envelope, Flight, Runway
from ...sim.fixture import Extent, Fixture, Pace, top_speed
from ...sim.inputs import Inputs
from ...sim.mode import HANG, NavNode
from ...sim.move import Cue, KeyHint, Move, Outcome, Situation, TriggerFamily, first_start
from ...sim.settings import Settings
from ...sim.site import Attempt, Family, Mark, Script, Site, Traversal
from ...sim.state import Start
from ..air.aiming import aim_of, wall_of
from ..air.bounds import landing_envelope
from . import slots
from .fitting import Standing, fit_climb
from .fixtures import LEDGE_HEIGHTS, ledge_fixture, ledge_top, link_fixture
from .mode import Hanging

# At size 1.
_PUSH_OFF_SPEED = 1.2  # m/s
_PUSH_OFF_DISTANCES = (0.62, 0.5, 0.4, 0.3)  # metres from the wall; the first with room is taken
_FALLING_LEGS = 0.55  # metres from the hips down to the feet, as they leave the wall
_FEET_BELOW = 1.3  # metres: the least from a hold down to the feet, as they leave the wall
_MOUNT_SPAN = 0.5  # metres from a hold to the ground that a mount ends on
_SHORTEST_LINKS = {LinkKind.JUMP: 0.4, LinkKind.MOVE: 0.2}  # metres, in a preview

_COASTS = (0.15, 0.4)  # seconds after letting go in which not to steer, to clear what is below
_LET_GO_EVERY = 4  # shimmies between two tries of letting go
_WORDS = {-1: ("left", "down"), 0: ("", ""), 1: ("right", "up")}


class WallMove(Move):
    fields = frozenset({"mirror", "windows"})
    hints: tuple[KeyHint, ...] = ()
    is_in_first_export = True

    def extent(self, action: Action, settings: Settings) -> Extent:
        return LEDGE_HEIGHTS


class StickMove(WallMove):
    """The stick ranks the mount and all the links together, so they share one decision."""

    starts_from = frozenset({Cue.CLIMB})

    def evaluate(self, situation: Situation) -> Outcome:
        outcome = situation.shared(_climb)
        return None if isinstance(outcome, Start) and outcome.trigger != self.id else outcome


class LinkMove(StickMove):
    trigger_family = TriggerFamily.HANGING
    traversal = Traversal(reluctance=0.05, is_authored=True)

    def __init__(self, slot: ClipSlot, kind: LinkKind, direction: Direction, text: str) -> None:
        self.id, self.description, self.clip_slots = slot.id, text, (slot,)
        self.kind, self.direction = kind, direction
        hop, shimmy = KeyHint(HANG, "Hop", "jump", "any"), KeyHint(HANG, "Shimmy", stick="sideways")
        self.hints = (hop if kind is LinkKind.JUMP else shimmy,)

    def candidates(self, site: Site) -> Iterator[Attempt]:
        point = site.node.point
        for link in () if point is None else site.context.network.leaving(point):
            if _move_along(link) is not self or _link_refusal(site, link):
                continue
            for attempt in _along(site.node, link):
                yield attempt
                if site.last_end:
                    break

    def reach(self, context: CharacterContext) -> list[Envelope]:
        settings = context.settings

        def links(context: CharacterContext, crossing: Crossing) -> list[Link]:
            assert crossing.start.point is not None
            leaving = context.network.leaving(crossing.start.point)
            return [k for k in leaving if k.target == crossing.end.point and _move_along(k) is self]

        def attempts(runway: Runway, crossing: Crossing, thorough: bool) -> Iterator[Attempt]:
            for link in () if thorough else links(runway.context, crossing):
                yield from _along(crossing.start, link)

        def explain(context: CharacterContext, crossing: Crossing) -> Refusal | None:
            """Whether or not the two points are linked."""
            source, target = crossing.start.point, crossing.end.point
            assert source is not None and target is not None
            direction = direction_between(*(context.network.points[i] for i in (source, target)))
            link = Link(source, target, LinkKind.JUMP, direction)
            link = next(iter(links(context, crossing)), link)
            if _move_along(link) is not self:
                return None
            way = _way_along(context, hang_at(context, source), link)
            if isinstance(way, Refusal) or links(context, crossing):
                return way if isinstance(way, Refusal) else None
            text = f"No link leads from '{crossing.start.name}' to '{crossing.end.name}'"
            return Refusal(text, Rule.NO_LINK, obstacle=crossing.end.name)

        span = max(
            settings.jump_link_length, settings.corner_link_length, settings.move_link_length
        )
        envelope = Envelope.box(
            span,
            -span,
            span,
            attempts,
            from_hold=True,
            to_hold=True,
            holds_for=lambda *both: bool(links(*both)),
            explain=explain,
        )
        return [envelope] if context.character.first_playable(self.id) else []

    def extent(self, action: Action, settings: Settings) -> Extent:
        hops = self.kind is LinkKind.JUMP
        longest = (settings.jump_link_length if hops else settings.move_link_length) / settings.size
        limits = Band(min(_SHORTEST_LINKS[self.kind], longest), longest)
        return Extent("Distance", limits, longest * 0.6)

    def fixture(self, action: Action, settings: Settings, extent: float, pace: Pace) -> Fixture:
        return link_fixture(self.kind, self.direction, extent)


LINK_MOVES = (
    LinkMove(
        slots.SHIMMY_LEFT,
        LinkKind.MOVE,
        (-1, 0),
        "Taking a Move link to the left, round corners too",
    ),
    LinkMove(
        slots.SHIMMY_RIGHT,
        LinkKind.MOVE,
        (1, 0),
        "Taking a Move link to the right, round corners too",
    ),
    LinkMove(slots.HOP_UP, LinkKind.JUMP, (0, 1), "Taking a link upwards, straight or diagonal"),
    LinkMove(
        slots.HOP_DOWN, LinkKind.JUMP, (0, -1), "Taking a link downwards, straight or diagonal"
    ),
    LinkMove(slots.HOP_LEFT, LinkKind.JUMP, (-1, 0), "Taking a Jump link to the left"),
    LinkMove(slots.HOP_RIGHT, LinkKind.JUMP, (1, 0), "Taking a Jump link to the right"),
)


class Mount(StickMove):
    id = "MOUNT"
    description = "Up, while hanging from a mount point"
    trigger_family = TriggerFamily.OUT_OF_A_HANG
    fields = WallMove.fields | {"control_delay"}
    clip_slots = (slots.MOUNT,)
    traversal = Traversal(mark=Mark.HOLD)
    hints = (KeyHint(HANG, "Climb Up", stick="up"),)
    follows_others = True

    def candidates(self, site: Site) -> Iterator[Attempt]:
        context, point = site.context, site.node.point
        if point is not None and context.network.points[point].mount:
            yield from_hang(site.node, stick=(0, 1))

    def reach(self, context: CharacterContext) -> list[Envelope]:
        def is_mount(context: CharacterContext, crossing: Crossing) -> bool:
            assert crossing.start.point is not None
            return context.network.points[crossing.start.point].mount

        def explain(context: CharacterContext, crossing: Crossing) -> Refusal | None:
            point, name = crossing.start.point, crossing.start.name
            assert point is not None
            if crossing.span > span or abs(crossing.rise) > rise:
                return None
            if isinstance(top := context.climbing.top(hang_at(context, point)), Refusal):
                return top
            text = f"'{name}' is not a mount point"
            return (
                None if is_mount(context, crossing) else Refusal(text, Rule.NO_LINK, obstacle=name)
            )

        def attempts(runway: Runway, crossing: Crossing, thorough: bool) -> list[Attempt]:
            return [from_hang(crossing.start, stick=(0, 1))]

        span, rise = _MOUNT_SPAN * context.settings.size, context.capsule.step_height * 1.5
        envelope = Envelope.box(
            span, -rise, rise, attempts, from_hold=True, holds_for=is_mount, explain=explain
        )
        return [envelope] if context.character.first_playable(self.id) else []

    def fixture(self, action: Action, settings: Settings, extent: float, pace: Pace) -> Fixture:
        fixture = ledge_fixture(extent, Inputs(move=(0.0, 1.0)))
        return fixture._replace(hangs=True, goal=ledge_top(extent))


class LeaveHang(WallMove):
    id = "LEAVE_HANG"
    description = "Drop, while hanging"
    trigger_family = TriggerFamily.OUT_OF_A_HANG
    starts_from = frozenset({Cue.LET_GO})
    clip_slots = (slots.LEAVE_HANG,)
    traversal = Traversal(reluctance=0.5, family=Family.DROP)
    hints = (KeyHint(HANG, "Drop", "drop"),)

    def evaluate(self, situation: Situation) -> Start | Refusal:
        """Pushes off as far as there is room. The fall after it is ordinary flight."""
        context, hang = situation.context, hanging(situation).hang
        spots = [_above_ground(context, hang, each * hang.size) for each in _PUSH_OFF_DISTANCES]
        spot = next((spot for spot in spots if not context.capsule.overlaps(spot)), spots[-1])
        velocity = (hang.point.normal + DOWN * 0.5) * (_PUSH_OFF_SPEED * hang.size)
        return fit_climb(situation, self, Standing(spot, hang.yaw), ZERO, velocity)

    def candidates(self, site: Site) -> Iterator[Attempt]:
        node, covered = site.node, site.notes.setdefault(self.id, set())
        if node.point is None or node.point in covered:
            return
        outside = node.position + node.normal * site.context.settings.grab_reach
        if site.context.world.ray(outside, DOWN, FAR):
            yield from_hang(node, "drop")
            covered |= shimmies_from(site, node.point, _LET_GO_EVERY if site.last_end else 1)

    def reach(self, context: CharacterContext) -> list[Envelope]:
        def attempts(runway: Runway, crossing: Crossing, thorough: bool) -> Iterator[Attempt]:
            plain = from_hang(crossing.start, "drop")
            aim = aim_of(runway.context, crossing)
            if not thorough and crossing.end.point is None:
                yield plain
            for coast in _COASTS if thorough else (0.0,):
                yield plain._replace(script=Script(aim, coast=coast, wall=wall_of(crossing)))

        size, control = context.settings.size, context.settings.air_control
        speed = lerp(_PUSH_OFF_SPEED * size, top_speed(context.settings), control)
        speed = max(speed, _PUSH_OFF_SPEED * size)
        flight = Flight(speed, 0.0, _PUSH_OFF_DISTANCES[0] * size, height=-_FEET_BELOW * size)
        envelope = landing_envelope(context, flight, attempts, from_hold=True, is_ruled=False)
        return [envelope] if context.character.first_playable(self.id) else []

    def fixture(self, action: Action, settings: Settings, extent: float, pace: Pace) -> Fixture:
        return ledge_fixture(extent, Inputs(drop=True))._replace(hangs=True, goal=-FORWARD)


def shimmies_from(site: Site, point: int, count: int) -> set[int]:
    """The points that are up to `count` shimmies away, there and back."""
    reached = {point}
    for _ in range(count):
        reached |= {
            link.target
            for each in reached
            for link in site.context.network.leaving(each)
            if link.two_way and link.kind is LinkKind.MOVE and not _link_refusal(site, link)
        }
    return reached


def hanging(situation: Situation) -> Hanging:
    assert isinstance(situation.state.mode, Hanging)
    return situation.state.mode


def hang_at(context: CharacterContext, point: int) -> Hang:
    """At a point that is known to hold a body."""
    hang = context.climbing.hang(context.network.points[point])
    assert isinstance(hang, Hang)
    return hang


def from_hang(node: NavNode, button: str = "", stick: Direction = (0, 0)) -> Attempt:
    return Attempt(node, -node.normal, button, steers=False, stick=stick)


def _along(node: NavNode, link: Link) -> Iterator[Attempt]:
    """Its own direction may take the mount or another link, and a part of it this one."""
    right, up = link.direction
    button = "jump" if link.kind is LinkKind.JUMP else ""
    for stick in filter(any, dict.fromkeys(((right, up), (right, 0), (0, up)))):
        yield from_hang(node, button, stick)._replace(expects=link.target)


def _climb(situation: Situation) -> Outcome:
    mode, state = hanging(situation), situation.state
    wanted, jumps = mode.direction(state.held), state.asks_to_jump
    if not any(wanted):
        return None
    if (outcome := first_start(_ways(situation, wanted, jumps))) or not jumps:
        return outcome
    way = " and ".join(filter(None, (_WORDS[wanted[1]][1], _WORDS[wanted[0]][0])))
    name = mode.hang.point.name
    return Refusal(f"No link leads {way} from '{name}'", Rule.NO_LINK, obstacle=name)


def _ways(situation: Situation, wanted: Direction, jumps: bool) -> Iterator[Start | Refusal]:
    """The mount comes before the links, and a hop before a shimmy."""
    context, mode = situation.context, hanging(situation)
    if wanted[1] > 0 and mode.hang.point.mount:
        if isinstance(top := context.climbing.top(mode.hang), Refusal):
            yield top
        else:
            end = Standing(top.position, mode.hang.yaw)
            yield fit_climb(situation, context.moves[Mount.id], end)
    for kind in (LinkKind.JUMP, LinkKind.MOVE) if jumps else (LinkKind.MOVE,):
        for link in context.network.links_for(mode.point, wanted, kind):
            way = _way_along(context, mode.hang, link)
            yield way if isinstance(way, Refusal) else fit_climb(situation, _move_along(link), *way)


def _way_along(
    context: CharacterContext, hang: Hang, link: Link
) -> tuple[Hanging, Vector] | Refusal:
    """Where a link ends, and how far the body bows out on the way."""
    target = context.climbing.hang(context.network.points[link.target])
    if isinstance(target, Refusal):
        return target
    passage = context.climbing.passage(hang, target, link.kind)
    return passage if isinstance(passage, Refusal) else (Hanging(link.target, target), passage.bow)


def _link_refusal(site: Site, link: Link) -> Refusal | None:
    way = _way_along(site.context, hang_at(site.context, link.source), link)
    return way if isinstance(way, Refusal) else None


def _move_along(link: Link) -> LinkMove:
    """A diagonal link plays the vertical hop, unless it is a shimmy."""
    right, up = link.direction
    shimmies = link.kind is LinkKind.MOVE and right
    kind = LinkKind.MOVE if shimmies else LinkKind.JUMP
    direction = (0, up) if up and not shimmies else (right, 0)
    return next(move for move in LINK_MOVES if (move.kind, move.direction) == (kind, direction))


def _above_ground(context: CharacterContext, hang: Hang, distance: float) -> Vector:
    hips = at_height(hang.point.position + hang.point.normal * distance, hang.hips.z)
    return ground_or_end(context.world.trees, hips, _FALLING_LEGS * hang.size)
