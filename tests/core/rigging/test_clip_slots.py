"""A clip slot is data: one that is declared anywhere is recognised beside the built-in ones."""

import pytest

from parkour_addon.core.animation.built_in import built_in_clip, built_in_names
from parkour_addon.core.animation.plants import with_detected_plants
from parkour_addon.core.animation.skeleton import REFERENCE
from parkour_addon.core.animation.track import Track
from parkour_addon.core.moves import MOVES
from parkour_addon.core.rigging.slots import ClipSlot, named_slot, recognise
from parkour_addon.core.rigging.travel import with_travel
from parkour_addon.scene.clips.properties import GAITS


def track_of(move):
    clip = with_travel(built_in_clip(move), REFERENCE)
    return Track(with_detected_plants(clip, REFERENCE), REFERENCE)


def test_slots_have_their_own_ids_and_name_only_slots_and_clips_that_exist():
    ids = {slot.id for slot in MOVES.clip_slots}
    assert len(ids) == len(MOVES.clip_slots)
    for slot in MOVES.clip_slots:
        assert {*slot.alike, slot.opposite or slot.id} <= ids
    assert {gait.built_in for gait in GAITS.values()} <= set(built_in_names())


@pytest.mark.parametrize(
    "slots", [MOVES.clip_slots, MOVES.clip_slots[::-1]], ids=["listed", "reversed"]
)
def test_the_order_of_the_list_decides_nothing(slots):
    names = {
        "Braced Hang Left Shimmy": "SHIMMY_LEFT",
        "Freehang Climb": "MOUNT",
        "Falling To Landing": "LAND",
        "Running Jump": "JUMP",
    }
    assert {name: named_slot(name, slots).id for name in names} == names
    motions = {"walk": "WALK", "run": "RUN", "step_up": "STEP_UP", "vault": "VAULT"}
    assert {move: recognise("Take 1", track_of(move), slots).id for move in motions} == motions


def test_a_new_slot_with_only_a_name_wins_over_a_gait_and_not_over_a_clear_motion():
    skid = ClipSlot("SKID", "Skidding to a halt", ("skid",))
    slots = (*MOVES.clip_slots, skid)
    assert recognise("Running Skid", track_of("run"), slots) is skid
    assert recognise("Running Skid", track_of("vault"), slots).id == "VAULT"


def test_a_new_slot_can_be_known_by_its_motion():
    stroll = ClipSlot("STROLL", "A slow walk", (), looks_like=lambda clip: 0 < clip.gait_speed < 2)
    slots = (*MOVES.clip_slots, stroll)
    assert recognise("Take 1", track_of("walk"), slots) is stroll
    assert recognise("Take 1", track_of("run"), slots).id == "RUN"
