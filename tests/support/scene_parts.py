"""Small levels, rigs and poses for the tests of the scene layer."""

import random

import bmesh
import bpy
from mathutils import Euler, Matrix, Quaternion, Vector

from parkour_addon.core.animation.humanoid import PARENTS, REFERENCE_JOINTS, ROLES
from parkour_addon.core.animation.pose import Pose
from parkour_addon.core.geometry import heading
from parkour_addon.core.sim.frame import Frame, View
from parkour_addon.scene.characters.setup import make_character
from parkour_addon.scene.level import reading


def add_object(name, data=None, location=(0, 0, 0), collection=None):
    added = bpy.data.objects.new(name, data)
    added.location = location
    (collection or bpy.context.scene.collection).objects.link(added)
    return added


def add_box(name, location, size=(1, 1, 1), collection=None):
    mesh, shape = bpy.data.meshes.new(name), bmesh.new()
    bmesh.ops.create_cube(shape, size=1, matrix=Matrix.Diagonal((*size, 1)))
    shape.to_mesh(mesh)
    shape.free()
    return add_object(name, mesh, location, collection)


def add_floor(collection=None):
    return add_box("Floor", (0, 0, -0.5), (60, 60, 1), collection)


def add_collection(name, parent=None):
    collection = bpy.data.collections.new(name)
    (parent or bpy.context.scene.collection).children.link(collection)
    return collection


def add_instance(name, source, location, collection=None):
    instancer = add_object(name, None, location, collection)
    instancer.instance_type, instancer.instance_collection = "COLLECTION", source
    return instancer


HIDINGS = ("eye", "excluded", "disabled", "unlinked", "objects' eyes", "objects disabled")


def hide(collection, how):
    layer = bpy.context.view_layer.layer_collection.children[collection.name]
    layer.hide_viewport = how == "eye"
    collection.hide_viewport = how == "disabled"
    for member in collection.objects:
        if how == "objects' eyes":
            bpy.context.view_layer.update()
            member.hide_set(True)
        member.hide_viewport = how == "objects disabled"
    layer.exclude = how == "excluded"
    if how == "unlinked":
        bpy.context.scene.collection.children.unlink(collection)


def key_slide(owner, start, end, frames=(1, 11)):
    for frame, location in zip(frames, (start, end), strict=True):
        owner.location = location
        owner.keyframe_insert("location", frame=frame)
    bpy.context.scene.frame_set(frames[0])


def read_level():
    return reading.read_level(bpy.context.scene, bpy.context.view_layer)


def from_above(world, x, y=0.0):
    return world.ray(Vector((x, y, 20)), Vector((0, 0, -1)), 40)


def add_awkward_rig(without=(), parents=None, to_armature=None, modes=("QUATERNION",)):
    """A humanoid in an A-pose, with random bone axes, a root, and unmapped bones in between."""
    chance = random.Random(1)
    joints = {role: place.copy() for role, place in REFERENCE_JOINTS.items()}
    for side, sign in (("left", -1), ("right", 1)):
        shoulder, droop = joints[f"{side}_upper_arm"], Quaternion((0, 1, 0), 0.7 * sign)
        for role in (f"{side}_lower_arm", f"{side}_hand"):
            joints[role] = shoulder + droop @ (joints[role] - shoulder)
    rig = add_object("Awkward", bpy.data.armatures.new("Awkward"))
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")

    def add_bone(name, head, parent):
        bone = rig.data.edit_bones.new(name)
        bone.head = (to_armature or Matrix()) @ head
        bone.tail = bone.head + Vector([chance.uniform(-1, 1) for _ in range(3)])
        bone.roll, bone.parent = chance.uniform(-3, 3), parent
        return bone

    root = add_bone("root", Vector((0, 0.1, 0)), None)
    bones = {}
    for role, parent_index in zip(ROLES, PARENTS, strict=True):
        parent_role = (parents or {}).get(role, ROLES[parent_index])
        parent = root if parent_index < 0 else bones[parent_role]
        if role.endswith(("hand", "lower_leg")):
            parent = add_bone(f"{role} twist", joints[role].lerp(joints[parent_role], 0.5), parent)
        bones[role] = parent if role in without else add_bone(f'"{role}"', joints[role], parent)
    bpy.ops.object.mode_set(mode="OBJECT")
    for index, bone in enumerate(rig.pose.bones):
        bone.rotation_mode = modes[index % len(modes)]
    make_character(rig, {role: f'"{role}"' for role in ROLES if role not in without})
    return rig


def random_frame(seed, position=(3, -2, 1), yaw=2.0, curls=(0.0, 0.0)):
    chance = random.Random(seed)
    turns = [Euler([chance.uniform(-0.6, 0.6) for _ in range(3)]).to_quaternion() for _ in ROLES]
    pose = Pose(Vector((0.1, 0.2, 0.8)), tuple(turns), curls)
    view = View(Vector(), Quaternion(), 5.0)
    facing = heading(yaw).xy
    return Frame("GROUND", None, Vector(position), facing, Vector(), (), (), None, view, pose)


def bone_matrices(rig):
    """Of the evaluated armature, in the world."""
    evaluated = rig.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return {bone.name: evaluated.matrix_world @ bone.matrix for bone in evaluated.pose.bones}


def widest_gap(first, second):
    """Between the heads, and the points 10 cm along each axis, of two sets of bone matrices."""
    return max(
        (first[name].normalized() @ point - second[name].normalized() @ point).length
        for name in first
        for point in (Vector(), *(Matrix.Identity(3) * 0.1).col)
    )


def rig_state(rig):
    """Everything that a run borrows from a rig."""
    names = ("location", "rotation_quaternion", "rotation_euler", "rotation_axis_angle", "scale")
    owners = (rig, *rig.pose.bones)
    state = [(each.rotation_mode, [getattr(each, name)[:] for name in names]) for each in owners]
    state.append(rig.data.pose_position)
    if animation := rig.animation_data:
        slot = getattr(animation, "action_slot", None)
        state += [animation.action, slot and slot.handle, animation.use_nla]
        state += [animation.use_tweak_mode, animation.action_influence]
    return [*state, [(action.name, action.use_fake_user) for action in bpy.data.actions]]
