"""A real consumer reads the .glb: three.js, Recast and the Khronos validator, in Node."""

import json
import runpy
import shutil
import subprocess

import bpy
import pytest

from parkour_addon import api
from support.blockout import character
from support.scene_parts import add_box
from tools.build_zip import ROOT

pytestmark = pytest.mark.slow


@pytest.fixture(scope="session")
def consume(tmp_path_factory):
    node, npm = shutil.which("node"), shutil.which("npm")
    if not (node and npm):
        pytest.skip("install Node.js and npm")
    folder = tmp_path_factory.mktemp("example") / "threejs"
    shutil.copytree(ROOT / "examples/threejs", folder, ignore=lambda *_: ["node_modules"])

    def run(*command):
        result = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def report(path, *places):
        in_gltf = (f"{x},{z},{-y}" for x, y, z in places)
        return json.loads(run(node, "find-path.js", path, *in_gltf))

    run(npm, "install", "--prefer-offline", "--no-audit", "--no-fund")
    return report


@pytest.mark.data
def test_the_districts_tower_is_reached_with_our_links_and_not_without(
    consume, test_data, tmp_path
):
    district = runpy.run_path(str(test_data.parent / "scenes" / "district.py"))
    district["build"]()
    rig, path = character(district["START"]), tmp_path / "district.glb"
    api.generate_climb_points()
    bpy.ops.parkour.export_gltf(filepath=str(path), character=True)

    report = consume(path, district["START"], district["GOALS"]["tower"])

    assert (report["errors"], report["strayEnds"], report["pathOnFoot"]) == ([], [], None)
    assert report["pathWithMoves"] is not None
    assert report["furthestPoint"] < 0.001
    assert set(report["animations"]) == {slot.action.name for slot in rig.parkour.actions}


@pytest.mark.parametrize("metres", [1, 0.01])
def test_points_and_tags_meet_the_mesh_at_any_unit_scale(consume, empty_scene, tmp_path, metres):
    def box(name, *numbers):
        return add_box(name, *([value / metres for value in each] for each in numbers))

    empty_scene.unit_settings.scale_length = metres
    box("Floor", (0, 3, -0.5), (8, 16, 1))
    api.set_tag(box("Fence.001", (0, 0, 0.5), (8, 0.05, 1)), "Fence")
    api.set_tag(box("Big Wall", (0, 8, 1.1), (8, 6, 2.2)), "Brick")
    api.add_character((0, -3 / metres, 0))
    assert api.generate_climb_points()
    bpy.ops.parkour.export_gltf(filepath=str(path := tmp_path / "level.glb"))

    report = consume(path, (0, -3, 0), (0, 8, 2.2))

    assert (report["errors"], report["strayEnds"], report["pathOnFoot"]) == ([], [], None)
    assert report["pathWithMoves"] is not None
    assert report["furthestPoint"] < 0.001
    assert dict(report["tags"]) == {"Fence": ["Fence001"], "Brick": ["Big_Wall"]}
