"""What the interface knows of the rails: those that are shown, their ends and their faults."""

from collections.abc import Mapping
from typing import NamedTuple

from mathutils import Vector

from ...core.animation.pose import Figure
from ...core.animation.skeleton import Skeleton
from ...core.features.rail_rules import RailEnd, RailRules
from ...core.features.rail_validation import rail_faults
from ...core.features.rails import Rail, RailKind
from ...core.features.rules import ClimbRules
from ...core.geometry import UP
from ...core.moves import rail_pose
from ...scene.features.rails import StoredRail
from ...scene.features.reading import SceneNetwork
from ..common.painter import Layer
from .rail_shapes import end_layers, rail_layers, unusable_layers
from .shapes import Note, ghost_layer

_ACTIVE_WEIGHT = 1.5
_NOTE_DROP = 0.6  # metres at size 1 under the rail, so that the note covers none of its marks


class Findings(NamedTuple):
    """What the level makes of one rail."""

    ends: list[RailEnd]
    faults: list[str]


def findings_of(rail: Rail, rules: RailRules) -> Findings:
    return Findings(rules.ends(rail), list(map(str, rail_faults(rail, rules))))


class RailSurvey:
    def __init__(
        self, read: SceneNetwork | None = None, visible: Mapping[str, bool] | None = None
    ) -> None:
        """`visible` tells, by its name, whether each of the scene's own rails is."""
        pairs = list(zip(read.network.rails, read.rail_owners, strict=True)) if read else []
        visible = visible or {}
        self.unusable: tuple[StoredRail, ...] = read.unusable_rails if read else ()
        self.shown = [rail for rail, owner in pairs if owner.instancer or visible.get(owner.name)]
        self.own = {owner.name: rail for rail, owner in pairs if not owner.instancer}
        self._findings: dict[Rail, Findings] = {}
        self._shown_unusable = [e for e in self.unusable if e.instancers or visible.get(e.name)]

    def examine(self, climbing: ClimbRules, known: dict[object, Findings]) -> None:
        """`known` is for one level. It spares the rails that an edit has not touched."""
        rules = RailRules(climbing.capsule, climbing.settings)
        earlier = known.copy()
        known.clear()
        for rail in self.shown:
            line = tuple(point[:] for point in (*rail.line, rail.normal))
            key = rail.name, rail.kind, line, rail.radius, rail.width
            self._findings[rail] = known[key] = earlier.get(key) or findings_of(rail, rules)

    def fault_of(self, name: str) -> str | None:
        """Why one of the scene's own rails is not in the network."""
        own = (each for each in self.unusable if each.name == name and not each.instancers)
        return next((each.fault_text for each in own), None)

    def layers(self, size: float) -> list[Layer]:
        """All but the ropes, which are drawn one by one, since they swing."""
        still = [rail for rail in self.shown if rail.kind is not RailKind.ROPE]
        ends = [end for found in self._findings.values() for end in found.ends]
        lines = [list(map(Vector, each.line)) for each in self._shown_unusable]
        return [*self._shapes(still, size), *end_layers(ends, size), *unusable_layers(lines, size)]

    def rope_layers(self, size: float) -> dict[str, list[Layer]]:
        """By the rope's id."""
        return {e.id: self._shapes([e], size) for e in self.shown if e.kind is RailKind.ROPE}

    def _shapes(self, rails: list[Rail], size: float) -> list[Layer]:
        return rail_layers(rails, size, {e for e, found in self._findings.items() if found.faults})


def close_up(
    rail: Rail, climbing: ClimbRules, skeleton: Skeleton | None
) -> tuple[list[Layer], Note]:
    """One rail with its ends, what there is to say of it, and a body if there is a skeleton."""
    rules, size = RailRules(climbing.capsule, climbing.settings), climbing.settings.size
    ends, faults = findings_of(rail, rules)
    layers = rail_layers([rail], size, [rail] if faults else [], _ACTIVE_WEIGHT)
    layers += end_layers(ends, size)
    if skeleton:
        figure = Figure(skeleton, rail_pose(rules, rail, skeleton))
        layers.append(ghost_layer(figure, rail.normal, fits=bool(rules.stretches(rail))))
    text = faults[0] if faults else f"{rail.kind.label.capitalize()}, {rail.length:.2f} m"
    lowest = min(rail.line[0], rail.line[-1], key=lambda end: end.z)
    if not rail.kind.is_upright:  # under the body, which hangs from its middle
        lowest = rules.grip(rail, rail.length / 2).feet
    return layers, Note(text, lowest - UP * (_NOTE_DROP * size), bool(faults))
