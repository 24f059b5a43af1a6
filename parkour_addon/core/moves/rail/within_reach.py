"""The part of a reach that depends on where the body really was when it began."""

from mathutils import Vector

from ...animation.mass import centre_of_mass
from ...animation.pins import Pin
from ...animation.pose import Figure
from ...geometry import ZERO, ease, yaw_rotation
from ...sim.context import CharacterContext
from ...sim.mode import LastShown, PoseLayer, PoseRequest
from ...sim.state import State
from ...sim.strokes import closing, place_on

# Each is for an arm, and for a leg.
_MASS = (0.03, 0.1)  # about the share of the body that goes with the hand or the foot
_LONGEST = (0.96, 0.97)  # of its length: any straighter, it would snap back as it lets go
_STANDING = 0.995  # the same, for a leg on the ground, whose pin has a yaw


class WithinReach(PoseLayer):
    """Brings the centre of mass onto the path, and keeps each limb from straining for a hold."""

    def __init__(
        self,
        context: CharacterContext,
        origin: State,
        phases: tuple[float, float, float, float],
        centre: Vector,
        body: LastShown,
    ) -> None:
        """`centre` is from the position, as the goal has it."""
        self._skeleton, self._before = context.character.skeleton, body.figure.pose()
        self._gaps = closing(body.centre - centre, body.velocity - origin.velocity, *phases)

    def applied(self, state: State, request: PoseRequest, clock: float) -> PoseRequest:
        pinning = request.pinning
        assert pinning is not None and pinning.time is not None and request.centre is not None
        time, centre = pinning.time, request.centre + place_on(self._gaps, pinning.time)
        pose = request.pose_at(clock).placed(ZERO, yaw_rotation(state.yaw))
        pose = self._before.mixed(pose, ease(min(1.0, clock / request.blend_time)))
        figure = Figure(self._skeleton, pose)
        figure.shift(centre - state.position - centre_of_mass(figure))
        for pin in (pin for pin in pinning.pins if pin.holds(time)):
            # A limb that is drawn to its hold moves the rest of the body the other way.
            figure.shift((figure.contact_point(pin.limb) - pin.point) * _MASS[pin.limb.is_leg])
        lacks = [(pin, _lack(figure, pin)) for pin in pinning.pins]
        pins = [pin._replace(point=pin.point + lack) for pin, lack in lacks]
        loose = {pin.limb.name for pin, lack in lacks if pin.holds(time) and lack is not ZERO}
        return request._replace(
            pinning=pinning._replace(pins=pins),
            contacts=tuple(each for each in request.contacts if each.limb not in loose),
            centre=centre,
        )


def _lack(figure: Figure, pin: Pin) -> Vector:
    """From a pin that is too far, to the nearest spot that its limb gets to without locking."""
    limb, skeleton = pin.limb, figure.skeleton
    end = pin.point - (pin.rotation or figure.rotations[limb.end]) @ skeleton.contact_offset(limb)
    way = figure.positions[limb.upper] - end
    share = _STANDING if limb.is_leg and pin.yaw is not None else _LONGEST[limb.is_leg]
    lack = way.length - skeleton.limb_length(limb) * share
    return way.normalized() * lack if lack > 0.0 else ZERO
