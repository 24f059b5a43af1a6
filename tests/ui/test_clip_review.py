"""The review before Use All, and the trial of each replacement on its move's fixture."""

import bpy
import pytest

from parkour_addon import api
from parkour_addon.scene.clips.importing import action_from_built_in
from parkour_addon.scene.clips.showing import ClipShowing
from parkour_addon.scene.clips.using import played_clips
from parkour_addon.scene.data.parkour_action import content_of
from support.clips import action_named
from support.scene_parts import bone_matrices, rig_state

ops = bpy.ops.parkour
NAMES = {"walk": "Walk", "vault_running": "Vault", "step_up": "Step Up", "idle": "Body Roll"}


@pytest.fixture
def sources():
    source = api.add_character(location=(5, 0, 0))
    actions = [action_from_built_in(source, move) for move in NAMES]
    for action, name in zip(actions, NAMES.values(), strict=True):
        action.name = f"My {name} Loop"
    source.parkour.actions.clear()  # or the two characters would share them
    return actions


@pytest.fixture
def rig(sources):
    rig = api.add_character()
    bpy.context.scene.parkour.character = bpy.context.view_layer.objects.active = rig
    return rig


def rows():
    return {row.name.split()[1]: row for row in bpy.context.window_manager.parkour_review.rows}


def moves_state(rig):
    return [content_of(row.action) for row in rig.parkour.actions], rig.parkour_clips.walk


@pytest.mark.smoke
def test_a_review_gives_each_clip_s_move_and_reason_and_applies_only_the_ticked(rig, sources):
    walk, vault, _, _ = api.import_clips(rig, sources)
    before = moves_state(rig)
    ops.review_clips()
    assert moves_state(rig) == before
    assert {name: (row.move, row.use) for name, row in rows().items()} == {
        "Walk": ("WALK", True),
        "Vault": ("VAULT", True),
        "Step": ("STEP_UP", True),
        "Body": ("NONE", False),
    }
    assert rows()["Body"].reason == "Its name says Roll, but it moves like Idle."
    assert "VaultOver" in rows()["Vault"].moves
    rows()["Step"].use = False
    ops.apply_review()
    assert rig.parkour_clips.walk == walk
    assert played_clips(action_named(rig, "VaultOver")) == [vault]
    assert not played_clips(action_named(rig, "StepUp")) and not rows()


def test_cancelling_a_review_changes_nothing(rig, sources):
    api.import_clips(rig, sources)
    before = moves_state(rig)
    ops.review_clips()
    ops.cancel_review()
    with pytest.raises(RuntimeError, match="have no review"):
        ops.apply_review()
    assert moves_state(rig) == before


@pytest.mark.parametrize("move", ["VAULT", "CLIMB_UP", "MOUNT", "WALK"])
def test_a_replacement_that_fails_on_its_fixture_is_not_applied(rig, sources, move):
    (clip,) = api.import_clips(rig, sources[-1])
    clip.parkour.move, before = move, moves_state(rig)
    ops.review_clips()
    assert rows()["Body"].has_failed and not rows()["Body"].use
    assert rows()["Body"].reason.startswith("You chose its move. It fails as ")
    ops.use_clips()
    ops.use_clips(only_active=True)
    assert moves_state(rig) == before


def test_the_next_best_clip_plays_where_the_best_fails(rig, sources):
    vault, idle = api.import_clips(rig, [sources[1], sources[-1]])
    idle.name, idle.parkour.move = "Vault", "VAULT"
    ops.use_clips()
    assert played_clips(action_named(rig, "VaultOver")) == [vault]


def test_a_script_gets_the_sure_clips_used_and_the_rest_reported(rig, sources, caplog):
    clips = api.import_clips(rig, sources, use=True)
    assert {"Walk", "VaultOver", "StepUp"} <= set(clips.changed)
    assert clips.notices == [f"{clips[-1].name}: Its name says Roll, but it moves like Idle."]
    assert caplog.messages == clips.notices


def test_a_preview_plays_the_clip_where_the_character_stands_and_leaves_no_trace(rig, sources):
    (clip,) = api.import_clips(rig, sources[2])
    api.setup_character(rig, location=(3, 2, 1), facing=(1, 0))
    before, showing = rig_state(rig), ClipShowing(rig, clip)
    showing.show(0.0)
    first = bone_matrices(rig)["hips"].translation
    showing.show((clip.frame_range[1] - 1) / bpy.context.scene.render.fps)
    travel = bone_matrices(rig)["hips"].translation - first
    showing.close()
    assert first.xy[:] == pytest.approx((3, 2), abs=0.01)
    assert travel.x > 0.5 and travel.z > 0.3
    assert rig_state(rig) == before
