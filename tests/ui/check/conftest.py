"""A level with a close call."""

import pytest

from parkour_addon import api
from support.blockout import block


@pytest.fixture
def close_call():
    """A roof that is only just too high for any run that is found, and so within the envelope.

    That height depends on the moves, so it is searched for.
    """
    block((-1.5, 1.5), (-1, 3), (-1, 0), "Floor")
    rig, roof = api.add_character(), block((-1.5, 1.5), (3, 5), (-10, 0), "Roof")

    def verdict_at(height):
        roof.location.z = height - 5
        return api.check_level(rig).verdict((0, 4, height))

    low, high = 2.0, 6.0
    while high - low > 0.002:
        middle = (low + high) / 2
        low, high = (middle, high) if verdict_at(middle) == "REACHED" else (low, middle)
    assert verdict_at(high) == "CLOSE_CALL"
    return rig, (0, 4, high)
