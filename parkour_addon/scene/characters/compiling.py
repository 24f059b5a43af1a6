"""Reads a character once, into the core's values, and reports every problem together."""

from typing import NamedTuple

import bpy

from ...core.errors import ParkourError
from ...core.moves import ABOUT, MOVES, locomotion_of
from ...core.sim.context import Character
from ...core.sim.settings import Settings
from ..actions.compiling import ActionCompiler, action_problems, unreadable_fields
from ..data.fields import version_notices
from ..data.properties import object_properties
from ..data.units import frames_per_second
from ..rig.compiling import compile_rig, rig_notices
from ..rig.rest_pose import RestPose


class CompiledCharacter(NamedTuple):
    character: Character
    rest: RestPose
    notices: tuple[str, ...]


def compile_character(rig: bpy.types.Object, scene: bpy.types.Scene) -> CompiledCharacter:
    stored = object_properties(rig)
    settings = MOVES.settings(**{name: getattr(stored, name) for name in ABOUT})
    actions = [slot.action for slot in stored.actions if slot.action is not None]

    problems = [f"{rig.name} has no valid {f}. Set it again." for f in unreadable_fields(stored)]
    problems += setting_problems(rig.name, settings)
    problems += [problem for action in actions for problem in action_problems(action)]
    try:
        rest = compile_rig(rig, scene)
    except ParkourError as error:
        raise ParkourError("\n".join([str(error), *problems])) from error
    if problems:
        raise ParkourError("\n".join(problems))

    size = stored.size
    compiler = ActionCompiler(rig, rest, size, frames_per_second(scene))
    compiled = tuple(compiler.compile(action) for action in actions)
    reader = compiler.reader
    gaits = reader.gaits(compiler.notices)
    notices = [*version_notices(rig.name, stored), *rig_notices(rig, rest), *compiler.notices]
    if len(actions) < len(stored.actions):
        notices.append(f"The action list of {rig.name} has an empty row. Fill it or remove it.")
    character = Character(
        settings.sized(size),
        reader.skeleton,
        compiled,
        gaits,
        locomotion_of(gaits),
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
