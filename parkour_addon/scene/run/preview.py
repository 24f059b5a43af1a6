"""One preview, from its start to the way out. It needs no window, so tests drive it."""

import math
import time
from typing import NamedTuple

import bpy
from mathutils import Vector

from ...core.analysis.preview.fixtures import PreviewLevel, placed, run_up_to
from ...core.analysis.preview.measures import Coverage, Measure, measure
from ...core.analysis.preview.run import PreviewRun, run_preview
from ...core.errors import ParkourError
from ...core.geometry import Placement, clamp
from ...core.moves import ABOUT, MOVES
from ...core.sim.actions import Action
from ...core.sim.fixture import Extent, Pace
from ...core.sim.inputs import STEP
from ...core.sim.move import Move
from ..actions.compiling import ActionCompiler, action_problems
from ..characters.compiling import compile_character
from ..clips.properties import clip_properties
from ..data.access import current_scene, current_view_layer
from ..data.guards import is_deleted
from ..data.jobs import Job
from ..data.parkour_action import ParkourAction, content_of
from ..data.properties import object_properties
from ..data.units import frames_per_second, metres_per_unit, scaled_frame
from ..level.collision_rules import can_move
from ..level.reading import Level, read_level
from ..rig.characters import take_over
from ..rig.pose_writer import BoneSolver, PoseWriter
from .preview_snapshot import restore_rig, restore_snapshots, snapshot_rig, snapshot_timeline


class Request(NamedTuple):
    action: ParkourAction
    pace: Pace = Pace.RUNNING
    # The preview obstacle's height or distance, at size 1. None is the usual one for the action.
    extent: float | None = None
    obstacle: bpy.types.Object | None = None  # in place of the preview obstacle


class Preview(Job):
    """Call `follow` to take in edits, and `show` when the frame changes. `close` undoes it all."""

    def __init__(self, rig: bpy.types.Object, request: Request) -> None:
        take_over(rig)
        self.rig, self.scene, self.request = rig, current_scene(), request
        self.first_frame = self.scene.frame_start
        self.problem = ""  # why the action does not play as it is now
        self.setting: PreviewLevel | None = None
        self.run: PreviewRun | None = None
        self.measures: tuple[Measure, ...] = ()
        self.coverage: Coverage | None = None
        self.adjustable: Extent | None = None
        self.extent = 0.0
        self.changed_at = 0.0  # by the monotonic clock
        self._seen: dict[str, object] = {}
        self._read_character()
        with self.starting() as way_out:
            way_out.callback(restore_snapshots)
            snapshot_rig(rig)
            snapshot_timeline(self.scene, self.first_frame, self.first_frame + 1)
            self.scene.frame_current = self.first_frame
            self.follow(request)

    @property
    def move(self) -> Move | None:
        action = self.request.action
        return None if is_deleted(action) else MOVES.get(action.trigger)

    def step_at(self, frame: float) -> float:
        """A frame's place in the preview run."""
        return (frame - self.first_frame) * self._steps_per_frame

    def frame_of(self, step: float) -> float:
        return self.first_frame + step / self._steps_per_frame

    def follow(self, request: Request) -> bool:
        """Plays the action again if anything that it depends on has changed, and says so."""
        if self.is_taken_away():
            self.close()
            return True
        self.request, seen = request, self._fingerprints(request)
        changed = {name for name, value in seen.items() if self._seen.get(name) != value}
        if not changed:
            return False
        self._seen, self.problem, self.run, self.measures = seen, "", None, ()
        with self.closed_on_error():
            try:
                self._play_action(changed)
                self.show()
            except ParkourError as error:
                self.problem = str(error)
        self.changed_at = time.monotonic()
        return True

    def ask_for_extent(self, extent: float) -> None:
        """Takes effect at the next `follow`, so that a drag never waits for a preview run."""
        if self.adjustable:
            self.request = self.request._replace(extent=clamp(extent, *self.adjustable.limits))

    def show(self) -> None:
        if self.is_taken_away() or self.run is None:
            return
        frames = self.run.frames
        frame = frames[
            round(clamp(self.step_at(self.scene.frame_current_final), 0, len(frames) - 1))
        ]
        self._writer.write(scaled_frame(frame, 1.0 / self.metres_per_unit))

    def before_saving(self) -> None:
        self.close()

    @property
    def _steps_per_frame(self) -> float:
        return 1.0 / (frames_per_second(self.scene) * STEP)

    def is_taken_away(self) -> bool:
        """Whether the user has turned to something that a preview would get in the way of."""
        rig = self.rig
        if is_deleted(rig) or is_deleted(self.scene) or self.scene not in rig.users_scene:
            return True
        return rig.mode == "EDIT" or bool(rig.animation_data and rig.animation_data.action)

    def _fingerprints(self, request: Request) -> dict[str, object]:
        obstacle = request.obstacle
        return {
            "character": self._character_fingerprint(),
            "action": (request.action, request.action.name, content_of(request.action)),
            "pace": request.pace,
            "extent": request.extent,
            "obstacle": obstacle and _obstacle_fingerprint(obstacle),
        }

    def _character_fingerprint(self) -> object:
        """All that is read from the rig as the user left it, the action's own Actions included."""
        stored = object_properties(self.rig)
        keyed = [clip.action for clip in self.request.action.clips if clip.action]
        return (
            [getattr(stored, name) for name in (*ABOUT, "size")],
            stored.bone_map(),
            (frames_per_second(self.scene), metres_per_unit(self.scene)),
            [(each, each.frame_range[:], content_of(clip_properties(each))) for each in keyed],
        )

    def _read_character(self) -> None:
        """The rig must be as the user left it."""
        self._character, rest, _ = compile_character(self.rig, self.scene)
        self._read_with = self._character_fingerprint()
        self.metres_per_unit, self.size = rest.metres_per_unit, self._character.settings.size
        self._place = Placement(rest.position * self.metres_per_unit, rest.yaw)
        self._writer = PoseWriter(self.rig, BoneSolver(self.rig, rest))
        self._compiler = ActionCompiler(self.rig, rest, self.size, frames_per_second(self.scene))
        self._level: Level | None = None

    def _play_action(self, changed: set[str]) -> None:
        if changed - {"extent", "obstacle"}:
            self.coverage = None
        if self._read_with != self._seen["character"]:
            restore_rig(self.rig)
            try:
                self._read_character()
            finally:
                snapshot_rig(self.rig)
        if "obstacle" in changed:
            self._level = None
        self.setting = self.adjustable = None
        self.action = action = self._compiled_action()
        character, pace, move = self._character, self.request.pace, MOVES[action.trigger]

        def at(extent: float) -> PreviewLevel:
            return placed(
                move.fixture(action, character.settings, extent, pace), self._place, self.size
            )

        if adjustable := move.extent(action, character.settings):
            self.adjustable = adjustable
            self.extent = clamp(self.request.extent or adjustable.usual, *adjustable.limits)
            ends = [end / self.size for end in action.height if math.isfinite(end)]
            self.coverage = self.coverage or Coverage(
                lambda extent: run_preview(character, action, at(extent)), adjustable.limits, ends
            )
        obstacle = self.request.obstacle if move.meets_obstacles else None
        self.setting = at(self.extent) if obstacle is None else self._before(obstacle)
        self.run = run_preview(character, action, self.setting)
        self.measures = measure(self.run)
        last = math.ceil(self.frame_of(len(self.run.frames) - 1))
        snapshot_timeline(self.scene, self.first_frame, last)

    def _compiled_action(self) -> Action:
        if problems := list(action_problems(self.request.action)):
            raise ParkourError(" ".join(problems))
        self._compiler.notices.clear()
        action = self._compiler.compile(self.request.action)
        if not action.variants:
            raise ParkourError(self._compiler.notices[-1])
        return action

    def _before(self, obstacle: bpy.types.Object) -> PreviewLevel:
        self._level = self._level or read_level(self.scene, current_view_layer())
        corners = [Vector(corner) * self.metres_per_unit for corner in _box(obstacle)]
        return run_up_to(
            self._level.trees,
            obstacle.name,
            corners,
            self._place,
            self._character.settings,
            self.request.pace,
        )


def _obstacle_fingerprint(obstacle: bpy.types.Object) -> object:
    """An animated one is met where it was, or else scrubbing would run it at every frame."""
    stored = object_properties(obstacle)
    return obstacle.name, stored.tag, stored.collide, can_move(obstacle) or _box(obstacle)


def _box(owner: bpy.types.Object) -> list[tuple[float, ...]]:
    return [(owner.matrix_world @ Vector(corner))[:] for corner in owner.bound_box]
