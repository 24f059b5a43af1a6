"""Each engine's file against that engine's own conventions, worked out by hand.

A Blender model faces -Y, so its left is +X. The point Low is 2 m to that left, 5 m behind and
2.5 m up, on a wall that faces the front. Side is on a wall that faces the left.
"""

import json
import struct

import bpy
import pytest

from support.exchange_scenes import add_marked_level, export_json

# A model's left, front and up in each engine, and its units in a metre.
CONVENTIONS = {
    "BLENDER": ((1, 0, 0), (0, -1, 0), (0, 0, 1), 1),
    # Unity's ModelImporter reference: left-handed, Y up, Z forward; so +X is right.
    "UNITY": ((-1, 0, 0), (0, 0, 1), (0, 1, 0), 1),
    # Godot's "Model export considerations": right-handed, Y up, front +Z, left +X.
    "GODOT": ((1, 0, 0), (0, 0, 1), (0, 1, 0), 1),
    # Unreal's FBX importer turns a scene to right-handed Z up with -Y in front (ConvertScene), and
    # flips Y to make it left-handed (CoordinateSystemPolicy). Its unit is the centimetre.
    "UNREAL": ((1, 0, 0), (0, 1, 0), (0, 0, 1), 100),
}


def exported(tmp_path, axes):
    export_json(tmp_path / "level.json", axes)
    document = json.loads((tmp_path / "level.json").read_bytes())
    return document, {point["name"]: point for point in document["points"]}


@pytest.mark.parametrize("axes", CONVENTIONS)
def test_positions_normals_and_lengths_follow_the_engine(tmp_path, axes):
    add_marked_level()
    document, points = exported(tmp_path, axes)
    left, front, up, scale = CONVENTIONS[axes]

    low = [(2 * a - 5 * b + 2.5 * c) * scale for a, b, c in zip(left, front, up, strict=True)]
    assert points["Low"]["position"] == pytest.approx(low, abs=1e-3)
    assert points["Low"]["normal"] == pytest.approx(front, abs=1e-5)
    assert points["Side"]["normal"] == pytest.approx(left, abs=1e-5)
    assert document["unit"] == ("cm" if scale == 100 else "m")
    assert document["actions"][1]["height"][1] == pytest.approx(1.37 * scale)
    # The climber's right stays the climber's right, whatever the handedness.
    hop = next(link for link in document["links"] if link["source"] == points["Low"]["id"])
    assert hop["direction"] == "UP_RIGHT"


def test_points_meet_the_level_that_blenders_own_gltf_exporter_writes(tmp_path):
    """Godot takes glTF's axes as they are, and UnityGLTF negates X."""
    add_marked_level()
    loose = bpy.data.objects["壁"]
    bpy.context.view_layer.update()
    loose.select_set(True)
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "level.glb"), use_selection=True)
    data = (tmp_path / "level.glb").read_bytes()
    nodes = json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])["nodes"]
    x, y, z = next(node["translation"] for node in nodes if node["name"] == "壁")

    assert exported(tmp_path, "GODOT")[1]["壁"]["position"] == pytest.approx((x, y, z))
    assert exported(tmp_path, "UNITY")[1]["壁"]["position"] == pytest.approx((-x, y, z))
