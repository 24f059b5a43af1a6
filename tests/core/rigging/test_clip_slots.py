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
        assert {*slot.refines, slot.opposite, slot.stand_in, slot.stands_in_for} - {None} <= ids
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
    assert {move: recognise("Take 1", track_of(move), slots).slot.id for move in motions} == motions


def test_a_new_slot_s_name_is_believed_only_if_its_motion_agrees():
    skid = ClipSlot("SKID", "Skidding", ("skid",), passes_for=lambda clip: clip.gait_speed > 2)
    slots = (*MOVES.clip_slots, skid)
    assert recognise("Running Skid", track_of("run"), slots).slot is skid
    assert recognise("Running Skid", track_of("vault"), slots) == (
        None,
        "Its name says Skid, but it moves like Vault.",
    )


def test_a_new_slot_can_be_known_by_its_motion():
    stroll = ClipSlot("STROLL", "A slow walk", (), looks_like=lambda clip: 0 < clip.gait_speed < 2)
    slots = (*MOVES.clip_slots, stroll)
    assert recognise("Take 1", track_of("walk"), slots).slot is stroll
    assert recognise("Take 1", track_of("run"), slots).slot.id == "RUN"


def move_of(name, motion):
    slot = recognise(name, track_of(motion), MOVES.clip_slots).slot
    return slot and slot.id


MOTIONS = {
    **{slot.id: slot.built_in for slot in GAITS.values()},
    "ROLL": "roll",
    "BACKSTEP": "backstep",
    "SLIDE": "slide",
    "JUMP": "jump",
    "VAULT": "vault_running",
    "KONG_VAULT": "kong",
    "STEP_UP": "step_up",
    "JUMP_UP": "jump_up",
    "CLIMB_LADDER": "ladder",
    "CLIMB_PIPE": "pipe",
    "CLIMB_ROPE": "rope",
    "SWING_ON_BAR": "bar",
    "RIDE_ZIP_LINE": "zip_line",
    "EJECT": "eject",
    "WALL_RUN": "wall_run",
    "WALL_RUN_UP": "wall_run_up",
    "WALL_JUMP": "wall_jump",
    "CROUCH_IDLE": "crouch",
    "BALANCE_IDLE": "balance",
    "SIDLE_IDLE": "sidle",
    "HOP_UP": "hop_up",
    "HOP_DOWN": "hop_down",
    "SHIMMY_RIGHT": "shimmy_right",
    "GRAB": "grab",
    "DROP_TO_HANG": "lower_to_hang",
    "OVER_TO_HANG": "turn_vault",
}
SLOTS = {slot.id: slot for slot in MOVES.clip_slots}


@pytest.mark.parametrize(("slot", "motion"), MOTIONS.items())
def test_a_move_under_its_own_name_is_offered_for_it(slot, motion):
    assert move_of(SLOTS[slot].phrases[0], motion) == slot


@pytest.mark.parametrize("motion", ["idle", "walk", "roll"])
def test_no_name_makes_another_move_of_a_plain_motion(motion):
    alike = {
        "idle": {"IDLE", "BALANCE_IDLE", "BALANCE_ACROSS", "SIDLE_IDLE"},
        "walk": {"WALK", "BALANCE_WALK", "SIDLE_WALK"},
        "roll": {"ROLL", "UNDER"},
    }
    offered = {move_of(slot.phrases[0], motion) for slot in MOVES.clip_slots}
    assert offered - {None} == alike[motion]


@pytest.mark.parametrize(
    ("name", "motion", "expected"),
    [
        ("Ledge Climb", "hop_up", "HOP_UP"),  # a loose name, which the motion settles
        ("Jump Over", "vault_running", "VAULT"),
        ("Ledge Idle", "hang_braced", "HANG_BRACED"),
        ("mixamo.com", "walk", "WALK"),
        ("Bordstein", "step_up", "STEP_UP"),
        ("Carry Box", "walk", None),  # many things walk
        ("歩き", "walk", None),
        ("Take 001", "idle", None),
        ("Walk", "run", None),
        ("Roll Attack", "roll", None),
        ("Ladder Start", "jump_up", None),
    ],
)
def test_how_far_a_name_must_say_the_move(name, motion, expected):
    assert move_of(name, motion) == expected
