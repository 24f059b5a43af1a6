"""A level with a close call."""

import pytest

from parkour_addon import api
from support.blockout import block


@pytest.fixture
def close_call():
    """A gap that a jump at top speed would cross, from a post too small to gain that speed on."""
    block((-0.3, 0.3), (-0.3, 0.3), (-1, 0), "Post")
    block((-1.5, 1.5), (4.7, 8), (-1, 0), "Roof")
    rig = api.add_character()
    api.apply_profile(rig, "Platformer")
    rig.parkour.input_smoothing, rig.parkour.air_control = 2, 0
    assert api.check_level(rig).verdict((0, 6, 0)) == "CLOSE_CALL"
    return rig, (0, 6, 0)
