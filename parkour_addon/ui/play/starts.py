"""Other places to start than where the character stands. Starting there never moves it."""

from bpy.types import Object, RegionView3D

from ...core.errors import ParkourError
from ...core.geometry import DOWN, FORWARD, flat
from ...scene.data.access import current_scene
from ...scene.data.caches import caches
from ...scene.run.simulation import Simulation, StartPlace
from ..common.viewport import Ray

_FROM_ABOVE = 0.1  # the sine of the angle within which a view counts as looking straight down


class LastStops(dict[tuple[int, int], StartPlace]):
    """By the session_uid of the scene and of the character, which outlast undo and renaming."""


def last_stop(rig: Object) -> StartPlace | None:
    return caches.of(LastStops).get((current_scene().session_uid, rig.session_uid))


def start_along(rig: Object, ray: Ray, view: RegionView3D) -> StartPlace:
    """On the ground that the ray meets, facing the way that the view does."""
    with Simulation(rig, interactive=True) as simulation:
        ground = simulation.pick_ground(*ray)
    if ground is None:
        raise ParkourError("There is no walkable ground under the mouse. Point at a floor")
    ahead = flat(view.view_rotation @ DOWN)
    if ahead.length < _FROM_ABOVE:  # Then ahead is up the screen.
        ahead = flat(view.view_rotation @ FORWARD)
    return StartPlace(ground, ahead.normalized().to_2d())
