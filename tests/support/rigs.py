"""Third-party and generated rigs, the demo course at their size, and where their limbs are."""

import json
import random
import subprocess
import sys
import tempfile

import addon_utils
import bpy
import numpy as np
from mathutils import Matrix, Vector

from parkour_addon import api
from parkour_addon.core.animation.humanoid import LIMBS
from parkour_addon.scene.characters.mannequin import build_mannequin
from parkour_addon.scene.courses.building import add_course, course_waypoints
from parkour_addon.scene.courses.demo import run_course
from parkour_addon.scene.rig.compiling import compile_rig
from parkour_addon.scene.rig.rest_pose import read_rest_pose
from parkour_addon.scene.rig.skin import is_skin_of
from parkour_addon.scene.rig.survey import complete_map
from support.blockout import block, floor, hold
from support.scene_parts import bone_matrices

RIG_FILES = {
    "mixamo": "mixamo_m2m.fbx",
    "soldier": "mixamo_soldier.glb",
    "unreal": "ue_quaternius_female.glb",
    "deform": "rigify_ual/AnimationLibrary_Godot_Standard.gltf",
    "knight": "kaykit_knight.glb",
    "biped": "biped_rocketbox.fbx",
    "cesium": "cesium_man.glb",
    "vrm": "vrm0_godette.vrm",
}
ALL_RIG_FILES = RIG_FILES | {"bunny": "ue_bunny.glb"}
READ_WITHOUT_ADDON = """
import bpy, json, os, sys
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
bpy.context.scene.frame_set(int(sys.argv[3]))
rig = bpy.data.objects[sys.argv[2]]
assert not hasattr(rig, "parkour")
print("HEADS", json.dumps({b.name: (rig.matrix_world @ b.head)[:] for b in rig.pose.bones}))
sys.stdout.flush()
os._exit(0)
"""
GENERATE_RIGIFY = """
import bpy, addon_utils, os, sys
bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
addon_utils.enable("rigify", default_set=True)
getattr(bpy.ops.object, f"armature_{sys.argv[1]}_metarig_add")()
bpy.ops.pose.rigify_generate()
bpy.ops.wm.save_as_mainfile(filepath=sys.argv[2])
os._exit(0)
"""


def import_model(path):
    importer = bpy.ops.import_scene.fbx if path.suffix == ".fbx" else bpy.ops.import_scene.gltf
    importer(filepath=str(path))


def measure_armature(rig, metres_per_unit):
    """The rest pose of any humanoid armature, which need not be a character."""
    return read_rest_pose(rig, complete_map(rig).bones, metres_per_unit)


def import_rig(test_data, name):
    before = set(bpy.data.objects)
    import_model(test_data / "rigs" / ALL_RIG_FILES[name])
    return next(each for each in set(bpy.data.objects) - before if each.type == "ARMATURE")


def set_up_without_skin(test_data, name, *placement):
    """The rig as a character. Every mesh in the file is deleted."""
    rig = api.setup_character(import_rig(test_data, name), *placement)
    bpy.data.batch_remove([each for each in bpy.data.objects if each.type == "MESH"])
    return rig


def import_character(path):
    before = set(bpy.data.objects)
    import_model(path)
    rigs = [each for each in set(bpy.data.objects) - before if each.type == "ARMATURE"]
    if not rigs:
        raise api.ParkourError(f"{path.name} has no armature. Choose a rigged character.")
    rig = max(rigs, key=lambda each: len(each.data.bones))
    # A file may arrive in the pose of one of its clips, which bones that are not driven would keep.
    rig.animation_data_clear()
    for bone in rig.pose.bones:
        bone.matrix_basis = Matrix.Identity(4)
    api.setup_character(rig)
    return rig


def add_metarig(kind):
    if "rigify" not in bpy.context.preferences.addons:
        addon_utils.enable("rigify", default_set=True)
    getattr(bpy.ops.object, f"armature_{kind}_metarig_add")()
    return bpy.context.object


def generate_rigify(kind="human"):
    """Another Blender does it. In 4.2 and 4.3, Generate leaves the scene's address in the context,
    and once a file has been opened, the glTF add-on writes to freed memory through it.
    """
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/rigify.blend"
        subprocess.run([sys.executable, "-c", GENERATE_RIGIFY, kind, path], check=True)
        with bpy.data.libraries.load(path) as (_, wanted):
            wanted.objects, wanted.collections = ["metarig", "rig"], ["WGTS_rig"]
    bpy.data.libraries.remove(bpy.data.libraries["rigify.blend"])
    scene, layer = bpy.context.scene, bpy.context.view_layer
    scene.collection.children.link(*wanted.collections)
    for each in wanted.objects:
        scene.collection.objects.link(each)
    layer.objects.active = rig = wanted.objects[1]
    rig.select_set(True)
    layer.update()
    return rig


def scramble_names(rig):
    """Gives the bones meaningless names, and returns the old name of each."""
    bones = list(rig.data.bones)
    random.Random(1).shuffle(bones)
    old_names = {f"b{index}": bone.name for index, bone in enumerate(bones)}
    for bone, name in zip(bones, old_names, strict=True):
        bone.name = name
    return old_names


def run_scaled_course(rig):
    """The take of a run over the demo course, which is scaled to the character."""
    size, course = rig.parkour.size, add_course()
    bpy.context.view_layer.update()
    for piece in course.all_objects:
        if piece.parent is None:
            piece.matrix_world = Matrix.Scale(size, 4) @ piece.matrix_world
    return run_course(rig, [point * size for point in course_waypoints()])


def lowest_skin(rig):
    """The height of the lowest evaluated vertex."""
    depsgraph, heights = bpy.context.evaluated_depsgraph_get(), []
    for skin in (each for each in rig.children_recursive if is_skin_of(each, rig)):
        mesh = skin.evaluated_get(depsgraph).data
        points, matrix = np.empty((len(mesh.vertices), 3), np.float32), np.array(skin.matrix_world)
        mesh.vertices.foreach_get("co", points.ravel())
        heights.append((points @ matrix[2, :3]).min() + matrix[2, 3])
    return min(heights)


def edit_bones(rig, edit):
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    edit(rig.data.edit_bones)
    bpy.ops.object.mode_set(mode="OBJECT")


def add_plain_mannequin():
    """Not yet a character. It faces -Y, and each bone is named after its role."""
    return build_mannequin(bpy.context.scene.collection)


class LimbGauge:
    """Finds palms and soles from the evaluated bones. `aliases` names other bones to read."""

    def __init__(self, rig, aliases=None):
        rest = compile_rig(rig, bpy.context.scene)
        self._rig, self._spots = rig, {}
        for name, limb in LIMBS.items():
            bone = rig.data.bones[(aliases or {}).get(name, rest.bones[name])]
            offset = rest.skeleton.alignments[limb.end].conjugated() @ (
                rest.skeleton.contact_offset(limb)
            )
            to_character = rest.to_character @ bone.matrix_local
            self._spots[name] = bone.name, to_character.to_3x3().inverted() @ offset

    def point(self, limb):
        bone, spot = self._spots[limb]
        evaluated = self._rig.evaluated_get(bpy.context.evaluated_depsgraph_get())
        return evaluated.matrix_world @ evaluated.pose.bones[bone].matrix @ spot


def bake_and_reopen(rig, tmp_path):
    """Checks a vault's bake in a Blender that lacks the add-on, and returns the Action."""
    floor()
    block((-2, 2), (0, 0.4), (0, 1))
    api.setup_character(rig, location=(0, -0.6, 0), facing=(0, 1))
    scene = bpy.context.scene
    scene.render.fps, scene.render.fps_base = 30, 1
    with api.Simulation(rig) as sim:
        assert hold(sim, 0.4, jump=True)[-1].action
        sim.show()
        shown = bone_matrices(rig)
    action = api.bake(rig, sim.take())
    path = str(tmp_path / "baked.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    command = [
        sys.executable,
        "-c",
        READ_WITHOUT_ADDON,
        path,
        rig.name,
        str(scene.frame_start + 12),
    ]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    heads = json.loads(output.partition("HEADS")[2].splitlines()[0])
    for name, matrix in shown.items():
        assert (Vector(heads[name]) - matrix.translation).length < 1e-3, name
    return action
