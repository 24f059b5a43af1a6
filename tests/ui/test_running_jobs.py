"""One job has the scene at a time, and a preview gives way."""

import bpy
import pytest

from parkour_addon import api
from parkour_addon.scene.data.jobs import running_jobs
from parkour_addon.scene.run.preview import Preview, Request
from parkour_addon.ui.common.jobs import SlicedJob


def endless():
    while True:
        yield 0.5


@pytest.fixture
def preview(rig):
    yield Preview(rig, Request(rig.parkour.actions[0].action))
    running_jobs.end_all()


def test_play_ends_a_preview_and_refuses_other_jobs(rig, preview, play):
    session = play().session
    assert running_jobs.open == [session]
    for start in (lambda: SlicedJob(endless()), lambda: Preview(rig, preview.request)):
        with pytest.raises(api.ParkourError, match="Leave Play first"):
            start()
    assert running_jobs.open == [session]
    assert not bpy.ops.parkour.check_level.poll()


def test_a_preview_outlasts_work_that_does_not_read_the_rig(preview):
    SlicedJob(endless()).close()
    assert running_jobs.open == [preview]


def test_saving_ends_a_preview_and_loading_ends_every_job(preview, tmp_path):
    job = SlicedJob(endless())
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    assert running_jobs.open == [job]
    bpy.ops.wm.read_homefile(use_empty=True)
    assert running_jobs.open == []
