"""What the commands say when they cannot do their work."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def python(*arguments, cwd=ROOT, **variables):
    return subprocess.run(
        [sys.executable, *arguments],
        cwd=cwd,
        env={**os.environ, **{name: str(value) for name, value in variables.items()}},
        capture_output=True,
        text=True,
        timeout=300,
    )


def assert_refused(result, *phrases, status=2):
    assert result.returncode == status, result.stderr
    assert "Traceback" not in result.stderr
    for phrase in phrases:
        assert phrase in result.stderr


def test_an_output_folder_that_is_a_file_is_left_alone(tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("mine")
    assert_refused(python("-m", "parkour_addon", "demo", "--output", notes), str(notes), "--output")
    assert notes.read_text() == "mine"


@pytest.mark.skipif(sys.platform != "linux", reason="the libraries are Linux's")
@pytest.mark.parametrize("library", ["libXi.so.6", "libEGL.so.1"])
def test_a_missing_library_is_named(tmp_path, library):
    (tmp_path / library).touch()  # found first, and cannot be loaded
    result = python("-m", "parkour_addon", "demo", "--output", tmp_path, LD_LIBRARY_PATH=tmp_path)
    assert_refused(result, library, "Install ")


@pytest.mark.skipif(not shutil.which("apt-get"), reason="the command is Debian's")
def test_the_developer_tool_gives_the_command_that_installs_a_library(tmp_path):
    (tmp_path / "libXi.so.6").touch()
    (tmp_path / "apt-get").write_text("#!/bin/sh\n")  # the only program on the path
    (tmp_path / "apt-get").chmod(0o755)
    result = python("tools/dev.py", "demo", LD_LIBRARY_PATH=tmp_path, PATH=tmp_path)
    assert_refused(result, "apt-get install -y libxi6\n", status=1)


def test_a_python_without_bpy_is_told_how_to_get_it(tmp_path):
    result = python("-S", "-m", "parkour_addon", "demo", "--output", tmp_path)
    assert_refused(result, "pip install bpy")


@pytest.mark.slow
def test_dev_names_the_python_to_install_when_it_can_get_none(tmp_path):
    release, needed = ("5.2", "3.13") if sys.version_info[:2] == (3, 11) else ("4.5", "3.11")
    shutil.copytree(ROOT / "tools", tmp_path / "tools")
    bare_machine = {
        "PATH": "",
        "PYENV_ROOT": tmp_path,
        "PIP_NO_INDEX": 1,
        "PIP_FIND_LINKS": tmp_path,
    }
    result = python("tools/dev.py", "build", "--bpy", release, cwd=tmp_path, **bare_machine)
    assert_refused(result, f"uv python install {needed}", status=1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "no_skips", "status"),
    [
        ("def test_it(): assert False", "", 1),
        ("def test_it(): pytest.skip()", "", 0),
        ("def test_it(): pytest.skip()", "1", 1),
        ("pytest.skip(allow_module_level=True)", "1", 1),
    ],
)
def test_the_suite_exits_with_its_true_status(tmp_path, body, no_skips, status):
    shutil.copy(ROOT / "tests" / "conftest.py", tmp_path)
    (tmp_path / "test_sample.py").write_text(f"import pytest\n{body}\n")
    result = python("-m", "pytest", "-n1", cwd=tmp_path, PYTHONPATH=ROOT, PARKOUR_NO_SKIPS=no_skips)
    assert result.returncode == status, result.stdout
    assert "crashed" not in result.stdout
