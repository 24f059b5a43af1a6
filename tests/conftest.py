"""One real Blender for each test process, with the add-on registered and an empty scene."""

import logging
import os
import sys
from pathlib import Path

import bpy
import pytest

import parkour_addon
from tools.build_zip import build_zip

EXIT_STATUS = pytest.StashKey[int]()


@pytest.fixture(scope="session", autouse=True)
def registered_addon():
    parkour_addon.register()


@pytest.fixture(autouse=True)
def empty_scene(registered_addon):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True, load_ui=False)
    return bpy.context.scene


@pytest.fixture(autouse=True)
def no_stale_gltf_log():
    """Blender's glTF add-on keeps a handler on each test's stream, which pytest then closes."""
    for name in ("glTFImporter", "glTFImporter_errors"):
        logging.getLogger(name).handlers.clear()


@pytest.fixture(scope="session")
def test_data():
    folder = os.environ.get("PARKOUR_TEST_DATA")
    if not folder:
        pytest.skip("set PARKOUR_TEST_DATA to the folder of third-party rigs, clips and levels")
    return Path(folder).resolve(strict=True)


@pytest.fixture(scope="session")
def extension_zip(tmp_path_factory):
    return build_zip(tmp_path_factory.mktemp("extension"))


def pytest_configure():
    # Importing bpy 5 sets this, and it must not reach the other Blenders that the tests start.
    os.unsetenv("OCIO")


def pytest_collection_modifyitems(items):
    """The slow tests are dealt evenly among the rest, and none is last, so no core ends idle."""
    slow = [each for each in items if each.get_closest_marker("slow")]
    quick = [each for each in items if not each.get_closest_marker("slow")]
    half = len(quick) // 2
    items[:] = [*slow[::2], *quick[:half], *slow[1::2], *quick[half:]]


def fail_if_skipped(report):
    if report.skipped and os.environ.get("PARKOUR_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"PARKOUR_NO_SKIPS forbids this skip: {report.longrepr}"
        vars(report).pop("wasxfail", None)  # pytest does not count failures that carry it
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return fail_if_skipped((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return fail_if_skipped((yield))


@pytest.hookimpl(trylast=True)
def pytest_sessionfinish(session):
    session.config.stash[EXIT_STATUS] = int(session.exitstatus)


@pytest.hookimpl(trylast=True)
def pytest_unconfigure(config):
    # Blender 4.x can crash or hang at interpreter exit once classes are registered.
    if EXIT_STATUS in config.stash:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(config.stash[EXIT_STATUS])
