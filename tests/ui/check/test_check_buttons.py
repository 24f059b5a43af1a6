"""The Check Level buttons, the overlay's geometry, and when a result is out of date."""

import bpy
import numpy as np
import pytest

from parkour_addon import api
from parkour_addon.scene.routes.saved import add_route
from parkour_addon.ui.check.result import result_for, result_steps
from parkour_addon.ui.check.settings import check_settings
from parkour_addon.ui.common.jobs import SlicedJob
from support.blockout import block
from support.check_levels import goal, lane
from support.take_runs import file_state

ops = bpy.ops.parkour


def test_a_chosen_finding_selects_its_obstacle_and_clearing_removes_the_result(empty_scene):
    lane()
    block((-1.5, 1.5), (7, 9), (-1, 5.5), "Tower")
    goal("Flag", (0, 8, 5.5))
    ops.check_level()
    settings, findings = check_settings(), result_for(empty_scene).report.findings
    assert [row.name for row in settings.rows] == [each.text for each in findings]
    settings.row_index = next(i for i, each in enumerate(findings) if each.obstacle == "Tower")
    assert [each.name for each in bpy.context.selected_objects] == ["Tower"]
    ops.clear_check()
    assert result_for(empty_scene) is None


def test_a_result_is_out_of_date_for_as_long_as_an_edit_stands(empty_scene):
    rig, wall = lane(), bpy.data.objects["Wall"]
    ops.add_goal()
    flag, route = bpy.context.object, add_route(empty_scene, (0, 1, 0))
    ops.check_level()

    def is_out_of_date():
        bpy.context.view_layer.update()
        result_for(bpy.context.scene).compare()
        return result_for(bpy.context.scene).is_out_of_date

    wall.select_set(True)
    assert not is_out_of_date()
    for owner, name, value in [
        (wall.location, "z", 3.0),
        (wall.parkour, "tag", "NoClimb"),
        (wall, "hide_viewport", True),
        (rig.location, "x", 1.0),
        (rig.parkour, "jump_height", 2.0),
        (rig.parkour.actions[4].action, "height_max", 1.9),
        (flag.parkour_goal, "forbidden", True),
        (route.goal.location, "y", 2.0),
    ]:
        before = getattr(owner, name)
        for wanted, setting in ((True, value), (False, before)):
            setattr(owner, name, setting)
            owner_id = getattr(owner, "owner", owner).id_data
            owner_id.update_tag()  # as the interface does
            assert is_out_of_date() == wanted, name
    wall.hide_set(True)
    assert is_out_of_date()
    bpy.data.objects.remove(rig)
    assert is_out_of_date()


def test_progress_only_rises_and_a_check_stopped_anywhere_changes_nothing():
    rig = lane(wall=2.6)
    add_route(bpy.context.scene, (1, 2, 0))
    before = file_state(rig)
    for share in (0.05, 0.3, 0.8):
        job = SlicedJob(result_steps(rig))
        while job.progress < share:
            job.work(0)
        assert not ops.check_level.poll()
        job.close()
    assert (result_for(bpy.context.scene), file_state(rig)) == (None, before)
    shares = list(result_steps(rig))
    assert np.diff(shares).min() > -1e-9
    assert shares[-1] == pytest.approx(1, abs=0.01)
    assert "10 cm too high" in api.check_level(rig).findings[0].text
