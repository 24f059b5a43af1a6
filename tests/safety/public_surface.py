"""Lists what scripts and saved files depend on. Running it rewrites public_surface.txt."""

import argparse
import dis
import inspect
import os
import re
from pathlib import Path

import bpy

import parkour_addon
from parkour_addon import api
from parkour_addon.cli.arguments import new_parser
from parkour_addon.core.analysis.check.findings import Finding, FindingKind
from parkour_addon.core.refusal import Refusal, Rule
from parkour_addon.core.sim.frame import Contact, Frame, View
from parkour_addon.core.sim.inputs import Inputs
from parkour_addon.scene.check.report import CheckedGoal, CheckedRoute, Report
from parkour_addon.scene.data.fields import METRIC_PREFIX
from parkour_addon.scene.data.parkour_action import ParkourAction
from parkour_addon.scene.features.editing import Neighbour
from parkour_addon.scene.run.take import Take

LISTING = Path(__file__).with_suffix(".txt")
RESULTS = (Frame, Contact, View, Inputs, Refusal, Take, Neighbour)
RESULTS += (Report, Finding, CheckedGoal, CheckedRoute)
PRIVATE_MEMBERS = ("insight", "level", "pick_ground", "pose", "presses_since", "scaled")
HOLDERS = ("Object", "Collection", "Scene", "Action", "Material", "WindowManager")


def signature(function):
    whole = inspect.signature(function)
    bare = [each.replace(annotation=each.empty) for each in whole.parameters.values()]
    return inspect.Signature([each for each in bare if each.name != "self"])


def members(kind, prefix):
    """A tuple's fields keep their places, since it can be unpacked."""
    lines = {name: name for name in (*inspect.get_annotations(kind), *assigned_names(kind))}
    lines |= {name: f"{name} [{place}]" for place, name in enumerate(getattr(kind, "_fields", ()))}
    for name, member in vars(kind).items():
        if inspect.isfunction(member):
            lines[name] = f"{name}{signature(member)}"
        elif isinstance(member, property):
            lines[name] = name
    public = (name for name in lines if name[0] != "_" and name not in PRIVATE_MEMBERS)
    return [f"{prefix}.{lines[name]}" for name in public]


def assigned_names(kind):
    steps = dis.get_instructions(kind.__init__) if inspect.isfunction(kind.__init__) else ()
    return [step.argval for step in steps if step.opname == "STORE_ATTR"]


def python_lines():
    for name in api.__all__:
        member = getattr(api, name)
        if inspect.isclass(member):
            is_made_by_scripts = member in (api.Simulation, api.Waypoint)
            yield f"api.{name}{signature(member) if is_made_by_scripts else ''}"
            yield from members(member, f"api.{name}")
        else:
            yield f"api.{name}{signature(member)}"
    for kind in RESULTS:
        yield from members(kind, f"result {kind.__name__}")
    for kind in (Rule, FindingKind):
        yield from (f"result {kind.__name__}.{member.name}" for member in kind)


def property_lines(field, path, is_saved):
    """A saved menu is stored as its item's number, so that is listed too."""
    if field.type in ("POINTER", "COLLECTION") and not is_data_block(field.fixed_type):
        inner = path + "[]" * (field.type == "COLLECTION")
        yield from fields_lines(field.fixed_type, inner, is_saved)
        return
    size = f"[{field.array_length}]" if getattr(field, "is_array", False) else ""
    kind = field.fixed_type.identifier if field.type == "POINTER" else field.type.lower()
    yield f"{path}: {kind}{size}"
    # Keys are Blender's own event types.
    if field.type == "ENUM" and "LEFTMOUSE" not in field.enum_items:
        shown = path.replace(path.rpartition(".")[2], "*_button") if "_button" in path else path
        for item in field.enum_items:
            yield f"{shown} = {item.identifier}" + (f" ({item.value})" if is_saved else "")


def is_data_block(struct):
    return struct is not None and (struct.identifier == "ID" or is_data_block(struct.base))


def fields_lines(struct, path, is_saved):
    for field in struct.properties:
        if field.is_runtime and not field.identifier.startswith(("bl_", METRIC_PREFIX)):
            yield from property_lines(field, f"{path}.{field.identifier}", is_saved)


def blender_lines():
    for name in dir(bpy.ops.parkour):
        yield f"operator {name}"
        struct = getattr(bpy.ops.parkour, name).get_rna_type()
        for field in struct.properties:
            if field.identifier != "rna_type":
                yield from property_lines(field, f"operator {name}.{field.identifier}", False)
    for holder in HOLDERS:
        for field in getattr(bpy.types, holder).bl_rna.properties:
            if field.identifier.startswith("parkour"):
                is_saved = holder != "WindowManager" or field.identifier == "parkour_controls"
                yield from property_lines(field, f"property {holder}.{field.identifier}", is_saved)
    yield from fields_lines(ParkourAction.bl_rna, "property ParkourAction", True)


def command_lines(parser, path="command parkour"):
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, command in action.choices.items():
                yield from command_lines(command, f"{path} {name}")
        else:
            for option in action.option_strings or [action.metavar]:
                yield f"{path} {option}"
                yield from (f"{path} {option} {choice}" for choice in action.choices or ())


def only_gained_arguments(old, new):
    """Whether every call that fitted the old signature fits the new one."""
    added = new.removeprefix(old.removesuffix(")"))
    return old.endswith(")") and re.fullmatch(r"(, \w+=([^,()]+|\(\)))+\)", added) is not None


def surface():
    """A signature that has gained arguments is listed as it was, too."""
    now = {*python_lines(), *blender_lines(), *command_lines(new_parser("parkour"))}
    earlier = set(LISTING.read_text(encoding="utf-8").splitlines()) - now
    return sorted(
        now | {old for old in earlier if any(only_gained_arguments(old, new) for new in now)}
    )


if __name__ == "__main__":
    parkour_addon.register()
    LISTING.write_text("\n".join([*surface(), ""]), encoding="utf-8", newline="\n")
    os._exit(0)  # Blender 4.x can crash at interpreter exit once classes are registered
