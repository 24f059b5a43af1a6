"""Rails are exported as version 2, and come back on import."""

import json

import bpy
import pytest
from mathutils import Vector

from parkour_addon import api
from parkour_addon.scene.check.goals import add_goal
from parkour_addon.scene.exchange.importing import import_json
from support.exchange_scenes import add_marked_level, export_json, validator
from support.rail_props import add_one_of_each, described_rails, near, read_rails
from support.scene_parts import add_box, add_collection, add_instance
from support.whole_file import differences, whole_file


@pytest.fixture
def path(tmp_path):
    return tmp_path / "level.json"


def exported(path, axes="BLENDER"):
    return json.loads(export_json(path, axes, version=2).path.read_bytes())


def test_version_2_holds_the_rails(path):
    add_marked_level()
    add_one_of_each()
    document = exported(path)
    validator(2).validate(document)
    assert len(document["rails"]) == 5
    for key in ("rails", "points"):
        assert not validator(2).is_valid({**document, key: [{**document[key][0], "odd": 1}]})


def test_a_script_still_gets_version_1_and_a_warning_says_what_it_lacks(path, capfd):
    add_marked_level()
    add_one_of_each()
    add_goal(Vector((3, 6, 4)), False)
    bpy.ops.parkour.export_json(filepath=str(path), traversal_links=False)
    validator(1).validate(json.loads(path.read_bytes()))
    warnings = capfd.readouterr().out
    assert "cannot hold the level's rails (5), goals (1)" in warnings
    assert "cannot hold these actions" in warnings and "Slide" in warnings


def test_rails_can_be_left_out_of_version_2(path):
    add_one_of_each()
    bpy.ops.parkour.export_json(filepath=str(path), version=2, rails=False)
    assert json.loads(path.read_bytes())["rails"] == []


def test_a_record_is_in_the_engines_axes_and_unit(path):
    api.add_rail([(1, 2, 4), (1, 2, 0)], "LADDER", (0, -1, 0))
    (row,) = exported(path, "UNREAL")["rails"]
    assert row["line"] == [[100, -200, 0], [100, -200, 400]]
    assert (row["kind"], row["normal"], row["radius"], row["width"]) == ("LADDER", [0, 1, 0], 2, 50)


@pytest.mark.parametrize("axes", ["BLENDER", "UNITY", "GODOT", "UNREAL"])
def test_rails_come_back_with_their_ids_names_and_parents(path, axes, empty_scene):
    curves = add_one_of_each()
    curves["LADDER"].parkour_rail.width = 0.42
    before = described_rails()
    export_json(path, axes, version=2)
    bpy.data.batch_remove(list(curves.values()))
    empty_scene.unit_settings.scale_length = 0.5
    summary = import_json(path)
    assert (str(summary), summary.notices) == ("Rails added: 5", ())
    assert described_rails() == before
    assert {each.name for each in bpy.data.objects["Wall"].children} == {"Wall Ladder", "Wall Pipe"}
    whole = whole_file()
    assert import_json(path).rails_updated == 0
    assert differences(whole) == []


def test_an_edited_rail_is_put_back_without_changing_one_that_shares_its_curve(path, empty_scene):
    curves = add_one_of_each()
    before = described_rails()
    export_json(path, version=2)
    curves["BAR"].data.splines[0].points[1].co.x = 5
    curves["PIPE"].parkour_rail.kind = "BAR"  # which cannot be used
    empty_scene.collection.objects.link(twin := curves["BAR"].copy())
    assert import_json(path).rails_updated == 2
    after = described_rails()
    assert after.pop(twin.parkour_rail.uid)[2][1] == near((3, -3, 2.6))
    assert after == before


def test_an_instances_rail_is_not_added_again_and_a_change_to_it_is_named(path):
    kit, curve = add_collection("Kit"), api.add_rail([(0, 0, 3), (2, 0, 3)], "BAR")
    curve.users_collection[0].objects.unlink(curve)
    kit.objects.link(curve)
    instance = add_instance("Gym", kit, (5, 0, 0))
    export_json(path, version=2)
    assert import_json(path).notices == ()
    instance.location.x = 6
    assert "Gym/Bar" in import_json(path).notices[0]
    assert len(read_rails()) == 2


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        ({"kind": "STAIRS"}, '"kind" is "STAIRS"'),
        ({"line": [[0, 0, 0]]}, '"line" has no length'),
        ({"line": [[0, 0, 0], [3, 0, 0]]}, "a ladder needs 45° to 90°"),
        ({"line": [[0, 0, 0], [0, 3]]}, "3 numbers"),
        ({"line": [0, 0, 3]}, "a list of positions"),
        ({"normal": None}, '"normal" is missing'),
        ({"radius": -1}, '"radius" is -1'),
        ({"id": "first"}, "an earlier rail's"),
    ],
)
def test_a_bad_record_is_refused_with_its_place(path, spoil, said):
    row = {"id": "first", "kind": "LADDER", "line": [[0, 0, 0], [0, 0, 3]], "normal": [0, 1, 0]}
    header = {"format": "parkour-level", "version": 2, "axes": "BLENDER"}
    path.write_text(json.dumps({**header, "rails": [row, {**row, "id": "second", **spoil}]}))
    with pytest.raises(api.ParkourError, match=rf"rails\[1\].*{said}"):
        import_json(path)
    assert not bpy.data.objects


def test_a_failure_after_the_rails_takes_them_back(path):
    curves = add_one_of_each()
    api.add_climb_point((0, 9, 2), (0, -1, 0), parent=api.add_character())
    export_json(path, version=2)
    curves["BAR"].location.z += 1
    bpy.data.batch_remove([curves["ROPE"], bpy.data.objects["ClimbPoint"]])
    bpy.data.objects["Mannequin"].scale.x = 0  # so that its point cannot be added
    bpy.context.view_layer.update()
    before = whole_file()
    with pytest.raises(api.ParkourError, match="Nothing was imported"):
        import_json(path)
    assert differences(before) == []


def test_a_ladder_gives_traversal_links_to_its_roof(path):
    add_box("Floor", (0, 0, -0.5), (4, 6, 1)), add_box("Tower", (0, 1.15, 3), (2, 2, 6))
    api.add_character((0, -2, 0))
    api.add_rail([(0, 0, 0), (0, 0, 6)], "LADDER")
    document = json.loads(export_json(path, traversal_links=True, version=2).path.read_bytes())
    validator(2).validate(document)
    arrivals = [row for row in document["traversal_links"] if row["end_position"][2] > 5.9]
    assert any(row["start_position"][2] < 5.9 for row in arrivals)
