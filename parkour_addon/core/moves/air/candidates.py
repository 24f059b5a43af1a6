"""The jumps that are worth trying at an edge. They share their rays, so they are found together."""

import math
from collections.abc import Iterator

from ...collision.edges import Edge
from ...collision.probe import Probe
from ...geometry import (
    UP,
    ballistic,
    flat,
    lift_for,
    yaw_rotation,
)
from ...sim.actions import BAND_SLACK
from ...sim.context import CharacterContext
from ...sim.mode import NavNode
from ...sim.settings import Settings
from ...sim.site import Attempt, Brink, Site

ACROSS, OFF, FREE = "across", "off", "free"

_ASKEW = tuple(yaw_rotation(math.radians(angle)) for angle in (-22, 22, -44, 44))
_ARC_SECONDS = (0.4, 0.6, 0.8, 1.0, 1.3, 1.6, 2.0, 3.0)  # the corners of a free jump's outline
_LEAP_EARLY = 0.2  # seconds before the edge; any later, Jump would be a drop
_STOREY = 3  # in steps: ground whose heights round to the same storey is much the same to land on


def edge_attempts(site: Site) -> dict[str, list[Attempt]]:
    """By the kind of jump that each is meant to start."""
    found: dict[str, list[Attempt]] = {ACROSS: [], OFF: [], FREE: []}
    for brink in site.brinks:
        for kind, attempt in _attempts(site, brink):
            found[kind].append(attempt)
    return found


def _attempts(site: Site, brink: Brink) -> Iterator[tuple[str, Attempt]]:
    context, settings, (contact, facing, edge) = site.context, site.context.settings, brink
    is_guarded = settings.edge_guard and not is_low(settings, edge)
    leap = Attempt(NavNode.on(contact), facing, "jump", running=not settings.edge_guard)
    across, below = _landing_across(context, brink), _storey(context, edge.lip.z - edge.drop)
    can_jump_down = is_guarded and below is not None
    if site.is_new(brink, (is_guarded, below, across)):
        if not is_guarded:
            yield OFF, leap._replace(button="", running=True)
        if across is not None or can_jump_down:
            yield OFF if across is None else ACROSS, leap._replace(catches=True)
    if not site.is_new(brink, (below, across), sparse=True):
        return
    seen = {across}
    for askew in (turn @ facing for turn in _ASKEW):
        other = _landing_across(context, brink._replace(facing=askew))
        if other not in seen and (other is not None or can_jump_down):
            seen.add(other)
            yield OFF if other is None else ACROSS, leap._replace(facing=askew)
    if settings.edge_guard and _first_met(context, brink) not in (None, below, across):
        lead = settings.edge_reach + settings.run_speed * settings.scan_lead
        yield from ((FREE, attempt) for attempt in site.run_up(brink, lead))


def is_low(settings: Settings, edge: Edge) -> bool:
    """Whether it is jumped down with no press."""
    return edge.drop <= settings.auto_drop_height + BAND_SLACK


def _landing_across(context: CharacterContext, brink: Brink) -> int | None:
    """The storey of a gap jump's far side."""
    position, facing = brink.contact.position, brink.facing
    run = max(0.0, brink.edge.distance_from(position)) / facing.dot(brink.edge.normal)
    far = context.gaps.far_edge(Probe(context.world), position + facing * run, facing)
    return None if far is None else _storey(context, far.z)


def _first_met(context: CharacterContext, brink: Brink) -> int | None:
    """The storey at which a long free jump first meets the level."""
    settings = context.settings
    launch = brink.facing * settings.run_speed + UP * lift_for(
        settings.gravity, settings.jump_height
    )
    last = brink.contact.position + UP * context.capsule.radius
    start = last - flat(launch) * _LEAP_EARLY
    for seconds in _ARC_SECONDS:
        here = start + ballistic(launch, settings.gravity, seconds)[0]
        if hit := context.world.ray(last, (here - last).normalized(), (here - last).length):
            return _storey(context, hit.point.z)
        last = here
    return None


def _storey(context: CharacterContext, height: float) -> int | None:
    storey = height / (context.capsule.step_height * _STOREY)
    return round(storey) if math.isfinite(storey) else None
