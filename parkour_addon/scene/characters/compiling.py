"""Reads a character once, into the core's values, and reports every problem together."""

from dataclasses import replace
from typing import NamedTuple

import bpy

from ...core.errors import ParkourError
from ...core.moves import MOVES, locomotion_of
from ...core.progress import Steps, between, finished, mapped
from ...core.sim.context import Character
from ...core.sim.settings import Settings
from ..actions.compiling import ActionCompiler, action_problems, unreadable_fields
from ..actions.conditions import unsized_settings
from ..data.fields import version_notices
from ..data.properties import listed_actions, object_properties
from ..data.units import frames_per_second
from ..rig.compiling import compile_rig, rig_notices
from ..rig.rest_pose import RestPose


class CompiledCharacter(NamedTuple):
    character: Character
    rest: RestPose
    notices: tuple[str, ...]


def compile_character(rig: bpy.types.Object, scene: bpy.types.Scene) -> CompiledCharacter:
    return finished(character_steps(rig, scene))


def character_steps(
    rig: bpy.types.Object, scene: bpy.types.Scene, earlier: RestPose | None = None
) -> Steps[CompiledCharacter]:
    """A rig that has only moved or turned since `earlier` keeps that skeleton, and so its clips."""
    stored = object_properties(rig)
    settings, actions = unsized_settings(stored), listed_actions(rig)

    problems = [f"{rig.name} has no valid {f}. Set it again." for f in unreadable_fields(stored)]
    problems += setting_problems(rig.name, settings)
    problems += [problem for action in actions for problem in action_problems(action)]
    try:
        rest = compile_rig(rig, scene)
    except ParkourError as error:
        raise ParkourError("\n".join([str(error), *problems])) from error
    if problems:
        raise ParkourError("\n".join(problems))

    if earlier is not None and rest.has_body_of(earlier):
        rest = replace(earlier, position=rest.position, yaw=rest.yaw)
    size, has_empty_row = stored.size, len(actions) < len(stored.actions)
    notices = version_notices(rig.name, stored)
    yield 0.1
    notices += rig_notices(rig, rest)
    compiler = ActionCompiler(rig, rest, size, frames_per_second(scene))
    compiled = tuple((yield from between(0.1, 0.9, mapped(compiler.compile, actions, 1))))
    reader = compiler.reader
    gaits = reader.gaits(compiler.notices)
    notices += compiler.notices
    if has_empty_row:
        notices.append(f"The action list of {rig.name} has an empty row. Fill it or remove it.")
    character = Character(
        settings.sized(size),
        reader.skeleton,
        compiled,
        gaits,
        locomotion_of(gaits, reader.skeleton, reader.cache),
        reader.cache,
        MOVES,
    )
    return CompiledCharacter(character, rest, tuple(notices))


def setting_problems(name: str, settings: Settings) -> list[str]:
    """Each property keeps to its own range; these are the limits that join two of them."""
    problems = []
    if settings.capsule_radius * 2.0 > settings.capsule_height:
        problems.append(
            f"The capsule of {name} is wider than it is high. "
            "Lower Capsule Radius or raise Capsule Height."
        )
    if settings.step_height >= settings.capsule_height:
        problems.append(f"The Step Height of {name} is above its capsule. Lower it.")
    if settings.camera_pitch_min > settings.camera_pitch_max:
        problems.append(f"The Camera Pitch Min of {name} is above its Camera Pitch Max. Swap them.")
    return problems
