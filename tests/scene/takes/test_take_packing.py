import dataclasses
import json
import math
import random
import struct
import zlib
from typing import NamedTuple

import pytest
from mathutils import Vector

from parkour_addon import api
from parkour_addon.core.animation.pose import Figure
from parkour_addon.core.animation.skeleton import REFERENCE
from parkour_addon.core.refusal import Refusal, Rule
from parkour_addon.core.sim.frame import Contact, Frame
from parkour_addon.core.sim.inputs import Inputs
from parkour_addon.scene.run.take import Take
from parkour_addon.scene.takes import packing
from parkour_addon.scene.takes.packing import pack, unpack
from support.scene_parts import random_frame
from support.take_runs import record

REFUSAL = Refusal("Too high", Rule.HEIGHT, action="ClimbUp", obstacle="壁", measured=2.6, limit=2.5)


def small_take():
    busy = {
        "state": "ACTION",
        "action": "Vault",
        "events": ("enter:Vault",),
        "contacts": (Contact("left_hand", Vector((1, 2, 3))),),
        "refusal": REFUSAL,
    }
    frames = (random_frame(0), dataclasses.replace(random_frame(1), **busy), random_frame(2))
    return Take((Inputs((0.1, 1 / 3), jump=True), Inputs(goal=(1.0, 2.0, 3.0))), frames, 0.9)


def opened(packed):
    content, size = zlib.decompress(packed[12:]), struct.unpack_from("<I", packed, 8)[0]
    return json.loads(content[:size]), content[size:]


def closed(index, body):
    text = json.dumps(index).encode()
    return struct.pack("<4sII", b"PKTK", 1, len(text)) + zlib.compress(text + body)


@pytest.mark.smoke
def test_a_take_comes_back_exactly_in_under_25_kb_a_second(rig):
    take = record(rig)
    assert unpack(pack(take)) == take
    assert len(pack(take)) < 25_000 * take.duration
    back = unpack(pack(small_take()))
    assert back == small_take()
    assert vars(back.frames[1].refusal) == vars(REFUSAL)


def test_fields_can_be_added_without_breaking_either_release(monkeypatch):
    class LaterInputs(NamedTuple):
        move: tuple[float, float] = (0.0, 0.0)
        jump: bool = False
        lean: float = 0.25

    @dataclasses.dataclass(frozen=True)
    class LaterFrame(Frame):
        wind: Vector | None = None

    take = small_take()
    early = pack(take)
    with monkeypatch.context() as later_release:
        later_release.setattr(packing, "Inputs", LaterInputs)
        later_release.setattr(packing, "Frame", LaterFrame)
        read = unpack(early)
        assert read.inputs[0] == LaterInputs((0.1, 1 / 3), True, 0.25)
        frames = tuple(dataclasses.replace(each, wind=Vector((1, 0, 0))) for each in read.frames)
        later = dataclasses.replace(read, frames=frames, inputs=(LaterInputs(lean=1.0),) * 2)
        late = pack(later)
        assert unpack(late) == later
    assert unpack(late) == dataclasses.replace(take, inputs=(Inputs(),) * 2)


def test_sizes_beyond_the_limits_are_refused(monkeypatch):
    take = small_take()
    index, body = opened(pack(take))
    monkeypatch.setattr(packing, "MOST_BYTES", 2**20)
    for packed, words in (
        (closed(index | {"steps": 216_001}, body), "1 to 216,000 steps"),
        (closed(index | {"steps": 216_000}, body), "cut short|out of order"),
        (closed(index, body + bytes(2**20)), "more than 1 MB"),
        (struct.pack("<4sII", b"PKTK", 1, 2**26 + 1), "larger than 64 MB"),
        (struct.pack("<4sII", b"PKTK", 1, 10**5) + zlib.compress(b"[" * 10**5), "damaged"),
        (struct.pack("<4sII", b"PKTK", 2, 0), "format version 2"),
    ):
        with pytest.raises(api.ParkourError, match=words):
            unpack(packed)
    with pytest.raises(api.ParkourError, match="more than 60"):
        pack(dataclasses.replace(take, inputs=(Inputs(),) * 216_001))


ODD_VALUES = (None, True, -1, 0, 2, 10**400, 0.5, math.nan, math.inf, "", "x", [], [[]], [0, 1], {})


def places_in(value):
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places_in(value[key])


def scratched(content, chance):
    content = bytearray(content)
    for _ in range(chance.randint(1, 4)):
        content[chance.randrange(len(content))] = chance.randrange(256)
    return bytes(content[: chance.choice([None, None, chance.randrange(len(content))])])


def damaged(packed, chance):
    """Most of the damage is done inside the compression, whose checksum would catch it all."""
    index, body = opened(packed)
    kind = chance.randrange(6)
    if kind == 0:
        return scratched(packed, chance)
    if kind == 1:
        return closed(index, scratched(body, chance))
    holder, key = chance.choice(list(places_in(index)))
    if kind == 2:
        del holder[key]
    else:
        holder[key] = chance.choice(ODD_VALUES)
    return closed(index, body)


def test_a_damaged_take_is_refused_in_words_or_is_fit_to_use():
    packed, refused = pack(small_take()), 0
    for seed in range(2000):
        try:
            take = unpack(damaged(packed, random.Random(seed)))
        except api.ParkourError:
            refused += 1
            continue
        take.moves()
        assert len(take.frames) == len(take.inputs) + 1, seed
        for share in (0.0, 0.3, 0.8, 1.0):
            frame = take.frame_at(take.duration * share)
            parts = (
                frame.position,
                frame.facing,
                frame.view.eye,
                *Figure(REFERENCE, frame.pose).rotations,
            )
            assert all(math.isfinite(number) for part in parts for number in part), seed
    assert 1000 < refused < 2000
