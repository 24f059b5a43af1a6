"""A damaged action set or profile is read whole, or refused in words with nothing applied."""

import contextlib
import math
import random
import re

import bpy
import pytest
from faults import IS_THOROUGH

from parkour_addon import api
from parkour_addon.scene.actions.sets import (
    ACTION_SETS,
    MOST_ACTIONS,
    MOST_PARTS,
    load_action_set,
    read_action_file,
)
from parkour_addon.scene.characters.profiles import PROFILES, save_profile
from parkour_addon.scene.data import files
from support.scene_parts import add_box, add_floor
from support.whole_file import stored_values

ROUNDS = 3000 if IS_THOROUGH else 300
ODD_VALUES = (
    *("0", "-1", "0.5", "1e39", "-1e308", "9" * 400, "9" * 5000, "0x7f", "nan", "-inf", "True"),
    *('""', '" "', '"\\u0000"', '"壁"', f'"{"é" * 99}"', '"JUMP"', "'''\n'''", '"../vault"'),
    *("[]", "[0, 0]", "[nan, inf]", "[inf, inf]", "[1, 0, 1]", "[[1]]", "[{}]", "{}", "{a.b = 1}"),
    *("1979-05-27", "07:32:00", "[1e-9, 2e-9]", "1e-45", "0.9999999999"),
)
VALUE = re.compile(r'(?<== )(?:"[^"]*"|\[[^\[\]{]*\]|[\w.]+)')


def damaged(text, chance):
    lines, kind = text.splitlines(), chance.randrange(6)
    if kind == 0:
        data, start = bytearray(text.encode()), chance.randrange(len(text))
        noise = chance.choice((chance.randbytes(2), bytes(chance.choices(b"{}[]\"'=,.#\\\r", k=2))))
        data[start : start + chance.choice((0, 1, 9, len(data)))] = noise
        return bytes(data)
    if kind == 1:
        lines[chance.randrange(len(lines))] = chance.choice([*lines, ""])
        return "\n".join(lines).encode(chance.choice(("utf-8", "utf-16")))
    value = chance.choice(list(VALUE.finditer(text)))
    return (text[: value.start()] + chance.choice(ODD_VALUES) + text[value.end() :]).encode()


def fuzz(rig, path, load, rounds):
    """Whatever is accepted must also start and step, or say why not."""
    text, accepted = path.read_text(encoding="utf-8"), 0
    for seed in range(rounds):
        path.write_bytes(damaged(text, random.Random(seed)))
        before = stored_values(rig.parkour), len(bpy.data.node_groups)
        try:
            load()
        except api.ParkourError as error:
            assert path.name in str(error) and len(str(error).encode()) < 2500, seed
            assert (stored_values(rig.parkour), len(bpy.data.node_groups)) == before, seed
            continue
        accepted += 1
        with contextlib.suppress(api.ParkourError), api.Simulation(rig) as sim:
            for step in range(8):
                assert math.isfinite(sim.step(move=(0, 1), jump=step > 1).position.length), seed
    assert 0.03 * rounds < accepted < 0.5 * rounds


@pytest.fixture
def rig():
    add_floor()
    api.set_tag(add_box("Fence", (0, 0.7, 0.5), (2, 0.1, 1)), "Fence")
    return api.add_character()


def test_damaged_action_sets(rig, tmp_path):
    whole = ACTION_SETS.shipped()["default"].read_text(encoding="utf-8")
    path = tmp_path / "set.toml"
    path.write_text("[[action]]".join(whole.split("[[action]]")[:3]), encoding="utf-8")
    fuzz(rig, path, lambda: load_action_set(rig, path), ROUNDS)


def test_damaged_profiles(rig):
    while len(rig.parkour.actions) > 1:
        rig.parkour.actions.remove(1)
    save_profile(rig, "Mine")
    fuzz(rig, PROFILES.path_of("Mine"), lambda: api.apply_profile(rig, "Mine"), ROUNDS)


@pytest.mark.parametrize(
    ("text_of", "words"),
    [
        (lambda: "#" * files.MOST_BYTES, "over 1,000,000 bytes"),
        (lambda: "a = " + "[" * 900_000, "too deeply"),
        (lambda: "a" + ".a" * 400_000 + " = 1", "too deeply"),
        (lambda: "[a" + ".a" * 400_000 + "]", "too deeply"),
        (lambda: '\\"""\n' * 150_000, "not valid TOML"),
        (lambda: "a = " + "[" * 9 + "]" * 9, "not a known key"),
        (lambda: "[[action]]\n" * (MOST_ACTIONS + 1), "at most 256"),
        (lambda: "[[action]]\nname = 'A'\nclips = [" + "{}," * (MOST_PARTS + 1) + "]", "most 32"),
    ],
)
def test_a_file_beyond_a_limit_is_refused(text_of, words, tmp_path):
    (tmp_path / "set.toml").write_text(f"version = 1\n{text_of()}")
    with pytest.raises(api.ParkourError, match=words):
        read_action_file(tmp_path / "set.toml")
