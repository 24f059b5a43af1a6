"""The latest check, with what is needed to draw it and to tell whether it still holds."""

import bpy
from bpy.types import Depsgraph, Object, Scene

from ...core.analysis.check.verdict import Verdict
from ...core.progress import Steps, between
from ...scene.check.checking import check_steps
from ...scene.check.goals import markers_of
from ...scene.check.report import Report
from ...scene.data.access import current_scene
from ...scene.data.caches import caches
from ...scene.data.jobs import running_jobs
from ...scene.data.properties import is_character
from ...scene.data.units import metres_per_unit
from ..common.painter import Picture
from ..common.watching import LevelFingerprint
from ..play.session import PlaySession
from .nearby_moves import NearbyMoves
from .shapes import Layers, layer_steps

_CHECK_SHARE = 0.95  # of the progress bar; building the overlay takes the rest


class CheckResult:
    def __init__(self, rig: Object, report: Report, verdict: Verdict, layers: Layers) -> None:
        scene = current_scene()
        self.report, self.context = report, verdict.context
        self.metres_per_unit = scale = metres_per_unit(scene)
        self.ground, self.findings = Picture(layers.ground, scale), Picture(layers.findings, scale)
        self.moves = NearbyMoves(verdict, scale)
        self.is_out_of_date = False
        self.level = LevelFingerprint()
        self.scene_id, self._rig_id = scene.session_uid, rig.session_uid
        self._checked: object = None

    @property
    def is_watched(self) -> bool:
        return self._checked is not None

    def watch(self, rig: Object) -> None:
        """Notes the level as it is, for `compare`. That reads every mesh in one go."""
        self._checked = self._state_of(rig)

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


def keep(result: CheckResult | None) -> None:
    """Makes it the result that is shown."""
    last = caches.of(LastCheck)
    if result and last.result and result.scene_id == last.result.scene_id:
        result.moves.earlier = last.result.moves.pictures or last.result.moves.earlier
    last.result = result


def unwatched_result_steps(rig: Object) -> Steps[CheckResult]:
    """For Live Check, which sees for itself when a result is out of date."""
    report, verdict = yield from between(0.0, _CHECK_SHARE, check_steps(rig))
    scale = metres_per_unit(current_scene())
    findings = [each.scaled(scale) for each in report.findings]
    layers = yield from between(_CHECK_SHARE, 1.0, layer_steps(verdict, findings))
    return CheckResult(rig, report, verdict, layers)


def result_steps(rig: Object) -> Steps[CheckResult]:
    result = yield from unwatched_result_steps(rig)
    result.watch(rig)
    return result


def notice(scene: Scene, depsgraph: Depsgraph | None) -> bool:
    result = result_for(scene)
    if result is None or not result.is_watched or running_jobs.find(PlaySession):
        return False
    result.level.notice(depsgraph)
    return True


def compare() -> bool:
    result = result_for(bpy.context.scene)
    return result is not None and result.is_watched and result.compare()
