from pathlib import Path

import bpy
import pytest

from parkour_addon import api
from parkour_addon.scene.climb.checking import find_problems
from support.scene_parts import add_box, add_floor, add_instance

YARD = str(Path(__file__).resolve().parents[2] / "test_scenes" / "v1" / "yard.blend")


def actions_taken(rig):
    with api.Simulation(rig) as sim:
        assert sim.notices == ()
        frames = [sim.step(move=(0, 1), jump=True) for _ in range(130)]
        sim.show()
    assert frames[-1].position.y > 4.5
    return {frame.action for frame in frames} - {None}


def load(kind, name, link):
    with bpy.data.libraries.load(YARD, link=link) as (_, wanted):
        setattr(wanted, kind, [name])
    return getattr(wanted, kind)[0]


@pytest.mark.smoke
def test_a_version_1_file_opens_whole_and_plays():
    bpy.ops.wm.open_mainfile(filepath=YARD)
    scene = bpy.context.scene.parkour
    stored = scene.character.parkour
    assert scene.collision_collection.parkour.tag == "Yard"
    assert (stored.run_speed, stored.size) == pytest.approx((4, 1.05))
    assert (stored.ray_source, stored.format_version, scene.format_version) == ("SCENE", 1, 1)
    vault, dash = stored.actions[0].action, stored.actions[-1].action
    assert (vault.action_id, vault.obstacle_tag, vault.mirror) == (
        "parkour.vault_fence",
        "Gate",
        "ALWAYS",
    )
    assert (vault.windows[0].limb, vault.windows[0].target) == ("left_hand", "FRONT_EDGE")
    assert (dash.clips[0].source, dash.clips[0].trim_end) == ("ACTION", 0.75)
    assert dash.clips[0].action == scene.character.animation_data.action
    assert actions_taken(scene.character) == {"VaultGate"}


@pytest.mark.smoke
def test_a_version_1_file_keeps_its_climb_network():
    bpy.ops.wm.open_mainfile(filepath=YARD)
    left, middle, right = (bpy.data.objects[name] for name in ("Left", "Middle", "Right"))
    assert api.neighbours(middle) == [
        (right, "JUMP", (1, -1), False),
        (left, "MOVE", (-1, 0), True),
    ]
    stored = [point.parkour_climb for point in (left, middle, right)]
    assert [(each.mount, each.format_version) for each in stored] == [(0, 1), (1, 1), (0, 1)]
    assert len({each.uid for each in stored}) == 3
    assert find_problems(bpy.context.scene, bpy.context.view_layer) == []


@pytest.mark.parametrize("link", [True, False])
def test_an_action_and_a_level_from_another_file_play(link):
    rig = api.add_character()
    own, vault = rig.parkour.actions[0].action, load("node_groups", "VaultGate", link)
    rig.parkour.actions[0].action = vault
    add_instance("Yard", load("collections", "Level", link), (0, 0, 0))
    assert actions_taken(rig) == {"VaultGate"}
    assert own.action_id == "parkour.vault_fence"
    assert (vault.action_id == own.action_id) == link  # a link is its library's data-block


def test_a_linked_character_needs_an_override(empty_scene):
    add_floor()
    api.set_tag(add_box("Gate", (0, 4, 0.5), (4, 0.1, 1)), "Gate")
    linked = load("objects", "Mannequin", link=True)
    empty_scene.collection.objects.link(linked)
    with pytest.raises(api.ParkourError, match="library override"):
        api.Simulation(linked)
    rig = linked.override_create(remap_local_usages=True)
    assert actions_taken(rig) == {"VaultGate"}
