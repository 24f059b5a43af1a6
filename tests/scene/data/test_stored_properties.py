import math

import bpy
import pytest

import parkour_addon
from parkour_addon import api
from parkour_addon.core.moves import ABOUT, MOVES
from parkour_addon.core.preset_files import read_preset
from parkour_addon.registration import STORED_TYPES
from parkour_addon.scene.data import parkour_action, properties
from parkour_addon.scene.rig.characters import find_character
from support.scene_parts import add_box, add_collection, add_object, bone_matrices

DEFAULTS = read_preset("actions", "default")["action"]


def actions_of(rig):
    return [slot.action for slot in rig.parkour.actions]


def test_every_setting_is_a_property_with_its_default_and_range():
    stored = api.add_character().parkour
    for name, about in ABOUT.items():
        field = stored.bl_rna.properties[name]
        assert getattr(stored, name) == pytest.approx(getattr(MOVES.settings(), name))
        assert field.description == about.description
        if field.type == "FLOAT":
            assert (field.hard_min, field.hard_max) == pytest.approx((about.low, about.high))
    assert stored.bl_rna.properties["run_speed"].unit == "VELOCITY"


@pytest.mark.parametrize(
    "stored_type",
    [
        each
        for each in STORED_TYPES
        if each.__module__ in (properties.__name__, parkour_action.__name__)
    ],
)
def test_properties_have_tooltips_and_menus_have_distinct_numbers(stored_type):
    fields = [f for f in stored_type.bl_rna.properties if f.is_runtime and f.identifier != "name"]
    assert fields
    for field in fields:
        assert field.description, field.identifier
        if field.type == "ENUM":
            assert len({item.value for item in field.enum_items}) == len(field.enum_items)


@pytest.mark.smoke
@pytest.mark.parametrize("facing", [(0, 1), (1, 0), (-3, -4), (0.37, 0.11)])
def test_a_new_character_stands_where_it_is_put_at_size_one(facing):
    rig = api.add_character((100, -7, 3), facing)
    bones, names = bone_matrices(rig), api.bone_map(rig)
    foot = bones[names["left_toes"]].translation - bones[names["left_foot"]].translation
    assert math.atan2(foot.y, foot.x) == pytest.approx(math.atan2(*facing[::-1]), abs=1e-3)
    assert bones[names["hips"]].translation[:] == pytest.approx((100, -7, 3.98), abs=1e-4)
    assert rig.parkour.size == 1.0
    assert rig.parkour.format_version == 1


@pytest.mark.smoke
def test_size_follows_the_scale_until_it_is_set():
    rig = api.add_character()
    rig.scale = (2, 2, 2)
    assert rig.parkour.size == 2.0
    rig.parent = add_object("Holder")
    rig.parent.scale = (0.25, 0.25, 0.25)
    assert rig.parkour.size == 0.5
    rig.parkour.size = 1.5
    rig.scale = (3, 3, 3)
    assert rig.parkour.size == 1.5
    rig.parkour.custom_size = 0
    assert rig.parkour.size == 0.75


def test_a_character_in_a_centimetre_scene_is_life_size(empty_scene):
    empty_scene.unit_settings.scale_length = 0.01
    rig = api.add_character()
    assert bone_matrices(rig)["hips"].translation.z == pytest.approx(98)
    assert rig.parkour.size == 1.0


@pytest.mark.parametrize(
    "arguments",
    [{"location": (0, 0)}, {"location": (0, math.nan, 0)}, {"facing": (0, 0)}, {"facing": "up"}],
)
def test_a_bad_placement_is_refused_and_adds_nothing(arguments):
    with pytest.raises(api.ParkourError, match=next(iter(arguments))):
        api.add_character(**arguments)
    assert not bpy.data.objects


@pytest.mark.smoke
def test_characters_share_untouched_actions_but_not_edited_ones():
    first = actions_of(api.add_character())
    assert [(a.name, a.action_id) for a in first] == [(e["name"], e["id"]) for e in DEFAULTS]
    assert actions_of(api.add_character()) == first
    first[0].windows[0].offset.x += 0.1
    second, third = actions_of(api.add_character()), actions_of(api.add_character())
    assert second[0] != first[0]
    assert second[0].action_id != first[0].action_id
    assert second[1:] == first[1:]
    assert third == second
    assert len(bpy.data.node_groups) == len(DEFAULTS) + 1


@pytest.mark.smoke
def test_a_copy_gets_its_own_id_and_both_survive_renaming_and_saving(tmp_path):
    original = actions_of(api.add_character())[0]
    original.name, own_id = "Z", original.action_id
    copy = original.copy()
    copy.name, copy.use_fake_user = "A", True  # loads first, and its id is unread before the save
    for _ in range(2):
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "ids.blend"))
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "ids.blend"))
        assert bpy.data.node_groups["Z"].action_id == own_id
        assert bpy.data.node_groups["A"].action_id not in ("", own_id)
    assert bpy.data.node_groups["Z"].obstacle_tag == DEFAULTS[0]["obstacle_tag"]


def test_tags_go_on_objects_and_collections_with_a_version():
    for owner in (add_box("Box", (0, 0, 0)), add_collection("Set")):
        assert owner.parkour.format_version == 0
        api.set_tag(owner, " Fence ")
        assert (owner.parkour.tag, owner.parkour.format_version) == ("Fence", 1)
        with pytest.raises(api.ParkourError, match="not text"):
            api.set_tag(owner, None)
    with pytest.raises(api.ParkourError, match="object or a collection"):
        api.set_tag("Box", "Fence")


def test_the_active_character_wins_and_a_deleted_one_is_passed_over(empty_scene):
    assert find_character(bpy.context) is None
    first, second = api.add_character(), api.add_character()
    bpy.context.view_layer.objects.active = second.children[0]
    assert find_character(bpy.context) == second
    bpy.context.view_layer.objects.active = None
    assert find_character(bpy.context) == first
    empty_scene.collection.objects.unlink(first)
    assert find_character(bpy.context) == second


@pytest.mark.smoke
def test_data_outlives_unregistering():
    rig = api.add_character()
    rig.parkour.run_speed = 7
    parkour_addon.unregister()
    try:
        with pytest.raises(api.ParkourError, match="register"):
            api.add_character()
    finally:
        parkour_addon.register()
    assert rig.parkour.run_speed == 7
    assert [action.action_id for action in actions_of(rig)] == [e["id"] for e in DEFAULTS]
    assert actions_of(api.add_character()) == actions_of(rig)
