"""Where a body's mass is."""

from mathutils import Vector

from .humanoid import FEET, HANDS, HEAD, HIPS, NECK, ROLES
from .pose import Figure

# A segment's share of the mass, its two joints, and how far from the first its centre lies.
_SEGMENTS = (
    (0.5, HIPS, NECK, 0.5),
    (0.08, HEAD, HEAD, 0.0),
    *((0.1, leg.upper, leg.lower, 0.5) for leg in FEET),
    *((0.045, leg.lower, leg.end, 0.5) for leg in FEET),
    *((0.015, leg.end, leg.end, 0.0) for leg in FEET),
    *((0.028, arm.upper, arm.lower, 0.5) for arm in HANDS),
    *((0.022, arm.lower, arm.end, 2 / 3) for arm in HANDS),
)


def _joint_shares() -> tuple[tuple[int, float], ...]:
    shares = [0.0] * len(ROLES)
    for share, first, second, along in _SEGMENTS:
        shares[first] += share * (1.0 - along)
        shares[second] += share * along
    return tuple((joint, share) for joint, share in enumerate(shares) if share)


_SHARES = _joint_shares()


def centre_of_mass(figure: Figure) -> Vector:
    """In the figure's own space."""
    centre, positions = Vector(), figure.positions
    for joint, share in _SHARES:
        centre += positions[joint] * share
    return centre
