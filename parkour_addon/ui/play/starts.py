"""Other places to start than where the character stands. Starting there never moves it."""

from typing import NamedTuple

from bpy.types import Object, RegionView3D
from mathutils import Vector

from ...core.errors import ParkourError
from ...core.geometry import DOWN, FORWARD, flat
from ...scene.data.access import current_scene
from ...scene.run.simulation import Simulation
from ..common.viewport import Ray


class Start(NamedTuple):
    position: Vector
    facing: Vector  # 2D


# By scene and character. Their numbers outlast undo and renaming, and change with the file.
_last_stops: dict[tuple[int, int], Start] = {}


def remember_stop(scene_uid: int, rig_uid: int, stop: Start) -> None:
    _last_stops[scene_uid, rig_uid] = stop


def last_stop(rig: Object) -> Start | None:
    return _last_stops.get((current_scene().session_uid, rig.session_uid))


def start_along(rig: Object, ray: Ray, view: RegionView3D) -> Start:
    """On the ground that the ray meets, facing the way that the view does."""
    with Simulation(rig, interactive=True) as simulation:
        ground = simulation.pick_ground(*ray)
    if ground is None:
        raise ParkourError("There is no walkable ground under the mouse. Point at a floor")
    ahead = flat(view.view_rotation @ DOWN)
    if ahead.length < 0.1:  # From straight above, ahead is up the screen.
        ahead = flat(view.view_rotation @ FORWARD)
    return Start(ground, ahead.normalized().to_2d())
