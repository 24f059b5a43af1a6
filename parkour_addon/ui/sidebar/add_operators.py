"""Add > Parkour: the character and the courses."""

from typing import Any

from bpy.types import Context, Menu, UILayout

from ...scene.characters.profiles import profile_label
from ...scene.characters.setup import add_character
from ...scene.courses.building import add_course, add_runner, course_profile
from ...scene.courses.metrics import add_metrics_course
from ...scene.data.access import current_scene
from ...scene.data.properties import object_properties
from ...scene.rig.characters import choose_character, find_character
from ..common import props
from ..common.active import rig_of, select_only
from ..common.jobs import pointer_progress
from ..common.operators import SceneCommand, editable_scene, need, object_mode

_COURSES = (
    ("demo", "Basics", "Add a course of fences, boxes, walls and ledges, for any character"),
    (
        "rooftops",
        "Rooftops",
        "Add rooftops with a wall run, bars, a ladder and a zip line, and a Freerunner to run them",
    ),
)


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
    """Add a course that starts at the 3D cursor and runs along Y"""

    bl_label = "Add Demo Course"
    course: str = props.choice("Course", "Which to add", items=_COURSES, options={"SKIP_SAVE"})

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        about = next(text for name, _, text in _COURSES if name == properties.course)
        return f"{about}. It starts at the 3D cursor and runs along Y"

    def run(self, context: Context) -> None:
        scene, profile = current_scene(), course_profile(self.course)
        add_course(self.course, location=scene.cursor.location)
        own = find_character(context)
        if profile is None or (own and profile_label(object_properties(own)) == profile):
            return
        rig = add_runner(self.course, scene.cursor.location)
        choose_character(rig, scene)
        select_only([rig])
        text = f"The course needs the {profile} profile, so '{rig.name}' was added to run it"
        self.report({"INFO"}, text + (f". '{own.name}' is unchanged" if own else ""))


class PARKOUR_OT_add_metrics_course(AddOperator):
    """Add labelled boxes, gaps and holds at the limits of what the character can and cannot do. \
They start at the 3D cursor and run along Y"""

    bl_label = "Add Metrics Course"
    needs = [need(find_character, "Add a character first, to be measured"), *AddOperator.needs]

    def run(self, context: Context) -> None:
        with pointer_progress() as show:
            add_metrics_course(rig_of(context), current_scene().cursor.location, show)


def draw_add_rooftops(layout: UILayout, text: str = "Add Rooftop Course") -> None:
    layout.operator("parkour.add_demo_course", text=text, icon="HOME").course = "rooftops"


class PARKOUR_MT_add(Menu):
    bl_label = "Parkour"
    layout: UILayout

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.operator("parkour.add_character", text="Character", icon="ARMATURE_DATA")
        layout.operator("parkour.add_demo_course", text="Demo Course", icon="MOD_BUILD")
        draw_add_rooftops(layout, "Rooftop Course")
        layout.operator("parkour.add_metrics_course", text="Metrics Course", icon="DRIVER_DISTANCE")


def draw_add_menu_entry(menu: Any, context: Context) -> None:
    menu.layout.menu("PARKOUR_MT_add", icon="ARMATURE_DATA")
