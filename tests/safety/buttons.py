"""Presses any operator as a script would, in a file that gives each something to do."""

import bpy

from parkour_addon import api
from parkour_addon.scene.actions.sets import ACTION_SETS
from parkour_addon.scene.check.goals import add_goal
from parkour_addon.scene.clips.importing import action_from_built_in
from parkour_addon.scene.data.jobs import running_jobs
from parkour_addon.scene.routes.saved import add_route
from parkour_addon.scene.takes.store import keep_take
from support.exchange_scenes import export_json
from support.scene_parts import add_collection
from support.studio import Studio

LEFT_OUT = (
    *("add_demo_course", "add_metrics_course"),  # slow, and they read nothing of the level
    *("clear_key", "reset_controls"),  # they change the preferences
    "offer_character",  # it only calls two others
)


def furnished(folder, **placement):
    """A Studio with every kind of stored data."""
    studio = Studio(folder, **placement)
    scene, rig = bpy.context.scene, studio.rig
    api.generate_climb_points([studio.wall])
    with api.Simulation(rig) as sim:
        for _ in range(3):
            sim.step(move=(0, 1))
    keep_take(rig, sim.take(), "Take")
    action_from_built_in(rig, "backstep")
    api.set_tag(add_collection("Props"), "NoClimb")
    api.add_rail([studio.at(0.8, 5.35, z) for z in (0, 2.7)], "PIPE", (0, -1, 0))
    add_goal(studio.at(0, 4, 0), forbidden=False)
    add_route(scene, studio.at(0, 1, 0))
    export_json(folder / "level.json")
    return studio


def operator_names():
    """Those that take away or add blanks come last, so that the others have sound data."""
    names = (name for name in dir(bpy.ops.parkour) if name not in LEFT_OUT)
    late = ("remove", "delete", "unli", "restore", "swap", "clip_add", "action_add", "add_char")
    return sorted(names, key=lambda name: any(word in name for word in late))


def select_for(name):
    """Two linked points for the climbing buttons, a wall or a pipe for rails, or the character."""
    if bpy.context.mode != "OBJECT":
        return
    layer = bpy.context.view_layer
    layer.update()
    chosen = [next(each for each in layer.objects if each.parkour.is_character)]
    if name.startswith("climb"):
        holders = (each for each in layer.objects if each.parkour_climb.links)
        chosen = next(([each, each.parkour_climb.links[0].target] for each in holders), chosen)
    elif "rail" in name:
        wanted = "Wall" if name.endswith("selected") else "Pipe"
        chosen = [layer.objects.get(wanted, chosen[0])]
    for each in layer.objects:
        each.select_set(each in chosen)
    layer.objects.active = chosen[0]


def press(name, folder):
    """What came of it: "disabled", "refused: WHY", "CANCELLED" or "FINISHED"."""
    operator = getattr(bpy.ops.parkour, name)
    if not operator.poll():
        return "disabled"
    suffix = ".json" if "json" in name else ".toml"
    offered = {"filepath": str(folder / f"level{suffix}"), "name": "Mine", "profile": "Souls"}
    if name == "actions_load":
        offered["filepath"] = str(ACTION_SETS.shipped()["default"])
    if name == "save_profile":
        offered["profile"] = "Mine"
    fields = operator.get_rna_type().properties
    try:
        (result,) = operator(**{key: value for key, value in offered.items() if key in fields})
    except RuntimeError as error:
        assert "Traceback" not in str(error), f"{name}: {error}"
        return f"refused: {error}"
    finally:
        running_jobs.end_preview()
    return result
