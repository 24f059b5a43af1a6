"""Keeps a character's takes in the .blend."""

from typing import Any

import bpy

from ...core.errors import ParkourError
from ...core.sim.settings import Unit
from ..data import fields
from ..data.access import current_scene, frame_or_start, free_name
from ..data.guards import LAST_FRAME
from ..data.lists import nearest_index, row_at
from ..data.route_properties import StoredRoute
from ..rig.characters import require_character
from ..routes.fingerprint import digest
from ..routes.saved import read_route, stored_route
from ..run.take import TAKE_VERSION, Take, require_known_version, require_take
from .packing import pack, unpack

_RECORDING_NAME = ".Parkour Take"  # the dot hides it from Blender's menus
_BYTES = "parkour_take"
_PLACES = 3  # decimals


class KeptTake(fields.Declared, bpy.types.PropertyGroup):
    """A row of the list. The frames are in a data-block of their own, which is never changed.

    On the rig itself, Blender would copy them with every pose, and export them as extras.
    """

    format_version: int = fields.format_version()
    name: str = fields.text("Name", "The take's name, which its bakes are given too")
    route_id: str = fields.text("Route", "The id of the route that it runs; empty if it was played")
    duration: float = fields.number("Duration", "How long the take lasts", 0.0, 0.0, 1e6, Unit.TIME)
    path_key: str = fields.hidden_text(
        "Path", "A digest of where it goes, for those that follow it"
    )
    start_frame: int = fields.whole_number(
        "Start Frame", "Where a played take begins; -1 for the scene's Start", -1, -1, LAST_FRAME
    )
    recording: bpy.types.Text | None = fields.pointer(
        bpy.types.Text,
        "Recording",
        "The data-block that holds the take's inputs and frames",
        override={"LIBRARY_OVERRIDABLE"},
    )


class CharacterTakes(fields.Declared, bpy.types.PropertyGroup):
    takes: Any = fields.rows(
        KeptTake,
        "Takes",
        "The runs that this character has played, or been routed along",
        override=fields.NAMED_ROWS,
    )
    active_index: int = fields.list_index("Active Take")


def character_takes(rig: bpy.types.Object) -> CharacterTakes:
    return rig.parkour_takes  # type: ignore[attr-defined, no-any-return]


def keep_take(rig: bpy.types.Object, take: Take, name: str, route_id: str = "") -> KeptTake:
    """Lists a take and selects it. A route has one take, which keeps its name when replaced."""
    require_character(rig)
    if rig.library is not None:
        raise ParkourError(
            f"{rig.name} is linked from another file, so its takes would not be saved. "
            "Make a library override of it, or make it local."
        )
    listed = character_takes(rig)
    if kept := take_of_route(rig, route_id):
        replace_take(kept, take)
        listed.active_index = listed.takes[:].index(kept)
        return kept
    recording, name = _new_recording(take), free_name(name.strip() or "Take", listed.takes)
    added: KeptTake = listed.takes.add()
    added.name, added.route_id = name, route_id
    _fill(added, take, recording)
    listed.active_index = len(listed.takes) - 1
    return added


def read_take(kept: KeptTake) -> Take:
    require_known_version(kept.format_version)
    recording: Any = kept.recording
    packed = recording.get(_BYTES) if recording else None
    if not isinstance(packed, bytes):
        raise ParkourError(
            f'The recording of "{kept.name}" is missing from this file. Delete the take, or open '
            "an earlier save."
        )
    return unpack(packed)


def replace_take(kept: KeptTake, take: Take) -> None:
    require_known_version(kept.format_version)
    earlier = kept.recording
    _fill(kept, take, _new_recording(take))
    _discard(earlier)


def delete_take(rig: bpy.types.Object, index: int) -> None:
    listed = character_takes(rig)
    recording = listed.takes[index].recording
    try:
        listed.takes.remove(index)
    except TypeError as error:
        raise ParkourError(
            f"This take belongs to the file that {rig.name} is linked from. Delete it there."
        ) from error
    _discard(recording)
    listed.active_index = nearest_index(listed.takes, listed.active_index)


def active_take(rig: bpy.types.Object) -> KeptTake | None:
    listed = character_takes(rig)
    return row_at(listed.takes, listed.active_index)


def take_of_route(rig: bpy.types.Object, route_id: str) -> KeptTake | None:
    takes = (each for each in character_takes(rig).takes if not is_newer(each))
    return next((each for each in takes if route_id and each.route_id == route_id), None)


def route_of_take(kept: KeptTake) -> StoredRoute | None:
    """None if it was played, or its route has been deleted."""
    return stored_route(current_scene(), kept.route_id) if kept.route_id else None


def start_frame_of(kept: KeptTake) -> int | None:
    """That of its route, or of the take that it took over from. None is the scene's Start."""
    if stored := route_of_take(kept):
        return read_route(current_scene(), stored).start_frame
    return kept.start_frame if kept.start_frame >= 0 else None


def first_frame(kept: KeptTake) -> int:
    return frame_or_start(current_scene(), start_frame_of(kept))


def is_newer(kept: KeptTake) -> bool:
    return kept.format_version > TAKE_VERSION


def _new_recording(take: Take) -> bpy.types.Text:
    require_take(take)
    packed = pack(take)
    recording = bpy.data.texts.new(_RECORDING_NAME)
    recording.use_fake_user = False  # so that it goes when its character does
    recording[_BYTES] = packed
    return recording


def _fill(kept: KeptTake, take: Take, recording: bpy.types.Text) -> None:
    kept.format_version, kept.duration, kept.recording = TAKE_VERSION, take.duration, recording
    kept.path_key = digest(repr([frame.position.to_tuple(_PLACES) for frame in take.frames]))


def _discard(recording: bpy.types.Text | None) -> None:
    """A duplicated character shares its recordings."""
    if recording is not None and recording.library is None and recording.users == 0:
        bpy.data.texts.remove(recording)
