"""Export then import gives the same level, and a failure of either loses nothing."""

import json
import os

import bpy
import pytest

from parkour_addon import api
from parkour_addon.scene.exchange import importing
from parkour_addon.scene.exchange.importing import import_json
from support.blockout import block, floor
from support.climb_scenes import add_row, add_wall, read
from support.exchange_scenes import add_marked_level, everything, export_json, start_again
from support.scene_parts import add_collection, add_instance, hide


@pytest.fixture
def path(tmp_path):
    return tmp_path / "level.json"


@pytest.mark.parametrize(
    "axes", ["BLENDER", "UNITY", "GODOT", pytest.param("UNREAL", marks=pytest.mark.smoke)]
)
def test_export_then_import_gives_the_same_level(path, axes):
    add_marked_level()
    before = everything()
    assert bpy.ops.parkour.export_json(filepath=str(path), axes=axes) == {"FINISHED"}
    start_again()
    assert everything() != before

    assert bpy.ops.parkour.import_json(filepath=str(path)) == {"FINISHED"}

    assert everything() == before


def test_a_generated_network_comes_back_whole_in_a_centimetre_scene(path):
    floor(8)
    block((-2, 1), (2, 4), (0, 2.7))
    block((-2, 0), (3, 4), (2.7, 4.2))
    api.generate_climb_points()
    before = everything()
    assert len(before["links"]) > 10
    export_json(path, "unity")
    start_again()
    bpy.context.scene.unit_settings.scale_length = 0.01

    notices = import_json(path).notices

    after = everything()
    assert (after["points"], after["links"]) == (before["points"], before["links"])
    assert len(notices) == 1 and "their points have no parent" in notices[0]


def test_importing_again_changes_nothing_and_undoes_later_edits(path):
    rig = add_marked_level()
    before = everything()
    export_json(path)
    assert str(import_json(path)) == "No point, link, tag or action had to change"

    objects = bpy.data.objects
    objects["High"].location.z += 0.3
    objects["Low"].parkour_climb.links[0].two_way = True
    objects.remove(objects["Side"])
    rig.parkour.actions[1].action.height_max = 0.9
    import_json(path)

    assert everything() == before


def test_ids_survive_renaming_and_moving_and_the_text_is_repeatable(path):
    add_marked_level()

    def ids():
        export_json(path)
        document = json.loads(path.read_bytes())
        return [[row["id"] for row in document[key]] for key in ("points", "links", "actions")]

    before, text = ids(), path.read_bytes()
    assert (ids(), path.read_bytes()) == (before, text)
    bpy.data.objects["Low"].name = "Zenith"
    bpy.data.objects["Tower"].location.x += 2
    bpy.data.node_groups["ClimbUp"].name = "Scramble"
    assert ids() == before
    assert path.read_bytes() != text


def test_the_points_of_instances_are_exported_and_not_doubled_by_import(path):
    kit = add_collection("Kit")
    add_row(add_wall(collection=kit), -0.3, 0.3)
    hide(kit, "excluded")
    add_instance("West", kit, (-10, 0, 0))
    add_instance("East", kit, (10, 0, 0))
    export_json(path)

    points = json.loads(path.read_bytes())["points"]
    placed = sorted((each["parent"], round(each["position"][0], 2)) for each in points)
    assert placed == [("East", 9.7), ("East", 10.3), ("West", -10.3), ("West", -9.7)]
    assert import_json(path).notices == ()
    assert len(read().network.points) == 4


@pytest.mark.parametrize("stage", ["_update", "_add", "_set_links", "_apply_links"])
def test_an_error_at_any_stage_of_import_leaves_the_scene_as_it_was(path, monkeypatch, stage):
    rig = add_marked_level()
    export_json(path)
    objects = bpy.data.objects
    objects["High"].location.z += 0.3
    objects.remove(objects["Side"])
    api.set_tag(objects["Ограда"], "Hedge")
    rig.parkour.actions[1].action.height_max = 0.9
    bpy.data.node_groups.remove(rig.parkour.actions[0].action)
    rig.parkour.actions.remove(0)
    real = getattr(importing.PointImport, stage)

    def fail_afterwards(*arguments):
        real(*arguments)
        raise MemoryError

    def state():
        return everything(), bpy.data.collections.keys(), bpy.data.node_groups.keys()

    before = state()
    monkeypatch.setattr(importing.PointImport, stage, fail_afterwards)
    with pytest.raises(MemoryError):
        import_json(path)
    assert state() == before


def test_a_failed_export_keeps_the_old_file_and_leaves_no_draft(path, monkeypatch):
    add_marked_level()
    path.write_text("old")

    def full_disk(_descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(api.ParkourError, match="No space left"):
        export_json(path)
    assert [(each, each.read_text()) for each in path.parent.iterdir()] == [(path, "old")]


def test_export_refuses_other_kinds_of_file_and_unknown_axes(path):
    with pytest.raises(api.ParkourError, match=r"does not end in \.json"):
        export_json(path.with_suffix(".blend"))
    with pytest.raises(api.ParkourError, match="UNITY, GODOT"):
        export_json(path, "Source")
    assert not list(path.parent.iterdir())
