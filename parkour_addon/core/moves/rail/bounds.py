"""The most that can be covered on the way to a rail, along it and off it."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from mathutils import Vector

from ...animation.humanoid import HANGING_LEGS
from ...arrays import Floats
from ...features.grip import HIPS, swing_length
from ...features.rail_tops import ABOVE, ASIDE, BELOW
from ...features.rails import Rail, RailKind
from ...features.stations import SPACING
from ...geometry import flat, lift_for, right_of
from ...refusal import Refusal, Rule
from ...sim.context import CharacterContext
from ...sim.envelope import Crossing, Envelope, Flight, Runway
from ...sim.site import Attempt
from ..air.aiming import HANDS_UP
from ..air.bounds import flights_of, landing_envelope
from ..hang.climbing import from_hang
from ..hang.entries import CATCH_HEIGHT, CATCH_REACH, with_a_catch
from ..leap.edge_leap import Leap
from ..leap.eject import Eject
from ..leap.settings import tuning as leap_tuning
from .entries import LOWEST_GRIP
from .links import along_to, hops_towards, jump_towards, jumps_on, lowerings, pump_towards, top_at
from .release import HIGHEST_SWING, swung_out, throws
from .settings import tuning
from .upright import PUSH_OFF_SPEED

_RELEASES = 30  # angles of a swing, among which the best release is looked for
# The nearest point of a top may be this far from a flight that lands on another part of it.
_ASKEW = math.radians(40.0)
# Metres at size 1.
_OFF_THE_TOP = 2.4  # from the rail to where a mount over a parapet lands
_IN_LINE, _LANDS_IN_LINE = 0.9, 0.5  # to either side of a flight: to a hold, and to a top
_GLANCE = 0.25  # short of an edge, from where the round end of the capsule still gets onto it


def _likeliest(
    attempts: Callable[[Runway, Crossing], Iterable[Attempt]],
) -> Callable[[Runway, Crossing, bool], Iterable[Attempt]]:
    """These have nothing more thorough to try."""
    return lambda runway, crossing, thorough: () if thorough else attempts(runway, crossing)


def _point(end: Any) -> int:
    point: int = end.point
    return point


def _is_another(context: CharacterContext, crossing: Crossing) -> bool:
    return crossing.start.rail != crossing.end.rail


def ways_on(context: CharacterContext, kind: RailKind) -> Iterator[Envelope]:
    settings, size = context.settings, context.settings.size
    box = partial(Envelope.box, to_hold=True, rails=(None, kind))

    def jumps(runway: Runway, crossing: Crossing) -> Iterable[Attempt]:
        rail, along, _ = runway.context.network.stations[_point(crossing.end)]
        return jumps_on(runway, crossing.start, rail, along)

    def drops(runway: Runway, crossing: Crossing) -> Iterable[Attempt]:
        top = top_at(runway.context, _point(crossing.end))
        return lowerings(runway, crossing.start, top) if top else ()

    span = settings.grab_reach + size
    yield box(
        span, LOWEST_GRIP * size - SPACING, settings.grab_height_max + SPACING, _likeliest(jumps)
    )
    if kind.is_upright:
        span = settings.drop_to_hang_reach + settings.mount_over_depth + ASIDE * size
        yield box(
            span,
            -ABOVE * size - SPACING,
            settings.mount_over_drop + SPACING,
            _likeliest(drops),
            holds_for=lambda context, crossing: bool(top_at(context, _point(crossing.end))),
        )
    for envelope in (
        *(with_a_catch(context, each) for each in flights_of(context)),
        *context.moves[Leap.id].reach(context),
    ):
        yield _onto_a_rail(envelope, kind)
    for origin in (None, *context.character.rail_moves.keys() & context.network.stations.kinds):
        if origin is not RailKind.ZIP_LINE:
            yield _hop(context, origin, kind)


def _onto_a_rail(envelope: Envelope, kind: RailKind) -> Envelope:
    """One that leads to a climb point, for a rail that may be taken from more than one side."""

    def faced(crossing: Crossing) -> Crossing:
        end, back = crossing.end, flat(crossing.lip - crossing.edge).normalized()
        if kind is RailKind.BAR:
            back = end.normal * math.copysign(1.0, end.normal.dot(back))
        is_kept = kind.is_braced or not back.length
        return crossing if is_kept else crossing._replace(end=end._replace(normal=back))

    def holds_for(context: CharacterContext, crossing: Crossing) -> bool:
        return _is_another(context, crossing) and envelope.allows(context, faced(crossing))

    explain = envelope.explain
    return replace(
        envelope,
        rails=(envelope.rails[0], kind),
        attempts=lambda runway, crossing, thorough: envelope.attempts(
            runway, faced(crossing), thorough
        ),
        holds_for=holds_for,
        explain=explain and (lambda context, crossing: explain(context, faced(crossing))),
    )


def _hop(context: CharacterContext, start: RailKind | None, end: RailKind | None) -> Envelope:
    reach = context.settings.jump_link_length

    def explain(context: CharacterContext, crossing: Crossing) -> Refusal | None:
        length, name = (crossing.edge - crossing.lip).length, crossing.end.name
        if length <= reach + context.capsule.tolerance or not _is_another(context, crossing):
            return None
        text = f"'{name}' is {length:.2f} m from '{crossing.start.name}'; a hop allows {reach:.2f}"
        return Refusal(text, Rule.REACH, obstacle=name, measured=length, limit=reach)

    return Envelope.box(
        reach + context.capsule.tolerance,
        -reach,
        reach,
        _likeliest(lambda _, crossing: hops_towards(crossing.start, crossing.edge)),
        from_hold=True,
        to_hold=True,
        rails=(start, end),
        holds_for=_is_another,
        explain=explain,
    )


def ways_off(context: CharacterContext, kind: RailKind) -> Iterator[Envelope]:
    """Those that are not flights, and the way along."""
    size = context.settings.size
    box = partial(Envelope.box, from_hold=True, rails=(kind, None))

    def is_next(context: CharacterContext, crossing: Crossing) -> bool:
        onward = _point(crossing.end) - _point(crossing.start)
        return not _is_another(context, crossing) and onward in (
            1,
            -(kind is not RailKind.ZIP_LINE),
        )

    longest = max(station.slack for station in _first_stations(context, kind)) * 2 + SPACING / 10
    along = _likeliest(lambda runway, c: [along_to(runway.context, c.start, _point(c.end))])
    yield box(
        longest, -longest, longest, along, to_hold=True, rails=(kind, kind), holds_for=is_next
    )
    if kind is not RailKind.ZIP_LINE:
        yield _hop(context, kind, None)
    if kind.is_upright:
        yield box(
            _OFF_THE_TOP * size,
            -BELOW * size - context.settings.mount_over_drop,
            ABOVE * size + SPACING * 2,
            _likeliest(lambda _, crossing: [from_hang(crossing.start, stick=(0, 1))]),
            holds_for=_is_by_the_top,
        )


def _first_stations(context: CharacterContext, kind: RailKind) -> Iterator[Any]:
    stations = context.network.stations
    return (
        stations[stations.on(rail).start] for rail in context.network.rails if rail.kind is kind
    )


def _is_by_the_top(context: CharacterContext, crossing: Crossing) -> bool:
    top = top_at(context, _point(crossing.start))
    return top is not None and (top.position - crossing.edge).length < context.settings.size * 1.5


def surroundings(context: CharacterContext, rail: Rail) -> float:
    settings, size = tuning(context.settings), context.settings.size
    if rail.kind is RailKind.ZIP_LINE:  # it looks for the place to let go
        return settings.zip_speed_max
    if rail.kind.is_braced:
        return max(settings.jump_link_length, leap_tuning(settings).eject_reach) + size
    return settings.swing_reach + swung_out(swing_length(rail, 0.0, size), size) + size * 2


def flights_off(context: CharacterContext, kind: RailKind) -> Iterator[Envelope]:
    rails = [rail for rail in context.network.rails if rail.kind is kind]
    flying = partial(landing_envelope, context, from_hold=True, rails=(kind, None))
    if kind is RailKind.ZIP_LINE:
        yield from _off_a_zip_line(context, rails, flying)
    elif not kind.is_braced:
        yield from _off_a_swing(context, rails, flying)
    else:
        for envelope in context.moves[Eject.id].reach(context):
            yield replace(envelope, rails=(kind, None))
        # A slide ends on the floor or goes off the rail's foot, however far down that is.
        size = context.settings.size
        lean = max(flat(rail.line[-1] - rail.line[0]).length for rail in rails)
        slide = Flight(PUSH_OFF_SPEED * size, 0.0, lean + size, height=-HANDS_UP * size / 2)
        yield flying(slide, _likeliest(_drops))


def _drops(runway: Runway, crossing: Crossing) -> list[Attempt]:
    return [from_hang(crossing.start, "drop")]


def _is_in_line(context: CharacterContext, crossing: Crossing, widest: float = 0.0) -> bool:
    """A flight off a rail is not steered. It may be `widest` from straight, as an angle."""
    away, start, size = flat(crossing.edge - crossing.lip), crossing.start, context.settings.size
    assert start.rail is not None
    if start.rail.kind is RailKind.ZIP_LINE and away.dot(start.normal) > _IN_LINE * size:
        return False
    if ground := crossing.end.contact:  # the top of the rail itself may be ground
        rail = context.rails.now(start.rail)
        if (rail.at(rail.nearest(ground.position)) - ground.position).length < _GLANCE * size:
            return False
    slack = (_IN_LINE if widest or crossing.end.point is not None else _LANDS_IN_LINE) * size
    most = slack + abs(away.dot(start.normal)) * math.tan(widest)
    return start.rail.kind is RailKind.ROPE or abs(away.dot(right_of(start.normal))) <= most


def _spare(
    context: CharacterContext, crossing: Crossing, starts: Floats, velocities: Floats
) -> float:
    """By how much the best of some falls gets past the edge. Each is given as (out, up).

    They begin from where the feet are at rest.
    """
    size, gravity, rail = context.settings.size, context.settings.gravity, crossing.start.rail
    assert rail is not None
    is_hold = crossing.end.point is not None
    out, up = (CATCH_REACH, CATCH_HEIGHT) if is_hold else (_GLANCE, _GLANCE / 2)
    rise = crossing.end.position.z - HANDS_UP * size - crossing.lip.z if is_hold else crossing.rise
    up += SPACING / 2 * rail.kind.is_upright / size
    fall = starts[1] + (HIPS[rail.kind].z - HANGING_LEGS + up) * size - rise
    squared = velocities[1] ** 2 + 2 * gravity * fall
    seconds = (velocities[1] + np.sqrt(np.maximum(squared, 0.0))) / gravity
    spans = (starts[0] + velocities[0] * seconds)[(squared >= 0.0) & (seconds >= 0.0)]
    return float(spans.max(initial=-math.inf)) + out * size - crossing.span


def _off_a_zip_line(
    context: CharacterContext, rails: list[Rail], flying: Callable[..., Envelope]
) -> Iterator[Envelope]:
    settings, size = tuning(context.settings), context.settings.size

    running = max(settings.run_speed, settings.zip_speed_min)

    def speed_after(fall: float, entry: float) -> float:
        return min(settings.zip_speed_max, math.hypot(entry, lift_for(settings.gravity, fall)))

    def spare(context: CharacterContext, crossing: Crossing, entry: float = running) -> float:
        rail, along, slack = context.network.stations[_point(crossing.start)]
        now = context.rails.now(rail)
        fall = max(0.0, now.line[0].z - now.at(along + slack).z)
        way = now.tangent(along) * speed_after(fall, entry)
        velocity = np.array([[flat(way).length], [way.z]])
        return _spare(context, crossing, np.array([[slack], [0.0]]), velocity)

    def is_past_the_end(context: CharacterContext, crossing: Crossing) -> bool:
        """Only a body that came on at a run gets there, and a trial begins at the least speed."""
        rail, along, slack = context.network.stations[_point(crossing.start)]
        stretch = context.rails.stretch(rail, along, slack)
        is_last = stretch is not None and stretch.high < along + slack * 3
        return (
            is_last
            and _is_in_line(context, crossing)
            and spare(context, crossing) >= 0.0
            and spare(context, crossing, settings.zip_speed_min) < (_GLANCE + SPACING) * size
        )

    drop = max(rail.line[0].z - min(point.z for point in rail.line) for rail in rails)
    speed = speed_after(drop, running)
    lift = speed * max(0.0, *(rail.tangent(rail.length).z for rail in rails))
    feet = (HIPS[RailKind.ZIP_LINE].z - HANGING_LEGS) * size
    flight, drops = Flight(speed, lift, SPACING, height=feet + SPACING), _likeliest(_drops)
    yield flying(flight, drops, holds_for=partial(_is_in_line, widest=_ASKEW))
    yield flying(flight, drops, holds_for=is_past_the_end, is_ruled=False, spare=spare)


def _off_a_swing(
    context: CharacterContext, rails: list[Rail], flying: Callable[..., Envelope]
) -> Iterator[Envelope]:
    kind, size, gravity = rails[0].kind, context.settings.size, context.settings.gravity
    gaps, highest = throws(context), HIGHEST_SWING * size

    def length_at(context: CharacterContext, crossing: Crossing) -> float:
        rail, along, _ = context.network.stations[_point(crossing.start)]
        return swing_length(rail, along, size)

    def way_of(crossing: Crossing) -> Vector:
        away, normal = flat(crossing.end.position - crossing.lip), crossing.start.normal
        across = normal * math.copysign(1.0, normal.dot(away))
        return away.normalized() if kind is RailKind.ROPE and away.length else across

    def jumps(runway: Runway, crossing: Crossing) -> list[Attempt]:
        return [jump_towards(crossing.start, way_of(crossing)), *_drops(runway, crossing)]

    def pumps(runway: Runway, crossing: Crossing, thorough: bool) -> Iterator[Attempt]:
        if thorough:
            yield pump_towards(runway.context, crossing.start, way_of(crossing), crossing.end)

    def spare(context: CharacterContext, crossing: Crossing) -> float:
        length = length_at(context, crossing)
        angles = np.linspace(0.0, math.acos(max(0.0, 1.0 - highest / length)), _RELEASES)
        starts = length * np.array((np.sin(angles), 1.0 - np.cos(angles)))
        speeds = np.sqrt(2 * gravity * np.maximum(highest - starts[1], 0.0))
        return _spare(
            context, crossing, starts, speeds * np.array((np.cos(angles), np.sin(angles)))
        )

    def is_thrown(context: CharacterContext, crossing: Crossing) -> bool:
        return _is_in_line(context, crossing) and spare(context, crossing) >= 0.0

    def farthest_aim(context: CharacterContext, crossing: Crossing) -> float:
        return gaps.widest + swung_out(length_at(context, crossing), size) * (kind is RailKind.ROPE)

    def is_aimed_at(context: CharacterContext, crossing: Crossing) -> bool:
        most = farthest_aim(context, crossing) + context.capsule.radius
        return crossing.span <= most and _is_in_line(context, crossing, _ASKEW)

    def explain(context: CharacterContext, crossing: Crossing) -> Refusal | None:
        most, name, span = farthest_aim(context, crossing), crossing.end.name, crossing.span
        if span <= most or not _is_in_line(context, crossing, _ASKEW):
            return None
        text = (
            f"'{name}' is {span:.2f} m from '{crossing.start.name}'; "
            f"a jump from a swing allows {most:.2f}"
        )
        action = f"a swing on '{crossing.start.name}'"
        return Refusal(text, Rule.REACH, action=action, obstacle=name, measured=span, limit=most)

    length = max(swing_length(rail, 0.0, size) for rail in rails)
    feet, rise = (HIPS[kind].z - HANGING_LEGS) * size, min(highest, length)
    fastest, width = lift_for(gravity, highest), math.sqrt(rise * (2 * length - rise))
    aimed = Flight(gaps.speed, lift_for(gravity, gaps.highest_apex), width, height=feet + SPACING)
    yield flying(aimed, _likeliest(jumps), holds_for=is_aimed_at, explain=explain)
    # It lies over every release, and `spare` is exact.
    free = Flight(fastest, fastest, width, height=feet + SPACING / 2)
    yield flying(free, pumps, holds_for=is_thrown, is_ruled=False, spare=spare)
