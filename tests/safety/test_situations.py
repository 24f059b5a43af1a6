"""Every job of the API, and every operator, in each situation."""

import math

import bpy
import pytest
from buttons import furnished, operator_names, press, select_for
from situations import (
    REFUSING,
    WORKING,
    all_overridden,
    in_a_linked_scene,
    in_pose_mode,
    with_broken_geometry,
    with_names_in_any_script,
    with_the_rig_in_edit_mode,
)

from parkour_addon import api
from parkour_addon.core.progress import finished
from parkour_addon.scene.features.generation import generation_steps
from support.studio import JOBS, Studio
from support.whole_file import differences, whole_file


@pytest.mark.parametrize("situation", WORKING)
def test_every_job_works(situation, tmp_path):
    studio = situation(tmp_path)
    mode = bpy.context.mode
    for job in JOBS:
        getattr(studio, job)()
        assert bpy.context.mode == mode


@pytest.mark.parametrize(("situation", "words"), REFUSING)
def test_a_character_that_cannot_be_posed_is_explained_by_every_job(situation, words, tmp_path):
    studio = situation(tmp_path)
    studio.generate()
    studio.exchange()
    before = whole_file()
    for job in ("simulate", "preview", "route", "check", "import_clip"):
        with pytest.raises(api.ParkourError, match=words):
            getattr(studio, job)()
        assert differences(before) == []


def test_generation_passes_over_endless_edges_and_a_setting_that_is_nan(tmp_path):
    studio = Studio(tmp_path)
    api.set_tag(studio.floor, "NoClimb")
    studio.add_box("Sea", (0, 0, -50), (2e5, 2e5, 10))
    studio.add_box("Spike", (0, -9, -9), (1, 1, 0.1)).data.vertices[1].co.x = 1e20
    studio.rig.parkour.capsule_radius = math.nan
    summary = finished(generation_steps())
    assert studio.wall.children and len(summary.points) < 50
    assert "Edges over 1,000 m long, as on Sea, get no points" in str(summary)


def test_a_character_too_far_out_gets_a_warning(tmp_path):
    with api.Simulation(Studio(tmp_path, origin=(0, 21_000, 0)).rig) as sim:
        assert "21 km from the origin" in sim.notices[0]


def everything_odd(folder, make):
    def far_and_small(folder):
        return make(folder, origin=(5000, -5000, 300), metres_per_unit=0.01)

    return with_names_in_any_script(folder, lambda at: with_broken_geometry(at, far_and_small))


@pytest.mark.parametrize(
    ("situation", "fewest_working"),
    [
        (everything_odd, 35),
        (all_overridden, 25),
        (in_pose_mode, 20),
        (with_the_rig_in_edit_mode, 10),
        (in_a_linked_scene, 1),
        (REFUSING[-1][0], 25),
    ],
)
def test_every_operator_works_or_says_why_not(situation, fewest_working, tmp_path):
    folder, working = situation(tmp_path, furnished).folder, 0
    before = whole_file(selection=False)
    for name in operator_names():
        select_for(name)
        if (result := press(name, folder)) != "disabled":
            after = whole_file(selection=False)
            assert result == "FINISHED" or after == before, f"{name}: {result}"
            before, working = after, working + (result == "FINISHED")
    assert working >= fewest_working
