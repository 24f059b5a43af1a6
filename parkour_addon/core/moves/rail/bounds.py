"""The most that can be covered on the way to a rail, along it and off it."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from ...features.grip import HIPS, LEGS
from ...features.rail_tops import ABOVE, ASIDE, BELOW
from ...features.rails import RailKind
from ...features.stations import SPACING
from ...geometry import flat, lift_for, right_of
from ...refusal import Refusal, Rule
from ...sim.context import CharacterContext
from ...sim.envelope import Crossing, Envelope, Flight, Runway
from ...sim.site import Attempt
from ..air.aiming import HANDS_UP
from ..air.bounds import flights_of, landing_envelope
from ..hang.climbing import from_hang
from ..hang.entries import with_a_catch
from ..leap.edge_leap import Leap
from ..leap.eject import Eject
from .entries import LOWEST_GRIP
from .links import along_to, hops_towards, jump_towards, jumps_on, lowerings, top_at
from .release import HIGHEST_SWING, swung_out, throws
from .settings import tuning
from .upright import PUSH_OFF_SPEED

# A flight that lies over every release from the highest swing: its speed and its lift as shares of
# the swing's greatest speed, and its start as shares of the swing's width and height.
_FREE_SPEED, _FREE_LIFT, _FREE_OUT, _FREE_UP = 0.88, 0.45, 0.6, 0.2
# Metres at size 1.
_OFF_THE_TOP = 2.4  # from the rail to where a mount over a parapet lands
_IN_LINE = 0.9  # a flight that is not steered gets no further to either side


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
        return _is_another(context, crossing) and (
            envelope.holds_for is None or envelope.holds_for(context, faced(crossing))
        )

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
        text = f"'{name}' is {length:.2f} m away; a hop allows {reach:.2f}"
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


def flights_off(context: CharacterContext, kind: RailKind) -> Iterator[Envelope]:
    settings, size = tuning(context.settings), context.settings.size
    feet, gravity = (HIPS[kind].z - LEGS) * size, settings.gravity
    rails = [rail for rail in context.network.rails if rail.kind is kind]
    flying = partial(landing_envelope, context, from_hold=True, rails=(kind, None))
    drop = _likeliest(lambda _, crossing: [from_hang(crossing.start, "drop")])

    def is_in_line(context: CharacterContext, crossing: Crossing) -> bool:
        away, normal = flat(crossing.edge - crossing.lip), crossing.start.normal
        is_ahead = kind is not RailKind.ZIP_LINE or away.dot(normal) < _IN_LINE * size
        spread = (
            abs(away.dot(normal))
            * math.tan(settings.approach_angle / 2)
            * bool(crossing.end.point is not None)
        )
        return kind is RailKind.ROPE or (
            is_ahead and abs(away.dot(right_of(normal))) <= _IN_LINE * size + spread
        )

    def jumps(runway: Runway, crossing: Crossing) -> Iterator[Attempt]:
        away, normal = flat(crossing.end.position - crossing.lip), crossing.start.normal
        across = normal * math.copysign(1.0, normal.dot(away))
        yield jump_towards(
            crossing.start, away.normalized() if kind is RailKind.ROPE and away.length else across
        )
        yield from_hang(crossing.start, "drop")

    if kind.is_braced:
        for envelope in context.moves[Eject.id].reach(context):
            yield replace(envelope, rails=(kind, None))
        # A slide ends on the floor or goes off the rail's foot, however far down that is.
        lean = max(flat(rail.line[-1] - rail.line[0]).length for rail in rails)
        yield flying(
            Flight(PUSH_OFF_SPEED * size, 0.0, lean + size, height=-HANDS_UP * size / 2), drop
        )
    elif kind is RailKind.ZIP_LINE:
        fall = max(rail.line[0].z - min(point.z for point in rail.line) for rail in rails)
        speed = min(
            settings.zip_speed_max,
            math.hypot(max(settings.run_speed, settings.zip_speed_min), lift_for(gravity, fall)),
        )
        yield flying(Flight(speed, 0.0, SPACING, height=feet + SPACING), drop, holds_for=is_in_line)
    else:
        length = -HIPS[kind].z * size + max(rail.length for rail in rails) * (kind is RailKind.ROPE)
        gaps, extra = throws(context), swung_out(length, size) * (kind is RailKind.ROPE)
        highest = HIGHEST_SWING * size
        fastest, width = (
            lift_for(gravity, highest),
            math.sqrt(min(highest, length) * (2 * length - min(highest, length))),
        )
        free = Flight(
            fastest * _FREE_SPEED,
            fastest * _FREE_LIFT,
            width * _FREE_OUT,
            height=feet + highest * _FREE_UP,
        )
        yield flying(free, _likeliest(jumps), holds_for=is_in_line, is_ruled=False)

        def is_in_reach(context: CharacterContext, crossing: Crossing) -> bool:
            most = gaps.widest + extra + context.capsule.radius
            return crossing.span <= most and is_in_line(context, crossing)

        def explain(context: CharacterContext, crossing: Crossing) -> Refusal | None:
            most, name = gaps.widest + extra, crossing.end.name
            if crossing.span <= most or not is_in_line(context, crossing):
                return None
            text = f"'{name}' is {crossing.span:.2f} m away; a jump from a swing allows {most:.2f}"
            return Refusal(
                text,
                Rule.REACH,
                action="a swing",
                obstacle=name,
                measured=crossing.span,
                limit=most,
            )

        aimed = Flight(
            gaps.speed, lift_for(gravity, gaps.highest_apex), width, height=feet + SPACING / 2
        )
        yield flying(aimed, _likeliest(jumps), holds_for=is_in_reach, explain=explain)
