"""An action that finishes Under, made in the editor from a clip and no code."""

import bpy
import pytest

from parkour_addon import api
from parkour_addon.scene.actions.sets import load_action_set, save_action_set
from parkour_addon.scene.data.jobs import running_jobs
from parkour_addon.scene.run.preview import Preview
from support.blockout import actions_in, character, hold_jump, until
from support.exchange_scenes import export_json
from support.low_places import AHEAD, low_wall, yard
from support.motion_limits import Recording


def with_under_move(rig, clip=None, **fields):
    rig.parkour.actions.clear()
    bpy.ops.parkour.action_add()
    action = rig.parkour.actions[-1].action
    action.name, action.finish, action.height_min, action.height_max = "Duck", "UNDER", 0, 0
    action.windows.clear()
    action.clips.clear()
    entry = action.clips.add()
    entry.source, entry.built_in, entry.action = "ACTION" if clip else "BUILT_IN", "roll", clip
    for name, value in fields.items():
        setattr(action, name, value)
    return action


def run_at(rig, wall):
    with api.Simulation(rig) as sim:
        hold_jump(sim)
        run = Recording(sim, rig, [wall])
        seen = lambda frame: frame.action or (frame.refusal and frame.refusal.obstacle)  # noqa: E731
        frames = until(run, seen, jump=True, **AHEAD)
        frames += until(run, lambda frame: not frame.action, **AHEAD) if frames[-1].action else []
    return run, frames


@pytest.mark.parametrize(("gap", "depth"), [(1.1, 0.1), (1.3, 0.4), (1.6, 1.5)])
def test_it_goes_under_without_touching_and_routes_use_it(gap, depth):
    yard()
    rig, wall = character(), low_wall(gap, depth)
    with_under_move(rig)
    run, frames = run_at(rig, wall)
    assert actions_in(frames) == ["Duck"] and frames[-1].position.y > 4.2 + depth
    run.check(["depth"])
    assert actions_in(api.find_route(rig, (0, 9, 0)).frames) == ["Duck"]


@pytest.mark.data
@pytest.mark.parametrize("gap", [1.0, 1.5])
def test_a_downloaded_clip_needs_no_windows(test_data, gap):
    yard()
    rig, wall = character(), low_wall(gap)
    api.import_clips(rig, [test_data / "clips/traversal/slide.fbx"])
    with_under_move(rig, rig.parkour_clips.actions()[0])
    run, frames = run_at(rig, wall)
    assert actions_in(frames) == ["Duck"] and frames[-1].position.y > 4.6
    run.check(["depth"])


@pytest.mark.parametrize(
    ("gap", "fields", "words"),
    [
        (1.1, {"clearance_min": 1.3}, "1.10 m of clearance; Duck allows 1.30 or more"),
        (1.5, {"clearance_max": 1.3}, "1.50 m of clearance; Duck allows 0.80 to 1.30"),
        (1.1, {"stance": "CROUCHED"}, "1.10 m of clearance; Duck allows 1.20 or more"),
        (1.3, {"depth_max": 0.3}, "1.30 m of clearance but 0.40 m deep; Duck allows up to 0.30"),
        (0.0, {}, "No way under it; Duck needs an opening"),
    ],
)
def test_it_is_refused_with_the_numbers(gap, fields, words):
    yard()
    rig, wall = character(), low_wall(gap)
    with_under_move(rig, **fields)
    assert run_at(rig, wall)[1][-1].refusal == words


def test_it_previews_is_saved_in_a_set_and_is_named_by_an_export_that_cannot_hold_it(tmp_path):
    rig = character()
    with_under_move(rig, clearance_min=1.2, clearance_max=1.5, stance="CROUCHED")
    bpy.ops.parkour.preview()
    preview = running_jobs.find(Preview)
    seen = preview.problem, preview.adjustable.label, preview.extent, bool(preview.run)
    running_jobs.end_preview()
    assert seen == ("", "Clearance", pytest.approx(1.2), True)

    save_action_set(rig, tmp_path / "set.toml")
    bpy.data.node_groups.remove(rig.parkour.actions[0].action)
    load_action_set(rig, tmp_path / "set.toml")
    action = rig.parkour.actions[0].action
    assert (action.finish, action.stance, action.clearance_max) == ("UNDER", "CROUCHED", 1.5)
    assert "Duck" in export_json(tmp_path / "level.json").notices[0]
