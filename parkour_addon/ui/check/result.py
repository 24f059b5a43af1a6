"""The latest check, with what is needed to draw it and to tell whether it still holds."""

from typing import ClassVar

import bpy
from bpy.types import Object, Scene, ViewLayer

from ...core.analysis.check.verdict import Verdict
from ...core.progress import Steps, between
from ...scene.check.checking import Report, check_steps
from ...scene.check.goals import markers_of
from ...scene.data.access import current_scene, current_view_layer
from ...scene.data.properties import is_character, scene_properties
from ...scene.data.units import metres_per_unit
from ...scene.routes.fingerprint import fingerprint
from ..common.painter import Picture
from .shapes import Layers, layer_steps

_FADED = 0.45  # the opacity of a result that is out of date


class CheckResult:
    """It holds no Blender data, which an undo would end."""

    latest: ClassVar["CheckResult | None"] = None

    def __init__(self, rig: Object, report: Report, verdict: Verdict, layers: Layers) -> None:
        scene = current_scene()
        self.report, self.layers, self.body = report, layers, verdict.body
        self.metres_per_unit = metres_per_unit(scene)
        self.is_out_of_date = False
        self.level_may_differ = False  # since the last comparison
        self._scene_id, self._rig_id = scene.session_uid, rig.session_uid
        self._checked = (fingerprint(rig), markers_of(rig, scene))
        self._level, self._census = self._checked[0], census_of(scene, current_view_layer())
        self._pictures: dict[tuple[str, bool], Picture] = {}

    def picture(self, group: str) -> Picture:
        if (key := (group, self.is_out_of_date)) not in self._pictures:
            opacity = _FADED if self.is_out_of_date else 1.0
            layers = [
                layer._replace(color=(*layer.color[:3], layer.color[3] * opacity))
                for layer in reversed(getattr(self.layers, group))  # the legend's first on top
            ]
            self._pictures[key] = Picture(layers, self.metres_per_unit)
        return self._pictures[key]

    def is_of(self, scene: Scene | None) -> bool:
        return scene is not None and scene.session_uid == self._scene_id

    def compare(self) -> None:
        """With the scene as it is now, so undoing an edit makes the result current again."""
        scene = current_scene()
        rig = next((each for each in scene.objects if each.session_uid == self._rig_id), None)
        if rig is None or not is_character(rig):
            self.is_out_of_date = True
            return
        census = census_of(scene, current_view_layer())
        if self.level_may_differ or census != self._census:
            self._level, self._census = fingerprint(rig), census
        self.level_may_differ = False
        self.is_out_of_date = (self._level, markers_of(rig, scene)) != self._checked


def result_for(scene: Scene | None) -> CheckResult | None:
    return CheckResult.latest if CheckResult.latest and CheckResult.latest.is_of(scene) else None


def result_steps(rig: Object) -> Steps[CheckResult]:
    report, verdict = yield from between(0.0, 0.95, check_steps(rig))
    findings = [each.scaled(metres_per_unit(current_scene())) for each in report.findings]
    layers = yield from between(0.95, 1.0, layer_steps(verdict, findings))
    return CheckResult(rig, report, verdict, layers)


def census_of(scene: Scene, view_layer: ViewLayer) -> tuple[object, ...]:
    """Blender reports hiding and selecting alike. This spares a click the reading of every mesh."""
    shown = {each.session_uid for each in view_layer.objects if each.visible_get()}
    only: bpy.types.Collection | None = scene_properties(scene).collision_collection
    return shown, only and only.session_uid, metres_per_unit(scene), scene.frame_current
