"""What the moves that go under an obstacle share: their refusals, and their fixtures."""

import math
from dataclasses import replace

from mathutils import Vector

from ...animation.limb_colliders import trunk_spheres
from ...animation.track import Track
from ...collision.obstacle import Obstacle
from ...collision.openings import Opening
from ...geometry import (
    FORWARD,
    UP,
)
from ...refusal import Refusal, Rule
from ...sim.actions import Action, Band, Stance
from ...sim.context import CharacterContext, height_of
from ...sim.fixture import (
    HALF_WIDTH,
    Block,
    Extent,
    Fixture,
    MetricsFamily,
)
from ...sim.settings import Settings

# Metres at size 1.
_LEAST_OPENING = 0.4  # nobody tries to get under less, so it is not worth explaining
_WALL_TOP, _POST = 3.2, 0.2  # of a wall with an opening: too high to climb, and on two posts
_LOWEST_EXTENT, _HEADROOM_MARGIN = 0.5, 0.02
RUN_OUT = 2.0  # from a fixture's far face to its goal


def is_worth_trying(settings: Settings, opening: Opening) -> bool:
    return opening.clearance >= _LEAST_OPENING * settings.size


def opening_refusal(
    context: CharacterContext, action: Action, stance: Stance, obstacle: Obstacle, opening: Opening
) -> Refusal | None:
    name, (clearance, depth, _) = obstacle.collider.name, opening
    low = max(action.clearance.low, height_of(context.settings, stance))
    allowed = replace(action, clearance=Band(low, action.clearance.high))
    rule = allowed.unmet(obstacle.height, depth, obstacle.collider.tags, clearance)
    if rule is None:
        return None
    text, measured, band = f"{clearance:.2f} m of clearance", None, None
    if rule is Rule.CLEARANCE:
        measured, band = clearance, allowed.clearance
    elif rule is Rule.HEIGHT:
        text, measured, band = (
            f"{text} and {obstacle.height:.2f} m high",
            obstacle.height,
            action.height,
        )
    elif rule is Rule.DEPTH:
        deep = f"{depth:.2f} m deep" if math.isfinite(depth) else "too long to measure"
        text, measured, band = f"{text} but {deep}", depth, action.depth
    if measured is None or band is None:
        cause = (
            f"needs the tag {action.tag}" if rule is Rule.TAG else "fits, but its clip is missing"
        )
        return Refusal(f"{text}; {action.name} {cause}", rule, action=action.name, obstacle=name)
    return Refusal(
        f"{text}; {action.name} allows {band}",
        rule,
        action=action.name,
        obstacle=name,
        measured=measured,
        limit=band.nearest_end(measured),
    )


def trunk_tops(track: Track) -> list[float]:
    """At each sample, how high the head or the back is over the floor."""
    floor = min(track.lowest)
    return [
        max(at.z + radius for at, radius in trunk_spheres(each)) - floor for each in track.figures
    ]


def clearance_extent(settings: Settings, stance: Stance, band: Band) -> Extent:
    """Usually the lowest that the move takes, which is the hardest."""
    size, highest = settings.size, settings.capsule_height / settings.size - _HEADROOM_MARGIN
    lowest = min(max(band.low, height_of(settings, stance)) / size, highest)
    return Extent("Clearance", Band(min(_LOWEST_EXTENT, lowest), highest), lowest)


def opening_fixture(size: float, front: float, depth: float, clearance: float) -> Fixture:
    along, inner, outer = (front, front + depth), HALF_WIDTH * size, (HALF_WIDTH + _POST) * size
    return Fixture(
        (
            Block(along, (clearance, _WALL_TOP * size), (-outer, outer)),
            Block(along, (0.0, clearance), (-outer, -inner)),
            Block(along, (0.0, clearance), (inner, outer)),
        ),
        goal=FORWARD * (front + depth + RUN_OUT * size),
        handle=(Vector((outer, front, 0.0)), UP),
    )


def opening_family(
    settings: Settings, title: str, depth: float, lowest: float, played: Fixture
) -> MetricsFamily:
    """`played` has the inputs and the tag that its lanes need."""

    def build(clearance: float) -> Fixture:
        blocks = opening_fixture(settings.size, 0.0, depth, clearance).blocks
        return played._replace(blocks=blocks, goal=FORWARD * (depth + settings.capsule_radius))

    top = settings.capsule_height
    return MetricsFamily("Openings", title, "Too low", build, (lowest,), from_height=top)
