"""What an ordered list of actions covers: the heights that none takes, and who can never win."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise, product
from typing import NamedTuple

from ..collision.protocol import tag_key
from ..sim.actions import Band, Finish, Trigger
from ..sim.settings import Settings

BANDED = (Trigger.OBSTACLE, Trigger.DROP)  # the triggers that choose by height

_SLIVER = 2e-3  # bands hold a hair beyond their ends, so a gap this narrow is none
_FAR = 1e6


class Conditions(NamedTuple):
    """The part of an action that decides whether it is chosen."""

    name: str
    trigger: Trigger
    height: Band = Band()
    depth: Band = Band()
    tag: str = ""
    finish: Finish = Finish.ON_TOP
    has_clip: bool = True


class Shadowing(NamedTuple):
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
    for action in actions:
        if flaw := _flaw(action, settings):
            found.append(Shadowing(True, flaw))
        else:
            action = _in_effect(action, settings)
            found.append(_outranked(action, rivals))
            rivals.append(action)
    return found


def gaps(actions: Sequence[Conditions], trigger: Trigger, settings: Settings) -> list[Gap]:
    """Obstacles above the highest band are meant to be too high; every drop needs an action."""
    able = [
        _in_effect(action, settings)
        for action in actions
        if action.trigger is trigger and not _flaw(action, settings)
    ]
    top = max((action.height.high for action in able), default=math.inf)
    whole = Band(lowest_height(trigger, settings), top if trigger is Trigger.OBSTACLE else math.inf)
    found: list[Gap] = []
    for piece in _pieces(whole, (action.height for action in able)):
        takers = [action for action in able if action.height.holds(_middle(piece))]
        if any(not action.tag and math.isinf(action.depth.high) for action in takers):
            continue
        if found and (found[-1].height.high, found[-1].is_partial) == (piece.low, bool(takers)):
            piece = Band(found.pop().height.low, piece.high)
        found.append(Gap(piece, bool(takers)))
    return found


def lowest_height(trigger: Trigger, settings: Settings) -> float:
    """Anything lower is walked over, or walked off."""
    return settings.step_height if trigger is Trigger.OBSTACLE else settings.edge_drop


def _flaw(action: Conditions, settings: Settings) -> str | None:
    if not action.has_clip:
        return "A clip is missing. Choose one"
    if action.trigger not in BANDED:
        return None
    if action.height.low > action.height.high:
        return "Its Min Height is above its Max Height"
    if action.height.high <= (lowest := lowest_height(action.trigger, settings)) + _SLIVER / 2:
        return f"Heights up to {lowest:.2f} m are walked. Raise its Max Height"
    if action.trigger is Trigger.OBSTACLE:
        if action.depth.low > action.depth.high:
            return "Its Min Depth is above its Max Depth"
        if not action.depth.high >= (room := _in_effect(action, settings).depth.low) - _SLIVER / 2:
            return f"Ending on top needs a depth of {room:.2f} m. Raise its Max Depth"
    return None


def _in_effect(action: Conditions, settings: Settings) -> Conditions:
    """Without the fields that its trigger ignores, and the sizes that the controller rules out."""
    if action.trigger not in BANDED:
        return Conditions(action.name, action.trigger)
    low = max(action.height.low, lowest_height(action.trigger, settings))
    height = Band(low, action.height.high)
    if action.trigger is Trigger.DROP:
        return Conditions(action.name, action.trigger, height)
    room = settings.capsule_radius * 2 if action.finish is Finish.ON_TOP else 0.0
    depth = Band(max(action.depth.low, room), action.depth.high)
    return action._replace(height=height, depth=depth, tag=tag_key(action.tag))


def _outranked(action: Conditions, earlier: Sequence[Conditions]) -> Shadowing | None:
    rivals = [r for r in earlier if r.trigger is action.trigger and r.tag in ("", action.tag)]
    if names := _covering(action, [rival for rival in rivals if rival.finish is action.finish]):
        return Shadowing(True, f"It is always beaten by {names}. Move it up the list")
    if names := _covering(action, rivals):
        return Shadowing(False, f"It plays only where there is no room for {names}")
    return None


def _covering(action: Conditions, rivals: Sequence[Conditions]) -> str:
    """The rivals that take all of the action's heights and depths between them, if they do."""
    heights = _pieces(action.height, (rival.height for rival in rivals)) or [action.height]
    depths = _pieces(action.depth, (rival.depth for rival in rivals)) or [action.depth]
    winners = {}
    for height, depth in product(map(_middle, heights), map(_middle, depths)):
        winner = next((r for r in rivals if r.height.holds(height) and r.depth.holds(depth)), None)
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
    return (band.low + min(band.high, _FAR)) / 2
