"""`parkour check` and `parkour export`, on every kind of level file."""

import json
import os
import shutil
import subprocess

import bpy
import pytest

from parkour_addon.scene.routes.saved import add_route
from support.check_levels import goal, lane
from support.command import parkour, plant_scripts, save


def saved_lane(path, wall):
    """Only a .blend keeps its character."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    rig = lane(wall)
    if path.suffix != ".blend":
        bpy.data.batch_remove([rig, *rig.children])
    return save(path)


@pytest.mark.parametrize("suffix", [".blend", ".glb", ".gltf", ".fbx", ".obj"])
def test_raising_one_wall_out_of_reach_fails_the_check_and_names_it(tmp_path, capfd, suffix):
    places = ("--start", "-0.5,0,0", "--goal", "Terrace")
    passed = parkour(capfd, "check", saved_lane(tmp_path / f"low{suffix}", 2.2), *places)
    assert passed.status == 0
    assert passed.out.endswith("PASSED: 1 of 1 goals and routes hold.\n")

    level = saved_lane(tmp_path / f"high{suffix}", 3.0)
    content = level.read_bytes()
    failed = parkour(capfd, "check", level, *places)
    assert failed.status == 1
    assert "'Terrace' cannot be reached: 'Wall' is 50 cm too high for ClimbUp" in failed.out
    assert level.read_bytes() == content


def test_json_has_the_files_goals_and_routes_and_its_scripts_are_not_run(tmp_path, capfd):
    lane()
    goal("Treasure", (0, 6, 2.1), forbidden=True)
    add_route(bpy.context.scene, (0, 4, 2.2), name="Up")
    trace, level = tmp_path / "ran", tmp_path / "level.blend"
    plant_scripts(trace)
    save(level)
    trace.unlink(missing_ok=True)
    paths = bpy.context.preferences.filepaths
    trusted, paths.use_scripts_auto_execute = paths.use_scripts_auto_execute, True
    try:
        outcome = parkour(capfd, "check", level, "--json")
        assert not trace.exists()
        bpy.ops.wm.open_mainfile(filepath=str(level), use_scripts=True)
        assert trace.exists(), "the planted scripts would not have run anyway"
    finally:
        paths.use_scripts_auto_execute = trusted

    report = json.loads(outcome.out)
    assert (outcome.status, report["version"], report["passed"]) == (1, 1, False)
    treasure = {"name": "Treasure", "forbidden": True, "reached": True, "passed": False}
    assert report["goals"] == [treasure | {"verdict": "REACHED"}]
    assert [(each["name"], each["passed"]) for each in report["routes"]] == [("Up", True)]
    (finding,) = report["findings"]
    assert (finding["kind"], finding["position"]) == ("FORBIDDEN_REACHED", [0, 6, 2.1])
    assert "not run" in report["warnings"][0]


def test_what_cannot_be_checked_exits_with_2_and_says_why(tmp_path, capfd):
    level = saved_lane(tmp_path / "level.blend", 2.0)
    cases = [
        ((tmp_path / "missing.glb",), "is not a file"),
        ((level, "--goal", "Terace"), "Did you mean Terrace?"),
        ((level, "--goal", "1,2"), "not three numbers"),
        ((level, "--start", "40,0,0"), "no ground"),
    ]
    for suffix in (".blend", ".glb", ".fbx", ".obj", ".txt"):
        (junk := tmp_path / f"junk{suffix}").write_text("not a level")
        cases.append(((junk,), junk.name))
    for arguments, phrase in cases:
        outcome = parkour(capfd, "check", *arguments)
        assert outcome.status == 2
        assert phrase in outcome.err


def test_export_has_each_move_wherever_the_character_starts(tmp_path, capfd):
    level, output = saved_lane(tmp_path / "level.blend", 2.7), tmp_path / "level.parkour.json"

    def exported(*arguments):
        assert parkour(capfd, "export", level, "--axes", "unreal", *arguments).status == 0
        return json.loads(output.read_bytes())

    document = exported("--generate")
    points = {each["id"]: each["position"] for each in document["points"]}
    links = document["traversal_links"]
    grab = next(e for e in links if "end_point" in e and e["start_position"][2] == 0)
    assert grab["end_position"] == points[grab["end_point"]]
    ways_off = {round(e["end_position"][2]) for e in links if "start_point" in e}
    assert {0, 270} <= ways_off <= {0, 210, 270}

    links = exported()["traversal_links"]
    ups = [each for each in links if each["move"] in ("StepUp", "JumpUp")]
    # From the terrace onto the wall, whose face is at y = 5 m; Unreal's Y runs the other way.
    assert ups
    for link in ups:
        (_, before, low), (_, after, high) = link["start_position"], link["end_position"]
        assert before < -500 < after
        assert (low, high) == pytest.approx((210, 270), abs=1)
    assert exported("--start", "1,6,2.1")["traversal_links"] == links
    assert exported("--no-traversal-links")["traversal_links"] == []
    refused = parkour(capfd, "export", level, "--import", output, "-o", output)
    assert refused.status == 2 and "never replaced" in refused.err


@pytest.mark.window
def test_the_installed_extension_offers_the_same_command(tmp_path, extension_zip):
    blender = shutil.which(os.environ.get("BLENDER", "blender"))
    if blender is None:
        pytest.skip("set BLENDER to a Blender executable, or put one on the PATH")
    (tmp_path / "user").mkdir()
    environment = {**os.environ, "BLENDER_USER_RESOURCES": str(tmp_path / "user")}

    def command(*arguments):
        line = [blender, "--command", *map(str, arguments)]
        return subprocess.run(line, env=environment, capture_output=True, text=True, timeout=300)

    command("extension", "install-file", "-r", "user_default", "-e", extension_zip)
    level = saved_lane(tmp_path / "level.glb", 3.0)
    result = command("parkour", "check", level, "--goal", "Terrace", "--json")
    assert result.returncode == 1, result.stderr
    assert json.loads(result.stdout)["findings"][0]["obstacle"] == "Wall"
