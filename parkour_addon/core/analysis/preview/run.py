"""Plays one action through the Runner, from a short lead-in until the body has settled."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from mathutils import Vector

from ...animation.clip import Clip
from ...collision.protocol import World
from ...errors import ParkourError
from ...geometry import NEGLIGIBLE, Placement, progress, yaw_of, yaw_rotation
from ...refusal import Refusal
from ...sim.actions import Action, Band, Mirror
from ...sim.context import Character
from ...sim.fixture import Fixture
from ...sim.frame import Frame
from ...sim.inputs import STEP, Inputs
from ...sim.move import Cue
from ...sim.plan import Plan
from ...sim.runner import Runner
from ...sim.settings import CameraMode
from .fixtures import PreviewLevel

_LEAD_IN_STEPS = 15
_SETTLING_STEPS = 24
_MOST_STEPS = 600  # of waiting: for the action to start, or for a fall to end
# At other cues a refusal is another move's: a free jump, for one, first finds no obstacle.
_OWN_REFUSALS = {Cue.ON_FOOT, Cue.JUMP_HELD, Cue.CLIMB, Cue.LET_GO}


class Arrival(NamedTuple):
    """The end of one match window."""

    limb: str
    step: int
    target: Vector
    weights: Vector


@dataclass(frozen=True, eq=False)
class PreviewRun:
    """Points are in world space, in metres. A step is an index into `frames`."""

    character: Character
    action: Action
    world: World
    frames: tuple[Frame, ...]
    entry: int  # the step just before the action's first
    plan: Plan | None  # None for a jump or a dodge, whose clip is carried along unmatched
    lead_up: frozenset[str]  # the names of the actions before it, such as the jump before a catch

    @cached_property
    def clip(self) -> Clip:
        return self.plan.clip if self.plan else self.action.clip_for(0.0)

    @cached_property
    def placement(self) -> Placement:
        if self.plan:
            return self.plan.anchor.placement(self.world)
        return Placement(self.frames[self.entry].position, yaw_of(self.frames[self.entry].facing))

    def share_at(self, step: float) -> float:
        """How far through its clip the action is. Matching skips and stretches time."""
        time = (step - self.entry) * STEP
        time = self.plan.path.at(time).clip_time if self.plan else time
        return progress(time, 0.0, self.clip.duration)

    def step_of(self, share: float) -> float:
        time = share * self.clip.duration
        if self.plan:
            times = self.plan.path.times
            clip_times = [moment.clip_time for moment in self.plan.path.moments]
            time = float(np.interp(time, clip_times, times))
        return self.entry + time / STEP

    @cached_property
    def matched_path(self) -> list[Vector]:
        """Of the hips, at each step of the action."""
        frames = self.frames[self.entry : round(self.step_of(1.0)) + 1]
        return [f.position + yaw_rotation(yaw_of(f.facing)) @ f.pose.hips for f in frames]

    @cached_property
    def original_path(self) -> list[Vector]:
        """Where the clip alone would take the hips, from the same start."""
        shares = (self.share_at(self.entry + step) for step in range(len(self.matched_path)))
        own = [self.clip.sample(share * self.clip.duration).hips for share in shares]
        turn = yaw_rotation(yaw_of(self.frames[self.entry].facing))
        return [self.matched_path[0] + turn @ (hips - own[0]) for hips in own]

    @property
    def lift(self) -> float:
        """How much higher the move ends than its clip does. Much of it looks like floating."""
        return self.matched_path[-1].z - self.original_path[-1].z

    @cached_property
    def arrivals(self) -> list[Arrival]:
        """In the order of the windows' ends."""
        if self.plan is None:
            return []
        is_mirrored = self.clip not in self.action.clips
        windows = self.action.windows_as_played(is_mirrored)
        path = self.plan.path
        last = path.first + len(path.moments) - 1
        return [
            Arrival(
                window.limb,
                self.entry + round(path.time_of(max(1, round(window.end * last))) / STEP),
                self.placement.to_world(target),
                window.weights,
            )
            for window, target in zip(windows, path.targets, strict=False)
        ]


class RefusedError(ParkourError):
    """The move itself said why it does not start."""

    def __init__(self, refusal: Refusal, frame: Frame) -> None:
        super().__init__(f"{refusal}.")
        self.frame = frame  # the last before it did


def run_preview(character: Character, action: Action, level: PreviewLevel) -> PreviewRun:
    """The action plays whatever its own conditions say, so that they can be tried out."""
    # Whichever foot is ready, the limbs shown are those that the windows name.
    mirror = Mirror.NEVER if action.mirror is Mirror.READY_FOOT else action.mirror
    action = replace(action, height=Band(), depth=Band(), clearance=Band(), tag="", mirror=mirror)
    fixture, runner = level.fixture, runner_on(level, character, [action])
    frames, lead_up = [runner.frame], set()
    for frame in approach(runner, fixture, _MOST_STEPS):
        frames.append(frame)
        if (started := started_action(runner)) is action:
            break
        if started:
            lead_up.add(started.name)
        if refusal := own_refusal(runner, action):
            raise RefusedError(refusal, frames[-2])
    else:
        raise ParkourError(f"{action.name} never starts here. Try another size or approach.")
    entry, plan = len(frames) - 2, runner.state.mode.fitted
    while fixture.during and fixture.goal and len(frames) < entry + _MOST_STEPS:
        if (fixture.goal - frames[-1].position).dot(fixture.facing) <= 0.0:
            break
        frames.append(runner.step(fixture.during))
        if frames[-1].velocity.length < NEGLIGIBLE and len(frames) > entry + _LEAD_IN_STEPS:
            raise ParkourError(f"{action.name} does not get through here. Raise the opening.")
    while not runner.state.is_settled and len(frames) < entry + _MOST_STEPS:
        frames.append(runner.step(Inputs()))
    frames += [runner.step(Inputs()) for _ in range(_SETTLING_STEPS)]
    played = runner.context.character
    return PreviewRun(played, action, level.world, tuple(frames), entry, plan, frozenset(lead_up))


def runner_on(level: PreviewLevel, character: Character, actions: Sequence[Action]) -> Runner:
    """At the level's start, with only these actions and those that they may end in."""
    fixture = level.fixture
    character = _with_only(character, actions, fixture)
    runner = Runner(character, level.world, fixture.start, fixture.facing, level.network)
    if fixture.hangs and (refusal := runner.hang_at(0)):
        raise RefusedError(refusal, runner.frame)
    return runner


def approach(runner: Runner, fixture: Fixture, steps: int) -> Iterator[Frame]:
    """Plays the fixture's lead-in, and then its cue."""
    character = runner.context.character
    for step in range(steps):
        is_due = step >= _LEAD_IN_STEPS and _is_at_the_mark(runner.frame, character, fixture)
        yield runner.step(fixture.cue if is_due else fixture.lead_in)


def started_action(runner: Runner) -> Action | None:
    """The one that began in the last step."""
    return runner.state.started.action if runner.state.started else None


def own_refusal(runner: Runner, action: Action) -> Refusal | None:
    """What the action's move said in the last step, if it refused."""
    move = runner.context.moves[action.trigger]
    return runner.frame.refusal if move.starts_from & _OWN_REFUSALS else None


def _with_only(character: Character, actions: Sequence[Action], fixture: Fixture) -> Character:
    """And with the controls that the fixtures' inputs assume."""
    usual = {
        "camera_mode": CameraMode.FIXED.name,
        "shift_runs": False,
        "jump_dodges": False,
        "acceleration": 0.0,
        "edge_guard": True,
        "auto_drop_height": 0.0,
    }
    settings = replace(character.settings, **{**usual, **fixture.settings})
    followers = {move.id for move in character.moves.values() if move.follows_others}
    followers -= {action.trigger for action in actions}
    others = (each for each in character.actions if each.trigger in followers)
    return replace(character, settings=settings, actions=(*actions, *others))


def _is_at_the_mark(frame: Frame, character: Character, fixture: Fixture) -> bool:
    lead = frame.velocity.dot(fixture.facing) * character.settings.scan_lead
    return fixture.mark is None or (fixture.mark - frame.position).dot(fixture.facing) <= lead
