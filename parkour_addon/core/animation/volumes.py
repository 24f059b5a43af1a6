"""The room that a body takes up, where its skin is bulkier than the mannequin's."""

from typing import NamedTuple

from mathutils import Vector


class BoneSphere(NamedTuple):
    joint: int  # that carries it
    centre: Vector  # from the joint, in the axes of the T-pose; frozen, so that it can be a key
    radius: float


Spheres = tuple[BoneSphere, ...]


class Volumes(NamedTuple):
    """In metres. A part that is empty, or 0, is as on the mannequin."""

    trunk: Spheres = ()  # with the shoulders, and the thighs where they are part of the belly
    head: Spheres = ()
    # For each of `humanoid.LIMBS`: the arm or the shin, and then the hand or the foot.
    limbs: tuple[Spheres, ...] = ((),) * 4
    ends: tuple[Spheres, ...] = ((),) * 4
    knee: float = 0.0  # radius
    elbow: float = 0.0
    palm: float = 0.0  # from the wrist's line down to the palm
    knuckles: float = 0.0  # from the wrist, along a hand that has measured fingers
    long_hand: float = 0.0  # from the wrist to the fingertips
    fuller_trunk: Spheres = ()  # the mannequin's few spheres, grown round a trunk that is not bulky

    @property
    def is_bulky(self) -> bool:
        """Whether the head or the trunk needs more room than the moves were made with."""
        return bool(self.trunk or self.head)

    def measures(self) -> list[float]:
        parts = (self.trunk, self.head, self.fuller_trunk, *self.limbs, *self.ends)
        spheres = (s for part in parts for s in part)
        numbers = (value for s in spheres for value in (s.joint, *s.centre[:], s.radius))
        return [self.knee, self.elbow, self.palm, self.knuckles, self.long_hand, *numbers]


USUAL_VOLUMES = Volumes()
