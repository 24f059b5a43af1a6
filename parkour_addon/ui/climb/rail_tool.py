"""The Climb tool's two clicks that add a rail."""

from bpy.types import Context, Event

from ...core.errors import ParkourError
from ...core.features.rails import Rail, RailKind
from ...scene.data.access import current_scene, present
from ...scene.features.rails_editing import new_rail
from ..common.access import show_prompt
from ..common.active import select_only
from ..common.operators import Result, need
from ..common.viewport import Ray
from .edits import hide_lines_to_parents
from .rail_clicks import Grip, clicked_rail, grip_under, leading_grip, second_grip
from .rail_shapes import end_marks, unusable_layers
from .rail_survey import close_up
from .settings import drawn_rail_kind
from .shapes import Note
from .survey import NOTHING, Drawing, Survey, current_survey
from .tool_events import GestureOperator, ToolOperator, mouse_ray, show_preview


def hover_preview(survey: Survey, ray: Ray, kind: RailKind) -> Drawing:
    grip = grip_under(survey.rules.capsule, ray, kind, survey.size)
    return survey.drawing([end_marks([grip.position], survey.size)]) if grip else NOTHING


class Gesture:
    """From the first click on."""

    def __init__(self, first: Grip, kind: RailKind) -> None:
        self._first, self._kind = first, kind

    def preview(self, survey: Survey, ray: Ray) -> Drawing:
        first, second, size = self._first.position, self._second(survey, ray), survey.size
        if second is None:
            return survey.drawing([end_marks([first], size)])
        try:
            rail = self._rail(survey, second)
        except ParkourError as error:
            line = [first, second.position]
            note = Note(str(error).partition(". ")[0], first.lerp(second.position, 0.5), True)
            return survey.drawing(unusable_layers([line], size), note)
        return survey.drawing(*close_up(rail, survey.rules, None))

    def finish(self, survey: Survey, ray: Ray) -> None:
        """It raises ParkourError if the click cannot be the other end."""
        if (second := self._second(survey, ray)) is None:
            raise ParkourError(f"Click on the level, where the {self._kind.label} is to end")
        parent = current_scene().objects.get(leading_grip(self._first, second).carrier)
        select_only([new_rail(self._rail(survey, second), survey.metres_per_unit, parent)])
        survey.forget_network()

    def _second(self, survey: Survey, ray: Ray) -> Grip | None:
        return second_grip(survey.rules.capsule, self._first, ray, self._kind, survey.size)

    def _rail(self, survey: Survey, second: Grip) -> Rail:
        world = survey.rules.capsule.world
        return clicked_rail(self._first, second, self._kind, world, survey.size)


class PARKOUR_OT_climb_draw_rail(GestureOperator):
    """Click one end of the rail, and then the other"""

    bl_label = "Draw Rail"
    needs = [*ToolOperator.needs, need(lambda _: drawn_rail_kind(), "Set Add to a kind of rail")]

    def begin(self, context: Context, event: Event) -> Result | None:
        survey, kind = current_survey(), present(drawn_rail_kind())
        ray = mouse_ray(context, survey, event)
        first = grip_under(survey.rules.capsule, ray, kind, survey.size)
        if first is None:
            return {"PASS_THROUGH"}
        self._gesture = Gesture(first, kind)
        show_prompt(context.window, f"Click the other end of the {kind.label}   |   Esc: Cancel")
        return None

    def follow(self, context: Context, event: Event) -> Result:
        if event.type == "MOUSEMOVE":
            survey = current_survey()
            ray = mouse_ray(context, survey, event)
            show_preview(context, survey, self._gesture.preview(survey, ray))
        elif event.type == "LEFTMOUSE" and event.value == "PRESS":
            survey = current_survey()
            try:
                self._gesture.finish(survey, mouse_ray(context, survey, event))
            except ParkourError as error:  # The first click is kept, for another try.
                self.report({"WARNING"}, str(error))
            else:
                self.cancel(context)
                hide_lines_to_parents(context)
                return {"FINISHED"}
        return {"RUNNING_MODAL"}
