"""A small level with no symmetry, and all that an exchange file holds of a scene."""

import json
from pathlib import Path

import bpy
from jsonschema import Draft202012Validator
from referencing import Registry, Resource

from parkour_addon import api
from parkour_addon.core.progress import finished
from parkour_addon.scene.data.parkour_action import content_of
from parkour_addon.scene.exchange.exporting import export_steps
from support.climb_scenes import read
from support.scene_parts import add_box, add_collection

DOCS = Path(__file__).parents[2] / "docs"


def validator(version):
    names = [f"parkour-level-{each}.schema.json" for each in (1, 2)]
    schemas = [json.loads((DOCS / name).read_bytes()) for name in names]
    Draft202012Validator.check_schema(schemas[version - 1])
    registry = Registry().with_resource(names[0], Resource.from_contents(schemas[0]))
    return Draft202012Validator(schemas[version - 1], registry=registry)


def export_json(path, axes="BLENDER", traversal_links=False, version=1):
    return finished(export_steps(path, axes, traversal_links, version=version))


def add_walls():
    add_box("Tower", (3, 6, 2), (4, 2, 4))
    add_box("Ограда", (-4, 1, 0.5), (3, 0.1, 1), add_collection("Props"))


def add_marked_level():
    add_walls()
    tower = bpy.data.objects["Tower"]
    low = api.add_climb_point((2, 5, 2.5), (0, -1, 0), parent=tower)
    high = api.add_climb_point((3, 5, 4), (0, -1, 0), mount=True, parent=tower)
    side = api.add_climb_point((5, 5.3, 3.9), (1, 0, 0), parent=tower)
    loose = api.add_climb_point((-7.25, 1.5, 3), (-0.6, 0.8, 0))
    low.name, high.name, side.name, loose.name = "Low", "High", "Side", "壁"
    api.link(low, high, "JUMP", two_way=False)
    api.link(high, side, "MOVE")
    api.link(side, loose, "JUMP", direction="DOWN_LEFT")
    api.set_tag(bpy.data.objects["Ограда"], "Fence")
    api.set_tag(bpy.data.collections["Props"], "NoClimb")
    rig = api.add_character()
    vault = rig.parkour.actions[1].action
    vault.height_max, vault.windows[0].offset = 1.37, (0.03, -0.02, 0.01)
    return rig


def rounded(value):
    if isinstance(value, dict):
        return {key: rounded(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [rounded(each) for each in value]
    return round(value, 4) if isinstance(value, float) else value


def everything():
    network, rig = read().network, bpy.context.scene.parkour.character
    ids = [point.id for point in network.points]
    holders = (*bpy.data.objects, *bpy.data.collections)
    actions = [slot.action for slot in rig.parkour.actions] if rig else []
    return {
        "points": rounded(
            {e.id: (e.name, e.position[:], e.normal[:], e.mount) for e in network.points}
        ),
        "parents": {each.name: each.parent and each.parent.name for each in bpy.data.objects},
        "links": {(ids[e.source], ids[e.target], *e[2:]) for e in network.links},
        "tags": {each.name: each.parkour.tag for each in holders if each.parkour.tag},
        "actions": rounded([(each.action_id, each.name, content_of(each)) for each in actions]),
    }


def start_again():
    """The same walls and character, with nothing marked."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True, load_ui=False)
    add_walls()
    return api.add_character()
