"""Add > Parkour: the character and the courses."""

import bpy
from bpy.types import Context, Menu, Object, Operator, UILayout

from ...core.errors import ParkourError
from ...scene.characters.setup import add_character
from ...scene.courses.building import add_course
from ...scene.courses.metrics import add_metrics_course
from ...scene.data.access import current_scene, current_view_layer
from ...scene.data.editable import edit_problem
from ...scene.rig.characters import choose_character, find_character
from ..common.access import window_manager
from ..common.operators import Result
from ..common.polls import allowed, mode_problem


class AddOperator(Operator):
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return allowed(cls, mode_problem(context, "OBJECT") or edit_problem(current_scene()))

    def execute(self, context: Context) -> Result:
        try:
            self.add()
        except ParkourError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}

    def add(self) -> None:
        raise NotImplementedError


class PARKOUR_OT_add_character(AddOperator):
    """Add a mannequin at the 3D cursor, ready to play"""

    bl_idname = "parkour.add_character"
    bl_label = "Add Character"

    def add(self) -> None:
        rig = add_character(location=current_scene().cursor.location)
        choose_character(rig, current_scene())
        _select_only(rig)


class PARKOUR_OT_add_demo_course(AddOperator):
    """Add a course of fences, boxes and walls that starts at the 3D cursor and runs along Y"""

    bl_idname = "parkour.add_demo_course"
    bl_label = "Add Demo Course"

    def add(self) -> None:
        add_course("demo", location=current_scene().cursor.location)


class PARKOUR_OT_add_metrics_course(AddOperator):
    """Add labelled boxes, gaps and holds at the limits of what the character can and cannot do. \
They start at the 3D cursor and run along Y"""

    bl_idname = "parkour.add_metrics_course"
    bl_label = "Add Metrics Course"

    @classmethod
    def poll(cls, context: Context) -> bool:
        problem = None if find_character(context) else "Add a character first, to be measured"
        return allowed(cls, problem) and super().poll(context)

    def add(self) -> None:
        rig, manager = find_character(bpy.context), window_manager()
        assert rig
        manager.progress_begin(0, 100)
        try:
            location = current_scene().cursor.location
            add_metrics_course(rig, location, lambda share: manager.progress_update(share * 100))
        finally:
            manager.progress_end()


class PARKOUR_MT_add(Menu):
    bl_label = "Parkour"
    layout: UILayout

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.operator("parkour.add_character", text="Character", icon="ARMATURE_DATA")
        layout.operator("parkour.add_demo_course", text="Demo Course", icon="MOD_BUILD")
        layout.operator("parkour.add_metrics_course", text="Metrics Course", icon="DRIVER_DISTANCE")


def draw_add_menu_entry(menu: Menu, context: Context) -> None:
    assert menu.layout
    menu.layout.menu("PARKOUR_MT_add", icon="ARMATURE_DATA")


def _select_only(obj: Object) -> None:
    bpy.ops.object.select_all(action="DESELECT")
    if obj.name in current_view_layer().objects:
        obj.select_set(True)
        current_view_layer().objects.active = obj


CLASSES = (
    PARKOUR_OT_add_character,
    PARKOUR_OT_add_demo_course,
    PARKOUR_OT_add_metrics_course,
    PARKOUR_MT_add,
)
