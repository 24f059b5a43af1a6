"""How long Generate Climb Points takes on a town of 58,772 triangles, and after one edit."""

from itertools import product

import bpy

from benchmarks._measuring import at_most, fresh_figures, not_measured, test_data, timed, times_row
from parkour_addon import api
from parkour_addon.ui.climb.overlay import wanted_in
from parkour_addon.ui.climb.survey import survey_of
from support.blockout import block
from support.real_levels import import_level

TOWN = "zdm2.glb"
ROWS, PLOT = 10, 11  # houses along each side of the street plan, and metres for each


def costs():
    import_level(test_data(), TOWN)
    first, points = timed(api.generate_climb_points)
    return len(points), first, timed(api.generate_climb_points)[0], timed(api.generate_rails)[0]


def add_house(x, y):
    """One mesh: walls of 8 by 7 m, with two rows of sills that lead to the roof."""
    parts = [block((x, x + 8), (y, y + 7), (0, 5.4), "House")]
    for along, z in product((1, 3.4, 5.8), (2.4, 3.9)):
        parts.append(block((x + along, x + along + 1.2), (y - 0.12, y), (z - 0.1, z)))
    with bpy.context.temp_override(active_object=parts[0], selected_editable_objects=parts):
        bpy.ops.object.join()
    return parts[0]


def lower_roof(house):
    roof = max(vertex.co.z for vertex in house.data.vertices)
    for vertex in house.data.vertices:
        vertex.co.z -= 0.6 * (vertex.co.z == roof)
    house.data.update()
    # In a window the overlay has read the edit by the time that a button is pressed.
    scene, layer = bpy.context.scene, bpy.context.view_layer
    survey_of(scene, layer).prepare(scene, layer, wanted_in(layer))


def update_costs():
    block((-5, ROWS * PLOT), (-5, ROWS * PLOT), (-1, 0), "Street")
    houses = [add_house(x * PLOT, y * PLOT) for x, y in product(range(ROWS), repeat=2)]
    api.add_character((-2, -2, 0))
    points = len(api.generate_climb_points(grouped=True))
    lower_roof(houses[44])
    mending = timed(bpy.ops.parkour.mend_climb_points)[0]
    lower_roof(houses[55])
    generating = timed(api.generate_climb_points, [houses[55]])[0]
    for house in (houses[44], houses[55]):
        assert 4.7 < max(point.matrix_world.translation.z for point in house.children) < 4.9
    return points, mending, generating


def update_rows():
    points, mending, generating = fresh_figures(("", "s", "s"), update_costs)
    level = f"{ROWS**2} houses with {points.median:,.0f} climb points"
    return [
        at_most(f"Mend Points after one roof is lowered, among {level}", mending, 1),
        at_most("Generating for that one house instead", generating, 1),
    ]


def run():
    return [*town_rows(), *update_rows()]


def town_rows():
    if test_data() is None:
        return [not_measured(f"Generating climb points for {TOWN}", "needs PARKOUR_TEST_DATA")]
    points, first, second, rails = fresh_figures(("", "s", "s", "s"), costs)
    return [
        at_most(
            f"Generating {points.median:,.0f} climb points and the rails for {TOWN}", first, 15
        ),
        at_most("Generating them again", second, 15, f"the first: {first}"),
        times_row("Generating only its rails again", rails, "with the points", second),
    ]
