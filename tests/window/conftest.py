"""One Blender window for all of these tests, with the built zip installed."""

import os
import shutil

import pytest

from support.blender_window import TOOLS, BlenderWindow
from support.window_panels import ARRANGE


@pytest.fixture(scope="session")
def open_blender(extension_zip, tmp_path_factory):
    """Gives the shared window, and starts another only if a test has ended the last."""
    executable = shutil.which(os.environ.get("BLENDER", "blender"))
    if executable is None:
        pytest.skip("set BLENDER to a Blender executable, or put one on the PATH")
    if missing := [tool for tool in TOOLS if not shutil.which(tool)]:
        pytest.skip(f"install Xvfb, xdotool and ImageMagick; not found: {', '.join(missing)}")
    opened = []

    def window():
        if not opened or not opened[-1].is_alive():
            folder = tmp_path_factory.mktemp("window")
            opened.append(BlenderWindow(executable, extension_zip, folder))
        return opened[-1]

    yield window
    for blender in opened:
        blender.close()


@pytest.fixture
def blender(open_blender):
    """An empty scene in the default layout, with the mouse over the 3D Viewport."""
    blender = open_blender()
    blender.run("start_afresh()")
    blender.focus()
    blender.point_at()
    blender.redraw()
    blender.new_output()
    yield blender
    blender.release()
    # Blender prints the errors of panels and draw handlers, and carries on.
    output = blender.new_output()
    assert "Traceback" not in output, output
    assert "rna_uiItem" not in output, output


@pytest.fixture
def only_panel(blender):
    def show(name):
        blender.run(f"only({name!r})")
        blender.wait_for("show_sidebar()")
        blender.redraw()

    blender.run(ARRANGE)
    yield show
    blender.run("arrange(usual)")
