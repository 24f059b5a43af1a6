"""Fits a pose made on flat ground to stairs, slopes and walls."""

from mathutils import Quaternion, Vector

from ..geometry import DOWN, UP, at_height, clamp, decay, flat, lerp, progress, yaw_rotation
from ..motion import humanoid, ik
from ..motion.flesh import sole_points
from ..motion.humanoid import FEET, HIPS, LIMBS, Limb
from ..motion.pose import Figure
from .character import Body
from .inputs import STEP
from .state import Grounded, State

_FOOT_SECONDS = 0.1
_HIPS_SECONDS = 0.25
_RIDE_GAIN, _RIDE_RATE_GAIN = 0.3, 0.05


class Footwork:
    """Lasts for one stay on the ground. Figures are in character space."""

    def __init__(self, body: Body, state: State, impact: float = 0.0) -> None:
        """`impact` is the speed of the fall that ended here, which the knees give way to."""
        self._body = body
        is_soft = isinstance(state.mode, Grounded) and not state.mode.landing
        self._ride, self._ride_rate = state.position.z, -impact * STEP * is_soft
        self._dip = 0.0
        self._lifts = [0.0, 0.0]
        self._tilts = [Quaternion(), Quaternion()]

    def adapt(self, figure: Figure, state: State, planted: Figure | None = None) -> None:
        """With `planted`, the feet go where that figure has them and not where a blend does."""
        size = self._body.settings.size
        source = planted or figure
        ankles = [source.positions[foot.end] for foot in FEET]
        rotations = [source.rotations[foot.end] for foot in FEET]
        lowest = [min(point.z for point in sole_points(source, foot)) for foot in FEET]
        for index, foot in enumerate(FEET):
            lift, tilt = self._ground_under(source, foot, state)
            keep = decay(STEP, _FOOT_SECONDS)
            self._lifts[index] = lerp(lift, self._lifts[index], keep)
            self._tilts[index] = tilt.slerp(self._tilts[index], keep)

        standing = progress(state.velocity.length, self._body.settings.run_speed, 0.0)
        dip = min(0.0, *self._lifts) * lerp(0.4, 1.0, standing)
        self._dip = lerp(dip, self._dip, decay(STEP, _HIPS_SECONDS))
        figure.shift(UP * (self._dip + self._ride_offset(state.position.z)))

        for index, foot in enumerate(FEET):
            sole = rotations[index] @ figure.skeleton.contact_offset(foot)
            point = ankles[index] + sole
            grounded = progress(point.z, 0.2 * size, 0.0)
            tilt = Quaternion().slerp(self._tilts[index], grounded)
            point.z += max(0.0, -lowest[index]) + self._lifts[index]
            target = point - tilt @ sole
            if (target - figure.positions[foot.end]).length > 1e-4 or planted:
                ik.turn_end(figure, foot, tilt @ rotations[index])
                ik.reach(figure, foot, target)
        for limb in LIMBS.values():
            self._keep_off_walls(figure, limb, state)

    def _ride_offset(self, height: float) -> float:
        """Follows the ground's height and its rate, so steps are smoothed but slopes do not lag."""
        predicted = self._ride + self._ride_rate
        self._ride_rate += _RIDE_RATE_GAIN * (height - predicted)
        limit = self._body.settings.step_height * 0.9
        self._ride = clamp(lerp(predicted, height, _RIDE_GAIN), height - limit, height + limit)
        return self._ride - height

    def _ground_under(self, figure: Figure, foot: Limb, state: State) -> tuple[float, Quaternion]:
        capsule, turn = self._body.capsule, yaw_rotation(state.yaw)
        reach = capsule.step_height + capsule.tolerance
        ball = flat(figure.contact_point(foot))
        heel = flat(figure.positions[foot.end])
        best: tuple[float, Quaternion] | None = None
        for spot in (ball, heel):
            above = state.position + turn @ spot + UP * reach
            hit = capsule.world.ray(above, DOWN, reach * 2.5)
            if hit and capsule.can_stand_on(hit.normal):
                normal = turn.conjugated() @ hit.normal
                lift = hit.point.z - state.position.z + (spot - ball).dot(normal) / normal.z
                if best is None or lift > best[0] + 1e-3:
                    best = lift, UP.rotation_difference(normal)
        return best or (0.0, Quaternion())

    def _keep_off_walls(self, figure: Figure, limb: Limb, state: State) -> None:
        """A stride or an arm's swing reaches beyond the capsule."""
        capsule, turn = self._body.capsule, yaw_rotation(state.yaw)
        tip = figure.contact_point(limb)
        height = max(tip.z, capsule.step_height + capsule.tolerance * 2)
        start = at_height(figure.positions[HIPS], height)
        outward: Vector = at_height(tip, height) - start
        length = outward.length + humanoid.TOE_LENGTH * self._body.settings.size
        if length < capsule.radius:
            return
        outward.normalize()
        hit = capsule.world.ray(state.position + turn @ start, turn @ outward, length)
        if (
            hit
            and abs(hit.normal.z) < 0.3
            and (not limb.is_leg or hit.distance < capsule.radius * 2)
        ):
            ik.reach(figure, limb, figure.positions[limb.end] - outward * (length - hit.distance))
