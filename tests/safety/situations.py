"""The odd states that studios' files are in. Each starts from the Studio that `make` gives."""

import math

import bpy

from parkour_addon import api
from support.scene_parts import add_box, add_collection, add_object
from support.studio import Studio

NAMES = ("壁 «مرحبا» 🧗", 'Стена "1"\\', "e\u0301%s{0}'\u202e", "ह" * 21)


def far_from_the_origin(folder, make=Studio):
    return make(folder, origin=(5000, -5000, 300))


def in_centimetres(folder, make=Studio):
    return make(folder, metres_per_unit=0.01)


def with_broken_geometry(folder, make=Studio):
    studio = make(folder)
    add_box("Flat", (0, 4, 5)).scale = (1, 0, 0)
    add_box("Nothing", (0, 1, 0.5)).scale = (0, 0, 0)
    add_box("Nowhere", (math.nan, 0, 0))
    add_box("Endless", (0, 0, 0)).scale = (math.inf, 1, math.nan)
    add_box("Torn", (0, 30, 0)).data.vertices[0].co = (math.nan, math.inf, 0)
    add_object("No Faces", bpy.data.meshes.new("No Faces"))
    slivers = bpy.data.meshes.new("Slivers")
    corners = [(0, 4, 1), (0, 4, 1), (0, 4, 1), (-1, 4, 2), (0, 4, 2), (1, 4, 2)]
    slivers.from_pydata(corners, [], [(0, 1, 2), (3, 4, 5), (0, 1, 3)])
    add_object("Slivers", slivers)
    lost, crushed = (api.add_climb_point((x, 5.5, 2.0), (0, -1, 0)) for x in (4, 5))
    api.link(lost, crushed)
    lost.location.x, crushed.scale = math.nan, (0, 0, 0)
    gone, flat = (api.add_rail([(x, 9, 1), (x, 9, 5)], "ROPE") for x in (4, 5))
    gone.location.x, flat.scale = math.nan, (0, 1, 1)
    return studio


def with_names_in_any_script(folder, make=Studio):
    (folder := folder / "レベル é").mkdir()
    studio = make(folder)
    studio.rig.name, studio.wall.name, studio.fence.name, bpy.context.scene.name = NAMES
    api.set_tag(studio.fence, "Ограда")
    studio.rig.parkour.actions[0].action.obstacle_tag = "ОГРАДА"
    for number, entry in enumerate(each for each in studio.rig.parkour.bones if each.bone):
        bone = studio.rig.data.bones[entry.bone]
        entry.bone = bone.name = f'骨 "{number}"\\]'
    return studio


def in_mode(mode, subject):
    bpy.context.view_layer.objects.active = subject
    bpy.ops.object.mode_set(mode=mode)


def in_pose_mode(folder, make=Studio):
    studio = make(folder)
    in_mode("POSE", studio.rig)
    return studio


def with_a_wall_in_edit_mode(folder, make=Studio):
    studio = make(folder)
    in_mode("EDIT", studio.wall)
    return studio


def with_the_rig_in_edit_mode(folder, make=Studio):
    studio = make(folder)
    in_mode("EDIT", studio.rig)
    return studio


def in_a_second_scene_and_view_layer(folder, make=Studio):
    first = make(folder)
    first.add_box("In the Way", (0, 1, 2), (9, 0.2, 4))
    api.generate_climb_points()
    window = bpy.context.window
    window.scene = bpy.data.scenes.new("Second")
    window.view_layer = window.scene.view_layers.new("Other")
    return make(folder)


def from_a_library(folder, make=Studio):
    """The level and the character are in one linked collection."""
    studio, everything = make(folder), add_collection("Everything")
    top = bpy.context.scene.collection
    for member in list(top.objects):
        top.objects.unlink(member)
        everything.objects.link(member)
    for child in [each for each in top.children if each != everything]:
        top.children.unlink(child)
        everything.children.link(child)
    linked = _linked(folder, "collections", "Everything")
    bpy.context.scene.collection.children.link(linked)
    return _found_again(studio)


def _linked(folder, kind, name):
    """Saves the file as a library, and links from it into an empty one."""
    path = str(folder / "library.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path, copy=True)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True, load_ui=False)
    with bpy.data.libraries.load(path, link=True) as (_, wanted):
        setattr(wanted, kind, [name])
    return getattr(wanted, kind)[0]


def _found_again(studio):
    studio.rig, studio.wall = (bpy.context.scene.objects[name] for name in ("Mannequin", "Wall"))
    return studio


def in_a_linked_scene(folder, make=Studio):
    studio = make(folder)
    bpy.context.window.scene = _linked(folder, "scenes", "Scene")
    return _found_again(studio)


def all_overridden(folder, make=Studio):
    studio, scene = from_a_library(folder, make), bpy.context.scene
    linked = scene.collection.children[0]
    linked.override_hierarchy_create(scene, bpy.context.view_layer, do_fully_editable=True)
    scene.collection.children.unlink(linked)
    return _found_again(studio)


def with_a_rig_at(name, value):
    def situation(folder, make=Studio):
        studio = make(folder)
        setattr(studio.rig, name, value)
        return studio

    situation.__name__ = f"with_a_broken_{name}"
    return situation


WORKING = (
    far_from_the_origin,
    in_centimetres,
    with_broken_geometry,
    with_names_in_any_script,
    in_pose_mode,
    with_a_wall_in_edit_mode,
    in_a_second_scene_and_view_layer,
    all_overridden,
)
REFUSING = (
    (with_the_rig_in_edit_mode, "Edit Mode"),
    (from_a_library, "library override"),
    (with_a_rig_at("scale", (1, 0, 1)), "scale"),
    (with_a_rig_at("location", (0, math.nan, 0)), "Mannequin"),
)
