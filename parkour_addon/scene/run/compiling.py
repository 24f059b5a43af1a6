"""Reads a character, its level and the climb network once, for a run, a route or a check."""

from dataclasses import dataclass
from typing import Any

import bpy

from ...core.collision.capsule import Capsule
from ...core.collision.protocol import World
from ...core.features.rules import ClimbRules
from ...core.geometry import Placement
from ...core.sim.context import Character, capsule_for
from ...core.sim.plan import anchored
from ..characters.compiling import compile_character
from ..data.access import current_scene, current_view_layer
from ..data.fields import is_newer, version_notices
from ..data.properties import object_properties
from ..features.reading import SceneNetwork, on_their_carriers, read_network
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


def compile_run(rig: bpy.types.Object, interactive: bool = False) -> CompiledRun:
    """`interactive` is for a run that someone watches, where Auto may cast into the live scene."""
    scene, view_layer = current_scene(), current_view_layer()
    take_over(rig)
    view_layer.update()
    character, rest, notices = compile_character(rig, scene)
    level = Level(scene, view_layer)
    notices += (*level.notices, *_newer_level_notices(level))

    wanted = object_properties(rig).ray_source
    ray_source = choose_ray_source(wanted, level, interactive)
    if wanted == "SCENE" and ray_source != wanted:
        notices += ("The scene's rays cannot see hidden colliders, so Cached is used instead.",)
    world = world_for(ray_source, level, character.settings.size)
    rules = ClimbRules(capsule_for(character.settings, world), character.settings)
    climbing = read_network(scene, view_layer, rules)
    climbing = on_their_carriers(climbing, level, character.settings.size)
    notices += climbing.notices
    start = _rewind(level, rules.capsule, Placement(rest.position * rest.metres_per_unit, rest.yaw))
    return CompiledRun(character, rest, level, ray_source, world, climbing, notices, start)


def _newer_level_notices(level: Level) -> list[str]:
    """The first stands for all, since such a level may have thousands."""
    holders: tuple[Any, ...] = (level.scene, *bpy.data.collections, *level.owners)
    newer = next((each for each in holders if is_newer(each.parkour)), None)
    return version_notices(newer.name, newer.parkour) if newer else []


def _rewind(level: Level, capsule: Capsule, stands: Placement) -> Placement:
    """Takes the platforms to the scene's start frame, with the character if it is on one."""
    scene = level.scene
    if not level.trees.has_movers or scene.frame_float == scene.frame_start:
        return stands
    ground = capsule.support(stands.origin, stands.origin.z)
    anchor = anchored(level.trees, ground and ground.collider, stands)
    try:
        level.timeline.go_to(0.0)
    finally:
        level.timeline.put_away()
    return anchor.placement(level.trees)
