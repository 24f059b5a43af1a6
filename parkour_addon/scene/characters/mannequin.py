"""Builds the default character: an artist's figure, skinned to a humanoid armature."""

from collections.abc import Sequence
from math import radians

import bpy
from mathutils import Matrix, Vector

from ..data.access import current_scene, current_view_layer
from ..data.materials import plain_material
from . import mannequin_shape as shape

# Character space faces +Y, and Blender's characters face -Y.
_HALF_TURN = Matrix.Diagonal((-1.0, -1.0, 1.0))
_CREASE_ANGLE = radians(76)
_UPRIGHT = 0.7  # the rise of a bone, as a share of its length, above which its roll faces forward
_MATERIALS = {
    shape.Tone.BODY: ("Mannequin Body", "#FFC285"),
    shape.Tone.JOINT: ("Mannequin Joints", "#5C4A4D"),
}


def build_mannequin(collection: bpy.types.Collection) -> bpy.types.Object:
    """The armature at the origin, facing -Y in a T-pose, in metres, with its skin as a child."""
    armature = bpy.data.armatures.new("Mannequin")
    armature.display_type = "WIRE"  # thin enough to stay hidden inside the fingers
    rig = bpy.data.objects.new("Mannequin", armature)
    _add_bones(rig, armature)
    skin = _build_skin()
    skin.parent = rig
    modifier = skin.modifiers.new("Armature", "ARMATURE")
    assert isinstance(modifier, bpy.types.ArmatureModifier)
    modifier.object = rig
    collection.objects.link(rig)
    collection.objects.link(skin)
    return rig


def _add_bones(rig: bpy.types.Object, armature: bpy.types.Armature) -> None:
    """Bones can be made only in Edit Mode, which would take in other selected armatures too."""
    scene, view_layer = current_scene(), current_view_layer()
    active, selected = view_layer.objects.active, list(view_layer.objects.selected)
    for obj in selected:
        obj.select_set(False)
    scene.collection.objects.link(rig)
    view_layer.objects.active = rig
    try:
        with bpy.context.temp_override(active_object=rig, object=rig):
            bpy.ops.object.mode_set(mode="EDIT")
            for role, parent, head, tail in shape.bones():
                bone = armature.edit_bones.new(role)
                bone.head, bone.tail = _HALF_TURN @ head, _HALF_TURN @ tail
                bone.parent = armature.edit_bones[parent] if parent else None
                is_upright = abs(bone.vector.normalized().z) > _UPRIGHT
                bone.align_roll((0, -1, 0) if is_upright else (0, 0, 1))
            bpy.ops.object.mode_set(mode="OBJECT")
    finally:
        scene.collection.objects.unlink(rig)
        view_layer.objects.active = active
        for obj in selected:
            obj.select_set(True)


def _build_skin() -> bpy.types.Object:
    vertices: list[Vector] = []
    faces: list[Sequence[int]] = []
    tones: list[int] = []
    moved_by: dict[str, list[int]] = {}
    for part in shape.parts():
        rings = []
        for section in part.sections:
            points = part.ring(section)
            rings.append(range(len(vertices), len(vertices) + len(points)))
            vertices += (_HALF_TURN @ point for point in points)
            moved_by.setdefault(section.role or part.role, []).extend(rings[-1])
        faces += shape.tube_faces(rings)
        tones += [part.tone] * (len(faces) - len(tones))

    mesh = bpy.data.meshes.new("Mannequin")
    mesh.from_pydata(vertices, [], faces)
    for tone in shape.Tone:
        mesh.materials.append(plain_material(*_MATERIALS[tone]))
    mesh.polygons.foreach_set("material_index", tones)
    mesh.shade_smooth()
    mesh.set_sharp_from_angle(angle=_CREASE_ANGLE)
    skin = bpy.data.objects.new("Mannequin Skin", mesh)
    for role, indices in moved_by.items():
        skin.vertex_groups.new(name=role).add(indices, 1.0, "REPLACE")
    return skin
