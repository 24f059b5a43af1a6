"""The second half of the step: from a state to a pose."""

from collections.abc import Container

from mathutils import Matrix

from ...animation.blend import Transition
from ...animation.clip import Clip
from ...animation.humanoid import Limb
from ...animation.level_solid import LevelSolid
from ...animation.pins import LimbSolver
from ...animation.pose import Figure, Pose
from ...features.hang import Hang
from ...geometry import ZERO, Placement, yaw_rotation
from ...moves.hang.pose import (
    hang_pins,
    holds_of,
    open_hands,
    placement_of,
    resting_pose,
    with_feet_free,
)
from ..actions import Action
from ..context import CharacterContext
from ..inputs import STEP
from ..plan import Hanging, Plan
from ..state import Acting, Airborne, Dodging, Grounded, State
from .footwork import Footwork
from .free_poses import Strafe, clear_of_level, dodging_pose, on_the_spot
from .speed_limiter import JointSpeedLimiter

_Motion = Plan | Action | Hang | str
_GAIT, _FALL, _LAND = "gait", "fall", "land"
_BLEND_SECONDS = {_GAIT: 0.2, _FALL: 0.3, _LAND: 0.1}
_SAG_SECONDS = 0.45  # a body sinks slowly into a hang
_STRIDE_IN_AIR_SECONDS = 0.15  # a short drop does not break the stride


class Poser:
    def __init__(self, body: CharacterContext, state: State) -> None:
        self._body = body
        self._gaits, self._skeleton = body.character.gaits, body.character.skeleton
        self._motion = _motion_of(state)
        self._clock = 0.0
        self._transition: Transition | None = None
        self._solver = self._solver_for(self._motion)
        self._strafe, self._impact = Strafe(), 0.0
        self._footwork: Footwork | None = None
        self._restraint = JointSpeedLimiter(self._skeleton)
        self._shown: tuple[Pose, Pose] | None = None

    def pose(self, state: State) -> Pose:
        """Relative to the state's position and yaw."""
        self._clock += STEP
        if state.carried is not None:
            self._ride(state, state.carried)
        if (motion := _motion_of(state)) is not self._motion:
            self._switch(motion, state)
        pose = played = self._played(state)
        if self._transition and not self._transition.done:
            pose = self._transition.advance(STEP, played)
        if self._body.settings.use_ik:
            pose = self._with_ik(pose, played, state)
            pose = self._restraint.applied(pose, state, _pinned_limbs(state))
        self._shown = (self._shown[1] if self._shown else pose, pose)
        return pose

    def _ride(self, state: State, carried: Matrix) -> None:
        """Moves what is remembered in world space along with the platform."""
        if self._footwork:
            self._footwork.carry(carried)
        self._restraint.carry(carried)
        if isinstance(self._motion, Hang) and isinstance(state.mode, Hanging):
            self._motion = state.mode.hang
        if isinstance(self._motion, Hang | Plan):
            self._solver.solid = self._solver_for(self._motion).solid

    def _switch(self, motion: _Motion, state: State) -> None:
        if isinstance(motion, str):
            seconds = _BLEND_SECONDS[motion]
        else:
            seconds = _SAG_SECONDS if isinstance(motion, Hang) else motion.blend_time
        if self._shown:
            self._transition = Transition(*self._shown, STEP, seconds)
        self._motion, self._clock = motion, 0.0
        self._solver = self._solver_for(motion)

    def _solver_for(self, motion: _Motion) -> LimbSolver:
        world, size = self._body.world, self._body.settings.size
        if isinstance(motion, Hang):
            return LimbSolver(
                LevelSolid(world.trees, placement_of(motion), size), hang_pins(motion)
            )
        if isinstance(motion, Plan):
            solid = motion.stage or LevelSolid(world.trees, motion.anchor.placement(world), size)
            return LimbSolver(solid, motion.pins)
        return LimbSolver(LevelSolid(world.trees, Placement(ZERO, 0.0), size), ())

    def _played(self, state: State) -> Pose:
        gaits, mode = self._gaits, state.mode
        if isinstance(mode, Acting):
            moment = mode.plan.path.at(mode.time)
            hips = yaw_rotation(-moment.yaw) @ (moment.hips - moment.root)
            pose = mode.plan.clip.sample(moment.clip_time)._replace(hips=hips)
            pose = with_feet_free(pose, gaits["HANG_FREE"].poses[0], self._skeleton, moment.freedom)
            return open_hands(pose, mode.plan.has_lip)
        if isinstance(mode, Hanging):
            clip = gaits["HANG_FREE"] if mode.hang.freedom else gaits["HANG_BRACED"]
            pose = resting_pose(clip, self._skeleton, mode.hang, self._clock)
            return pose._replace(hips=pose.hips - placement_of(mode.hang).to_stage(state.position))
        if isinstance(mode, Dodging):
            return dodging_pose(self._body, state, mode)
        if isinstance(mode, Airborne) and mode.clip:
            pose = on_the_spot(mode.clip, self._clock, rises=False)
            return pose.mirrored() if mode.mirrored else pose
        if self._motion is _FALL:
            return gaits["FALL"].sample(self._clock % gaits["FALL"].duration)
        if self._motion is _LAND:
            share = self._clock / max(self._body.settings.landing_time, STEP)
            return gaits["LAND"].sample(share * gaits["LAND"].duration)
        phase, pace = state.stride
        pose = self._body.character.locomotion.pose(pace, phase, self._clock)
        return self._strafe.twisted(pose, state)

    def _with_ik(self, pose: Pose, played: Pose, state: State) -> Pose:
        if isinstance(state.mode, Grounded):
            self._footwork = self._footwork or Footwork(self._body, state, self._impact)
            return self._footwork.adapt(pose, state, played if self._motion is _LAND else None)
        self._footwork = None
        self._impact = max(0.0, -state.velocity.z) if isinstance(state.mode, Airborne) else 0.0
        if isinstance(state.mode, Airborne | Dodging):
            pose = clear_of_level(self._body, state, pose)
        root, yaw, time = state.position, state.yaw, self._clock
        if isinstance(state.mode, Acting):
            moment = state.mode.plan.path.at(state.mode.time)
            root, yaw, time = moment.root, moment.yaw, state.mode.time
        elif isinstance(state.mode, Hanging):
            root, yaw = placement_of(state.mode.hang).to_stage(state.position), 0.0
        turn = yaw_rotation(yaw)
        figure = Figure(self._skeleton, pose.placed(root, turn))
        self._solver.solve(figure, time, yaw, STEP)
        back = turn.conjugated()
        return figure.pose().placed(back @ -root, back)


def _pinned_limbs(state: State) -> Container[Limb]:
    if isinstance(state.mode, Acting):
        return [pin.limb for pin in state.mode.held_pins]
    return holds_of(state.mode.hang) if isinstance(state.mode, Hanging) else ()


def _motion_of(state: State) -> _Motion:
    match state.mode:
        case Acting(plan=plan):
            return plan
        case Hanging(hang=hang):
            return hang
        case Dodging(action=action):
            return action
        case Airborne(take_off=Action() as action, clip=Clip()):
            return action
        case Airborne(time=time, can_jump=ran_off) if not ran_off or time > _STRIDE_IN_AIR_SECONDS:
            return _FALL
        case Grounded(landing=True):
            return _LAND
    return _GAIT
