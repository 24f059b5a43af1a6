"""The published schema describes what export writes and import reads."""

import json
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from parkour_addon.core.moves import MOVES
from parkour_addon.scene.data.parkour_action import MatchWindow, ParkourAction
from parkour_addon.scene.exchange.document import MOST
from support.exchange_scenes import add_marked_level, export_json
from support.scene_parts import add_box

SCHEMA = json.loads((Path(__file__).parents[3] / "docs/parkour-level-1.schema.json").read_bytes())


@pytest.mark.parametrize("axes", ["GODOT", "UNREAL"])
def test_an_export_is_valid_and_a_broken_one_is_not(tmp_path, axes):
    validator = Draft202012Validator
    validator.check_schema(SCHEMA)
    add_marked_level()
    add_box("Floor", (2, 3, -0.5), (4, 4, 1))
    document = json.loads(export_json(tmp_path / "level.json", axes, True).path.read_bytes())

    validator(SCHEMA).validate(document)

    for key in MOST:
        assert not validator(SCHEMA).is_valid({**document, key: [{**document[key][0], "odd": 1}]})


def test_the_schema_has_the_readers_limits_and_choices():
    assert {key: SCHEMA["properties"][key]["maxItems"] for key in MOST} == MOST
    later = {"UNDER", *(trigger for trigger, move in MOVES.items() if not move.is_in_first_export)}
    for name, kind in (("action", ParkourAction), ("window", MatchWindow)):
        described = SCHEMA["$defs"][name]["properties"]
        for key in kind.__annotations__:
            if (field := kind.bl_rna.properties[key]).type == "ENUM" and key != "stance":
                assert set(described[key]["enum"]) == set(field.enum_items.keys()) - later
