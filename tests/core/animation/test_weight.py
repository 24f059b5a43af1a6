"""The limits on weight for every built-in move, across its band, with Acceleration on."""

import bpy
import pytest

from parkour_addon import api
from support.motion_limits import LIMITS
from support.move_scenes import CASES, MOVES, record_move
from support.rigs import set_up_without_skin
from support.weight import LIMITED_SHARE, WEIGHT, limited_share

# The limits that are physically wrong for a move, with the reason. docs/limits.md lists them too.
EXEMPT = {
    # A post is too small to stop on at a walker's rate. test_landings.py holds it to a move's.
    "PostHop": ("push_on_foot",),
    # The wall stops a full run within the length of a limb.
    "Leap": ("push",),
    # From a free hang only the arms touch, and they cannot throw the body as far as the settings
    # ask. test_landings.py holds the braced hang to every limit.
    "Eject": ("parabola", "push"),
}

# Faults that are not mended yet, each with a ceiling, so that they can only get better.
# docs/limits.md lists them too.
MISSED = {
    "mannequin": {},
    "mixamo": {"WallRunUp": {"fall": 15}},
    "unreal": {
        "KongVault": {"fall": 14},
        "VaultOver": {"fall": 13},
    },
}
LIMITED_ON_OTHER_RIGS = 0.035  # also missed: the aim is LIMITED_SHARE


def broken_limits(rig, name, model):
    is_own, missed = model == "mannequin", MISSED[model].get(name, {})
    names = [limit for limit in (*LIMITS, *WEIGHT) if limit not in EXEMPT.get(name, ())]
    recordings = []
    for case in CASES:
        recording, level = record_move(rig, name, *case, inertia=True)
        recordings.append(recording)
        broken = recording.broken(names, slack=1 if is_own else 2)
        if broken := {limit: at for limit, at in broken.items() if at[0] > missed.get(limit, 0)}:
            yield name, *case, broken
        bpy.data.batch_remove(level)
    most = missed.get("limited", LIMITED_SHARE if is_own else LIMITED_ON_OTHER_RIGS)
    if (share := limited_share(recordings)) > most:
        yield name, "limited", round(share, 3)


@pytest.mark.parametrize("name", MOVES)
def test_on_the_mannequin(name):
    broken = list(broken_limits(api.add_character(), name, "mannequin"))
    assert not broken, f"{broken}"


@pytest.mark.data
@pytest.mark.slow
@pytest.mark.parametrize("model", ["mixamo", "unreal"])
def test_on_other_rigs_with_distances_doubled(test_data, model):
    rig = set_up_without_skin(test_data, model)
    broken = [case for name in MOVES for case in broken_limits(rig, name, model)]
    assert not broken, f"{broken}"
