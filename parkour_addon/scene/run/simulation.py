"""One run of a character through its scene, a step at a time."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import bpy
from mathutils import Vector

from ...core.errors import ParkourError
from ...core.features.rails import Rail, RailKind
from ...core.geometry import heading
from ...core.progress import Steps
from ...core.sim.frame import Frame
from ...core.sim.inputs import STEP, Inputs
from ...core.sim.runner import Insight, Runner
from ..data.guards import finite_numbers, is_deleted
from ..data.units import scaled_frame, scaled_inputs
from ..rig.pose_writer import BoneSolver, PoseWriter
from ..rig.snapshot import RigSnapshot
from .compiling import compile_run
from .notes import action_names, read_gesture
from .ropes import RopeWriter
from .take import Take


class StartPlace(NamedTuple):
    """In Blender units. A script may give any pair of sequences in its place."""

    position: Vector
    facing: Vector  # 2D


def place_in(frame: Frame) -> StartPlace:
    return StartPlace(frame.position, frame.facing)


class Simulation:
    """Reads the character and the level once, then steps. Closing it restores the scene.

    `interactive` is for a run that someone watches, where Auto may cast into the live scene.
    `start` is a position and a 2D facing, in place of where the rig stands.
    `start_frame` is the frame on which the platforms begin, in place of the scene's Start.
    """

    def __init__(
        self,
        rig: bpy.types.Object,
        interactive: bool = False,
        start: StartPlace | None = None,
        start_frame: int | None = None,
    ) -> None:
        run = compile_run(rig, interactive, start_frame)
        self._rest = rest = run.rest
        self.ray_source, self.metres_per_unit = run.ray_source, rest.metres_per_unit
        self._rig, self.level, self._notices = rig, run.level, run.notices
        self._leg_length = rest.leg_length
        position, facing = run.start.origin, heading(run.start.yaw)
        if start is not None:
            position = Vector(finite_numbers("start position", start[0], 3)) * self.metres_per_unit
            facing = Vector((*finite_numbers("start facing", start[1], 2), 0.0))
        self._writer = PoseWriter(rig, BoneSolver(rig, rest))
        self._ropes = RopeWriter(run.level.scene)
        self.level.unsteady.update(rope.owner for rope in self._ropes.ropes.values())
        self._notices += _still_rope_notices(run.climbing.network.rails, self._ropes)
        self._inputs: list[Inputs] = []
        self._snapshot: RigSnapshot | None = RigSnapshot(rig)
        try:
            self.level.timeline.go_to(0.0)
            # The controller's body and state, in metres, for reading.
            self.runner = Runner(run.character, run.world, position, facing, run.climbing.network)
            self._frames = [self._in_blender_units(self.runner.frame)]
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        self._require_open()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def frame(self) -> Frame:
        """The latest step's result, in Blender units."""
        return self._frames[-1]

    @property
    def notices(self) -> tuple[str, ...]:
        """Warnings in words, about things that did not stop the run."""
        return (*self._notices, *self.runner.notices)

    def step(
        self,
        move: Sequence[float] = (0.0, 0.0),
        look: Sequence[float] = (0.0, 0.0),
        jump: bool = False,
        drop: bool = False,
        dodge: bool = False,
        shift: bool = False,
        respawn: bool = False,
        switch_camera: bool = False,
        goal: Sequence[float] | None = None,
        crouch: bool = False,
        sprint: bool = False,
        gaze: Sequence[float] | None = None,
        clip: str = "",
        use: Sequence[str] = (),
        avoid: Sequence[str] = (),
    ) -> Frame:
        """Advances by 1/60 s. `move` is the stick, `look` is in degrees, and buttons are held.

        `gaze` is a point to look at, and `clip` the name of an Action to play. `use` and `avoid`
        are names of the character's actions.
        """
        self._require_open()
        right, forward = finite_numbers("move", move, 2)
        yaw, pitch = finite_numbers("look", look, 2)
        buttons: Any = map(bool, (jump, drop, dodge, shift, respawn, switch_camera))
        character = self.runner.context.character
        inputs = Inputs((right, forward), (yaw, pitch), *buttons)._replace(
            goal=_point("goal", goal),
            crouch=bool(crouch),
            sprint=bool(sprint),
            gaze=_point("gaze", gaze),
            clip=self.ready_clip(clip) if clip else "",
            use=action_names("use", use, character),
            avoid=action_names("avoid", avoid, character),
        )
        in_metres = scaled_inputs(inputs, self.metres_per_unit)
        self.level.timeline.go_to((len(self._inputs) + 1) * STEP)
        self._frames.append(self._in_blender_units(self.runner.step(in_metres)))
        self._inputs.append(inputs)
        return self.frame

    def ready_clip(self, name: str) -> str:
        """Reads the Action of that name, if no earlier step has played it."""
        if not (isinstance(name, str) and name in self.runner.gestures):
            self.runner.gestures[name] = read_gesture(self._rig, self._rest, name)
        return name

    def write(self, shown_in: bpy.types.Scene | None = None) -> None:
        """Poses the armature and the ropes, and leaves the depsgraph's update to the next redraw.

        With animated colliders, it also puts their scene, or `shown_in`, on this step's frame.
        """
        self._require_open().hold_new_action()
        self._writer.write(self.frame)
        self.level.timeline.show(shown_in)
        self._ropes.write(self.frame.swings)

    def show(self) -> None:
        """Poses the armature and updates the depsgraph."""
        self.write()
        self.level.view_layer.update()

    def take(self) -> Take:
        """The run so far. It can be asked for after closing, too."""
        return Take(tuple(self._inputs), tuple(self._frames), self._leg_length)

    def insight(self) -> Insight:
        """What the scanner sees now, in metres."""
        self._require_open()
        return self.runner.insight()

    def pick_ground(self, origin: Vector, direction: Vector) -> Vector | None:
        """The walkable point that a ray meets first, if that is what it meets."""
        self._require_open()
        point = self.runner.ground_along(origin * self.metres_per_unit, direction)
        return None if point is None else point / self.metres_per_unit

    def close(self) -> None:
        """Puts the rig and the frame back. Closing again does nothing."""
        snapshot, self._snapshot = self._snapshot, None
        if snapshot is not None:
            try:
                self._put_level_back()
            finally:
                snapshot.restore()
            if not is_deleted(self.level.scene):
                self.level.view_layer.update()

    def _put_level_back(self) -> None:
        try:
            self.level.timeline.put_away()
        finally:
            self._ropes.restore()

    def _in_blender_units(self, frame: Frame) -> Frame:
        return scaled_frame(frame, 1.0 / self.metres_per_unit)

    def _require_open(self) -> RigSnapshot:
        if self._snapshot is None:
            raise ParkourError(
                "This Simulation is closed. Use it inside its `with` block, or start another."
            )
        if is_deleted(self._rig) or is_deleted(self.level.scene):
            raise ParkourError(
                "The character or its scene was deleted, or replaced by an undo or by loading a "
                "file. Start a new Simulation."
            )
        return self._snapshot


def _point(name: str, value: Sequence[float] | None) -> Any:
    return None if value is None else finite_numbers(name, value, 3)


def before_saving(simulation: Simulation) -> None:
    """Puts the frame and the ropes back until the next write. The run may go on."""
    simulation._put_level_back()


def _still_rope_notices(rails: Sequence[Rail], writer: RopeWriter) -> tuple[str, ...]:
    """The first stands for all."""
    still = [e.name for e in rails if e.kind is RailKind.ROPE and e.id not in writer.ropes]
    return tuple(
        f"The character swings on the rope '{name}', but its object cannot be shown swinging. "
        "It must be local, outside any instance, and not in Axis Angle rotation."
        for name in still[:1]
    )


def playing(
    rig: bpy.types.Object,
    start: StartPlace | None,
    script: Sequence[Inputs],
    start_frame: int | None = None,
) -> Steps[Take]:
    with Simulation(rig, start=start, start_frame=start_frame) as simulation:
        for done, inputs in enumerate(script):
            simulation.step(**inputs._asdict())
            yield done / len(script)
        return simulation.take()
