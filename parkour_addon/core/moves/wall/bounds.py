"""How far walls can take a flight, and the attempts that follow each chain of them."""

import math
from collections.abc import Iterator
from itertools import islice
from weakref import ref

from mathutils import Vector

from ...geometry import UP, at_height, flat, lift_for, right_of, square_to
from ...sim.context import CharacterContext
from ...sim.envelope import Crossing, Envelope, Flight, Runway
from ...sim.fixture import rise_time, top_speed
from ...sim.inputs import STEP
from ...sim.mode import NavNode
from ...sim.settings import Settings
from ...sim.site import Attempt, Script
from ..air.aiming import aim_of, wall_of
from ..air.bounds import apex, flights_of, landing_envelope
from ..hang.entries import CATCH_RADIUS, HIGHEST_CATCH
from .chains import Chains, Found
from .faces import Face
from .launches import Able, Launch, fastest, first_launch, longest_leg, sight
from .onward import Onward
from .paths import SHARPEST_BEND, run_length, run_up_rise
from .piloting import WallPilot
from .settings import tuning

# Metres at size 1.
_SHORT, _UNDER = 0.3, 0.1  # feet that pass this near to an edge can still get onto it
_RUN_UPS = (1.4, 1.0, 0.7, 0.4, 0.1, -0.3, -0.7)  # before a mark: the first with ground is taken
_ASIDES = (0.4, -0.4, 0.9, -0.9)
_MOST_STARTS = 600  # whose chains are kept
_MOST_FOUND = 60  # chains, from which the attempts are chosen
_MOST_TRIED = (2, 4)  # of them: at first, and in a thorough search
_ALIKE = 1.2  # two chains whose walls are all met this close together count as one
_APEX = 0.5  # m/s at size 1: a body that rises any slower is at the top of its jump


class _Known:
    """The launches found so far in one level, which all the envelopes of a character share."""

    def __init__(self, _settings: Settings) -> None:
        self._level: ref[CharacterContext] | None = None
        self._launches: dict[tuple[object, ...], Launch] = {}

    def first(self, context: CharacterContext, start: Vector, flight: Flight, runs: bool) -> Launch:
        is_stale = self._level is None or self._level() is not context
        if is_stale or len(self._launches) > _MOST_STARTS:
            self._level, self._launches = ref(context), {}
        if (key := (start[:], flight)) not in self._launches:
            self._launches[key] = first_launch(start, flight, runs)
        return self._launches[key]


def _able(context: CharacterContext) -> Able:
    settings, has = tuning(context.settings), context.character.can_use
    return Able(has("WALL_RUN"), has("WALL_RUN_UP"), settings.wall_jumps * has("WALL_JUMP"))


def chain_envelopes(context: CharacterContext, jumps: bool) -> list[Envelope]:
    """For chains with wall jumps, or else for a single run."""
    flights = [each for each in flights_of(context, extended=False) if not any(each.rails)]
    # An aimed jump rises little over its landing, so a free jump from there does as well.
    free = [each for each in flights if not (each.is_ruled or each.from_hold)]
    guarded = [each for each in free if each.holds_for is None and context.settings.edge_guard]
    best = sorted(guarded or free, key=lambda each: -_flight(each).lift)[:1]
    hanging = [each for each in flights if each.from_hold and jumps]
    return [_Bound(context, each, jumps).envelope(context) for each in (*best, *hanging)]


def _flight(envelope: Envelope) -> Flight:
    assert envelope.flight is not None
    return envelope.flight


class _Bound:
    def __init__(self, context: CharacterContext, base: Envelope, jumps: bool) -> None:
        self._base, self._jumps, self._able = base, jumps, _able(context)
        self._known = context.character.cache.get(_Known, context.settings)

    def envelope(self, context: CharacterContext) -> Envelope:
        """As large as walls in just the right places would make it. `spare` looks for them."""
        settings, flight, able = tuning(context.settings), _flight(self._base), self._able
        runs, jumps = able.runs and not self._base.from_hold, able.jumps * self._jumps
        highest = max(apex(context, flight), settings.wall_run_height * runs)
        if jumps and able.runs_up and not self._base.from_hold:
            highest = max(highest, run_up_rise(context, settings.wall_run_up_height))
        highest += jumps * max(settings.wall_jump_height, settings.wall_run_height * able.runs)
        lead = flight.head_start + flight.speed * (flight.grace + flight.lift / settings.gravity)
        lead += runs * run_length(settings, top_speed(settings), settings.wall_run_time)
        lead += jumps * longest_leg(settings, able.runs) + settings.size
        speed = max(flight.speed, fastest(settings) if jumps else 0.0)
        lowest = min(0.0, flight.height)
        whole = Flight(speed, lift_for(settings.gravity, highest - lowest), lead, height=lowest)
        return landing_envelope(
            context,
            whole,
            self._attempts,
            from_hold=self._base.from_hold,
            is_ruled=False,
            spare=self._spare,
            looks=lead,
        )

    def _found(self, context: CharacterContext, crossing: Crossing) -> Iterator[Found]:
        base, size, start, end = self._base, context.settings.size, crossing.start, crossing.end
        if start.is_low:
            return

        def allows(spot: Vector, face: Face) -> bool:
            if not base.from_hold:
                return True
            reach = context.capsule.radius + tuning(context.settings).wall_jump_reach
            is_own = face.outward.dot(start.normal) > SHARPEST_BEND
            if is_own and _flight(base).head_start > reach:
                return False
            return base.allows(context, crossing._replace(edge=spot))

        aim, slack = crossing.edge - UP * (_UNDER * size), _SHORT * size
        if end.point is not None:
            aim = end.position + end.normal * context.capsule.radius - UP * (HIGHEST_CATCH * size)
            slack = CATCH_RADIUS * size - context.capsule.radius
        runs = self._able.runs and not base.from_hold
        first = self._known.first(context, start.position, _flight(base), runs)
        chains = Chains(
            context, self._able, Onward(context, self._able, not base.from_hold, allows)
        )
        for found in chains.to(first, aim, slack, self._jumps):
            if found.launch is None or end.rail or _can_face(found.launch, end):
                yield found

    def _spare(self, context: CharacterContext, crossing: Crossing) -> float:
        return next((found.spare for found in self._found(context, crossing)), -math.inf)

    def _attempts(self, runway: Runway, crossing: Crossing, thorough: bool) -> Iterator[Attempt]:
        context, tried = runway.context, list[Launch]()
        found = islice(self._found(context, crossing), _MOST_FOUND)
        ranked = sorted(
            ((launch.strain - spare, launch) for spare, launch in found if launch),
            key=lambda each: each[0],
        )
        for _, launch in ranked:
            if len(tried) == _MOST_TRIED[thorough]:
                return
            if not any(_is_alike(launch, other, context.settings.size) for other in tried):
                tried.append(launch)
                yield from self._along(runway, crossing, launch, thorough)

    def _along(
        self, runway: Runway, crossing: Crossing, launch: Launch, thorough: bool
    ) -> Iterator[Attempt]:
        context = runway.context
        pilots = [WallPilot(launch.visits, _APEX * context.settings.size)]
        if thorough and not all(visit.seconds for visit in launch.visits):
            pilots.append(pilots[0]._replace(rising=math.inf))
        if thorough and not launch.visits[-1].kicks:
            whole = launch.visits[-1]._replace(seconds=math.inf)
            pilots.append(pilots[0]._replace(visits=(*launch.visits[:-1], whole)))
        aim = aim_of(context, crossing)
        if self._base.from_hold:
            starts = list(self._base.attempts(runway, crossing, False))
        else:
            starts = list(_take_offs(runway, crossing, launch, thorough))
        for index, start in enumerate(starts):
            script = (start.script or Script(aim))._replace(aim=aim, wall=wall_of(crossing))
            for pilot in pilots[: 1 if index else None]:
                yield start._replace(script=script._replace(pilot=pilot))


def _can_face(launch: Launch, end: NavNode) -> bool:
    """Hands take nothing that a wall jump flings the body away from, and no hold from behind."""
    visit = launch.visits[-1]
    outward = visit.outward if end.contact else end.normal
    leaving = min(launch.slow.dot(outward), launch.fast.dot(outward)) - launch.steering
    is_flung = visit.kicks and leaving > 0.0
    if end.contact:
        is_mantled = end.position.z < end.contact.position.z
        is_behind = (end.contact.position - launch.feet).dot(outward) < 0.0
        return not (is_mantled and is_flung and is_behind)
    return not is_flung and bool((launch.feet - end.position).dot(outward) >= 0.0)


def _is_alike(launch: Launch, other: Launch, size: float) -> bool:
    return (
        len(launch.visits) == len(other.visits)
        and (launch.feet - other.feet).length < _ALIKE * size
        and all(
            (one.feet - two.feet).length < _ALIKE * size
            and (one.kicks, one.is_up, one.seconds > 0) == (two.kicks, two.is_up, two.seconds > 0)
            for one, two in zip(launch.visits, other.visits, strict=True)
        )
    )


def _take_offs(
    runway: Runway, crossing: Crossing, launch: Launch, thorough: bool
) -> Iterator[Attempt]:
    """Runs at the chain's first wall, and for a wall run also alongside it."""
    settings, visit, lip = runway.context.settings, launch.visits[0], launch.take_off
    entry = at_height(visit.feet, lip.z)
    direct = flat(entry - crossing.start.position).normalized()
    if visit.is_up:
        yield _run_to(
            runway,
            crossing,
            Script(entry, entry + visit.outward * settings.scan_reach),
            -visit.outward,
        )
        return
    along = square_to(visit.outward, direct)
    lines = [(lip, direct)]
    if visit.seconds:
        aside = (lip - entry).dot(visit.outward)
        lines.insert(0, (lip - visit.outward * aside, along))
        half = (along + direct).normalized()
        lines += [(lip - visit.outward * (aside / 2), half)] * thorough
    elif thorough:
        lines.append((lip, (direct - visit.outward).normalized()))
    for through, way in lines:
        if not launch.is_at_an_edge:
            lead = top_speed(settings) * rise_time(settings)
            mark = through + way * ((entry - through).dot(way) - lead)
            scripts = [Script(entry, mark), Script(entry, mark + way * (lead / 2))]
        elif settings.edge_guard:
            early = through - way * (sight(settings) + settings.edge_ray_spacing)
            scripts = [
                Script(entry, early, is_last=True),
                Script(entry, early - way * settings.size / 2),
            ]
        else:
            late = max(0.0, settings.jump_grace - 3 * STEP)
            scripts = [Script(entry, through, late=0.0), Script(entry, through, late=late)]
        yield from (_run_to(runway, crossing, each, way) for each in scripts[: 1 + thorough])


def _run_to(runway: Runway, crossing: Crossing, script: Script, way: Vector) -> Attempt:
    assert script.mark is not None
    spots = (script.mark - way * (each * runway.context.settings.size) for each in _RUN_UPS)
    return Attempt(runway.stand(crossing.start, spots), way, "jump", script=script)


def at_a_wall(runway: Runway, crossing: Crossing, face: Face, thorough: bool) -> Iterator[Attempt]:
    """Square at it, for a run up it."""
    settings, way = runway.context.settings, -face.outward
    foot, aim = at_height(face.point, crossing.lip.z), aim_of(runway.context, crossing)
    for aside in _ASIDES if thorough else (0.0,):
        mark = foot + right_of(way) * (aside * settings.size) - way * settings.scan_reach
        attempt = _run_to(runway, crossing, Script(aim, mark, wall=way), way)
        yield attempt._replace(catches=True)
