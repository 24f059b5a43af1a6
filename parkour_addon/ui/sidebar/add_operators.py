"""Add > Parkour: the character and the courses."""

from typing import Any

from bpy.types import Context, Menu, UILayout

from ...scene.characters.setup import add_character
from ...scene.courses.building import add_course
from ...scene.courses.metrics import add_metrics_course
from ...scene.data.access import current_scene
from ...scene.rig.characters import choose_character, find_character
from ..common.active import rig_of, select_only
from ..common.jobs import pointer_progress
from ..common.operators import SceneCommand, editable_scene, need, object_mode


class AddOperator(SceneCommand):
    needs = [object_mode, editable_scene]


class PARKOUR_OT_add_character(AddOperator):
    """Add a mannequin at the 3D cursor, ready to play"""

    bl_label = "Add Character"

    def run(self, context: Context) -> None:
        rig = add_character(location=current_scene().cursor.location)
        choose_character(rig, current_scene())
        select_only([rig])


class PARKOUR_OT_add_demo_course(AddOperator):
    """Add a course of fences, boxes and walls that starts at the 3D cursor and runs along Y"""

    bl_label = "Add Demo Course"

    def run(self, context: Context) -> None:
        add_course("demo", location=current_scene().cursor.location)


class PARKOUR_OT_add_metrics_course(AddOperator):
    """Add labelled boxes, gaps and holds at the limits of what the character can and cannot do. \
They start at the 3D cursor and run along Y"""

    bl_label = "Add Metrics Course"
    needs = [need(find_character, "Add a character first, to be measured"), *AddOperator.needs]

    def run(self, context: Context) -> None:
        with pointer_progress() as show:
            add_metrics_course(rig_of(context), current_scene().cursor.location, show)


class PARKOUR_MT_add(Menu):
    bl_label = "Parkour"
    layout: UILayout

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.operator("parkour.add_character", text="Character", icon="ARMATURE_DATA")
        layout.operator("parkour.add_demo_course", text="Demo Course", icon="MOD_BUILD")
        layout.operator("parkour.add_metrics_course", text="Metrics Course", icon="DRIVER_DISTANCE")


def draw_add_menu_entry(menu: Any, context: Context) -> None:
    menu.layout.menu("PARKOUR_MT_add", icon="ARMATURE_DATA")
