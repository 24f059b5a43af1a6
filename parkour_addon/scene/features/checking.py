"""Lists what is wrong with a scene's climb network, and applies the fixes."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import bpy
from mathutils import Vector

from ...core.errors import ParkourError
from ...core.features import validation
from ...core.features.network import Link, direction_between
from ...core.features.rail_lines import open_side
from ...core.features.rail_rules import RailRules
from ...core.features.rail_validation import rail_faults
from ...core.features.rails import Rail
from ...core.features.validation import NetworkFault, ProblemKind, check_network
from ...core.progress import finished
from ...core.refusal import Rule
from ..data.rail_properties import is_rail
from ..data.units import metres_per_unit
from . import editing
from .generation import mending_steps
from .properties import StoredLink, climb_properties, is_editable, is_point
from .rails_editing import set_side
from .reading import Owner, SceneNetwork, Slot, climb_rules, rail_owner, read_network
from .stale_points import by_wall, described, stale_indices, without

Edit = Callable[[], object]

_CHANGED = "The network has changed since it was checked. Check it again."


class Problem(NamedTuple):
    kind: ProblemKind
    text: str
    point_name: str  # of the object to select: the instancer, for a point of an instance
    position: Vector  # in Blender units
    fix_label: str = ""
    edit: Edit | None = None


def find_problems(scene: bpy.types.Scene, view_layer: bpy.types.ViewLayer) -> list[Problem]:
    rules = climb_rules(scene, view_layer)
    whole = read_network(scene, view_layer, rules)
    stale = stale_indices(whole, rules)
    found, scale = without(whole, stale), metres_per_unit(scene)
    report = _Report(found, scale)
    lost = map(_Report(whole, scale).lost_edge, by_wall(whole, stale).items())
    objects = set(scene.objects)
    # A target that is only hidden or excluded is not missing. A fault in an instanced collection
    # is listed once, and not for each instance.
    missing = {
        (slot.holder.empty(), slot.row): slot
        for slot in found.loose_ends
        if (target := _stored(slot).target) not in objects
        or not is_point(target)
        or target == slot.holder.empty()
    }
    findings = check_network(found.network, rules)
    return [
        *lost,
        *map(report.missing_target, missing.values()),
        *map(report.problem, findings),
        *report.rail_problems(RailRules(rules.capsule, rules.settings)),
    ]


def apply_fix(problem: Problem) -> None:
    if problem.edit is None:
        raise ParkourError(f"{problem.text} That has no automatic fix; edit it by hand.")
    problem.edit()


class _Report:
    def __init__(self, found: SceneNetwork, metres_per_unit: float) -> None:
        self._found, self._scale = found, metres_per_unit

    def lost_edge(self, wall: tuple[str, list[int]]) -> Problem:
        name, points = wall
        text = described(self._found, {name: points})
        problem = self._listed(ProblemKind.LOST_EDGE, text, points[0])
        can_mend = _is_own(self._found.owners[points[0]])
        mend = (lambda: finished(mending_steps())) if can_mend else None
        return _with_fix(problem, "Mend Points", mend)

    def missing_target(self, slot: Slot) -> Problem:
        target = _stored(slot).target
        cause = "has no target" if target is None else f"leads to '{target.name}', which is gone"
        if target == slot.holder.empty():
            cause = "leads back to that point"
        text = f"Link {slot.row + 1} of '{slot.holder.name}' {cause}."
        problem = self._listed(ProblemKind.MISSING_TARGET, text, slot.point)
        return _with_fix(problem, "Remove the Link", _removal(slot))

    def problem(self, fault: NetworkFault) -> Problem:
        problem = self._listed(fault.kind, fault.text, fault.point)
        if fault.fix is None:
            return problem
        return _with_fix(problem, fault.fix.label, self._edit(fault))

    def rail_problems(self, rules: RailRules) -> Iterator[Problem]:
        # A fault in an instanced collection is listed once, and not for each instance.
        for stored in {
            (e.name, e.library, e.fault): e for e in self._found.unusable_rails
        }.values():
            owner, place = rail_owner(stored), Vector(stored.line[0] if stored.line else (0, 0, 0))
            name = owner.name_in_scene
            yield Problem(ProblemKind.UNUSABLE_RAIL, stored.fault_text, name, place / self._scale)
        for rail, owner in zip(self._found.network.rails, self._found.rail_owners, strict=True):
            for fault in rail_faults(rail, rules):
                is_blocked = fault.rule in (Rule.PATH, Rule.ROOM_TO_HANG)
                kind = ProblemKind.BLOCKED_RAIL if is_blocked else ProblemKind.NO_ROOM_TO_EXIT
                place = rail.at(rail.length / 2 if is_blocked else rail.length) / self._scale
                problem = Problem(kind, f"{fault}.", owner.name_in_scene, place)
                if (side := _better_side(rail, rules)) is None:
                    yield problem
                else:
                    edit = None if owner.instancer else partial(_turn, owner, side)
                    yield _with_fix(problem, "Use the Other Side", edit)

    def _listed(self, kind: ProblemKind, text: str, point: int) -> Problem:
        owner, position = self._found.owners[point], self._found.network.points[point].position
        return Problem(kind, text, owner.name_in_scene, position / self._scale)

    def _edit(self, fault: NetworkFault) -> Edit | None:
        """None for a point of an instance: the edit would change every other instance, too."""
        owners, slots, fix = self._found.owners, self._found.slots, fault.fix
        owner = owners[fault.point]
        if isinstance(fix, validation.MovePoint) and _is_own(owner):
            return lambda: editing.place(
                _empty(owner), fix.to.position / self._scale, fix.to.normal
            )
        if isinstance(fix, validation.ClearMount) and _is_own(owner):
            return lambda: editing.set_mount([_empty(owner)], False)
        if isinstance(fix, validation.RemoveLink) and fix.link < len(slots):
            return _removal(slots[fix.link]) if _is_own(slots[fix.link].holder) else None
        if isinstance(fix, validation.SetLink):
            ends = owners[fix.link.source], owners[fix.link.target]
            return partial(self._set_link, fix.link) if all(map(_is_own, ends)) else None
        return None

    def _set_link(self, link: Link) -> None:
        points, ends = self._found.network.points, (link.source, link.target)
        source, target = (_empty(self._found.owners[end]) for end in ends)
        is_auto = link.direction == direction_between(points[link.source], points[link.target])
        direction = None if is_auto else link.direction
        editing.link(source, target, link.kind.name, link.two_way, direction)


def _better_side(rail: Rail, rules: RailRules) -> Vector | None:
    """One from which nothing is wrong with it."""
    if not rail.kind.is_braced:
        return None
    sides = (-rail.normal, open_side(rail, rules.capsule.world, rules.settings.size))
    return next(
        (side for side in sides if not rail_faults(replace(rail, normal=side), rules)), None
    )


def _turn(owner: Owner, side: Vector) -> None:
    curve = owner.empty()
    if curve is None or not is_rail(curve):
        raise ParkourError(_CHANGED)
    set_side(curve, side)


def _with_fix(problem: Problem, label: str, edit: Edit | None) -> Problem:
    if edit is None:
        return problem._replace(text=f"{problem.text} Edit it in its own collection or file.")
    return problem._replace(fix_label=label, edit=edit)


def _empty(owner: Owner) -> bpy.types.Object:
    empty = owner.empty()
    if empty is None or not is_point(empty):
        raise ParkourError(_CHANGED)
    return empty


def _is_own(owner: Owner) -> bool:
    return owner.instancer is None and is_editable(_empty(owner))


def _stored(slot: Slot) -> StoredLink:
    stored: StoredLink = climb_properties(_empty(slot.holder)).links[slot.row]
    return stored


def _removal(slot: Slot) -> Edit | None:
    if not is_editable(_empty(slot.holder)):
        return None
    return partial(_remove, slot.holder, _described(_stored(slot)))


def _described(link: StoredLink) -> tuple[object, ...]:
    return link.target and link.target.name_full, link.kind, link.two_way, link.own_direction


def _remove(owner: Owner, description: tuple[object, ...]) -> None:
    """Not by its row, which an earlier fix may have shifted."""
    holder = _empty(owner)
    matches = [each for each in climb_properties(holder).links if _described(each) == description]
    if not matches:
        raise ParkourError(_CHANGED)
    editing.remove_links(holder, matches[:1])
