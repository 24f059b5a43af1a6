"""However a level is built, its .glb has the same solids, with the same tags, and no others."""

import bpy
import numpy as np
import pytest

from parkour_addon import api
from parkour_addon.scene.exchange.gltf_import import import_gltf
from parkour_addon.scene.level.evaluation import transformed
from parkour_addon.scene.level.reading import read_level
from support.command import save
from support.scene_parts import add_box, add_collection, add_instance, add_object
from support.whole_file import differences, whole_file

pytestmark = pytest.mark.smoke


def wall(name="Wall", collection=None, at=(0, 4, 1.5)):
    return add_box(name, at, (2, 1, 3), collection)


def in_a_kit():
    kit = bpy.data.collections.new("Kit")
    api.set_tag(add_instance("Placed", kit, (5, 0, 0)), "Old")
    api.set_tag(member := wall(collection=kit), "Brick")
    return member, kit


def as_an_instance(made):
    tree = bpy.data.node_groups.new("Instance", "GeometryNodeTree")
    for way in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    kinds = ("NodeGroupInput", "GeometryNodeGeometryToInstance", "NodeGroupOutput")
    given, middle, result = map(tree.nodes.new, kinds)
    tree.links.new(given.outputs[0], middle.inputs[0])
    tree.links.new(middle.outputs[0], result.inputs[0])
    made.modifiers.new("Nodes", "NODES").node_group = tree
    return made


# Each gives the number of meshes that should be seen.
def nodes_in_a_kit(_):
    as_an_instance(in_a_kit()[0])
    return 1


def grass_from_nodes(_):
    as_an_instance(wall()).parkour.collide = False
    return 1


def hidden_member_and_cutter(_):
    member, kit = in_a_kit()
    wall("Disabled", kit, (0, 9, 1)).hide_viewport = True
    cutter = add_box("Door", (0, 4, 1), (1, 3, 2), kit)
    cutter.display_type, member.modifiers.new("Cut", "BOOLEAN").object = "WIRE", cutter
    return 1


def child_outside_the_kit(_):
    wall("Outside", bpy.data.collections.new("Other"), (0, 3, 0)).parent = in_a_kit()[0]
    return 1


def bevelled_curve(_):
    api.add_rail([(0, 4, 0), (0, 4, 3)], "ROPE").data.bevel_depth = 0.03
    return 1


def hidden_hull(_):
    api.set_tag(wall(), "Brick")
    add_box("UCX_Wall", (0, 4, 1.5), (3, 2, 3)).hide_viewport = True
    return 1


def hidden_collision_collection(_):
    api.set_tag(wall(), "Brick")
    only = bpy.context.scene.parkour.collision_collection = add_collection("Solid")
    wall("Proxy", only, (0, 6, 1.5)).hide_set(True)
    return 1


def sheared_and_mirrored(_):
    child = wall()
    child.parent, child.rotation_euler.z = add_object("Group", None, (0, 0, 0)), 0.7
    child.parent.scale = (-1, 3, 1)
    return 1


def posed_prop(_):
    bpy.ops.object.armature_add()
    prop, bones = wall(), bpy.context.object
    prop.vertex_groups.new(name="Bone").add(range(8), 1, "REPLACE")
    prop.modifiers.new("Pose", "ARMATURE").object = bones
    bones.pose.bones[0].location.x = 6
    return 1


def linked_namesake(folder):
    api.set_tag(wall(collection=add_collection("Kit")), "Wood")
    library = save(folder / "kit.blend")
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(library), link=True) as (_, wanted):
        wanted.collections = ["Kit"]
    add_instance("Placed", wanted.collections[0], (5, 0, 0))
    api.set_tag(wall(), "Kill")
    return 2


def solids():
    """The tags and the corners of each, in the world."""
    level = read_level(bpy.context.scene, bpy.context.view_layer)
    placed = (transformed(part.shape.vertices, part.matrix, np.float64) for part in level.parts)
    corners = (np.unique(each.round(3), axis=0).tolist() for each in placed)
    return sorted(zip((sorted(part.tags) for part in level.parts), corners, strict=True))


@pytest.mark.parametrize(
    "build",
    [
        *(nodes_in_a_kit, grass_from_nodes, hidden_member_and_cutter, child_outside_the_kit),
        *(bevelled_curve, hidden_hull, hidden_collision_collection, sheared_and_mirrored),
        *(posed_prop, linked_namesake),
    ],
)
def test_the_solids_come_back(build, tmp_path):
    seen, path = build(tmp_path), tmp_path / "level.glb"
    before, whole = solids(), whole_file()
    bpy.ops.parkour.export_gltf(filepath=str(path))
    assert differences(whole) == []
    bpy.ops.wm.read_homefile(use_empty=True)
    import_gltf(path)
    assert solids() == before
    assert sum(each.type == "MESH" and not each.hide_render for each in bpy.data.objects) == seen


def test_instances_share_their_mesh_and_keep_their_materials_and_uvs(tmp_path):
    bpy.ops.mesh.primitive_cube_add()
    first = bpy.context.object
    first.data.materials.append(bpy.data.materials.new("Paint"))
    add_object("Twin", first.data, (4, 0, 0))
    slot = add_object("Rusty", first.data, (8, 0, 0)).material_slots[0]
    slot.link, slot.material = "OBJECT", bpy.data.materials.new("Rust")
    bpy.ops.parkour.export_gltf(filepath=str(path := tmp_path / "level.glb"))
    bpy.ops.wm.read_homefile(use_empty=True)
    import_gltf(path)
    cube, twin, rusty = (bpy.data.objects[name] for name in ("Cube", "Twin", "Rusty"))
    assert cube.data == twin.data and len(cube.data.uv_layers) == 1
    assert [each.active_material.name for each in (twin, rusty)] == ["Paint", "Rust"]
