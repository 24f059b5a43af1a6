import math
import random

import bmesh
import bpy
import pytest
from mathutils import Vector

from parkour_addon import api
from parkour_addon.scene.level.scene_world import choose_ray_source, world_for
from support.scene_parts import (
    HIDINGS,
    add_box,
    add_collection,
    add_floor,
    add_instance,
    add_object,
    from_above,
    hide,
    key_slide,
    read_level,
)


@pytest.fixture(params=["SCENE", "CACHED"])
def read_world(request):
    return lambda: world_for(request.param, read_level(), 1.0)


def add_pipe(location):
    curve = bpy.data.curves.new("Pipe", "CURVE")
    curve.dimensions, curve.bevel_depth = "3D", 0.25
    spline = curve.splines.new("POLY")
    spline.points.add(1)
    spline.points[0].co, spline.points[1].co = (0, -1, 0, 1), (0, 1, 0, 1)
    return add_object("Pipe", curve, location)


def add_scatter(location):
    """Geometry-nodes instances of a unit cube, on the corners of a 4 m box."""
    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    for direction in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=direction, socket_type="NodeSocketGeometry")
    kinds = ("NodeGroupInput", "GeometryNodeMeshCube", "GeometryNodeInstanceOnPoints")
    points, cube, scatter, output = map(tree.nodes.new, (*kinds, "NodeGroupOutput"))
    tree.links.new(points.outputs[0], scatter.inputs["Points"])
    tree.links.new(cube.outputs[0], scatter.inputs["Instance"])
    tree.links.new(scatter.outputs[0], output.inputs[0])
    owner = add_box("Scatter", location, (4, 4, 4))
    owner.modifiers.new("Scatter", "NODES").node_group = tree
    return owner


@pytest.mark.smoke
def test_modifiers_curves_and_node_instances_collide(read_world):
    add_box("Row", (0, 0, 0)).modifiers.new("Array", "ARRAY").count = 3
    add_pipe((10, 0, 1))
    add_scatter((20, 0, 0))
    world = read_world()
    hits = [from_above(world, *place) for place in ((2, 0), (10, 0), (22, 2))]
    assert [hit.collider.name for hit in hits] == ["Row", "Pipe", "Scatter"]
    assert [hit.point.z for hit in hits] == pytest.approx([0.5, 1.25, 2.5], abs=0.01)
    assert from_above(world, 20) is None


@pytest.mark.parametrize("scale", [(1, 1, 1), (1, -1.25, 1), (-1, -1, -2)])
def test_a_mirrored_box_is_met_from_outside(read_world, scale):
    box = add_box("Box", (0, 0, 0))
    box.scale, box.rotation_euler.z = scale, math.radians(30)
    hit = from_above(read_world(), 0.1)
    assert hit.point.z == pytest.approx(abs(scale[2]) / 2, abs=1e-5)
    assert hit.normal.z == pytest.approx(1)
    assert not hit.from_behind


@pytest.mark.smoke
@pytest.mark.parametrize("how", HIDINGS[:5])
def test_instances_collide_and_their_hidden_source_does_not(read_world, how):
    kit = bpy.data.collections.new("Kit")
    shelf = add_collection("Shelf")
    shelf.children.link(kit)
    block = add_box("Block", (0, 0, 0), collection=kit)
    shelf.objects.link(block)
    add_instance("First", kit, (5, 0, 0))
    add_instance("Second", kit, (10, 0, 1))
    hide(shelf, how)
    world = read_world()
    assert from_above(world, 0) is None
    assert from_above(world, 5).collider.name == "First"
    assert from_above(world, 10).collider.name == "Second"
    assert from_above(world, 10).point.z == pytest.approx(1.5)


def test_characters_and_what_hangs_from_them_never_collide(read_world):
    add_floor()
    rig = api.add_character()
    api.add_character((3, 0, 0))
    hat = add_box("Hat", (0, 0, 1))
    hat.parent, hat.parent_type, hat.parent_bone = rig, "BONE", "head"
    add_box("Feather", (0, 0, 1)).parent = hat
    add_box("Cloak", (0, 0, 3)).modifiers.new("Skin", "ARMATURE").object = rig
    add_box("Sword", (0, 0, 5)).constraints.new("CHILD_OF").target = rig
    add_box("Turret", (9, 0, 1)).constraints.new("TRACK_TO").target = rig
    world = read_world()
    for x in (0, 0.095, 3):
        assert from_above(world, x).collider.name == "Floor"
    assert from_above(world, 9).collider.name == "Turret"
    assert not world.overlap(Vector((0, 0, 1)), 0.9)


def test_excluded_objects_collections_and_instances_are_passed_through(read_world):
    add_floor()
    add_box("Decal", (0, 0, -0.5)).parkour.collide = False  # its top lies in the floor's
    outer = add_collection("Dressing")
    outer.parkour.collide = False
    add_box("Bush", (2, 0, 1), collection=add_collection("Plants", outer))
    kit = bpy.data.collections.new("Kit")
    add_box("Block", (0, 0, 0), collection=kit)
    add_instance("Ghost", kit, (4, 0, 1)).parkour.collide = False
    add_instance("Solid", kit, (6, 0, 1))
    world = read_world()
    names = [from_above(world, x).collider.name for x in (0, 2, 4, 6)]
    assert names == ["Floor", "Floor", "Floor", "Solid"]
    assert from_above(world, 0).point.z == pytest.approx(0, abs=1e-5)


def test_tags_come_from_the_object_then_its_instancer_and_collections(read_world):
    kit, town = bpy.data.collections.new("Kit"), add_collection("Town")
    street = add_collection("Street", town)
    block = add_box("Block", (0, 0, 0), collection=kit)
    tagged = add_instance("Tagged", kit, (0, 0, 0), street)
    add_instance("Plain", kit, (3, 0, 0))
    for owner, tag in ((block, "Wood"), (tagged, "Fence"), (town, "NoClimb")):
        api.set_tag(owner, tag)
    world = read_world()
    assert from_above(world, 0).collider.tags == ("Wood", "Fence", "NoClimb")
    assert from_above(world, 3).collider.tags == ("Wood",)


@pytest.mark.smoke
def test_an_instancer_inside_an_instance_gives_its_tag_and_exclusion(read_world):
    kit, house, inner = (bpy.data.collections.new(name) for name in ("Kit", "House", "Inner"))
    house.children.link(inner)
    add_box("Block", (0, 0, 0), collection=kit)
    add_box("Hidden", (0, 9, 0), collection=house).hide_viewport = True
    add_instance("Plain", kit, (0, 0, 0), house)
    add_instance("Ghost", kit, (2, 0, 0), house).parkour.collide = False
    api.set_tag(add_instance("Rail", kit, (4, 0, 0), inner), "Fence")
    api.set_tag(add_instance("House", house, (0, 0, 0)), "Brick")
    world = read_world()
    assert from_above(world, 0).collider.tags == ("Brick",)
    assert from_above(world, 2) is None
    assert from_above(world, 4).collider.tags == ("Fence", "Brick")


def test_text_metaballs_vertex_instances_and_unfinished_edits_collide(read_world):
    letter = bpy.data.curves.new("Letter", "FONT")
    letter.body, letter.size, letter.extrude, letter.align_x = "I", 4, 0.5, "CENTER"
    add_object("Letter", letter, (0, -1, 0))
    blob = bpy.data.metaballs.new("Blob")
    blob.elements.new()
    add_object("Blob", blob, (10, 0, 0))
    corners = add_box("Corners", (20, 0, 0), (4, 4, 4))
    corners.instance_type, corners.show_instancer_for_viewport = "VERTS", False
    add_box("Stud", (0, 0, 0)).parent = corners
    edited = bpy.context.view_layer.objects.active = add_box("Edited", (30, 0, 0))
    bpy.ops.object.mode_set(mode="EDIT")
    for vertex in bmesh.from_edit_mesh(edited.data).verts:
        vertex.co.z += 1
    bmesh.update_edit_mesh(edited.data)
    world = read_world()
    hits = [from_above(world, *place) for place in ((0, 0), (10.1, 0.1), (22, 2), (30, 0))]
    assert [hit.collider.name for hit in hits] == ["Letter", "Blob", "Corners", "Edited"]
    assert hits[3].point.z == pytest.approx(1.5)
    assert from_above(world, 21) is None


@pytest.mark.smoke
@pytest.mark.parametrize("how", ["shown", *HIDINGS])
def test_only_the_collision_collection_collides_even_when_hidden(empty_scene, how):
    add_box("Art", (0, 0, 5))
    proxies = add_collection("Proxies")
    proxy = add_box("Proxy", (0, 0, 0), collection=proxies)
    proxy.modifiers.new("Array", "ARRAY").count = 2
    key_slide(proxy, (0, 0, 1), (0, 0, 3))
    hide(proxies, how)
    empty_scene.parkour.collision_collection = proxies
    level = read_level()
    source = choose_ray_source("SCENE", level, interactive=True)
    assert source == ("SCENE" if how == "shown" else "CACHED")
    world = world_for(source, level, 1.0)
    assert [from_above(world, x).point.z for x in (0, 1)] == pytest.approx([1.5, 1.5])
    level.timeline.go_to(10 / empty_scene.render.fps)
    level.timeline.put_away()
    assert from_above(world, 1).point.z == pytest.approx(3.5)
    assert proxy.visible_get() == (how == "shown")
    assert list(bpy.data.scenes) == [empty_scene]


def test_an_error_while_reading_hidden_colliders_leaves_no_trace(empty_scene, monkeypatch):
    proxies = empty_scene.parkour.collision_collection = add_collection("Proxies")
    proxy = add_floor(proxies)
    hide(proxies, "objects disabled")

    def run_out_of_memory(_mesh):
        raise MemoryError

    monkeypatch.setattr("parkour_addon.scene.level.store.read_triangles", run_out_of_memory)
    with pytest.raises(MemoryError) as _held:  # its traceback keeps the reader's frames alive
        read_level()
    assert proxy.hide_viewport
    assert list(bpy.data.scenes) == [empty_scene]


def test_an_empty_collision_collection_is_named(empty_scene):
    add_floor()
    empty_scene.parkour.collision_collection = add_collection("Proxies")
    assert "Proxies holds nothing solid" in read_level().notices[0]


@pytest.mark.parametrize("source", ["SCENE", "CACHED"])
def test_animated_colliders_follow_the_frame(empty_scene, source):
    add_box("Still", (9, 0, 0))
    lift = add_box("Lift", (0, 0, 0))
    lift.scale = (1, -2, 1)
    add_box("Rider", (3, 0, 0)).parent = lift
    kit = bpy.data.collections.new("Kit")
    add_box("Block", (0, 0, 0), collection=kit)
    key_slide(add_instance("Instance", kit, (6, 0, 0)), (6, 0, 0), (6, 0, 2))
    key_slide(lift, (0, 0, 0), (0, 0, 2))
    level = read_level()
    world = world_for(source, level, 1.0)
    level.timeline.go_to(10 / empty_scene.render.fps)
    level.timeline.put_away()
    hits = [from_above(world, x) for x in (0, 3, 6, 9)]
    assert [hit.point.z for hit in hits] == pytest.approx([2.5, 2.5, 2.5, 0.5])
    assert world.displacement(hits[0].collider).translation[:] == pytest.approx((0, 0, 2))
    assert world.displacement(hits[3].collider) is None


def test_the_world_is_in_metres_whatever_the_unit_scale(empty_scene, read_world):
    empty_scene.unit_settings.scale_length = 0.01
    add_box("Box", (300, 0, 50), (100, 100, 100))
    hit = from_above(read_world(), 3)
    assert (hit.point.z, hit.distance) == pytest.approx((1, 19))


def test_flat_empty_and_broken_objects_do_no_harm(read_world):
    add_floor()
    add_object("Nothing", bpy.data.meshes.new("Nothing"))
    add_box("Point", (3, 0, 1)).scale = (0, 0, 0)
    add_box("Broken", (6, 0, 1)).data.vertices[0].co.x = math.nan
    assert from_above(read_world(), 3.2).collider.name == "Floor"


@pytest.mark.smoke
def test_both_ray_sources_give_the_same_answers():
    chance = random.Random(4)
    add_floor()
    api.add_character()
    add_pipe((1, 0, 1))
    add_scatter((0, 0, 2.2))
    kit = bpy.data.collections.new("Kit")
    add_box("Block", (0, 0, 0), collection=kit)
    for index in range(24):
        place = [chance.uniform(-4, 4), chance.uniform(-4, 4), chance.uniform(0, 2)]
        part = add_box("Box", place) if index % 2 else add_instance("Instance", kit, place)
        part.rotation_euler = [chance.uniform(-3, 3) for _ in range(3)]
        part.scale = [chance.choice((-1, 1)) * chance.uniform(0.3, 1.5) for _ in range(3)]
        part.parkour.collide = index % 5 > 0
    level = read_level()
    live, outcomes = world_for("SCENE", level, 1.0), set()
    for index in range(1500):
        spread = 4 * (index % 2)  # every other ray starts inside the character
        origin = Vector([chance.uniform(-spread, spread) for _ in "xy"] + [chance.uniform(0.1, 2)])
        direction = Vector([chance.gauss(0, 1) for _ in range(3)]).normalized()
        found, expected = (world.ray(origin, direction, 3) for world in (live, level.trees))
        outcomes.add(expected and expected.from_behind)
        assert (found is None) == (expected is None)
        if expected:
            assert (found.collider, found.from_behind) == (expected.collider, expected.from_behind)
            assert (found.point - expected.point).length < 1e-4
            assert (found.normal - expected.normal).length < 1e-3
            assert found.distance == pytest.approx(expected.distance, abs=1e-4)
    assert outcomes == {None, True, False}


def test_auto_takes_the_scene_only_to_play_a_blockout():
    rig = api.add_character()
    boxes = [add_box("Box", (index, 5, 0)) for index in range(199)]
    assert choose_ray_source("AUTO", read_level(), interactive=True) == "SCENE"
    assert choose_ray_source("AUTO", read_level(), interactive=False) == "CACHED"
    add_floor()
    assert choose_ray_source("AUTO", read_level(), interactive=True) == "CACHED"
    assert choose_ray_source("SCENE", read_level(), interactive=False) == "SCENE"
    bpy.data.batch_remove(boxes)
    rig.children[0].modifiers.new("Smooth", "SUBSURF").levels = 2
    assert choose_ray_source("AUTO", read_level(), interactive=True) == "CACHED"
