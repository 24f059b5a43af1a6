"""The second half of the step: from a mode's request to a pose."""

from collections.abc import Iterable
from functools import partial

from mathutils import Vector

from ...animation.blend import Transition
from ...animation.bulk_clearance import FORESIGHT, Outlook
from ...animation.clearance import Clearance
from ...animation.humanoid import FEET, HIPS, LIMBS, Limb
from ...animation.level_solid import LevelSolid
from ...animation.mass import centre_of_mass
from ...animation.pins import LimbSolver
from ...animation.pose import Figure, Pose
from ...collision.protocol import Collider
from ...geometry import UP, ZERO, Placement, flat, yaw_rotation
from ..context import CharacterContext
from ..frame import Contact
from ..inputs import STEP
from ..mode import Feet, Pinning, PoseLayer, PoseRequest
from ..state import State
from .footwork import Footwork
from .free_poses import Strafe
from .gaze import Gaze
from .inertia import Inertia, shift_body
from .speed_limiter import JointSpeedLimiter

_LETS_GO = 0.8  # of a counterweight that is no longer needed stays for the next step
_MOST_MADE_UP = 0.012  # metres at size 1
_ON_ITS_HOLD = 0.01  # metres at size 1
_CLIMBING = 0.1  # m/s at size 1, up or down
_UNMOVED = 5e-4  # metres: less is not worth solving the limbs again
_CLEAR_OF_A_ROPE = 0.4  # seconds after letting go
_UNPINNED = Pinning((), ZERO)


class Poser:
    def __init__(self, context: CharacterContext) -> None:
        self._context, self._skeleton = context, context.character.skeleton
        self.contacts: tuple[Contact, ...] = ()  # of the last pose; a layer may have changed them
        self._motion: object = None
        self._clock = 0.0  # seconds since the motion began
        self._transition: Transition | None = None
        self._clearance = Clearance(self._skeleton, STEP)
        self._solver = LimbSolver(self._clearance, ())
        self._frame = _UNPINNED  # in which the clearance sees the level
        self._last_unseen: Collider | None = None
        self._strafe, self._gaze = Strafe(), Gaze(self._skeleton)
        self._layer: PoseLayer | None = None
        self._footwork: Footwork | None = None
        self._limiter = JointSpeedLimiter(self._skeleton)
        self._inertia = Inertia(self._skeleton)
        self._counterweight = ZERO  # how far the hips have moved to make up for what IK moved
        self._shown: tuple[Pose, Pose] | None = None  # in the last two steps
        self._blended: tuple[Pose, Pose] | None = None  # the same, before IK

    def pose(self, state: State, request: PoseRequest) -> Pose:
        """Relative to the state's position and yaw."""
        self._clock += STEP
        if state.carried is not None:  # what is remembered in world space moves with the base
            self._limiter.carry(state.carried)
            self._inertia.carry(state.carried)
            if self._footwork:
                self._footwork.carry(state.carried)
        if request.motion != self._motion:
            request = self._switch(state, request)
        elif self._layer:
            request = self._layered(state, request)
        played, self.contacts = request.pose_at(self._clock), request.contacts
        played = self._strafe.twisted(played, state) if request.strafes else played
        pose = played = self._gaze.aimed(played, state, state.is_on_foot)
        if self._transition and not self._transition.done:
            pose = self._transition.advance(STEP, played)
        self._blended = (self._blended[1] if self._blended else pose, pose)
        if not self._context.settings.use_ik:
            pose = pose._replace(hips=pose.hips + self._off_centre(pose, played, state, request))
        else:
            if self._layer:
                pose, request = self._layer.planted(state, request, pose)
            pose = self._with_ik(pose, played, state, request)
            # A limb that cannot get to its spot in time is not planted yet.
            late = [
                c.limb for c in request.contacts if self._limiter.would_snap(LIMBS[c.limb], pose)
            ]
            pinned = [LIMBS[c.limb] for c in request.contacts if c.limb not in late]
            if late:
                self.contacts = tuple(c for c in self.contacts if c.limb not in late)
            wanted, pose = pose, self._limiter.applied(pose, state, pinned, self._mended)
            if request.feet is Feet.STRIDING and pose.rotations != wanted.rotations:
                # A leg that lags takes its mass with it, so the body goes a little the other way.
                miss = flat(self._centre(wanted) - self._centre(pose))
                pose = pose._replace(hips=pose.hips + miss)
            is_bulky = self._skeleton.volumes.is_bulky
            if is_bulky and state.mode.contact and pose.rotations != wanted.rotations:
                pose = self._on_its_boots(pose)
            if is_bulky and request.feet is Feet.FREE:
                self._let_feet_go(pose, state)
        shown = self._clearance.unbowed(pose, self._blended[1])
        self._shown = (self._shown[1] if self._shown else shown, shown)
        self._inertia.show(shown, state)
        return pose

    def _on_its_boots(self, pose: Pose) -> Pose:
        """A short leg cannot fold as fast as the body comes down, so it holds the body up."""
        placed = pose.placed(self._frame.root, yaw_rotation(self._frame.yaw))
        lift = self._clearance.sunk(Figure(self._skeleton, placed))
        return pose._replace(hips=pose.hips + UP * lift)

    def _let_feet_go(self, pose: Pose, state: State) -> None:
        """A belly or a big boot can keep a foot from its hold. It is then not a contact."""
        figure = Figure(self._skeleton, pose.placed(state.position, yaw_rotation(state.yaw)))
        self.contacts = tuple(
            contact
            for contact in self.contacts
            if not (limb := LIMBS[contact.limb]).is_leg
            or (figure.contact_point(limb) - contact[1]).length < _ON_ITS_HOLD * self._skeleton.size
        )

    def _off_centre(
        self,
        pose: Pose,
        played: Pose,
        state: State,
        request: PoseRequest,
        adapted: Figure | None = None,
    ) -> Vector:
        """How far the centre of mass of a blended pose, once `adapted`, is from its place."""
        if pose is played and request.centre is None and self._inertia.is_at_rest:
            return ZERO
        turn, centre = yaw_rotation(state.yaw), self._centre(pose)
        if adapted and request.feet is Feet.PLANTED:  # its legs are not where the blend has them
            centre = centre_of_mass(adapted)
        if request.centre is None:
            wanted = centre if pose is played else self._centre(played)
        else:
            wanted = turn.conjugated() @ (request.centre - state.position)
        if self._inertia.is_at_rest:
            return wanted - centre
        own = wanted + centre_of_mass(adapted) - centre if adapted else wanted
        return wanted - centre + turn.conjugated() @ self._inertia.gap(turn @ own, state)

    def _centre(self, pose: Pose) -> Vector:
        return centre_of_mass(Figure(self._skeleton, pose))

    def _layered(self, state: State, request: PoseRequest) -> PoseRequest:
        layered = self._layer.applied(state, request, self._clock) if self._layer else None
        if layered is None:
            self._layer = None
        return layered or request

    def _switch(self, state: State, request: PoseRequest) -> PoseRequest:
        self._clock = 0.0 if self._shown else self._clock
        old, opening = self._layer, partial(request.pose_at, 0.0)
        make = request.layer or (old.followed_by(state, request) if old else None)
        self._layer = make(self._inertia.last_shown(state, opening)) if make else None
        request = self._layered(state, request)
        # Footwork carries on from one gait to the next, so its share must not be blended in too.
        strides_on = self._footwork and self._footwork.is_striding and request.feet is Feet.STRIDING
        self._blended = self._blended if strides_on else self._shown
        if self._blended:
            self._transition = Transition(*self._blended, STEP, request.blend_time)
        self._motion, self._counterweight = request.motion, ZERO
        if self._layer and self._layer is not old:  # it starts from the body as it was shown
            self._inertia.rest()
        else:
            self._inertia.switch(request.course)
        if not strides_on:
            self._clearance.forget()
        self._solver.use(tuple(request.pinning.pins) if request.pinning else ())
        return request

    def _with_ik(self, pose: Pose, played: Pose, state: State, request: PoseRequest) -> Pose:
        if request.feet is not Feet.FREE:
            planted = played if request.feet is Feet.PLANTED else None
            self._footwork = self._footwork or Footwork(self._context, state)
            if planted or request.centre is not None:
                figure = self._footwork.adapt(pose, state, planted)
                shift = self._off_centre(pose, played, state, request, figure)
                if shift.length > _UNMOVED:
                    shift_body(figure, shift, FEET, on_foot=True)
            else:
                figure = self._footwork.stride(pose, state, self._inertia.hand_over)
                self._inertia.rest()
            self._look_round(figure, state, _UNPINNED)
            self._clear_on_foot(figure, state)
            return figure.pose()
        self._footwork = None
        pose = pose._replace(hips=pose.hips + self._off_centre(pose, played, state, request))
        return self._solved(pose, state, request)

    def _clear_on_foot(self, figure: Figure, state: State) -> None:
        """On stairs a shin has to go round each step, and the hips make up for its mass."""
        ground = state.mode.contact.normal if state.mode.contact else UP
        is_climbing = abs(state.stride.climb) > _CLIMBING * self._skeleton.size
        before = centre_of_mass(figure) - figure.positions[HIPS] if is_climbing else None
        self._clearance.clear_on_foot(figure, yaw_rotation(-state.yaw) @ ground)
        if before is not None:
            miss = before - centre_of_mass(figure) + figure.positions[HIPS]
            # More would be a jolt of the hips, where a leg is thrown over a very high step.
            miss.length = min(miss.length, _MOST_MADE_UP * self._skeleton.size)
            if miss.length > _UNMOVED:
                shift_body(figure, miss, FEET, on_foot=True)

    def _solved(self, pose: Pose, state: State, request: PoseRequest) -> Pose:
        """With its limbs on their pins, and out of the level."""
        pins, root, yaw, time, is_live, _ = pinning = request.pinning or _UNPINNED
        if is_live or request.pinning is None:
            self._solver.use(tuple(pins))
        turn = yaw_rotation(yaw)
        figure = Figure(self._skeleton, pose.placed(root, turn))
        self._look_round(figure, state, pinning)
        if pinning is _UNPINNED and self._clearance.is_idle(figure):
            return pose
        centre = centre_of_mass(figure)
        figure.shift(counterweight := self._counterweight)
        time = self._clock if time is None else time
        pushed = self._clearance.clear_trunk(figure, self._solver.wrists(figure, time, yaw))
        centre += pushed
        ends = [figure.positions[limb.end] for limb in LIMBS.values()]
        pinned = [contact.limb for contact in request.contacts]
        self._solver.solve(figure, time, yaw, pinned)
        # A bulky body that leans on the level is held by it, and would only be pushed back in.
        leans = pushed is not ZERO and self._skeleton.volumes.is_bulky
        # Limbs have mass, so where IK moves one, the body moves a little the other way.
        if (miss := centre - centre_of_mass(figure)).length > _UNMOVED and not leans:
            held = [
                limb
                for limb, end in zip(LIMBS.values(), ends, strict=True)
                if limb.name in pinned or (figure.positions[limb.end] - end).length > _UNMOVED
            ]
            shift_body(figure, miss, held)
        self._counterweight = figure.positions[HIPS] - (root + turn @ pose.hips + pushed)
        if leans:
            self._counterweight = counterweight * _LETS_GO
        back = turn.conjugated()
        return figure.pose().placed(back @ -root, back)

    def _mended(self, pose: Pose, limbs: Iterable[Limb]) -> Pose:
        """With these limbs out of the level again."""
        root, turn = self._frame.root, yaw_rotation(self._frame.yaw)
        figure, back = Figure(self._skeleton, pose.placed(root, turn)), turn.conjugated()
        for limb in limbs:
            self._clearance.mend(figure, limb)
        return figure.pose().placed(back @ -root, back)

    def _look_round(self, figure: Figure, state: State, pinning: Pinning) -> None:
        """Shows the clearance the level, in the frame that the figure is in."""
        context, yaw, self._frame = self._context, state.yaw - pinning.yaw, pinning
        frame = Placement(state.position - yaw_rotation(yaw) @ pinning.root, yaw)
        solid = LevelSolid(context.world.trees, frame, context.settings.size, self._unseen(pinning))
        # Only the capsule is sure to be in the open, unless the move has fitted its own path.
        centre = self._clearance.spine_of(figure)
        if pinning is _UNPINNED or state.mode.contact:
            capsule = context.capsules[state.mode.stance]
            centre = UP * min(max(centre.z, capsule.radius), capsule.height - capsule.radius)
        self._clearance.begin(solid, centre)
        if self._skeleton.volumes.is_bulky:
            outlook = self._outlook(state, frame, centre)
            if outlook and outlook.solid and self._footwork and self._blended:
                # The ground is different ahead, so the feet are not yet fitted to it.
                figure = Figure(self._skeleton, self._blended[1])
            self._clearance.foresee(figure, yaw, outlook)

    def _unseen(self, pinning: Pinning) -> Collider | None:
        """A rope that was let go of is still inside the body, until that has flown clear."""
        if pinning.unseen or self._clock > _CLEAR_OF_A_ROPE:
            self._last_unseen = pinning.unseen
        return self._last_unseen

    def _outlook(self, state: State, frame: Placement, centre: Vector) -> Outlook | None:
        """Walks the capsule on at its present velocity. `centre` is on its axis, in `frame`."""
        if not (contact := state.mode.contact):
            return None
        context, velocity = self._context, flat(state.velocity)
        world, capsule = context.world.trees, context.capsules[state.mode.stance]
        travel, way = velocity * FORESIGHT, velocity.normalized()
        clear = Outlook(state.position, velocity, state.position + travel, way, None)
        trunk = frame.to_world(centre)
        # Walking the capsule is slow, and open ground needs none of it.
        if not travel.length or not (
            world.ray(trunk, way, travel.length)
            or world.nearest(trunk + travel, self._clearance.trunk_reach)
        ):
            return clear
        ahead, there, _ = capsule.walk(contact, travel)
        if there is None:
            return clear
        way = (capsule.walk(there, way * capsule.radius).position - ahead) / capsule.radius
        moved = Placement(frame.origin + ahead - state.position, frame.yaw)
        solid = LevelSolid(world, moved, context.settings.size)
        solid.start_at(centre)
        return Outlook(state.position, velocity, ahead, way, solid)
