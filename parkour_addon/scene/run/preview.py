"""One preview, from its start to the way out. It needs no window, so tests drive it."""

import math
import time
from typing import Any, NamedTuple

import bpy
from mathutils import Vector

from ...core.analysis.preview.dimensions import DEPTH, EXTENT, Dimension, PreviewObstacle
from ...core.analysis.preview.fixtures import PreviewLevel, run_up_to
from ...core.analysis.preview.measures import Coverage, Measure, measure
from ...core.analysis.preview.objections import objections
from ...core.analysis.preview.run import PreviewRun, RefusedError, run_preview
from ...core.errors import ParkourError
from ...core.geometry import clamp
from ...core.moves import ABOUT, MOVES
from ...core.sim.actions import Action
from ...core.sim.fixture import Extent, Pace
from ...core.sim.frame import Frame
from ...core.sim.inputs import STEP
from ...core.sim.move import Move
from ..actions.compiling import ActionCompiler, action_problems
from ..characters.compiling import compile_character
from ..clips.properties import clip_properties
from ..data.access import current_scene, current_view_layer
from ..data.guards import is_deleted
from ..data.jobs import Job
from ..data.parkour_action import ParkourAction, content_of
from ..data.properties import listed_actions, object_properties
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
    depth: float | None = None  # of the preview obstacle, as `extent` is


class Preview(Job):
    """Call `follow` to take in edits, and `show` when the frame changes. `close` undoes it all."""

    def __init__(self, rig: bpy.types.Object, request: Request) -> None:
        take_over(rig)
        self.rig, self.scene, self.request = rig, current_scene(), request
        self.first_frame = self.scene.frame_start
        self.problem = ""  # why the action does not play as it is now
        self.objections: list[str] = []  # why Play would not choose it, although it plays here
        self.setting: PreviewLevel | None = None
        self.dimensions: dict[str, Dimension] = {}  # of the preview obstacle, if that is in use
        self.run: PreviewRun | None = None
        self.measures: tuple[Measure, ...] = ()
        self.coverage: Coverage | None = None
        self.adjustable: Extent | None = None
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

    @property
    def extent(self) -> float:
        return self.dimensions[EXTENT].value if EXTENT in self.dimensions else 0.0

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
        self.request = request
        seen = self._fingerprints(request)
        changed = {name for name, value in seen.items() if self._seen.get(name) != value}
        if not changed:
            return False
        self._seen, self.problem, self.run, self.measures = seen, "", None, ()
        self.objections = []
        with self.closed_on_error():
            try:
                self._play_action(changed)
                self.show()
            except ParkourError as error:
                self.problem = str(error)
                if isinstance(error, RefusedError):
                    self._pose(error.frame)
        self.changed_at = time.monotonic()
        return True

    def length(self, name: str) -> float:
        """One of the `dimensions`, as it was last asked for. It is 0 if there is no such."""
        if (dimension := self.dimensions.get(name)) is None:
            return 0.0
        return clamp(getattr(self.request, name) or dimension.value, *dimension.limits)

    def ask_for_length(self, name: str, length: float) -> None:
        """Takes effect at the next `follow`, so that a drag never waits for a preview run."""
        if dimension := self.dimensions.get(name):
            asked: dict[str, Any] = {name: clamp(length, *dimension.limits)}
            self.request = self.request._replace(**asked)

    @property
    def step(self) -> int:
        """The step of the run that the playhead is on."""
        last = len(self.run.frames) - 1 if self.run else 0
        return round(clamp(self.step_at(self.scene.frame_current_final), 0, last))

    def show(self) -> None:
        if self.run and not self.is_taken_away():
            self._pose(self.run.frames[self.step])

    def _pose(self, frame: Frame) -> None:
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
            "rivals": [(each, each.name, content_of(each)) for each in self._competing()],
            EXTENT: request.extent,
            DEPTH: request.depth,
            "obstacle": obstacle and _obstacle_fingerprint(obstacle),
        }

    def _competing(self) -> list[ParkourAction]:
        """The action, and those of the list that are tried at the same moments, in their order."""
        own, cues = self.request.action, self.move.starts_from if self.move else frozenset()
        listed = dict.fromkeys([*listed_actions(self.rig), own])
        return [
            each
            for each in listed
            if each.trigger in MOVES and MOVES[each.trigger].starts_from & cues
        ]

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
        self._place = rest.placement
        self._writer = PoseWriter(self.rig, BoneSolver(self.rig, rest))
        self._compiler = ActionCompiler(self.rig, rest, self.size, frames_per_second(self.scene))
        self._level: Level | None = None

    def _play_action(self, changed: set[str]) -> None:
        if changed - {EXTENT, "obstacle"}:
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
        self.dimensions = {}
        self.action = action = self._compiled_action()
        character, request, move = self._character, self.request, MOVES[action.trigger]
        usual = PreviewObstacle(character, action, request.pace, self._place)
        if adjustable := move.extent(action, character.settings):
            self.adjustable = adjustable
            ends = [end / self.size for end in action.height if math.isfinite(end)]
            self.coverage = self.coverage or Coverage(
                lambda extent: run_preview(
                    character, action, usual.built(extent, request.depth)[0]
                ),
                adjustable.limits,
                ends,
            )
        if request.obstacle and move.meets_obstacles:
            self.setting = self._before(request.obstacle)
        else:
            self.setting, self.dimensions = usual.built(request.extent, request.depth)
        self.run = run_preview(character, action, self.setting)
        self.measures = measure(self.run)
        listed = [
            action if each == request.action else self._compiler.compile(each)
            for each in self._competing()
            if not any(action_problems(each))
        ]
        self.objections = objections(character, action, listed, self.setting, self.run)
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
