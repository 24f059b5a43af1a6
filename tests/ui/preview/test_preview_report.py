"""The preview obstacle's depth, and what the viewport says about a preview."""

import bpy
import pytest

from parkour_addon.core.moves import MOVES
from parkour_addon.scene.data.jobs import running_jobs
from parkour_addon.scene.run.preview import Preview
from parkour_addon.ui.preview import driver
from parkour_addon.ui.preview.options import preview_options
from parkour_addon.ui.preview.report import report_of
from support.blockout import character


@pytest.fixture
def rig():
    preview_options().approach = "RUNNING"
    yield character()
    running_jobs.end_preview()


def shown(rig, name, **options):
    rig.parkour.active_action_index = [row.action.name for row in rig.parkour.actions].index(name)
    if running_jobs.find(Preview) is None:
        bpy.ops.parkour.preview()
    driver.follow(bpy.context)
    for option, value in options.items():
        setattr(preview_options(), option, value)
    driver.follow(bpy.context)
    return running_jobs.find(Preview)


def test_every_move_with_a_depth_band_builds_its_obstacle_as_deep_as_the_arrow_says(rig):
    rig.scale *= 0.6
    rig.parkour.size, rig.rotation_euler.z = 0.6, 1.0
    actions = {row.action.trigger: row.action.name for row in rig.parkour.actions}
    deep = [name for trigger, name in actions.items() if "depth" in MOVES[trigger].fields]
    assert len(deep) >= 6
    for name in deep:
        preview = shown(rig, name, depth=0.55)
        origin, way = preview.dimensions["depth"].handle
        along = [(corner - origin).dot(way) for corner in preview.setting.boxes[0]]
        assert (min(along), max(along)) == pytest.approx((0.0, 0.55 * 0.6), abs=1e-4), name
        assert preview.run, (name, preview.problem)
    assert "depth" not in shown(rig, "Ladder").dimensions


@pytest.mark.smoke
def test_the_depth_is_limited_and_goes_back_to_the_usual_one_with_another_action(rig):
    coverage = shown(rig, "VaultOver").coverage
    assert preview_options().depth == pytest.approx(0.3)
    assert shown(rig, "VaultOver", extent=1.2).coverage is coverage
    assert shown(rig, "VaultOver", depth=50).coverage is not coverage
    assert (preview_options().extent, preview_options().depth) == pytest.approx((1.2, 3.0))
    shown(rig, "StepUp")
    assert preview_options().depth == pytest.approx(1.6)


def test_the_report_says_why_play_would_not_choose_the_action(rig):
    assert report_of(shown(rig, "VaultOver"))[:2] == ("VaultOver", [])
    assert report_of(shown(rig, "VaultOver", depth=1.0))[:2] == (
        "Play would not use VaultOver here",
        [
            "1.00 m high and 1.00 m deep; VaultOver allows up to 0.60.",
            "Play chooses JumpUp instead.",
        ],
    )
    assert shown(rig, "JumpUp", depth=0.55).objections == ["Play chooses VaultOver first."]
    bpy.data.node_groups["VaultOver"].depth_max = 0.5
    assert shown(rig, "JumpUp").objections == []

    switch = "Turn on Kong Vault, under Character > Freerunning."
    assert shown(rig, "KongVault").objections == [switch]
    rig.parkour.kong_vault = True
    too_thin = shown(rig, "KongVault", depth=0.3).objections[0]
    assert too_thin == "0.95 m high and 0.30 m deep; KongVault allows 0.60 to 1.80."

    bpy.data.node_groups["JumpDown"].height_max = 1.0
    assert "its height band is" in shown(rig, "JumpDown", extent=2.0).objections[0]


def test_a_refused_character_stands_where_it_was_refused(rig):
    preview = shown(rig, "ClimbUp")
    bpy.context.scene.frame_set(bpy.context.scene.frame_preview_end)
    assert rig.location.z == pytest.approx(2.0, abs=0.01)
    report = report_of(shown(rig, "ClimbUp", depth=0.2))
    assert report.title == "ClimbUp cannot play"
    assert report.reasons == ["2.00 m high but 0.20 m deep; ClimbUp needs 0.50 m of room on top."]
    origin, way = preview.dimensions["depth"].handle
    assert rig.location.z == pytest.approx(0.0, abs=0.01)
    assert 0.25 < (origin - rig.location).dot(way) < 2.0


def test_a_broken_limit_is_reported_with_its_limb_and_frame(rig):
    def rows():
        return {row.label: row for row in report_of(shown(rig, "JumpUp")).rows}

    assert [rows()[name].is_good for name in ("Miss", "Slide", "Penetration")] == [True] * 3
    rig.parkour.use_ik, bpy.data.node_groups["JumpUp"].windows[0].offset.z = False, -0.15
    row = rows()["Penetration"]
    assert row.is_good is False and float(row.value.removesuffix(" cm")) > 3.0
    assert row.note.startswith("Over 3.0 cm: ") and ", frame " in row.note


def test_a_vault_that_floats_up_a_high_wall_is_no_good(rig):
    def faults(height):
        rows = report_of(shown(rig, "VaultOver", extent=height)).rows
        return [row.label for row in rows if row.is_good is False]

    assert "Float" in faults(2.8)
    assert "Float" not in faults(1.5)
