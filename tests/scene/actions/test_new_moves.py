"""A saved character gains new moves only when its user asks."""

from pathlib import Path

import bpy
import pytest

from parkour_addon import api
from support.blockout import character, hold
from support.exchange_scenes import export_json

YARD = Path(__file__).parents[3] / "test_scenes" / "v1" / "yard.blend"


def names(rig):
    return [slot.action.name for slot in rig.parkour.actions]


def crouches(rig):
    with api.Simulation(rig) as sim:
        return hold(sim, 0.5, crouch=True)[-1].mode == "CROUCH"


@pytest.mark.smoke
def test_a_released_character_keeps_its_list_until_the_button_is_pressed():
    bpy.ops.wm.open_mainfile(filepath=str(YARD))
    rig = next(each for each in bpy.data.objects if each.parkour.is_character)
    before = [slot.action for slot in rig.parkour.actions]
    assert not crouches(rig)

    assert bpy.ops.parkour.add_new_moves() == {"FINISHED"}

    assert [slot.action for slot in rig.parkour.actions][: len(before)] == before
    assert names(rig)[len(before)] == "Crouch" and crouches(rig)
    assert not bpy.ops.parkour.add_new_moves.poll() and api.add_new_moves(rig) == []


def test_an_edited_renamed_or_replaced_action_is_not_added_again():
    rig = character()
    slots = {slot.action.name: slot for slot in rig.parkour.actions}
    slots["StepUp"].action.height_max = 0.7
    slots["JumpUp"].action.name = "Hop"
    slots["ClimbUp"].action = slots["ClimbUp"].action.copy()
    slots["Roll"].action = slots["Roll"].action.copy()
    slots["Roll"].action.name = "Tumble"
    rig.parkour.actions.remove(names(rig).index("VaultOver"))
    assert api.add_new_moves(rig) == ["VaultOver"]


def test_importing_an_export_keeps_the_actions_that_the_file_could_not_hold(tmp_path):
    rig = character()
    before, exported = names(rig), export_json(tmp_path / "level.json")
    assert "Crouch" in exported.notices[0] and "Crouch" not in exported.path.read_text()
    bpy.ops.parkour.import_json(filepath=str(exported.path))
    assert names(rig) == before


def test_it_needs_a_character():
    with pytest.raises(api.ParkourError, match="not a Parkour character"):
        api.add_new_moves(bpy.data.objects.new("Prop", None))
