"""Importing a level's points a second time, which updates each of them."""

import json
import tempfile
from pathlib import Path

import bpy

from benchmarks._measuring import repeated, times_row
from parkour_addon.scene.exchange.importing import import_json

SMALL, LARGE = 1_600, 16_000


def importing_again(count):
    bpy.ops.wm.read_homefile(use_empty=True)
    points = [
        {"id": f"p{i}", "name": f"P{i}", "position": [i % 100, i // 100, 2], "normal": [0, -1, 0]}
        for i in range(count)
    ]
    links = [
        {"source": f"p{i}", "target": f"p{i + 1}", "kind": "MOVE", "two_way": True}
        for i in range(count)
        if (i + 1) % 100  # each row is one ledge
    ]
    header = {"format": "parkour-level", "version": 1, "axes": "BLENDER"}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "level.json"
        path.write_text(json.dumps(header | {"points": points, "links": links}))
        import_json(path)
        return repeated(import_json, path)[0]


def run():
    small, large = map(importing_again, (SMALL, LARGE))
    return [times_row(f"Importing {LARGE:,} points again", large, f"{SMALL:,} points", small, 12)]
