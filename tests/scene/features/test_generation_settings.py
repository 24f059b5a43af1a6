"""What Generate Climb Points covers, and how it names and groups its points."""

import math
from itertools import pairwise, product

import bpy
import pytest

from parkour_addon import api
from parkour_addon.core.progress import finished
from parkour_addon.scene.features.checking import find_problems
from parkour_addon.scene.features.generation import generation_steps
from support.blockout import block, character, floor, turn, turned
from support.climb_scenes import select
from support.generated_walls import add_plane, bevel, points_in_scene, shift_top
from support.known_ledges import RECTANGLE, ROOF, building, is_one_ring, network
from support.scene_parts import HIDINGS, add_collection, hide
from support.whole_file import differences, whole_file

STREETS = ("slab", "bevelled", "plane", "tiles", "one mesh")


@pytest.fixture
def settings(empty_scene):
    return empty_scene.parkour_generation


@pytest.fixture
def house():
    floor()
    return building(RECTANGLE)


def join(objects):
    with bpy.context.temp_override(active_object=objects[0], selected_editable_objects=objects):
        bpy.ops.object.join()


def add_street(kind, length, depth):
    """Its top is at 0, and its middle at the origin."""
    if kind == "plane":
        return [add_plane("Street", length, depth)]
    count = 4 if kind == "tiles" else 1
    xs, ys = ([span * (i / count - 0.5) for i in range(count + 1)] for span in (length, depth))
    parts = [block(x, y, (-0.5, 0), "Street") for x, y in product(pairwise(xs), pairwise(ys))]
    if kind == "bevelled":
        bevel(parts[0], 0.15, 4)
    return parts


def heights():
    return {round(point.matrix_world.translation.z, 1) for point in points_in_scene()}


@pytest.mark.parametrize("has_character", [True, False])
@pytest.mark.parametrize(("length", "depth", "degrees"), [(12, 9, 0), (48, 32, 37), (90, 8, 115)])
@pytest.mark.parametrize("kind", STREETS)
def test_a_street_in_a_void_gets_no_points_on_its_rim(kind, length, depth, degrees, has_character):
    solids = [*add_street(kind, length, depth), block((1, 4), (-1, 1), (0, ROOF), "House")]
    turn(solids, degrees)
    if kind == "one mesh":
        join(solids)
    if has_character:
        character(turned((-2, 0, 0), degrees))
    summary = finished(generation_steps())
    assert heights() == {ROOF}
    assert is_one_ring(network())
    assert "left out on the world's outer rim" in str(summary)


@pytest.mark.parametrize("kind", ["slab", "plane"])
def test_the_rim_gets_points_when_they_are_asked_for(kind, settings):
    (street,) = add_street(kind, 12, 9)
    assert api.generate_climb_points() == []
    settings.use_rim = True
    assert len(api.generate_climb_points()) == 70
    settings.use_rim = False
    assert api.generate_climb_points() == points_in_scene() == []
    assert len(api.generate_climb_points([street])) == 70
    street.name = "Road"
    assert len(api.generate_climb_points()) == len(api.generate_climb_points()) == 70


def test_mending_a_street_does_not_fill_its_rim():
    solids = [*add_street("slab", 20, 20), block((1, 4), (-1, 1), (0, ROOF))]
    join(solids)
    api.generate_climb_points()
    shift_top(solids[0], -0.6)
    bpy.ops.parkour.mend_climb_points()
    assert heights() == {2.1}


def test_a_kill_plane_under_the_street_is_a_void_and_a_lower_street_is_not():
    (street,) = add_street("slab", 12, 9)
    below = block((-50, 50), (-50, 50), (-21, -20))
    character()
    api.set_tag(below, "Kill")
    assert api.generate_climb_points() == []
    api.set_tag(below, "")
    api.generate_climb_points()
    assert len(street.children) == 70


@pytest.mark.parametrize("is_one_mesh", [False, True])
@pytest.mark.parametrize("degrees", [0, 37])
@pytest.mark.parametrize("zs", [(-8, 1.5), (1.3, 1.5), (-0.5, 0)], ids=["tower", "ledge", "level"])
@pytest.mark.parametrize("street", [4, 20])
def test_what_stands_in_the_void_keeps_its_points_and_so_does_the_edge_that_faces_it(
    street, zs, degrees, is_one_mesh
):
    near = street / 2 + 2.5
    solids = [*add_street("slab", street, street), block((near, near + 6), (-1.5, 1.5), zs)]
    turn(solids, degrees)
    if is_one_mesh:
        join(solids)
    character()
    places = [turned(p.matrix_world.translation, -degrees) for p in api.generate_climb_points()]
    on_street = [place for place in places if place.x < near - 1]
    assert len(places) - len(on_street) == 30
    assert len(on_street) >= 4
    assert all(abs(place.y) < 1.6 and place.x > street / 2 - 0.01 for place in on_street)


@pytest.mark.parametrize("has_character", [True, False])
def test_a_level_of_towers_in_a_void_has_no_rim(has_character):
    towers = [block((x, x + 6), (-3, 3), (-10, 0)) for x in (-3, 5)]
    if has_character:
        character()
    api.generate_climb_points()
    assert [len(tower.children) for tower in towers] == [40, 40]


@pytest.mark.parametrize("size", [1, 1.5])
@pytest.mark.parametrize(("spacing", "kind"), [(0.4, "MOVE"), (0.6, "MOVE"), (1.2, "JUMP")])
def test_spacing(spacing, kind, size, settings):
    floor()
    block((0, 7.2 * size), (0, 4.8 * size), (0, ROOF * size))
    character((-3, -3, 0), size=size)
    api.generate_climb_points()
    settings.spacing = spacing
    front = sorted(
        (p for p in api.generate_climb_points() if abs(p.location.y) < 0.01),
        key=lambda point: point.location.x,
    )
    gaps = [b.location.x - a.location.x for a, b in pairwise(front)]
    assert gaps == pytest.approx([spacing * size] * (round(7.2 / spacing) - 1), abs=1e-3)
    for a, b in pairwise(front):
        assert {each.target: each.kind for each in api.neighbours(a)}[b] == kind
    assert find_problems(bpy.context.scene, bpy.context.view_layer) == []


@pytest.mark.parametrize("unit", [1, 0.01])
def test_only_the_chosen_heights_are_covered(unit, settings, empty_scene):
    empty_scene.unit_settings.scale_length = unit
    floor(40 / unit)
    for x, height in enumerate((2, 2.7, 6, 9)):
        block((x * 6 / unit, (x * 6 + 2) / unit), (0, 2 / unit), (0, height / unit))
    api.generate_climb_points()
    settings.use_heights, settings.height_min, settings.height_max = True, 2.7, 6
    api.generate_climb_points()
    assert {round(height * unit, 1) for height in heights()} == {2.7, 6}


@pytest.mark.parametrize(
    ("values", "words"),
    [({"spacing": math.nan}, "Spacing"), ({"use_heights": True, "height_min": 11}, "Lowest")],
)
def test_settings_that_make_no_sense_are_refused(values, words, house, settings):
    for name, value in values.items():
        setattr(settings, name, value)
    with pytest.raises(api.ParkourError, match=words):
        api.generate_climb_points()
    assert points_in_scene() == bpy.data.collections[:] == []


def leave_out(house, faces, how, settings):
    if how == "attribute":
        attribute = house.data.attributes.new("smooth wall", "BOOLEAN", "FACE")
        for face in faces:
            attribute.data[face].value = True
        settings.skip_attribute = "smooth wall"
        return
    glass = bpy.data.materials.new("Glass")
    glass.parkour.skip_climb_points = True
    house.data.materials.append(bpy.data.materials.new("Brick"))
    house.data.materials.append(None)
    house.material_slots[1].link = how
    house.material_slots[1].material = glass
    for face in faces:
        house.data.polygons[face].material_index = 1


@pytest.mark.parametrize("width", [0, 0.02])
@pytest.mark.parametrize("how", ["DATA", "OBJECT", "attribute"])
def test_the_edges_of_faces_that_are_left_out_get_no_points(how, width, house, settings):
    if width:
        bevel(house, width, 2)
    sill = block((1, 2.2), (-0.1, 0), (1.9, 2.0))
    turn([house, sill], 37)
    api.generate_climb_points()
    leave_out(house, [2], how, settings)  # the front
    assert finished(generation_steps()).notices == ()
    places = [turned(point.matrix_world.translation, -37) for point in house.children]
    assert len(places) == 17
    assert min(place.y for place in places) > 0.2
    assert len(sill.children) == 2


@pytest.mark.parametrize("hiding", HIDINGS)
def test_a_roof_of_a_hidden_collider_can_be_left_out(hiding, settings, empty_scene):
    colliders = empty_scene.parkour.collision_collection = add_collection("Colliders")
    house, other = building(RECTANGLE), block((8, 10), (0, 2), (0, ROOF))
    for each in (house, other, floor()):
        empty_scene.collection.objects.unlink(each)
        colliders.objects.link(each)
    leave_out(house, [1], "DATA", settings)
    hide(colliders, hiding)
    assert {point.parent for point in api.generate_climb_points()} == {other}


def test_an_attribute_that_leaves_nothing_out_is_reported(house, settings):
    settings.skip_attribute = "glass"
    assert "No mesh has an attribute called 'glass'" in str(finished(generation_steps()))
    house.data.attributes.new("glass", "FLOAT", "POINT")
    assert "'glass' on Building is not a face attribute" in str(finished(generation_steps()))


def outline():
    """The points' names, less their numbers, in each collection under Climb Points."""
    root = bpy.data.collections["Climb Points"]
    return {
        each.name: {(p.name.rstrip("0123456789").rstrip("."), p.parent.name) for p in each.objects}
        for each in (root, *root.children)
        if each.objects or each != root
    }


@pytest.mark.smoke
def test_points_are_named_and_grouped_by_their_object(house):
    shed = block((8, 10), (0, 2), (0, ROOF), "Shed")
    api.generate_climb_points(grouped=True)
    assert outline() == {
        "Building Points": {("Building Point", "Building")},
        "Shed Points": {("Shed Point", "Shed")},
    }
    bpy.data.objects.remove(shed)
    house.name = "Hall"
    select(house, *house.children)
    bpy.ops.object.duplicate()
    bpy.data.objects["Hall.001"].location.x += 10
    api.generate_climb_points(grouped=True)
    assert outline() == {
        "Hall Points": {("Hall Point", "Hall")},
        "Hall.001 Points": {("Hall.001 Point", "Hall.001")},
    }


def test_points_are_grouped_once_that_is_asked_for_and_then_stay_so(house):
    api.generate_climb_points()
    assert outline() == {"Climb Points": {("Building Point", "Building")}}
    bpy.ops.parkour.generate_climb_points(grouped=True)
    block((8, 10), (0, 2), (0, ROOF), "Shed")
    api.generate_climb_points()
    assert set(outline()) == {"Building Points", "Shed Points"}


def test_the_users_own_names_and_collections_are_kept(house):
    named, filed = api.generate_climb_points(grouped=True)[:2]
    group, own = bpy.data.collections["Building Points"], add_collection("Hard Points")
    named.name, group.name, house.name = "Anchor Point", "Roof", "Hall"
    own.objects.link(filed)
    group.objects.unlink(filed)
    api.generate_climb_points(grouped=True)
    assert (named.name, named.users_collection) == ("Anchor Point", (group,))
    assert (group.name, filed.users_collection) == ("Roof", (own,))


@pytest.mark.parametrize("name", ["壁" * 21, "x" * 63, 'a "%s" {0}.12'])
def test_any_name_of_a_wall_will_do(name, house):
    house.name = name
    points = api.generate_climb_points(grouped=True)
    assert all(p.name.startswith(name[:12]) and " Point" in p.name for p in points)
    before = whole_file()
    api.generate_climb_points(grouped=True)
    assert differences(before) == []


def test_a_refusal_names_the_wall():
    floor()
    block((-2, 2), (0.6, 3), (0, 3.2), "Garden Wall")
    rig = character()
    api.generate_climb_points(grouped=True)
    with api.Simulation(rig) as sim:
        assert "'Garden Wall" in sim.step(jump=True).refusal


def test_an_excluded_group_is_named(house):
    api.generate_climb_points(grouped=True)
    bpy.context.view_layer.layer_collection.children["Climb Points"].children[0].exclude = True
    with pytest.raises(api.ParkourError, match="Building Points is excluded"):
        api.generate_climb_points(grouped=True)
