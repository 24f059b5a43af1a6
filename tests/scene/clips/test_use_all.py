"""Use All on every third-party clip, on bodies of very different shapes."""

import bpy
import pytest

from parkour_addon import api
from parkour_addon.scene.clips.properties import GAITS
from parkour_addon.scene.clips.using import played_clips
from support.blockout import actions_in
from support.clip_labels import LABELS, labelled_files
from support.clips import start_afresh
from support.rigs import ALL_RIG_FILES, import_character, run_scaled_course

pytestmark = [pytest.mark.data, pytest.mark.slow]

# These bodies cannot follow a captured adult there. docs/figures.md lists them.
FAILS_ITS_TRIAL = {"knight": {"KongVault"}, "bunny": {"HangHopUp", "HangHopDown"}}


def with_every_clip(test_data, body):
    start_afresh()
    if body == "mannequin":
        rig = api.add_character()
    else:
        rig = import_character(test_data / "rigs" / ALL_RIG_FILES[body])
        api.setup_character(rig, (0, 0, 0), (0, 1))
        bpy.data.batch_remove(bpy.data.actions[:])  # whose names the clips might need
    return rig, api.import_clips(rig, labelled_files(test_data), use=True)


def clips_in_use(rig):
    """The name of the first clip of each gait and action that plays the user's."""
    gaits = {gait.id: rig.parkour_clips.gait(gait) for gait in GAITS.values()}
    actions = {row.action.name: played_clips(row.action) for row in rig.parkour.actions}
    playing = gaits | {name: clips[0] for name, clips in actions.items() if clips}
    return {name: clip.name for name, clip in playing.items() if clip}


def test_only_real_matches_are_used_and_they_are_the_same_on_every_body(test_data):
    results = {}
    for body in ("mannequin", "knight", "bunny"):
        rig, clips = with_every_clip(test_data, body)
        moves = {clip.name: clip.parkour.move for clip in clips if clip.parkour.move != "NONE"}
        results[body] = moves, clips_in_use(rig), " ".join(clips.notices)
        left = {notice.partition(": ")[0] for notice in clips.notices}
        assert left >= {clip.name for clip in clips} - moves.keys()
        if body == "mannequin":
            assert len(set(actions_in(run_scaled_course(rig).frames))) >= 12

    moves, in_use, _ = results["mannequin"]
    print(f"{len(moves)} of {len(LABELS)} found among {len(clips)} clips; {len(in_use)} moves")
    assert {name: move for name, move in moves.items() if LABELS.get(name) != move} == {}
    assert len(moves) >= len(LABELS) * 0.9
    assert len(in_use) >= 40 and not {"LandingRoll", "Roll"} & in_use.keys()
    for body in ("knight", "bunny"):
        assert results[body][0] == moves
        # Only a trial may set a body apart, and then the user is told.
        others = {move for move, name in in_use.items() if results[body][1].get(move) != name}
        assert others <= FAILS_ITS_TRIAL[body] and results[body][1].keys() <= in_use.keys()
        assert all(f"It fails as {move}." in results[body][2] for move in others)


@pytest.mark.parametrize("name", ["Dance Body Roll", "Jumping Jacks", "Levitate Idle"])
def test_a_look_alike_is_not_offered_even_under_the_plain_name_of_the_move(test_data, name):
    source = import_character(test_data / "clips" / "library_ue.glb")
    action = next(each for each in bpy.data.actions if each.name.startswith(name))
    action.name = {"Dance Body Roll": "Roll", "Jumping Jacks": "Hop Up"}.get(name, "Idle")
    (clip,) = api.import_clips(api.add_character(), action)
    assert source and clip.parkour.move == "NONE"
    assert "Its name says" in clip.parkour.reason
