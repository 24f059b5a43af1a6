"""What Check Network and the overlay hold against a rail."""

from ..refusal import Refusal, Rule
from .rail_rules import RailRules
from .rail_tops import RailTop
from .rails import Rail, RailKind

# A rail often runs on into eaves or a post, so a blocked end is a fault only if much is lost.
_LOST_HEIGHT = 1.0  # metres at size 1, at the top of an upright rail
_LOST_SHARE = 0.5  # of a bar or a zip line


def rail_faults(rail: Rail, rules: RailRules) -> list[Refusal]:
    """Those of the rules, and an end that the body cannot get to."""
    faults, stretches = rules.faults(rail), rules.stretches(rail)
    if faults or not stretches:
        return faults
    (low, high), length = stretches[-1], rail.length
    # On a bar, the hands take up some of its length.
    rests = rules.rungs(rail).rests(0.0, length) if rail.kind is RailKind.BAR else (0.0, length)
    if rail.kind.is_upright:
        is_cut_short = length - high > _LOST_HEIGHT * rules.settings.size
        if not is_cut_short or isinstance(rules.top(rail, stretches[-1]), RailTop):
            return []
    elif high - low >= (rests[-1] - rests[0]) * _LOST_SHARE:
        return []
    lost = (high + length) / 2 if rail.kind.is_upright or length - high > low else low / 2
    if (blocker := rules.blocker(rules.grip(rail, lost))) is None:
        beyond = high + rules.capsule.radius if lost > high else low - rules.capsule.radius
        blocker = rules.blocker(rules.grip(rail, beyond))
    if blocker is None:  # nothing is in the way: the rail is short, or its rungs end there
        return []
    text = (
        f"The {rail.kind.label} '{rail.name}' is blocked by '{blocker.name}', and has room only "
        f"from {low:.2f} to {high:.2f} m of its {length:.2f}"
    )
    return [Refusal(text, Rule.PATH, obstacle=rail.name)]
