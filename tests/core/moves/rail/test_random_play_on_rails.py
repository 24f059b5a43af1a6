"""Whatever is pressed on a rail, the body stays out of the level and can get off again."""

import bpy
import pytest

from parkour_addon.core.features.rails import RailKind
from support.level_player import fresh_controller
from support.rail_scenes import RAILS
from support.rail_soak import from_stations, on_a_platform
from support.seeded_rail_levels import build


def test_on_seeded_levels():
    seen = set()
    for seed in range(6):
        bpy.ops.wm.read_homefile(use_empty=True)
        faults, modes = from_stations(fresh_controller(build(seed).rig), seed, 12)
        assert faults == [], seed
        seen.update(modes)
    assert seen >= set(RailKind)


@pytest.mark.parametrize("name", RAILS)
def test_on_a_moving_platform(name):
    faults, modes = on_a_platform(name, 0, 1)
    assert faults == []
    assert set(modes) & set(RailKind)
