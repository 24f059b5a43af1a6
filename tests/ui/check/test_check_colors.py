"""The overlay's colours differ clearly, also to those who lack one kind of cone.

Vision is simulated with the matrices of Machado, Oliveira and Fernandes (2009), at full severity.
The difference of two colours is their distance in CIELAB, where about 2.3 can just be seen.
"""

from itertools import combinations

import numpy as np
import pytest

from parkour_addon.core.analysis.check.drawing import Ground
from parkour_addon.core.sim.site import Family
from parkour_addon.ui.check.palette import FAILURE, FAMILIES, GROUND, NARROW_MISS

VISIONS = {
    "typical": np.eye(3),
    "protan": [(0.1523, 1.0526, -0.2049), (0.1145, 0.7863, 0.0992), (-0.0039, -0.0481, 1.0520)],
    "deutan": [(0.3673, 0.8606, -0.2280), (0.2801, 0.6725, 0.0474), (-0.0118, 0.0429, 0.9689)],
    "tritan": [(1.2555, -0.0767, -0.1788), (-0.0784, 0.9308, 0.1476), (0.0047, 0.6914, 0.3039)],
}
TO_XYZ = np.array([(0.4124, 0.3576, 0.1805), (0.2126, 0.7152, 0.0722), (0.0193, 0.1192, 0.9505)])
AREAS_DIFFER, LINES_DIFFER = 20, 30  # a thin line needs more than an area
GREYS = (0.3, 0.55, 0.7)  # a blockout in shade, as usual and in light


def linear(color):
    color = np.array(color[:3], dtype=float)
    return np.where(color <= 0.04045, color / 12.92, ((color + 0.055) / 1.055) ** 2.4)


def over(color, grey):
    return linear(color) * color[3] + linear([grey] * 3) * (1 - color[3])


def cielab(light, vision):
    xyz = TO_XYZ @ np.clip(np.array(VISIONS[vision]) @ light, 0, 1) / TO_XYZ.sum(axis=1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def alike(lights, vision, least):
    seen = {name: cielab(light, vision) for name, light in lights.items()}
    return [(a, b) for a, b in combinations(seen, 2) if np.linalg.norm(seen[a] - seen[b]) < least]


@pytest.mark.parametrize(
    ("vision", "pair"),
    [
        ("protan", [(0.9, 0.2, 0.1), (0.2, 0.42, 0.05)]),
        ("deutan", [(0.85, 0.3, 0.15), (0.4, 0.6, 0.15)]),
        ("tritan", [(0.2, 0.6, 0.9), (0.1, 0.68, 0.55)]),
    ],
)
def test_the_simulation_confuses_what_that_vision_is_known_to(vision, pair):
    lights = dict(enumerate(map(linear, pair)))
    assert alike(lights, vision, AREAS_DIFFER)
    assert not alike(lights, "typical", 2 * AREAS_DIFFER)


@pytest.mark.parametrize("vision", VISIONS)
@pytest.mark.parametrize("grey", GREYS)
def test_each_kind_of_ground_differs_from_the_others_and_from_bare_ground(vision, grey):
    lights = {kind: over(GROUND[kind].color, grey) for kind in Ground}
    assert all(GROUND[kind].color[3] < 1 for kind in Ground)
    assert alike(lights | {"bare": linear([grey] * 3)}, vision, AREAS_DIFFER) == []


@pytest.mark.parametrize("vision", VISIONS)
def test_each_family_differs_from_the_others_and_from_the_ground_that_it_is_drawn_on(vision):
    lights = {family: linear(FAMILIES[family].color) for family in Family}
    lights["ground"] = over(GROUND[Ground.REACHED].color, GREYS[1])
    assert alike(lights, vision, LINES_DIFFER) == []


@pytest.mark.parametrize("vision", VISIONS)
def test_a_failures_pin_differs_from_a_warnings(vision):
    lights = {each.name: linear(each.color) for each in (FAILURE, NARROW_MISS)}
    assert alike(lights, vision, LINES_DIFFER) == []
