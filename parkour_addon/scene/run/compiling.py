"""Reads a character, its level and the climb network once, for a run, a route or a check."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import bpy

from ...core.collision.capsule import Capsule
from ...core.collision.protocol import World
from ...core.features.rails import RailKind
from ...core.geometry import Placement
from ...core.progress import Steps, between, finished
from ...core.sim.context import Character
from ...core.sim.plan import anchored
from ..characters.compiling import CompiledCharacter, character_steps
from ..data.access import current_scene, current_view_layer
from ..data.fields import is_newer, version_notices
from ..data.guards import LAST_FRAME, whole_number
from ..data.properties import object_properties
from ..features.reading import SceneNetwork, carrier_steps, network_steps, rules_in
from ..features.stale_points import usable_steps
from ..features.stored_points import StoredPoints, stored_point_steps
from ..level.doubts import doubt_notices
from ..level.reading import Level
from ..level.scene_world import choose_ray_source, world_for
from ..rig.characters import take_over
from ..rig.rest_pose import RestPose


@dataclass(frozen=True, eq=False)
class CompiledRun:
    character: Character
    rest: RestPose
    level: Level
    ray_source: str
    world: World
    climbing: SceneNetwork
    notices: tuple[str, ...]
    start: Placement  # in metres


class RunSources(NamedTuple):
    """What is quick to read, and tells whether anything needs compiling again."""

    character: CompiledCharacter
    level: Level  # not built yet
    points: StoredPoints


def compile_run(
    rig: bpy.types.Object, interactive: bool = False, start_frame: int | None = None
) -> CompiledRun:
    """`interactive` is for a run that someone watches, where Auto may cast into the live scene."""
    if start_frame is not None:
        start_frame = whole_number("start_frame", start_frame, LAST_FRAME)
    return finished(run_steps(rig, finished(source_steps(rig)), interactive, start_frame))


def source_steps(rig: bpy.types.Object, earlier: RestPose | None = None) -> Steps[RunSources]:
    """The scene must stay as it is between two yields. `earlier` is as for `character_steps`."""
    scene, view_layer = current_scene(), current_view_layer()
    take_over(rig)
    view_layer.update()
    character = yield from between(0.0, 0.3, character_steps(rig, scene, earlier))
    yield 0.3
    level = Level(scene, view_layer)
    yield 0.5
    points = yield from between(0.5, 1.0, stored_point_steps(scene, view_layer))
    return RunSources(character, level, points)


def run_steps(
    rig: bpy.types.Object,
    sources: RunSources,
    interactive: bool = False,
    start_frame: int | None = None,
) -> Steps[CompiledRun]:
    """The scene must stay as it is between two yields."""
    (character, rest, notices), level, points = sources
    yield from between(0.0, 0.6, level.building_steps())
    yield 0.6
    if start_frame is not None:
        level.timeline.begin_on(start_frame)
    notices += (*doubt_notices(level.doubts), *level.notices, *_newer_level_notices(level))

    wanted = object_properties(rig).ray_source
    ray_source = choose_ray_source(wanted, level, interactive)
    if wanted == "SCENE" and ray_source != wanted:
        notices += ("The scene's rays cannot see hidden colliders, so Cached is used instead.",)
    elif ray_source == "SCENE" and any(each.kind is RailKind.ROPE for each in points.rails):
        # The scene's rays would meet a rope where it is shown, and the trees where it hangs.
        ray_source = "CACHED"
        notices += ("The level has a rope, so Cached rays are used.",) * (wanted == "SCENE")
    world = world_for(ray_source, level, character.settings.size)
    rules = rules_in(world, character.settings)
    reading = network_steps(points, level.scene, level.view_layer, rules)
    climbing = yield from between(0.6, 0.8, reading)
    climbing = yield from between(0.8, 0.9, usable_steps(climbing, world, character.settings.size))
    climbing = yield from between(0.9, 1.0, carrier_steps(climbing, level, character.settings.size))
    notices += climbing.notices
    start = _rewind(level, rules.capsule, rest.placement)
    return CompiledRun(character, rest, level, ray_source, world, climbing, notices, start)


def _newer_level_notices(level: Level) -> list[str]:
    """The first stands for all, since such a level may have thousands."""
    holders: tuple[Any, ...] = (level.scene, *bpy.data.collections, *level.owners)
    newer = next((each for each in holders if is_newer(each.parkour)), None)
    return version_notices(newer.name, newer.parkour) if newer else []


def _rewind(level: Level, capsule: Capsule, stands: Placement) -> Placement:
    """Takes the platforms to the run's first frame, with the character if it is on one."""
    scene = level.scene
    if not level.trees.has_movers or scene.frame_float == level.timeline.start:
        return stands
    ground = capsule.support(stands.origin, stands.origin.z)
    anchor = anchored(level.trees, ground and ground.collider, stands)
    try:
        level.timeline.go_to(0.0)
    finally:
        level.timeline.put_away()
    return anchor.placement(level.trees)
