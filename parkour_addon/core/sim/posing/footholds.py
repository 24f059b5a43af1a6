"""Plants hands and feet on the ground while the capsule carries the body over it."""

from dataclasses import dataclass, field

from mathutils import Quaternion, Vector

from ...animation import ik
from ...animation.humanoid import Limb
from ...animation.limb_colliders import sole_points
from ...animation.mass import centre_of_mass
from ...animation.pins import Pin
from ...animation.pose import Figure, Pose
from ...geometry import FORWARD, UP, ZERO, at_height, ease, flat, progress, yaw_rotation
from ..context import CharacterContext
from ..frame import Contact
from ..inputs import STEP
from ..mode import LastShown, Pinning, PoseRequest
from ..state import State

# Lengths are in metres and speeds in m/s, for a character of size 1.
_DOWN = 0.04  # a palm or sole this near to the ground is on it
# Of its length, for a leg and an arm: a straighter limb lets go, or its joint would snap straight.
_STRETCH = {True: 0.975, False: 0.92}
_READY_ARM = 0.8  # of its length: a straighter arm would have to fold too fast to take a fall
_FOLDED_ARM = 0.4  # of its length: the shoulder would whip round a hand that is nearer
_STRAIN = 0.3  # a limb that is held further than this from its pose lets go
_TOUCHING, _EARLY_SECONDS = 0.012, 0.06
_SLACK = 0.008
_FLESH = 0.03  # round a heel, a toe or a palm
_LIFT = 2.0  # the speed at which a limb rises from its spot, until it is clear
_CLEAR = 0.04
_MISSED = 0.11  # the height of a foot that was not down for its turn, so that its toes do not drag
_COMING_SECONDS, _GOING_SECONDS = 0.12, 0.16


@dataclass
class Foothold:
    limb: Limb
    start: float
    end: float
    reach: Vector | None = None  # from the centre of mass as it arrives; None leaves it to the pose
    is_missed: bool = False
    has_landed: bool = False
    longest: float = 0.0  # a leg that stood straighter than others may hold can stay that straight
    spot: Vector | None = None  # in world space, once the limb is down
    tilt: Quaternion = field(default_factory=Quaternion)
    strain: Vector = field(default_factory=Vector)  # from where the pose has it, as it lets go


def _toes_up(figure: Figure, hold: Foothold) -> None:
    """A foot that stands on its ball has its toes along the ground, whatever a blend has."""
    if hold.limb.is_leg:
        toes = figure.rotations[hold.limb.end + 1]
        if (way := toes @ FORWARD).z < 0.0:
            figure.rotations[hold.limb.end + 1] = way.rotation_difference(flat(way)) @ toes


def _rocked(figure: Figure, limb: Limb) -> float:
    """A foot with its toes up stands on its heel, and has its ball this far off the ground."""
    if not limb.is_leg:
        return 0.0
    heel, ball, _ = sole_points(figure, limb)
    return max(0.0, float(ball.z - heel.z))


class Footholds:
    """A spot is chosen only as its limb arrives, since the capsule may turn or be stopped."""

    def __init__(self, context: CharacterContext) -> None:
        self._context, self._size = context, context.settings.size
        self._holds: list[Foothold] = []

    def add(self, hold: Foothold) -> None:
        self._holds.append(hold)

    def keep(self, hold: Foothold, state: State, body: LastShown) -> bool:
        """Plants a limb where it is, if it is on the ground or gets there in this step."""
        point = state.position - body.travel + body.figure.contact_point(hold.limb)
        near = _DOWN * self._size - min(0.0, body.travel.z)
        ground = self._ground(state, point)
        if ground is None or point.z - ground[0].z > near:
            return False
        hold.start, (hold.spot, hold.tilt) = 0.0, ground
        hold.has_landed = "land" in state.events
        joints, limb = body.figure.positions, hold.limb
        hold.longest = (joints[limb.end] - joints[limb.upper]).length + _SLACK * self._size
        if state.carried is not None:  # `planted` is still to carry it in this step
            hold.spot = state.carried.inverted_safe() @ hold.spot
        self.add(hold)
        return True

    def miss(self, hold: Foothold) -> None:
        """Keeps a limb off the ground for a plant that it is too late for."""
        hold.start, hold.is_missed = 0.0, True
        self.add(hold)

    def planted(
        self, state: State, request: PoseRequest, pose: Pose, time: float, source: Figure
    ) -> tuple[Pose, PoseRequest]:
        """`pose` is blended. `source` has the limbs at their right heights over a flat floor."""
        self._holds = [hold for hold in self._holds if time < hold.end + _GOING_SECONDS]
        near = [hold for hold in self._holds if time > hold.start - _COMING_SECONDS]
        if not near or request.centre is None:
            return pose, request
        turn = yaw_rotation(state.yaw)
        figure = Figure(self._context.character.skeleton, pose.placed(ZERO, turn))
        figure.shift(request.centre - state.position - centre_of_mass(figure))
        pins, contacts = [], []
        for hold in near:
            if hold.spot is None:
                self._come(hold, state, time, figure, source, request.centre)
            elif state.carried is not None:
                hold.spot = state.carried @ hold.spot
            if hold.spot is not None and self._holds_on(hold, state, time, figure):
                _toes_up(figure, hold)
                spot = hold.spot + UP * _rocked(figure, hold.limb)
                pin = Pin(hold.limb, 0.0, time, spot - state.position, hold.tilt)
                if hold.has_landed:  # the heel drops at once, and spares the knee
                    pin = pin._replace(rotation=hold.tilt @ turn @ source.rotations[hold.limb.end])
                pins.append(pin)
                contacts.append(Contact(hold.limb.name, spot))
        pose = figure.pose().placed(ZERO, turn.conjugated())
        if not pins:
            return pose, request
        pinning = Pinning(pins, ZERO, state.yaw, time, is_live=True)
        return pose, request._replace(pinning=pinning, contacts=tuple(contacts))

    def _come(
        self,
        hold: Foothold,
        state: State,
        time: float,
        figure: Figure,
        source: Figure,
        centre: Vector,
    ) -> None:
        """Brings the limb to the ground, and plants it once it can reach that."""
        own = state.position + figure.contact_point(hold.limb)
        share = progress(time, max(0.0, hold.start - _COMING_SECONDS), hold.start)
        share *= 1.0 - progress(time, hold.end, hold.end + _GOING_SECONDS)
        over = own if hold.reach is None else centre + yaw_rotation(state.yaw) @ hold.reach
        over = over + self._off_the_wall(state, over, figure, hold.limb)
        if (ground := self._ground(state, over)) is None:
            return
        if hold.is_missed:
            rise = max(0.0, ground[0].z + min(_MISSED, _LIFT * time) * self._size - own.z)
            self._move(hold.limb, UP * (rise * share), figure)
            return
        is_early = own.z - ground[0].z < _TOUCHING * self._size  # and would skid if it waited
        is_due = hold.start - (_EARLY_SECONDS if is_early else STEP / 2) < time <= hold.end
        limb, shift = hold.limb, ground[0] - own
        span = figure.positions[limb.end] + shift - figure.positions[limb.upper]
        is_bent = span.length < figure.skeleton.limb_length(limb) * _READY_ARM
        is_ready = limb.is_leg or (is_bent and -shift.z < _DOWN * self._size)
        shift.z += _rocked(figure, limb) * is_due
        if is_due and is_ready and not self._excess(limb, shift, figure).length:
            (hold.spot, hold.tilt), hold.strain = ground, shift
            return
        shift = (shift + UP * max(0.0, source.contact_point(limb).z)) * share
        if not limb.is_leg:  # a hand lets the ground come to it
            shift.z = max(shift.z, 0.0)
        self._move(limb, shift, figure)
        if limb.is_leg:  # toes cannot bend all the way in the step in which they touch
            ik.level_toes(figure, limb, share)

    def _holds_on(self, hold: Foothold, state: State, time: float, figure: Figure) -> bool:
        """If it does not, the limb goes back to its pose."""
        assert hold.spot is not None
        own = state.position + figure.contact_point(hold.limb)
        if time < hold.end + STEP / 2:
            strain = hold.spot + UP * _rocked(figure, hold.limb) - own
            is_far = flat(strain).length > max(_STRAIN * self._size, hold.strain.length)
            span = figure.positions[hold.limb.end] + strain - figure.positions[hold.limb.upper]
            is_short = span.length > hold.longest and self._excess(hold.limb, strain, figure).length
            is_folded = (
                not hold.limb.is_leg
                and span.length < _FOLDED_ARM * figure.skeleton.limb_length(hold.limb)
            )
            if not (is_far or is_short or is_folded):
                hold.strain = strain
                return True
            hold.end = time - STEP
        since = time - hold.end
        shift = hold.strain * (1.0 - ease(progress(since, 0.0, _GOING_SECONDS)))
        clear = hold.spot.z + min(_CLEAR, _LIFT * since) * self._size
        shift.z = max(shift.z, clear - own.z)
        self._move(hold.limb, shift, figure)
        return False

    def _excess(self, limb: Limb, shift: Vector, figure: Figure) -> Vector:
        """The part of a shift that would stretch the limb too far."""
        span = figure.positions[limb.end] - figure.positions[limb.upper]
        longest = figure.skeleton.limb_length(limb) * _STRETCH[limb.is_leg]
        return (span + shift).normalized() * max(
            0.0, (span + shift).length - max(longest, span.length)
        )

    def _move(self, limb: Limb, shift: Vector, figure: Figure) -> None:
        shift = shift - self._excess(limb, shift, figure)
        ik.reach(figure, limb, figure.positions[limb.end] + shift)

    def _off_the_wall(self, state: State, point: Vector, figure: Figure, limb: Limb) -> Vector:
        """How far a spot has to move for the whole foot or hand to be short of a wall."""
        capsule, shift = self._context.capsule, ZERO
        start, own = state.position + UP * (capsule.step_height / 2), figure.contact_point(limb)
        heel, _, tip = sole_points(figure, limb) if limb.is_leg else (own, own, own)
        for end in (heel, tip):
            way = flat(point + shift + end - own - start)
            way += way.normalized() * (_FLESH * self._size)
            hit = capsule.world.ray(start, way.normalized(), way.length)
            if hit and not capsule.can_stand_on(hit.normal):
                shift = shift + flat(hit.normal) * (hit.point - start - way).dot(hit.normal)
        return shift

    def _ground(self, state: State, point: Vector) -> tuple[Vector, Quaternion] | None:
        capsule = self._context.capsule
        above = at_height(point, state.position.z + capsule.step_height)
        hit = capsule.walkable_ground(above, capsule.step_height + capsule.height / 2)
        return hit and (hit.point, UP.rotation_difference(hit.normal))
