"""Wire volumes, foliage and skies still collide, are named once, and are fixed by one button."""

import math

import bpy
import pytest
from mathutils import Matrix, Vector

from parkour_addon import api
from parkour_addon.scene.routes.fingerprint import fingerprint
from support.blockout import block, character, floor, hold, turn, turned
from support.dressing import (
    add_blade,
    add_quads,
    add_sheet,
    add_sky,
    add_solid,
    leaf_cards,
    linked,
    move_to,
    scatter,
)
from support.real_levels import STARTS, import_level
from support.scene_parts import add_collection, add_instance, add_object, from_above, read_level
from support.whole_file import differences, whole_file

settle = bpy.ops.parkour.settle_doubt


def doubts():
    return [(each.kind.name, each.name) for each in read_level().doubts]


def walk(rig, degrees):
    """How far it gets, and what Play says."""
    with api.Simulation(rig) as sim:
        end = hold(sim, 1.4, move=(0, 1))[-1]
        assert end.state == "GROUND"
        return turned(end.position, -degrees).y, sim.notices


def assert_blocks_until_fixed(name, degrees, rays="CACHED"):
    turn([each for each in bpy.context.scene.objects if not each.parent], degrees)
    rig = character(degrees=degrees, ray_source=rays)
    assert all(each.collider.name for each in read_level().shapes)
    distance, notices = walk(rig, degrees)
    assert distance < 4
    assert "".join(notices).count(f"'{name}'") == 1
    before = fingerprint(rig)
    assert settle(subject=name) == {"FINISHED"}
    assert fingerprint(rig) != before
    distance, notices = walk(rig, degrees)
    assert (distance > 5.5, notices) == (True, ())
    api.generate_climb_points()
    points = (each for each in bpy.data.objects if each.parkour_climb.is_point)
    assert [each for each in points if each.matrix_world.translation.z > 0.1] == []


@pytest.mark.parametrize("kind", ["card", "tuft", "cone", "stalk"])
@pytest.mark.parametrize(
    ("how", "height", "degrees"),
    [("geometry", 0.45, 0), ("object", 0.55, 37), ("unturned", 0.45, 200), ("particles", 0.4, 75)],
)
def test_grass_is_named_and_its_fix_leaves_the_ground(kind, how, height, degrees):
    add_sheet("Near", (-5, 5), (-2, 2)), add_sheet("Far", (-5, 5), (3.5, 9))
    lawn, blade = add_sheet("Lawn", (-5, 5), (2, 3.5)), add_blade(kind, height)
    if how == "particles":
        lawn.modifiers.new("Grass", "PARTICLE_SYSTEM")
        grass = lawn.particle_systems[0].settings
        grass.type, grass.count, grass.render_type = "HAIR", 400, "OBJECT"
        grass.instance_object, grass.particle_size, grass.hair_length = blade, 1, 1
        blade.data.transform(Matrix.Rotation(-math.pi / 2, 4, "X"))  # Hair grows along Y.
    else:
        scatter(lawn, blade, how == "object", is_turned=how != "unturned")
    name = "Blade" if how in ("object", "particles") else "Lawn"
    assert_blocks_until_fixed(name, degrees, "SCENE" if degrees < 50 else "CACHED")


@pytest.mark.parametrize("is_joined", [True, False])
@pytest.mark.parametrize(("side", "degrees"), [(0.2, 0), (0.6, 37), (1.2, 200)])
def test_leaf_cards_are_named_as_one(is_joined, side, degrees):
    floor(12)
    cards = leaf_cards((0, 3, 1.4), (4, 0.3, 1.3), side, round(40 / side))
    for some in [cards] if is_joined else [[each] for each in cards]:
        add_quads("Hedge", some)
    assert_blocks_until_fixed("Hedge", degrees)


@pytest.mark.parametrize("build", ["box", "bevelled", "planes"])
@pytest.mark.parametrize(
    ("height", "display", "degrees"), [(1, "WIRE", 0), (2.7, "BOUNDS", 37), (5, "WIRE", 200)]
)
def test_a_wire_trigger_is_named(build, height, display, degrees):
    floor(12)
    add_solid("Trigger", (-2, 2), (2, 4), (0, height), build).display_type = display
    assert_blocks_until_fixed("Trigger", degrees, "SCENE")


def test_one_card_is_doubtful_only_if_a_texture_cuts_it_out():
    card = add_quads("Fern", [[(0, 0, 0), (1, 0, 0), (1, 0, 1), (0, 0, 1)]])
    material = bpy.data.materials.new("Fern")
    material.use_nodes = True
    for each in (card, add_sheet("Grate", (2, 3), (0, 1)), block((4, 5), (0, 1), (0, 1))):
        each.data.materials.append(material)
    assert doubts() == []
    tree = material.node_tree
    alpha = tree.nodes.new("ShaderNodeTexImage").outputs["Alpha"]
    tree.links.new(alpha, tree.nodes["Principled BSDF"].inputs["Alpha"])
    assert doubts() == [("FOLIAGE", "Fern")]


@pytest.mark.parametrize("degrees", [0, 37])
def test_the_small_and_thin_parts_of_buildings_are_not_doubtful(degrees):
    floor(30)
    kit = bpy.data.collections.new("Kit")
    move_to(kit, block((0, 0.03), (0, 0.03), (0, 0.95), "Baluster"))
    steps = []
    for i in range(16):
        add_instance("Railing", kit, (i % 4, 5 + i // 4, 0)).display_type = "BOUNDS"
        block((3, 3.5), (0, 0.04), (0.3 * i, 0.3 * i + 0.04), "Rung")
        block((5 + i % 4, 5.2 + i % 4), (i // 4, i // 4 + 0.2), (0, 0.9), "Post")
        add_sheet("Tile", (-3 - i % 4, -2 - i % 4), (i // 4, i // 4 + 1), 0.01 * i)
        add_quads(
            "Picket", [[(x + 0.2 * i, -3, z) for x, z in ((0, 0), (0.1, 0), (0.1, 1), (0, 1))]]
        )
        y, z = 0.3 * i, 0.2 * i
        steps.append([(9, y, z), (10, y, z), (10, y, z + 0.18), (9, y, z + 0.18)])
        steps.append(
            [(9, y, z + 0.2), (10, y, z + 0.2), (10, y + 0.3, z + 0.2), (9, y + 0.3, z + 0.2)]
        )
        facet = [(x, 4, z) for x, z in ((-0.7, 0), (0.7, 0), (0.7, 1), (-0.7, 1))]
        add_quads("Round Wall", [facet]).rotation_euler.z = math.tau * i / 16
    add_quads("Stairs", steps)
    bpy.ops.mesh.primitive_ico_sphere_add(location=(0, -8, 1))
    bpy.context.object.modifiers.new("Split", "EDGE_SPLIT").split_angle = 0
    turn(bpy.context.scene.objects, degrees)
    assert doubts() == []


@pytest.mark.data
@pytest.mark.parametrize("name", STARTS)
def test_nothing_in_the_real_levels_is_doubtful(test_data, name):
    import_level(test_data, name)
    assert doubts() == []


@pytest.mark.parametrize(("unit", "size"), [(0.01, 1), (1, 20)])
def test_sizes_follow_the_unit_scale_and_the_character(empty_scene, unit, size):
    empty_scene.unit_settings.scale_length = unit
    add_quads("Bush", leaf_cards((0, 3, 1), (1, 1, 1), 0.5, 30)).scale = [size / unit] * 3
    character(size=size)
    assert doubts() == [("FOLIAGE", "Bush")]
    bpy.data.objects["Bush"].scale *= 20
    assert doubts() == []


def test_the_check_names_each_once_and_follows_each_decision():
    floor(6), add_sky()
    trigger = block((2, 3), (2, 3), (0, 1), "Trigger")
    rig = character()

    def mentions():
        said = " ".join(api.check_level(rig).notices)
        return said.count("Backdrop"), said.count("Trigger"), said.count("What Collides")

    assert mentions() == (1, 0, 1)
    trigger.display_type = "WIRE"
    assert mentions() == (1, 1, 1)
    settle(keep=True)
    assert mentions() == (1, 0, 0)  # The check still leaves the sky out, and says so.
    assert from_above(read_level().trees, 2.5, 2.5).collider.name == "Trigger"
    bpy.data.objects["Backdrop"].parkour.doubtful = "WARN"
    settle(subject="Backdrop")
    assert mentions() == (0, 0, 0)


def test_what_is_plainly_meant_to_collide_is_not_doubtful(empty_scene):
    names = ("Lava", "Barrier", "UCX_Rock", "Trigger")
    for name, tag in zip(names, ("kill", "NoClimb", "", "Sound"), strict=True):
        volume = block((0, 1), (0, 1), (0, 1), name)
        volume.display_type, volume.parkour.tag = "WIRE", tag
    assert doubts() == [("WIRE", "Trigger")]
    empty_scene.parkour.collision_collection = move_to(add_collection("Solid"), volume)
    assert doubts() == []


def linked_house(folder):
    house, trigger = (
        block((-1, 1), (-1, 1), (0, 1), "House"),
        block((2, 4), (-1, 1), (0, 2), "Trigger"),
    )
    trigger.display_type = "WIRE"
    return linked(move_to(bpy.data.collections.new("Kit"), house, trigger), folder)


@pytest.mark.smoke
@pytest.mark.parametrize("is_instanced", [True, False])
def test_the_fix_for_a_linked_object_is_saved_and_leaves_the_rest(tmp_path, is_instanced):
    kit, x = linked_house(tmp_path), 10 * is_instanced
    if is_instanced:
        add_instance("First", kit, (10, 0, 0)), add_instance("Second", kit, (20, 0, 0))
    else:
        bpy.context.scene.collection.children.link(kit)
    ((_, name),) = doubts()
    settle(subject=name)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "level.blend"), load_ui=False)
    world = read_level().trees
    assert from_above(world, x).point.z == pytest.approx(1)
    assert [from_above(world, each) for each in (3, 13, 23)] == [None] * 3
    assert bpy.data.objects["Trigger"].visible_get() != is_instanced


def test_a_refusal_says_why_and_changes_nothing(tmp_path):
    with pytest.raises(RuntimeError, match="Nothing is doubtful"):
        settle()
    add_instance("House", linked_house(tmp_path), (0, 0, 0))
    block((5, 6), (0, 1), (0, 1), "Alarm").display_type = "WIRE"
    assert len(doubts()) == 2
    before = whole_file()
    with pytest.raises(RuntimeError, match="'House' is not doubtful"):
        settle(subject="House")
    with pytest.raises(RuntimeError, match="Trigger is linked from another file"):
        settle(keep=True)
    assert differences(before) == []


def test_broken_geometry_raises_no_doubt_and_hides_none():
    floor(6), add_sky()
    block((0, 1), (0, 1), (0, 1)).data.vertices[0].co.x = math.nan
    bush = add_quads("Bush", leaf_cards((0, 3, 1), (1, 1, 1), 0.5, 30))
    bush.data.vertices[0].co = Vector((math.nan, 0, 0))
    add_object("Flat", bush.data).scale = (0, 0, 0)
    assert doubts()[:2] == [("SKY", "Backdrop"), ("FOLIAGE", "Bush")]
