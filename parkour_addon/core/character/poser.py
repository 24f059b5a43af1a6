"""The second half of the step: from a state to a pose."""

from ..geometry import decay, flat, lerp, yaw_rotation
from ..motion.blend import Transition, rate_limited
from ..motion.pins import LimbSolver
from ..motion.pose import Figure, Pose
from .character import Body
from .footwork import Footwork
from .inputs import STEP
from .plan import Plan
from .state import Acting, Airborne, Grounded, State

_GAIT, _FALL, _LAND = "gait", "fall", "land"
_BLEND_SECONDS = {_GAIT: 0.2, _FALL: 0.3, _LAND: 0.1}
_PACE_SECONDS = 0.15
_STRIDE_IN_AIR_SECONDS = 0.15  # a short drop does not break the stride


class Poser:
    def __init__(self, body: Body, state: State) -> None:
        self._body = body
        self._gaits, self._skeleton = body.character.gaits, body.character.skeleton
        self._motion = _motion_of(state)
        self._clock = self._phase = self._pace = 0.0
        self._transition: Transition | None = None
        self._solver: LimbSolver | None = None
        self._footwork: Footwork | None = None
        self._shown: tuple[Pose, Pose] | None = None

    def pose(self, state: State) -> Pose:
        """Relative to the state's position and yaw."""
        self._clock += STEP
        if (motion := _motion_of(state)) is not self._motion:
            self._switch(motion, state)
        pose = played = self._played(state)
        if self._transition and not self._transition.done:
            pose = self._transition.advance(STEP, played)
        if self._body.settings.use_ik:
            pose = self._with_ik(pose, played, state)
            if self._shown:
                pose = rate_limited(self._shown[1], pose, STEP, _pinned_joints(state))
        self._shown = (self._shown[1] if self._shown else pose, pose)
        return pose

    def _switch(self, motion: Plan | str, state: State) -> None:
        seconds = motion.blend_time if isinstance(motion, Plan) else _BLEND_SECONDS[motion]
        if self._shown:
            self._transition = Transition(*self._shown, STEP, seconds)
        if motion is _GAIT:
            self._pace = flat(state.velocity).length
            if isinstance(self._motion, Plan) and (plant := self._motion.clip.final_step):
                self._phase = self._gaits.phase_on(plant.limb, self._pace)
        self._solver = LimbSolver(motion.stage, motion.pins) if isinstance(motion, Plan) else None
        self._motion, self._clock = motion, 0.0

    def _played(self, state: State) -> Pose:
        gaits = self._gaits
        if isinstance(state.mode, Acting):
            moment = state.mode.plan.path.at(state.mode.time)
            hips = yaw_rotation(-moment.yaw) @ (moment.hips - moment.root)
            return state.mode.plan.clip.sample(moment.clip_time)._replace(hips=hips)
        if self._motion is _FALL:
            return gaits.fall.sample(self._clock % gaits.fall.duration)
        if self._motion is _LAND:
            share = self._clock / max(self._body.settings.landing_time, STEP)
            return gaits.land.sample(share * gaits.land.duration)
        self._pace = lerp(flat(state.velocity).length, self._pace, decay(STEP, _PACE_SECONDS))
        self._phase = (self._phase + gaits.cycles_per_second(self._pace) * STEP) % 1.0
        return gaits.pose(self._pace, self._phase, self._clock)

    def _with_ik(self, pose: Pose, played: Pose, state: State) -> Pose:
        if isinstance(state.mode, Grounded):
            self._footwork = self._footwork or Footwork(self._body, state)
            figure = Figure(self._skeleton, pose)
            planted = Figure(self._skeleton, played) if self._motion is _LAND else None
            self._footwork.adapt(figure, state, planted)
            return figure.pose()
        self._footwork = None
        if not (isinstance(state.mode, Acting) and self._solver):
            return pose
        moment = state.mode.plan.path.at(state.mode.time)
        turn = yaw_rotation(moment.yaw)
        figure = Figure(self._skeleton, pose.placed(moment.root, turn))
        self._solver.solve(figure, state.mode.time, STEP)
        back = turn.conjugated()
        return figure.pose().placed(back @ -moment.root, back)


def _pinned_joints(state: State) -> set[int]:
    pins = state.mode.held_pins if isinstance(state.mode, Acting) else ()
    return {joint for pin in pins for joint in range(pin.limb.upper, pin.limb.end + 1)}


def _motion_of(state: State) -> Plan | str:
    match state.mode:
        case Acting(plan=plan):
            return plan
        case Airborne(time=time, jumped=jumped) if jumped or time > _STRIDE_IN_AIR_SECONDS:
            return _FALL
        case Grounded(landing=True):
            return _LAND
    return _GAIT
