"""The second half of the step: from a mode's request to a pose."""

from ...animation.blend import Transition
from ...animation.humanoid import LIMBS
from ...animation.level_solid import LevelSolid
from ...animation.pins import LimbSolver
from ...animation.pose import Figure, Pose
from ...geometry import ZERO, Placement, yaw_rotation
from ..context import CharacterContext
from ..inputs import STEP
from ..mode import AIR, Feet, Pinning, PoseRequest
from ..state import State
from .footwork import Footwork
from .free_poses import Strafe, clear_of_level
from .speed_limiter import JointSpeedLimiter


class Poser:
    def __init__(self, context: CharacterContext) -> None:
        self._context, self._skeleton = context, context.character.skeleton
        self._level = LevelSolid(context.world.trees, Placement(ZERO, 0.0), context.settings.size)
        self._motion: object = None
        self._clock = 0.0  # seconds since the motion began
        self._transition: Transition | None = None
        self._solver = LimbSolver(self._level, ())
        self._strafe, self._fall_speed = Strafe(), 0.0
        self._footwork: Footwork | None = None
        self._hugs = False  # it lasts until the pose that hugged the level has blended away
        self._limiter = JointSpeedLimiter(self._skeleton)
        self._shown: tuple[Pose, Pose] | None = None  # in the last two steps

    def pose(self, state: State, request: PoseRequest) -> Pose:
        """Relative to the state's position and yaw."""
        self._clock += STEP
        if state.carried is not None:  # what is remembered in world space moves with the base
            self._limiter.carry(state.carried)
            if self._footwork:
                self._footwork.carry(state.carried)
        if request.motion != self._motion:
            self._switch(request)
        played = request.pose_at(self._clock)
        pose = played = self._strafe.twisted(played, state) if request.strafes else played
        if self._transition and not self._transition.done:
            pose = self._transition.advance(STEP, played)
        if self._context.settings.use_ik:
            pose = self._with_ik(pose, played, state, request)
            pinned = [LIMBS[contact.limb] for contact in request.contacts]
            pose = self._limiter.applied(pose, state, pinned)
        self._shown = (self._shown[1] if self._shown else pose, pose)
        return pose

    def _switch(self, request: PoseRequest) -> None:
        if self._shown:
            self._transition, self._clock = Transition(*self._shown, STEP, request.blend_time), 0.0
        self._motion = request.motion
        self._solver = LimbSolver(
            self._level, tuple(request.pinning.pins) if request.pinning else ()
        )

    def _with_ik(self, pose: Pose, played: Pose, state: State, request: PoseRequest) -> Pose:
        if request.feet is not Feet.FREE:
            # A clip that plants both feet absorbs the landing itself.
            planted = played if request.feet is Feet.PLANTED else None
            impact = 0.0 if planted else self._fall_speed
            self._footwork = self._footwork or Footwork(self._context, state, impact)
            pose = self._footwork.adapt(pose, state, planted)
            is_blending = self._transition is not None and not self._transition.done
            self._hugs = request.hugs or (self._hugs and is_blending)
            return self._solved(pose, state, request) if self._hugs else pose
        self._footwork, self._hugs = None, self._hugs or request.hugs
        self._fall_speed = max(0.0, -state.velocity.z) if state.name == AIR else 0.0
        return self._solved(pose, state, request)

    def _solved(self, pose: Pose, state: State, request: PoseRequest) -> Pose:
        """With its limbs on their pins, and out of the level."""
        if request.pinning is None:
            pose = clear_of_level(self._context, state, pose)
        free = Pinning(self._level, (), state.position, state.yaw)
        self._solver.solid, pins, root, yaw, time, is_live = request.pinning or free
        if is_live:
            self._solver.use(tuple(pins))
        turn = yaw_rotation(yaw)
        figure = Figure(self._skeleton, pose.placed(root, turn))
        self._solver.solve(figure, self._clock if time is None else time, yaw, STEP)
        back = turn.conjugated()
        return figure.pose().placed(back @ -root, back)
