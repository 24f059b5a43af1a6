"""Keeps the character from running off deep drops."""

from collections.abc import Iterable, Sequence

from mathutils import Vector

from ..collision.edges import Edge
from ..geometry import ANGLE_SLACK, ZERO, angle_between
from .settings import Settings

_BRAKING_SECONDS = 0.05  # the speed towards an edge never covers the room left in less time
_PARALLEL = 1e-6  # m/s: less than this towards an edge is along it
_ARRIVED = 0.1  # of the capsule's skin: with less room than this, the body has stopped


def steer(settings: Settings, edges: Sequence[Edge], facing: Vector, wanted: Vector) -> Vector:
    """The wanted velocity: unchanged, turned along the deepest edge, or none while turning."""
    ahead = [edge for edge in edges if wanted.dot(edge.normal) > _PARALLEL]
    if not ahead:
        return wanted
    if angle_between(facing, wanted) > settings.edge_turn_angle:
        return ZERO
    if any(
        angle_between(wanted, edge.normal) < settings.edge_stop_angle - ANGLE_SLACK
        for edge in ahead
    ):
        return wanted
    normal = ahead[0].normal
    return (wanted - normal * wanted.dot(normal)).normalized() * wanted.length


def brake(settings: Settings, edges: Iterable[Edge], position: Vector, velocity: Vector) -> Vector:
    """Slows the approach to each edge, so that the body stops with both feet on the ground."""
    for edge in edges:
        outward = velocity.dot(edge.normal)
        room = edge.distance_from(position) - settings.capsule_radius
        allowed = room / _BRAKING_SECONDS if room > settings.capsule_skin * _ARRIVED else 0.0
        if outward <= allowed:
            continue
        if angle_between(velocity, edge.normal) < settings.edge_stop_angle:
            velocity = velocity * (allowed / outward)
        else:
            velocity = velocity - edge.normal * (outward - allowed)
    return velocity
