"""How long Generate Climb Points takes on a town of 58,772 triangles."""

from benchmarks._measuring import at_most, fresh_figures, not_measured, test_data, timed
from parkour_addon import api
from support.real_levels import import_level

TOWN = "zdm2.glb"


def costs():
    import_level(test_data(), TOWN)
    first, points = timed(api.generate_climb_points)
    return len(points), first, timed(api.generate_climb_points)[0]


def run():
    if test_data() is None:
        return [not_measured(f"Generating climb points for {TOWN}", "needs PARKOUR_TEST_DATA")]
    points, first, second = fresh_figures(("", "s", "s"), costs)
    return [
        at_most(f"Generating {points.median:,.0f} climb points for {TOWN}", first, 15),
        at_most("Generating them again", second, 15, f"the first: {first}"),
    ]
