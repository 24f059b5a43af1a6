"""Data that a newer release saved is used as far as it can be, and never rewritten."""

import shutil

import bpy
import pytest
from buttons import furnished, operator_names, press, select_for

from parkour_addon import api
from parkour_addon.scene.exchange.importing import import_json
from support.whole_file import differences, stored_values, whole_file

KINDS = ("objects", "collections", "scenes", "actions", "node_groups")


def groups_in(holder):
    """Each thing that has a format version, whether or not it is set."""
    if hasattr(holder, "format_version"):
        yield holder
        return
    for name in stored_values(holder):
        value = getattr(holder, name)
        for inner in value if isinstance(value, bpy.types.bpy_prop_collection) else [value]:
            if isinstance(inner, bpy.types.PropertyGroup):
                yield from groups_in(inner)


def all_groups():
    blocks = [block for kind in KINDS for block in getattr(bpy.data, kind)]
    return [group for block in blocks for group in groups_in(block)]


def newer_values():
    newer = (group for group in all_groups() if group.format_version == 2)
    return {(each.id_data.name, type(each).__name__): stored_values(each) for each in newer}


@pytest.fixture
def studio(tmp_path):
    return furnished(tmp_path)


def make_all_newer():
    for group in all_groups():
        group.format_version *= 2


def test_whatever_holds_data_has_its_version(studio):
    bpy.context.scene.parkour_generation.spacing = 0.5
    blank = bpy.data.objects.new("Blank", None), bpy.data.collections.new("Blank")
    defaults = [stored_values(group) for block in blank for group in groups_in(block)]
    used = [group for group in all_groups() if stored_values(group) not in defaults]
    assert {group.format_version for group in used} == {1}
    assert len({type(group) for group in used}) == 13


def test_no_operator_and_no_save_changes_it(studio):
    shutil.copy(studio.folder / "level.json", studio.folder / "first.json")
    studio.rig.parkour.actions[0].action.height_max = 1.4  # so that the export differs
    studio.wall.children[0].parkour_climb.mount ^= True
    api.set_tag(studio.fence, "Gate")
    bpy.context.scene.collection.objects.link(studio.wall.children[0].copy())
    make_all_newer()
    before = newer_values()
    deleting = ("delete_take", "remove_route")  # which a user may always do
    for name in (each for each in operator_names() if each not in deleting):
        select_for(name)
        if press(name, studio.folder) == "FINISHED":
            assert newer_values() == before, name
    import_json(studio.folder / "first.json")
    bpy.ops.wm.save_as_mainfile(filepath=str(studio.folder / "again.blend"))
    assert newer_values() == before


def test_the_api_refuses_to_change_it(studio):
    make_all_newer()
    rig, points = studio.rig, studio.wall.children
    before = whole_file()
    for change in (
        lambda: api.apply_profile(rig, "Souls"),
        lambda: api.setup_character(rig, location=(1, 0, 0)),
        lambda: api.import_clips(rig, rig.parkour_clips.library[0].action),
        lambda: api.set_tag(studio.fence, "Gate"),
        lambda: api.set_tag(bpy.data.collections["Props"], ""),
        lambda: api.link(points[0], points[-1]),
        api.generate_climb_points,
    ):
        with pytest.raises(api.ParkourError, match=r"newer Parkour.* Update the add-on"):
            change()
    assert differences(before) == []


def test_each_kind_plays_with_a_warning_that_names_it(studio):
    rig, clip = studio.rig, studio.rig.parkour_clips.library[0].action
    entry = bpy.data.node_groups["Backstep"].clips[0]
    entry.source, entry.action = "ACTION", clip
    holders = (rig, studio.fence, bpy.data.collections["Props"], bpy.context.scene, clip)
    others = (
        rig.parkour_clips,
        rig.parkour.actions[0].action,
        studio.wall.children[0].parkour_climb,
    )
    for group in (*(each.parkour for each in holders), *others):
        group.format_version = 2
        with api.Simulation(rig) as sim:
            (notice,) = sim.notices
        assert f"{group.id_data.name} was saved by a newer Parkour" in notice
        group.format_version = 1
