"""The reader takes a file whole, or refuses it in words and changes nothing."""

import copy
import json
import random
from itertools import pairwise

import bpy
import pytest

from parkour_addon import api
from parkour_addon.scene.exchange import json_file
from parkour_addon.scene.exchange.document import MOST, read_document
from parkour_addon.scene.exchange.importing import import_json
from support.exchange_scenes import add_marked_level, everything, export_json

ODD_VALUES = (
    *(None, True, 0, -1, 0.5, 1e39, -1e308, 10**400, float("nan"), float("inf")),
    *("", " ", "1", "JUMP", "\0", "\ud800", "é" * 2000, "Tower", "Low"),
    *(
        [],
        [None],
        [0, 0, 0],
        [1, None],
        [1e6, -1e6, 1e6],
        [10**400, None],
        [[1]],
        [{}],
        {},
        {"": 1},
    ),
)


@pytest.fixture
def path(tmp_path):
    add_marked_level()
    export_json(tmp_path / "level.json", "UNREAL")
    return tmp_path / "level.json"


def slots(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from slots(value[key])


def with_odd_values(document, chance):
    document = copy.deepcopy(document)
    for _ in range(chance.randint(1, 2)):
        owner, key = chance.choice(list(slots(document)))
        other, other_key = chance.choice(list(slots(document)))
        kind = chance.random()
        if kind < 0.2:
            del owner[key]
        else:
            owner[key] = copy.deepcopy(
                other[other_key] if kind < 0.4 else chance.choice(ODD_VALUES)
            )
    return json.dumps(document).encode()


def with_odd_bytes(document, chance):
    data = bytearray(json.dumps(document, ensure_ascii=False).encode())
    start = chance.randrange(len(data))
    noise = chance.choice(
        (chance.randbytes(2), bytes(chance.choices(b'{}[]",:-.e019\\', k=2)), b"")
    )
    data[start : start + chance.choice((0, 1, 9, len(data)))] = noise
    return bytes(data)


@pytest.mark.parametrize("damage", [with_odd_values, with_odd_bytes])
def test_a_damaged_file_is_imported_or_refused_in_words(path, damage):
    document, chance, outcomes = json.loads(path.read_bytes()), random.Random(8), []
    document["actions"] = document["actions"][1:2]
    for _ in range(300):
        path.write_bytes(damage(document, chance))
        before = everything()
        try:
            import_json(path)
        except api.ParkourError as error:
            assert str(path) in str(error) and len(str(error).encode()) < 2500
            assert everything() == before
            outcomes.append("refused")
        else:
            outcomes.append("imported")
    assert outcomes.count("refused") > 150 and "imported" in outcomes


def changed(key, value, row=None):
    def change(document):
        (document[row][0] if row else document)[key] = value
        return json.dumps(document)

    return change


@pytest.mark.parametrize(
    ("text_of", "phrase"),
    [
        (changed("version", 3), "Update the add-on"),
        (changed("format", "gltf"), "parkour-level"),
        (changed("unit", "m"), 'UNREAL files are in "cm"'),
        (changed("normal", [0, 0, 1], "points"), 'points[0]: "normal" is not level'),
        (changed("postion", [0, 0, 1], "points"), 'Write "position"'),
        (changed("target", "gone", "links"), "no point has that id"),
        (changed("name", "x" * 1025, "points"), "Shorten it to 1024"),
        (changed("tags", [{}] * (MOST["tags"] + 1)), "Keep at most 50,000"),
        (changed("tags", [[[[[[[[]]]]]]]]), "Give it as a list of objects"),
        (lambda _: "[" * 1_000_000, "too deeply"),
        (lambda _: "[" + "{}," * 2_000_000 + "{}]", "does not hold one { ... }"),
        (lambda _: '{"version": 1, "version": 1}', "given twice"),
        (lambda _: '{\n"version": 1,\n}', "not valid JSON at line"),
        (lambda _: "", "is empty"),
    ],
)
def test_a_refusal_names_the_cause(path, text_of, phrase):
    path.write_text(text_of(json.loads(path.read_bytes())))
    with pytest.raises(api.ParkourError) as refusal:
        import_json(path)
    assert phrase in str(refusal.value)


def test_a_file_over_the_size_limit_is_refused(path):
    with path.open("ab") as file:
        file.truncate(json_file.MOST_BYTES + 1)
    with pytest.raises(api.ParkourError, match="over 64,000,000 bytes"):
        import_json(path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_windows_saved_again_reads_the_same(path, encoding):
    def points():
        entries = read_document(json_file.read_json(path)).points.values()
        return [entry.point for entry in entries]

    before = points()
    text = path.read_text(encoding="utf-8").replace('"version": 1,', '"version": 1.0,')
    path.write_text(text, encoding=encoding, newline="\r\n")
    assert points() == before


def test_a_chain_of_links_that_would_crash_blender_is_refused(tmp_path):
    ids, path = [str(number) for number in range(10_000)], tmp_path / "long.json"
    points = [{"id": each, "position": [int(each), 0, 2], "normal": [0, -1, 0]} for each in ids]
    links = [{"source": a, "target": b, "kind": "MOVE", "two_way": True} for a, b in pairwise(ids)]
    header = {"format": "parkour-level", "version": 1, "axes": "BLENDER"}
    path.write_text(json.dumps(header | {"points": points, "links": links}))
    with pytest.raises(api.ParkourError, match=r"points\[8000\].*chain of over 8,000 links"):
        import_json(path)
    assert not bpy.data.objects
