"""Judges the goals of a level: those that must be reached, and those that must not."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from mathutils import Vector

from ..character.character import Body
from ..geometry import DOWN, UP, flat
from .check_reach import Reach
from .findings import Finding, FindingKind
from .findings_misses import barrier, explained, spot_of
from .graph import Graph, Link, Refused

_ON_A_POINT = 0.1  # metres at size 1
_HIGHEST_TOUCH = 1.5  # in body heights: a goal may float this far over its ground
_MOST_MOVES_NAMED = 4


class Goal(NamedTuple):
    name: str
    position: Vector
    forbidden: bool = False
    solid: str = ""  # the name of its object, if that may collide


def places_of(body: Body, graph: Graph, goal: Goal) -> list[int]:
    """Being at any of them is being at the goal."""
    for point in body.network.near(goal.position, _ON_A_POINT * body.settings.size):
        if goal.name == body.network.points[point].name:
            return [] if (hang := graph.hang_at(point)) is None else [hang]
    if goal.solid and (top := [i for i, p in enumerate(graph.places) if p.name == goal.solid]):
        return top
    capsule = body.capsule
    origin = goal.position + UP * capsule.step_height
    fall = capsule.step_height + capsule.height * _HIGHEST_TOUCH
    while (hit := body.world.ray(origin, DOWN, fall)) and hit.collider.name == goal.solid:
        origin = hit.point + DOWN * (capsule.tolerance / 10)
    if hit is None or not goal.solid:
        place = graph.place_at(hit.point) if hit else None
        return [] if place is None else [place]
    # A trophy has no room on top, and is taken from beside it.
    beside = graph.around(hit.point)
    return [i for i in beside if abs(graph.places[i].position.z - hit.point.z) <= graph.spacing]


def judged(
    body: Body, reach: Reach, refusals: Sequence[Refused], goal: Goal, places: Sequence[int]
) -> Finding | None:
    """None if the goal is as its designer wants it."""
    if not places:
        text = f"'{goal.name}' has nowhere to stand or hang. Move it onto the ground"
        return Finding(FindingKind.GOAL_MISPLACED, text, goal.position, subject=goal.name)
    is_reached = not reach.reached.isdisjoint(places)
    if goal.forbidden:
        return _shortcut(reach, goal, places) if is_reached else None
    if is_reached:
        return None
    cause, position, obstacle = what_bars(body, reach, refusals, places)
    text = f"'{goal.name}' cannot be reached: {cause}"
    return Finding(FindingKind.GOAL_UNREACHABLE, text, position, obstacle, goal.name)


def what_bars(
    body: Body, reach: Reach, refusals: Sequence[Refused], places: Sequence[int]
) -> tuple[str, Vector, str]:
    """The cause in words, where it is, and the obstacle's name."""
    graph = reach.graph
    if refused := barrier(body, reach, refusals, places):
        name = refused.refusal.obstacle or ""
        return explained(body, refused.refusal), spot_of(body, graph, refused), name
    target = graph.places[places[0]]
    reached = (graph.places[each].position for each in sorted(reach.reached))
    away = target.position - min(reached, key=lambda each: (each - target.position).length)
    level = f"{abs(away.z):.1f} m {'below' if away.z > 0 else 'above'}"
    cause = f"no move leads to '{target.name}'. The nearest place in reach is "
    return f"{cause}{flat(away).length:.1f} m away and {level}", target.position, target.name


def _shortcut(reach: Reach, goal: Goal, places: Sequence[int]) -> Finding:
    graph, way = reach.graph, reach.quickest_way(places)
    moves = [name for name, _ in groupby(_named(link) for link in way if link.action)]
    if len(moves) > _MOST_MOVES_NAMED:
        moves = ["…", *moves[-_MOST_MOVES_NAMED:]]
    seconds = sum(link.seconds for link in way)
    how = ", ".join(moves) or "running"
    text = f"'{goal.name}' must not be reachable, and is reached in {seconds:.0f} s by {how}"
    path = tuple(graph.places[each].position for each in (reach.start, *(k.target for k in way)))
    last = next((link.obstacle for link in reversed(way) if link.action), "")
    return Finding(FindingKind.FORBIDDEN_REACHED, text, goal.position, last, goal.name, path)


def _named(link: Link) -> str:
    is_climbing = link.attempt is not None and any(link.attempt.stick)
    return "climbing" if is_climbing else f"{link.action} at '{link.obstacle}'"
