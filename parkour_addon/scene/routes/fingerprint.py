"""A short digest of all that a route depends on, to tell when one is out of date."""

import hashlib
from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix
from numpy.typing import NDArray

from ...core.moves import ABOUT
from ..data.access import current_scene, current_view_layer
from ..data.curves import all_curves, key_choices
from ..data.parkour_action import content_of
from ..data.properties import listed_actions, object_properties
from ..data.swings import is_swing, is_swing_track
from ..data.units import metres_per_unit
from ..features.occurrences import point_groups
from ..features.properties import climb_properties, is_freed
from ..features.rails import stored_rail
from ..level.collision_rules import can_move, movers_of
from ..level.evaluation import read_array, read_triangles
from ..level.reading import Level

MOVEMENT_SETTINGS = [name for name, about in ABOUT.items() if about.group != "Camera"]

_TRANSFORM = ("location", "rotation_euler", "rotation_quaternion", "scale")
_KEY_POINTS = ("co", "handle_left", "handle_right")
_PLACES = 4  # decimals: saving and loading must not change a digest


def fingerprint(rig: bpy.types.Object) -> str:
    """Of the level, the climb network and the character's rules, but not of where the rig stands.

    It is the same after saving and loading. It reads each mesh and changes nothing, so it suits a
    button or a timer, and not a panel's draw.
    """
    scene, view_layer = current_scene(), current_view_layer()
    view_layer.update()
    parts = sorted(_colliders(scene, view_layer)) + sorted(_points(scene, view_layer))
    parts += [repr((metres_per_unit(scene), *_character(rig)))]
    return digest("\n".join(parts).encode())


def digest(data: bytes | str) -> str:
    whole = data.encode() if isinstance(data, str) else data
    return hashlib.blake2b(whole, digest_size=12).hexdigest()


def _rounded(values: Any) -> bytes:
    return (np.round(np.asarray(values, dtype=np.float64), _PLACES) + 0.0).tobytes()


def _colliders(scene: bpy.types.Scene, view_layer: bpy.types.ViewLayer) -> Iterator[str]:
    level = Level(scene, view_layer, exact=False)
    shapes = {part.shape.digest: part.shape for part in level.parts}
    digests = {key: _shape(each.vertices, each.triangles) for key, each in shapes.items()}
    for part in level.parts:
        place = motion_digest(part.owner) if part.motion else digest(_rounded(part.matrix))
        if (hull := part.source) in level.hulls:
            # A hidden one was read without its modifiers, and a moving one's place is its owner's.
            modifiers = [list(_settings(modifier)) for modifier in hull.modifiers]
            place += f" {modifiers} {motion_digest(hull) if part.motion else ''}"
        yield f"{digests[part.shape.digest]} {place} {part.tags}"
    yield from filter(None, map(hidden_digest, level.unread_members()))


def hidden_digest(hidden: bpy.types.Object) -> str:
    """Of its stored mesh, since evaluating it would change the file. Empty if it has no shape."""
    if not (
        isinstance(hidden.data, bpy.types.Mesh)
        or hidden.instance_collection
        or hidden.type in ("CURVE", "FONT", "SURFACE")
    ):
        return ""
    mesh = _shape(*read_triangles(hidden.data)) if isinstance(hidden.data, bpy.types.Mesh) else ""
    stored = object_properties(hidden)
    modifiers = [list(_settings(modifier)) for modifier in hidden.modifiers]
    place = digest(_rounded(hidden.matrix_world) + _rounded(hidden.matrix_basis))
    return f"{mesh} {place} {stored.collide} {stored.tag} {modifiers}"


def keys_digest(action: bpy.types.Action) -> str:
    """Of all that gives its curves their values."""
    parts, linear = [], key_choices("interpolation")["LINEAR"]
    for curve in all_curves(action):
        keys = curve.keyframe_points
        about = (curve.data_path, curve.array_index, curve.mute, curve.extrapolation)
        parts.append(repr((about, len(curve.modifiers))).encode())
        kinds = read_array(keys, "interpolation", np.int32)
        points = _KEY_POINTS[:1] if (kinds == linear).all() else _KEY_POINTS  # lines use no handles
        parts += [kinds.tobytes(), *(read_array(keys, n, np.float32, 2).tobytes() for n in points)]
    return digest(b"".join(parts))


def motion_digest(owner: bpy.types.Object) -> str:
    """What moves an animated object, and not where it is, which changes with the frame."""
    parts: list[object] = [current_scene().frame_start]
    for each in movers_of(owner):
        animation, keyed = each.animation_data, set()
        action = animation and animation.action
        for curve in all_curves(action) if action and not is_swing(action) else ():
            keyed.add((curve.data_path, curve.array_index))
            parts += [curve.mute, _rounded([key.co[:] for key in curve.keyframe_points])]
        keyed |= {(d.data_path, d.array_index) for d in (animation.drivers if animation else ())}
        if all(map(is_swing_track, animation.nla_tracks if animation else ())):
            for path in _TRANSFORM:
                values = enumerate(getattr(each, path))
                parts.append(_rounded([v for index, v in values if (path, index) not in keyed]))
    return digest(repr(parts).encode())


def _shape(vertices: NDArray[np.float32], triangles: NDArray[np.int32]) -> str:
    return digest(_rounded(vertices) + str(len(triangles)).encode())


def _points(scene: bpy.types.Scene, view_layer: bpy.types.ViewLayer) -> Iterator[str]:
    for group in point_groups(scene, view_layer):
        for empty, matrix in group.points:
            stored = climb_properties(empty)
            links = [
                (_where(link.target), link.kind, link.two_way, link.own_direction)
                for link in stored.links
            ]
            place = motion_digest(empty) if can_move(empty) else digest(_rounded(matrix))
            yield f"{place} {stored.mount} {links}" + " freed" * is_freed(empty)
        for curve, matrix in group.rails:
            movers = [each for each in (curve, *group.instancers) if can_move(each)]
            rail = stored_rail(curve, 1.0, Matrix.Identity(4) if movers else matrix)
            shape = _rounded(rail.line) + _rounded((*rail.normal, rail.radius, rail.width))
            motions = [motion_digest(each) for each in (curve, *group.instancers) if movers]
            yield f"{rail.kind} {digest(shape)} {motions} {rail.fault is None}"


def _where(target: bpy.types.Object | None) -> str:
    return "" if target is None else digest(_rounded(target.location))


def _character(rig: bpy.types.Object) -> Iterator[object]:
    stored = object_properties(rig)
    yield stored.size, stored.camera_mode  # type: ignore[attr-defined]
    yield [getattr(stored, name) for name in MOVEMENT_SETTINGS]
    for action in listed_actions(rig):
        # An Action prints as its name, and never as its address.
        yield action.name, repr(content_of(action))


def _settings(modifier: Any) -> Iterator[object]:
    for field in modifier.bl_rna.properties:
        if not field.is_readonly and field.identifier not in ("show_expanded", "is_active"):
            value = getattr(modifier, field.identifier)
            if getattr(field, "is_array", False):
                yield _rounded(value)
            else:
                yield sorted(value) if isinstance(value, set) else getattr(value, "name", value)
