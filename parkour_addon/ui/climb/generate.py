"""`parkour.generate_climb_points`: works a slice at a time, so that Esc can stop it."""

from typing import Any

from bpy.types import Context, Object

from ...core.errors import ParkourError
from ...core.progress import Steps
from ...scene.data.access import current_view_layer
from ...scene.data.properties import is_character
from ...scene.features.generation import Summary, generation_steps
from ..common import props
from ..common.jobs import JobOperator
from ..common.polls import editable_scene, need, no_job, object_mode
from .framing import hide_lines_to_parents
from .survey import survey_of

_SCOPES = [
    ("LEVEL", "Whole Level", "Put climb points on every ledge in the level"),
    ("SELECTED", "Selected", "Put climb points on the ledges of the selected objects"),
]
_SOLID_TYPES = ("MESH", "CURVE", "SURFACE", "FONT", "META")


def is_solid(obj: Object) -> bool:
    has_geometry = obj.type in _SOLID_TYPES or obj.instance_type == "COLLECTION"
    return has_geometry and not (obj.parent and is_character(obj.parent))


class PARKOUR_OT_generate_climb_points(JobOperator):
    """Find ledges, and put linked climb points on them. Running it again keeps your edits"""

    bl_label = "Generate Climb Points"
    bl_options = {"UNDO"}
    activity = "Generating climb points"
    cancelled = "Generation was cancelled, and nothing has changed"
    needs = [
        no_job,
        object_mode,
        need(
            lambda _: any(map(is_solid, current_view_layer().objects)),
            "The scene has nothing to climb. Add a mesh first",
        ),
        editable_scene,
    ]

    scope: str = props.choice("Scope", "Where to look", items=_SCOPES, options={"SKIP_SAVE"})

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        what = next(text for name, _, text in _SCOPES if name == properties.scope)
        return f"{what}, and link them. Running it again keeps your edits"

    def steps(self, context: Context) -> Steps[Summary]:
        if self.scope == "LEVEL":
            return generation_steps(None)
        selected = list(filter(is_solid, current_view_layer().objects.selected))
        if not selected:
            raise ParkourError("No mesh is selected. Select the walls, or use Whole Level")
        return generation_steps(selected)

    def finish(self, context: Context, result: Summary) -> None:
        survey_of(context.scene, context.view_layer).forget_network()
        if result.points:
            hide_lines_to_parents(context)
        self.report({"INFO" if result.points else "WARNING"}, str(result))
        self.warn(result.notices)
