"""A route's own NLA strip, which is baked again in its place until the user edits it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy

from ...core.errors import ParkourError
from ..data import curves
from ..data.access import current_scene
from ..data.rollback import change, remember
from ..data.route_properties import StoredRoute
from ..routes.fingerprint import digest, keys_digest
from ..routes.results import parsed
from ..routes.saved import read_route
from ..run.take import Take
from .bake import bake
from .layering import FIRST_FRAME, HOLDS

# Custom properties of the strip's Action.
_ROUTE, _AS_BAKED, _MADE_FROM = "parkour_route", "parkour_as_baked", "parkour_made_from"


def own_strip(rig: bpy.types.Object, stored: StoredRoute) -> Any:
    return next((s for _, s in _own_strips(rig, stored) if _AS_BAKED in s.action), None)


def is_edited(rig: bpy.types.Object, stored: StoredRoute) -> bool:
    strip = own_strip(rig, stored)
    return strip is not None and strip.action[_AS_BAKED] != _digest_of(strip)


def is_current(rig: bpy.types.Object, stored: StoredRoute) -> bool:
    """Whether the strip shows the route as it was last solved."""
    strip = own_strip(rig, stored)
    return strip is not None and strip.action.get(_MADE_FROM) == _source(stored)


def is_hidden(rig: bpy.types.Object, stored: StoredRoute) -> bool:
    """Whether a later bake of the same frames plays in the strip's place."""
    if (strip := own_strip(rig, stored)) is None:
        return False
    animation: Any = rig.animation_data
    first = animation.action and animation.action.get(FIRST_FRAME)
    return bool(strip.mute or first == strip.action[FIRST_FRAME])


def animation_before(rig: bpy.types.Object, stored: StoredRoute, frame: int) -> list[str]:
    """Digests of the Actions that bring the character to that frame, pushed down or not."""
    tracks, own = _tracks(rig), next((track for track, _ in _own_strips(rig, stored)), None)
    under = tracks[: tracks.index(own)] if own else tracks
    strips = (s for track in under if not track.mute for s in track.strips if not s.mute)
    playing = [(s.action, s.frame_start - s.action_frame_start, s.scale, s.repeat) for s in strips]
    if own is None and rig.animation_data:
        playing.append((rig.animation_data.action, 0.0, 1.0, 1.0))
    return [
        digest(repr((keys_digest(action), shift, *timing)))
        for action, shift, *timing in playing
        if action and action.get(FIRST_FRAME) != frame and HOLDS not in action
        if action.frame_range[0] + shift <= frame
    ]


def release_strip(rig: bpy.types.Object, stored: StoredRoute) -> None:
    """The strip becomes the user's, and is muted to make way for a new one."""
    for _, strip in list(_own_strips(rig, stored)):
        strip.mute = True
        del strip.action[_ROUTE]


def refresh_strip(rig: bpy.types.Object, stored: StoredRoute, take: Take) -> None:
    """The layers that the user has put over the strip stay over it."""
    if is_edited(rig, stored):
        raise ParkourError(
            f"The strip of {stored.name} has been edited, so it is left as it is. Press New Strip "
            "to go on without those edits, which are kept in a muted strip."
        )
    if rig.animation_data and rig.animation_data.use_tweak_mode:
        raise ParkourError(f"{rig.name} is in Tweak Mode. Leave it, with Tab in the NLA editor.")
    scene, old = current_scene(), list(_own_strips(rig, stored))
    first = read_route(scene, stored).start_frame
    known = set(_tracks(rig))
    with without_own_strip(rig, stored):
        action = bake(
            rig, take, name=stored.name, start_frame=first, strip=True, blend=stored.blend
        )
    added = [track for track in _tracks(rig) if track not in known]
    for strip in (strip for track in added for strip in track.strips):
        if strip.action.get(FIRST_FRAME) == action[FIRST_FRAME]:
            strip.action[_ROUTE] = stored.uid
    if old:
        _replace(rig, old, added)
    for track, strip in _own_strips(rig, stored):  # the old ones had these names until now
        strip.action.name = stored.name if strip.action == action else f"{stored.name} After"
        strip.name, track.name = strip.action.name, stored.name
    strip = next(strip for _, strip in _own_strips(rig, stored) if strip.action == action)
    action[_AS_BAKED], action[_MADE_FROM] = _digest_of(strip), _source(stored)
    scene.frame_end = max(scene.frame_end, round(strip.frame_end))


@contextmanager
def without_own_strip(rig: bpy.types.Object, stored: StoredRoute) -> Iterator[None]:
    """The rig plays only what lies under the route's strip, if it has one."""
    with ExitStack() as undo:
        if own := [track for track, _ in _own_strips(rig, stored)]:
            animation: Any = rig.animation_data
            for track in _tracks(rig)[_tracks(rig).index(own[0]) :]:
                change(track, "mute", True, undo)
                for strip in track.strips:  # a bake mutes those that it takes the place of
                    change(strip, "mute", True, undo)
            remember(
                animation, undo, "action_blend_type", "action_influence", "action_extrapolation"
            )
            curves.assign_undoably(animation, None, undo)
        yield


def _replace(rig: Any, old: list[tuple[Any, Any]], added: list[Any]) -> None:
    """Blender cannot move a track, so each new one is made again where the old strip was."""
    tracks = rig.animation_data.nla_tracks
    place, is_muted = old[0][0], old[0][0].mute
    for track in added:
        name, place = track.name, tracks.new(prev=place)
        for strip in track.strips:
            moved = place.strips.new(strip.name, round(strip.frame_start), strip.action)
            curves.assign(moved, strip.action)
            moved.extrapolation = strip.extrapolation
        tracks.remove(track)
        place.name, place.mute = name, is_muted
    homes, actions = {track for track, _ in old}, {strip.action for _, strip in old}
    for track, strip in old:
        track.strips.remove(strip)
    for track in (each for each in homes if not each.strips):
        tracks.remove(track)
    bpy.data.batch_remove([action for action in actions if not action.users])


def _tracks(rig: bpy.types.Object) -> list[Any]:
    return list(rig.animation_data.nla_tracks) if rig.animation_data else []


def _own_strips(rig: bpy.types.Object, stored: StoredRoute) -> Iterator[tuple[Any, Any]]:
    """With their tracks: the run, and the strip that holds its last pose."""
    for track in _tracks(rig):
        for strip in track.strips:
            if strip.action and strip.action.get(_ROUTE) == stored.uid:
                yield track, strip


def _digest_of(strip: Any) -> str:
    timing = (strip.frame_start, strip.frame_end, strip.scale, strip.repeat, strip.use_reverse)
    mixing = (strip.blend_type, strip.blend_in, strip.blend_out, len(strip.modifiers))
    return digest(repr((keys_digest(strip.action), timing, mixing, strip.use_animated_influence)))


def _source(stored: StoredRoute) -> str:
    result = parsed(stored.result)
    return digest(repr((result and result._replace(notes=""), stored.blend)))
