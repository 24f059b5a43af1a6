"""What the climbing operators share."""

from collections.abc import Iterator

from bpy.types import Context, Object

from ...scene.data.access import current_view_layer
from ...scene.features.properties import is_point
from ..common.operators import Result, SceneCommand
from .survey import survey_of


def selected_points() -> Iterator[Object]:
    return filter(is_point, current_view_layer().objects.selected)


def active_point() -> Object | None:
    active = current_view_layer().objects.active
    return active if active and is_point(active) and active.select_get() else None


class ClimbOperator(SceneCommand):
    """Changes the network, which is then read again."""

    def execute(self, context: Context) -> Result:
        result = super().execute(context)
        if "FINISHED" in result:
            survey_of(context.scene, context.view_layer).forget_network()
        return result
