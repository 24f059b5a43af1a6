"""Generation on levels whose ledges are known."""

import math

import bmesh
import bpy
import pytest
from mathutils import Matrix, Vector

from parkour_addon import api
from parkour_addon.core.features.network import LinkKind
from parkour_addon.scene.features.checking import find_problems
from parkour_addon.scene.features.reading import climb_rules
from support.blockout import block, character, floor, turn, turned
from support.known_ledges import (
    L_SHAPE,
    RECTANGLE,
    ROOF,
    add_mesh,
    building,
    coverage,
    edit_mesh,
    generated,
    is_one_ring,
    network,
    regular,
    roof_of,
    shimmy_round,
    strays,
)
from support.scene_parts import add_collection, add_instance

ROOFS = {
    "triangle": regular(3, 3),
    "sharp triangle": [(0, 0), (8, 0), (0, 6)],
    "round": regular(48, 2.5),
    "octagon": regular(8, 2),
    "L": L_SHAPE,
    "thin wall": [(0, 0), (5, 0), (5, 0.3), (0, 0.3)],
    "sloping": [(0, 0, 2.5), (6, 0, 4.5), (6, 3, 4.5), (0, 3, 2.5)],
}


@pytest.fixture(autouse=True)
def ground(empty_scene):
    return floor()


def problems():
    return [each.text for each in find_problems(bpy.context.scene, bpy.context.view_layer)]


def assert_ring(found, line, slack=0.01, size=1.0):
    assert strays(found.points, [line], slack * size) == []
    assert coverage(found.points, [line], size, slack) >= 0.95
    assert is_one_ring(found)
    assert problems() == []


@pytest.mark.parametrize("degrees", [0, 37])
@pytest.mark.parametrize(
    "shape", [pytest.param(n, marks=[pytest.mark.smoke] if n == "L" else []) for n in ROOFS]
)
def test_every_edge_of_a_roof_has_points_linked_round_the_corners(shape, degrees):
    house = building(ROOFS[shape])
    turn([house], degrees)
    assert_ring(generated(house), [turned(corner, degrees) for corner in roof_of(ROOFS[shape])])


def test_points_on_a_turned_wall_face_out_of_it_evenly_spaced():
    wall = building(RECTANGLE)
    turn([wall], 37)
    front = [p for p in generated(wall).points if p.normal.dot(turned((0, -1), 37)) > 0.9999]
    along = sorted(turned(point.position, -37).x for point in front)
    assert along == pytest.approx([0.3, 0.9, 1.5, 2.1, 2.7, 3.3, 3.9], abs=0.005)
    assert all(point.mount for point in front)


def test_points_keep_further_from_an_inner_corner():
    corner = Vector((2.5, 2.5, ROOF))
    gaps = sorted((p.position - corner).length for p in generated(building(L_SHAPE)).points)
    assert gaps[:2] == pytest.approx([0.45, 0.45], abs=0.03)


def split(shape):
    bmesh.ops.triangulate(shape, faces=shape.faces)
    bmesh.ops.split_edges(shape, edges=shape.edges)


def flip_all(shape):
    bmesh.ops.reverse_faces(shape, faces=shape.faces)


def flip_some(shape):
    split(shape)
    bmesh.ops.reverse_faces(shape, faces=list(shape.faces)[::2])


def keep_roof(shape):
    others = [face for face in shape.faces if face.normal.z < 0.5]
    bmesh.ops.delete(shape, geom=others, context="FACES")


def t_junctions(shape):
    split(shape)
    for cuts, face in enumerate([face for face in shape.faces if face.normal.z > 0.5], 1):
        bmesh.ops.subdivide_edges(shape, edges=face.edges[:], cuts=cuts, use_grid_fill=True)


def dense(shape):
    bmesh.ops.subdivide_edges(shape, edges=shape.edges, cuts=70, use_grid_fill=True)


def doubled(shape):
    bmesh.ops.duplicate(shape, geom=shape.faces[:])


@pytest.mark.parametrize(
    "change", [split, flip_all, flip_some, keep_roof, t_junctions, dense, doubled]
)
def test_topology_and_winding_make_no_difference(change):
    house = building(L_SHAPE)
    edit_mesh(house, change)
    assert_ring(generated(house), roof_of(L_SHAPE))


@pytest.mark.parametrize("scale", [(-1, 1, 1), (100, 100, 100), (0.01, -3, 0.5), (1, 1, -1)])
def test_an_objects_scale_makes_no_difference(scale):
    house = building(L_SHAPE)
    house.data.transform(Matrix.Diagonal((*scale, 1)).inverted())
    house.scale = scale
    assert_ring(generated(house), roof_of(L_SHAPE))


@pytest.mark.parametrize(("width", "segments"), [(0.02, 1), (0.06, 1), (0.03, 3), (0.1, 6)])
def test_a_bevel_modifier_gives_one_row(width, segments):
    house = building(RECTANGLE)
    bevel = house.modifiers.new("Bevel", "BEVEL")
    bevel.width, bevel.segments = width, segments
    assert_ring(generated(house), roof_of(RECTANGLE), slack=width * 1.2)


def test_overlapping_boxes_give_their_outline():
    boxes = [block((0, 6), (0, 2.5), (0, ROOF)), block((0, 2.5), (0, 6), (0, ROOF))]
    assert_ring(generated(*boxes), roof_of(L_SHAPE))


@pytest.mark.parametrize("length", [0.5, 0.8, 2.0])
def test_boxes_in_a_row_link_across_their_seams(length):
    boxes = [block((i * length, (i + 1) * length), (0, 3), (0, ROOF)) for i in range(5)]
    assert_ring(generated(*boxes), roof_of([(0, 0), (5 * length, 0), (5 * length, 3), (0, 3)]))


def test_a_moulding_under_a_roof_is_the_same_ledge():
    house, moulding = building(RECTANGLE), block((-0.05, 4.25), (-0.05, 3.05), (2.5, 2.6))
    assert_ring(generated(house, moulding), roof_of(RECTANGLE))


@pytest.mark.parametrize("inside_out", [False, True])
def test_an_edge_inside_another_solid_gets_no_points(inside_out):
    wing, tower = block((-4, 6), (2, 5), (0, ROOF)), block((0, 8), (0, 8), (0, 7))
    if inside_out:
        edit_mesh(tower, flip_all)
    points = generated(wing).points
    visible = [(0, 2, ROOF), (-4, 2, ROOF), (-4, 5, ROOF), (0, 5, ROOF)]
    assert strays(points, [visible]) == []
    assert coverage(points, [visible]) >= 0.95


@pytest.mark.parametrize("faces_inwards", [False, True])
def test_a_ledge_inside_a_room_gets_points(faces_inwards):
    house, room = building(RECTANGLE), block((-9, 9), (-9, 9), (-0.5, 9))
    if faces_inwards:
        edit_mesh(room, flip_all)
    else:
        character((-3, -3, 0))
    assert_ring(generated(house), roof_of(RECTANGLE))


def test_a_wall_with_no_thickness_is_held_from_both_sides():
    sheet = add_mesh("Sheet", [(0, 0, 0), (3, 0, 0), (3, 0, ROOF), (0, 0, ROOF)], [(0, 1, 2, 3)])
    points = generated(sheet).points
    assert sorted(round(point.normal.y) for point in points) == [-1] * 5 + [1] * 5
    assert not any(point.mount for point in points)


def solid_step(index):
    return block((0, 2), (index * 0.3, 6), (index * 0.2, index * 0.2 + 0.2))


def open_step(index):
    return block((0, 2), (index * 0.3, index * 0.3 + 0.26), (index * 0.2 + 0.15, index * 0.2 + 0.2))


@pytest.mark.parametrize("degrees", [0, 37])
@pytest.mark.parametrize("step", [solid_step, open_step])
def test_stairs_get_no_points_but_their_landing_does(step, degrees):
    solids = [*map(step, range(20)), block((0, 2), (6, 9), (0, 4.2))]
    turn(solids, degrees)
    corners = [(2, 6, 4.2), (2, 9, 4.2), (0, 9, 4.2), (0, 6, 4.2)]
    landing = [turned(corner, degrees) for corner in corners]
    points = generated(*solids).points
    assert strays(points, [landing]) == []
    assert coverage(points, [landing]) >= 0.95


def test_stairs_that_lead_nowhere_and_spiral_stairs_get_no_points():
    solids = [solid_step(index) for index in range(20)]
    for index in range(24):
        tread = block((0.1, 1.6), (-0.25, 0.25), (index * 0.2 + 0.12, index * 0.2 + 0.2))
        turn([tread], index * 18)
        tread.location.x -= 8
        solids.append(tread)
    assert strays(generated(*solids).points, []) == []


def test_a_parapet_is_not_a_stair():
    house, parapet = building(RECTANGLE), block((0, 4.2), (0, 0.3), (ROOF, ROOF + 0.2))
    line = [(0, 0, ROOF + 0.2), (4.2, 0, ROOF + 0.2)]
    assert coverage(generated(house, parapet).points, [line]) >= 0.95


def test_low_walls_slots_and_tight_gaps_get_no_points():
    low = block((-9, -5), (0, 2), (0, 1.2))
    wall, lid = block((0, 4), (0, 2), (0, ROOF)), block((0, 4), (0, 2), (ROOF + 0.03, 9))
    assert generated(low, wall).points == ()
    bpy.data.objects.remove(lid)
    block((-1, 5), (-2, -0.4), (0, 9))
    assert {round(point.normal.y) for point in generated(wall).points} == {0, 1}


def test_no_climb_objects_and_collections_get_no_points():
    tagged, member, plain = (block((x, x + 2), (0, 2), (0, ROOF)) for x in (0, 5, 10))
    api.set_tag(tagged, "NoClimb")
    fenced = add_collection("Fenced")
    fenced.objects.link(member)
    api.set_tag(fenced, "noclimb")
    assert {point.parent for point in api.generate_climb_points([tagged, member, plain])} == {plain}


def add_holds(*places, width=0.4):
    return [block((x - width / 2, x + width / 2), (-0.1, 0.1), (z - 0.1, z)) for x, z in places]


def test_small_holds_get_one_point_each_and_hops_within_reach():
    block((-5, 5), (0, 2), (0, 12))
    found = generated(*add_holds((0, 2.5), (0, 3.7), (1.5, 3.7), (2.4, 4.6), (-3, 9)))
    places = [(round(p.position.x, 2), round(p.position.z, 2)) for p in found.points]
    assert sorted(places) == [(0, 2.5), (0, 3.7), (1.5, 3.7), (2.4, 4.6)]
    assert not any(point.mount for point in found.points)
    hops = {frozenset((places[link.source], places[link.target])) for link in found.links}
    assert hops == set(map(frozenset, zip(sorted(places), sorted(places)[1:], strict=False)))
    assert {link.kind for link in found.links} == {LinkKind.JUMP}
    assert problems() == []


def test_a_hop_is_not_made_through_an_obstacle():
    block((-5, 5), (0, 2), (0, 12))
    holds = add_holds((-0.85, 2.5), (0.85, 2.5))
    fin = block((-0.05, 0.05), (-2, 0), (0, 12))
    assert (len(generated(*holds).points), network().links) == (2, ())
    bpy.data.objects.remove(fin)
    assert len(generated(*holds).links) == 1


def test_ledges_above_one_another_get_one_link_for_each_input():
    wall = block((-5, 5), (0, 2), (0, 6))
    found = generated(wall, *add_holds((0, 2.4), (0.2, 3.6), (0, 4.8), width=6))
    for index, point in enumerate(found.points):
        inputs = [(link.kind, link.direction) for link in found.leaving(index)]
        assert len(inputs) == len(set(inputs))
        assert point.mount or found.links_for(index, (0, 1), LinkKind.JUMP)
    assert problems() == []


def test_no_hop_leads_up_from_a_mount_point():
    found = generated(block((0, 3), (0, 3), (0, ROOF)), block((3.2, 6), (0, 3), (0, 3.8)))
    hops = [link for link in found.links if link.kind is LinkKind.JUMP]
    assert hops
    assert all(link.direction[1] < 0 and not link.two_way for link in hops)


def test_only_points_with_headroom_are_mounts():
    house = building(RECTANGLE)
    block((-1, 2), (-1, 4), (ROOF + 0.8, 5))
    found, rules = generated(house), climb_rules(bpy.context.scene, bpy.context.view_layer)
    assert {p.mount for p in found.points if p.position.x < 2} == {False}
    assert {p.mount for p in found.points if p.position.x > 2.6} == {True}
    assert all(p.mount != isinstance(rules.top(rules.hang(p)), str) for p in found.points)


@pytest.mark.parametrize(("size", "unit"), [(1.2 / 1.8, 1), (3 / 1.8, 1), (1, 0.01)])
def test_everything_scales_with_the_character(size, unit, ground):
    solids = [building(L_SHAPE, 5), *add_holds((1, 2.5), (1, 3.8))]
    at_size_1 = generated(*solids)
    bpy.data.batch_remove([*bpy.data.collections["Climb Points"].objects, *bpy.data.collections])
    bpy.context.scene.unit_settings.scale_length = unit
    for each in (*solids, ground):
        each.matrix_basis = Matrix.Scale(size / unit, 4) @ each.matrix_basis
    character((-3 / unit, -3 / unit, 0), size=size)
    scaled = generated(*solids)

    def shape(found, by):
        places = [tuple(round(v / by + 1e-3, 1) for v in p.position) for p in found.points]
        return {(places[e.source], places[e.target], e.kind) for e in found.links}

    assert shape(scaled, size) == shape(at_size_1, 1)
    assert len(scaled.points) == len(at_size_1.points) > 30


def test_points_on_instances_follow_their_instancer():
    kit = bpy.data.collections.new("Kit")
    piece = building([(0, 0), (2.4, 0), (2.4, 3), (0, 3)])
    bpy.context.scene.collection.objects.unlink(piece)
    kit.objects.link(piece)
    instancers = [add_instance("Piece", kit, (x, 0, 0)) for x in (0, 2.4)]
    points = api.generate_climb_points(instancers)
    assert {point.parent for point in points} == set(instancers)
    assert is_one_ring(network())
    before = network().points
    instancers[1].location.z += 1
    for old, new in zip(before, network().points, strict=True):
        assert new.position.z - old.position.z == pytest.approx(int(old.position.x > 2.4), abs=1e-4)


def test_a_kits_own_points_are_not_doubled():
    kit = bpy.data.collections.new("Kit")
    piece = building(RECTANGLE)
    bpy.context.scene.collection.objects.unlink(piece)
    kit.objects.link(piece)
    for index in range(6):
        api.add_climb_point((0.6 + 0.6 * index, 0, ROOF), (0, -1, 0), parent=piece)
    points = api.generate_climb_points([add_instance("Piece", kit, (0, 0, 0))])
    assert len(points) == 17
    assert all(point.matrix_world.translation.y > 0.1 for point in points)


def test_an_arch_is_followed_as_far_as_it_is_gentle():
    arc = [(5 * math.sin(a / 20), 5 * math.cos(a / 20) - 1) for a in range(-20, 21)]
    vertices = [(x, y, z) for x, z in arc for y in (0, 2)]
    arch = add_mesh("Arch", vertices, [(i, i + 2, i + 3, i + 1) for i in range(0, 80, 2)])
    found = generated(arch)
    front = [(x, 0, z) for x, z in arc]
    assert coverage(found.points, [front[9:-9]]) >= 0.95
    on_front = [i for i, point in enumerate(found.points) if point.normal.y < -0.99]
    assert set(shimmy_round(found, min(on_front, key=lambda i: found.points[i].position.x))) == set(
        on_front
    )
