import pytest

from parkour_addon import api
from support.scene_parts import add_box, add_floor


@pytest.fixture
def rig():
    """Before a fence, and away from the origin and the axes."""
    add_floor()
    api.set_tag(add_box("Fence", (1, 3, 0.5), (8, 0.1, 1)), "Fence")
    return api.add_character((1, -0.5, 0), (0.2, 1))
