"""What an ordered list of actions covers: the heights that none takes, and who can never win."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise, product
from typing import NamedTuple

from ..collision.protocol import tag_key
from ..geometry import FAR
from ..moves import MOVES
from ..sim.actions import BAND_SLACK, Band, Conditions, Finish, Stance
from ..sim.settings import Settings

CHARTS = {trigger: move.chart for trigger, move in MOVES.items() if move.chart}
_SLIVER = BAND_SLACK * 2  # bands hold a little beyond their ends, so a gap this narrow is none


class Shadowing(NamedTuple):
    """Why an action is seldom or never chosen."""

    never_wins: bool  # otherwise it is a fallback, for where earlier actions find no room
    reason: str


class Gap(NamedTuple):
    """Heights at which a deep obstacle with no tag, or a drop, gets no action."""

    height: Band
    is_partial: bool  # an action takes these heights, with the right tag or depth


def shadowed_actions(actions: Sequence[Conditions], settings: Settings) -> list[Shadowing | None]:
    """For each action, what keeps it from being chosen."""
    found: list[Shadowing | None] = []
    rivals: list[Conditions] = []
    for action in map(_relevant, actions):
        if flaw := _flaw(action, settings):
            found.append(Shadowing(True, flaw))
        else:
            action = _in_effect(action, settings)
            found.append(_outranked(action, rivals))
            rivals.append(action)
    return found


def gaps(actions: Sequence[Conditions], trigger: str, settings: Settings) -> list[Gap]:
    """Obstacles above the highest band are meant to be too high; every drop needs an action."""
    able = [
        _in_effect(action, settings)
        for action in map(_relevant, actions)
        if action.trigger == trigger
        and action.finish is not Finish.UNDER
        and not _flaw(action, settings)
    ]
    top = max((action.height.high for action in able), default=math.inf)
    chart = CHARTS[trigger]
    whole = Band(chart.lowest(settings), math.inf if chart.is_open_ended else top)
    found: list[Gap] = []
    for piece in _pieces(whole, (action.height for action in able)):
        takers = [action for action in able if action.height.holds(_middle(piece))]
        if any(not action.unmet(_middle(piece), math.inf) for action in takers):
            continue
        if found and (found[-1].height.high, found[-1].is_partial) == (piece.low, bool(takers)):
            piece = Band(found.pop().height.low, piece.high)
        found.append(Gap(piece, bool(takers)))
    return found


def _relevant(action: Conditions) -> Conditions:
    return MOVES[action.trigger].relevant(action)


def _flaw(action: Conditions, settings: Settings) -> str | None:
    if not action.has_clip:
        return "A clip is missing. Choose one"
    if action.height.low > action.height.high:
        return "Its Min Height is above its Max Height"
    possible = _in_effect(action, settings)
    chart = CHARTS.get(action.trigger)
    if chart and action.height.high <= (lowest := chart.lowest(settings)) + BAND_SLACK:
        return f"Heights up to {lowest:.2f} m are walked. Raise its Max Height"
    if action.clearance.low > action.clearance.high:
        return "Its Min Clearance is above its Max Clearance"
    if (
        "finish" in MOVES[action.trigger].fields
        and action.finish is Finish.UNDER
        and action.stance is Stance.STANDING
    ):
        return "Nothing that it could go under is in a standing body's way. Choose a lower Stance"
    if action.depth.low > action.depth.high:
        return "Its Min Depth is above its Max Depth"
    if not action.depth.high >= possible.depth.low - BAND_SLACK:
        return f"Ending on top needs a depth of {possible.depth.low:.2f} m. Raise its Max Depth"
    return None


def _in_effect(action: Conditions, settings: Settings) -> Conditions:
    """Without the sizes that the controller rules out."""
    move = MOVES[action.trigger]
    lowest = move.chart.lowest(settings) if move.chart else 0.0
    ends_on_top = "finish" in move.fields and action.finish is Finish.ON_TOP
    return replace(
        action,
        height=Band(max(action.height.low, lowest), action.height.high),
        depth=Band(
            max(action.depth.low, settings.capsule_radius * 2 * ends_on_top), action.depth.high
        ),
        tag=tag_key(action.tag),
    )


def _outranked(action: Conditions, earlier: Sequence[Conditions]) -> Shadowing | None:
    # A rival that asks for an opening leaves the obstacles that have none, or another.
    rivals = [r for r in earlier if r.trigger == action.trigger and _takes_as_much(r, action)]
    if names := _covering(action, [rival for rival in rivals if rival.finish is action.finish]):
        return Shadowing(True, f"It is always beaten by {names}. Move it up the list")
    if names := _covering(action, rivals):
        return Shadowing(False, f"It plays only where there is no room for {names}")
    return None


def _takes_as_much(rival: Conditions, action: Conditions) -> bool:
    if Finish.UNDER in (rival.finish, action.finish) and (rival.finish, rival.stance) != (
        action.finish,
        action.stance,
    ):
        return False
    return (
        rival.clearance.holds(action.clearance.low)
        and rival.clearance.high >= action.clearance.high
    )


def _covering(action: Conditions, rivals: Sequence[Conditions]) -> str:
    """The rivals that take all of the action's heights and depths between them, if they do."""
    heights = _pieces(action.height, (rival.height for rival in rivals)) or [action.height]
    depths = _pieces(action.depth, (rival.depth for rival in rivals)) or [action.depth]
    winners = {}
    for height, depth in product(map(_middle, heights), map(_middle, depths)):
        winner = next(
            (r for r in rivals if not r.unmet(height, depth, [action.tag], action.clearance.low)),
            None,
        )
        if winner is None:
            return ""
        winners[winner.name] = True
    return " and ".join(winners)


def _pieces(whole: Band, bands: Iterable[Band]) -> list[Band]:
    """`whole`, cut at the ends of the bands."""
    cuts = {end for band in bands for end in band if whole.low < end < whole.high}
    ends = sorted({*whole, *cuts})
    return [Band(low, high) for low, high in pairwise(ends) if high - low > _SLIVER]


def _middle(band: Band) -> float:
    return (band.low + min(band.high, FAR)) / 2
