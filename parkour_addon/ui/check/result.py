"""The latest check, with what is needed to draw it and to tell whether it still holds."""

import bpy
from bpy.types import Depsgraph, Object, Scene

from ...core.analysis.check.verdict import Verdict
from ...core.progress import Steps, between
from ...scene.check.checking import Report, check_steps
from ...scene.check.goals import markers_of
from ...scene.data.access import current_scene
from ...scene.data.caches import caches
from ...scene.data.jobs import running_jobs
from ...scene.data.properties import is_character
from ...scene.data.units import metres_per_unit
from ..common.painter import Picture
from ..common.watching import LevelFingerprint
from ..play.session import PlaySession
from .shapes import Layers, layer_steps

_FADED = 0.45  # the opacity of a result that is out of date
_CHECK_SHARE = 0.95  # of the progress bar; building the overlay takes the rest


class CheckResult:
    def __init__(self, rig: Object, report: Report, verdict: Verdict, layers: Layers) -> None:
        scene = current_scene()
        self.report, self.layers, self.context = report, layers, verdict.context
        self.metres_per_unit = metres_per_unit(scene)
        self.is_out_of_date = False
        self.level = LevelFingerprint()
        self.scene_id, self._rig_id = scene.session_uid, rig.session_uid
        self._checked = self._state_of(rig)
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

    def compare(self) -> bool:
        """Says whether `is_out_of_date` changed. Undoing an edit makes the result current again."""
        objects = current_scene().objects
        rig = next((each for each in objects if each.session_uid == self._rig_id), None)
        is_same = rig and is_character(rig) and self._state_of(rig) == self._checked
        before, self.is_out_of_date = self.is_out_of_date, not is_same
        return self.is_out_of_date != before

    def _state_of(self, rig: Object) -> object:
        scene = current_scene()
        return self.level.read(rig, scene.frame_current), markers_of(rig, scene)


class LastCheck:
    result: CheckResult | None = None


def result_for(scene: Scene | None) -> CheckResult | None:
    result = caches.of(LastCheck).result
    return result if result and scene and scene.session_uid == result.scene_id else None


def result_steps(rig: Object) -> Steps[CheckResult]:
    report, verdict = yield from between(0.0, _CHECK_SHARE, check_steps(rig))
    findings = [each.scaled(metres_per_unit(current_scene())) for each in report.findings]
    layers = yield from between(_CHECK_SHARE, 1.0, layer_steps(verdict, findings))
    return CheckResult(rig, report, verdict, layers)


def notice(scene: Scene, depsgraph: Depsgraph | None) -> bool:
    if (result := result_for(scene)) is None or running_jobs.find(PlaySession):
        return False
    result.level.notice(depsgraph)
    return True


def compare() -> bool:
    result = result_for(bpy.context.scene)
    return result is not None and result.compare()
