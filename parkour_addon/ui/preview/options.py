"""What a preview plays against: `WindowManager.parkour_preview`."""

from typing import Any

from bpy.types import Context, Object

from ...core.analysis.preview.dimensions import DEPTH, EXTENT
from ...core.sim.fixture import Pace
from ...scene.data import fields
from ...scene.data.access import present
from ...scene.data.jobs import running_jobs
from ...scene.level.conventions import SOLID_TYPES
from ...scene.run.preview import Preview
from ..common import props
from ..common.access import window_manager

_AGAINST = {
    "STAND_IN": "A block that is only drawn, and whose size you can drag",
    "SELECTED": "The selected object, from the character's side of it",
}


def _length(dimension: str, name: str, description: str) -> Any:
    """The running preview holds the value, so the next one starts from its action's usual size."""

    def read(_options: object) -> float:
        preview = running_jobs.find(Preview)
        return preview.length(dimension) if preview else 0.0

    def write(_options: object, value: float) -> None:
        if preview := running_jobs.find(Preview):
            preview.ask_for_length(dimension, value)

    return props.number(
        name,
        f"{description}, for a character of size 1",
        subtype="DISTANCE",
        min=0.0,
        max=100.0,
        step=1,
        precision=3,
        options={"SKIP_SAVE"},
        get=read,
        set=write,
    )


class ParkourPreviewOptions(props.WindowGroup):
    against: str = fields.choice("Against", "What the action is played on", "STAND_IN", _AGAINST)
    approach: str = fields.enum_choice("Approach", "How the character arrives", Pace.RUNNING)
    extent: float = _length(
        EXTENT, "Obstacle Size", "The preview obstacle's height, or the distance across it"
    )
    depth: float = _length(DEPTH, "Obstacle Depth", "The preview obstacle's depth, front to back")


def preview_options() -> ParkourPreviewOptions:
    return window_manager().parkour_preview  # type: ignore[attr-defined, no-any-return]


def selected_obstacle(context: Context, rig: Object) -> Object | None:
    """The active object if it will do, else any selected one."""
    objects = present(context.view_layer).objects
    solids = [
        each
        for each in objects.selected
        if each and (each.type in SOLID_TYPES or each.is_instancer)
    ]
    own = rig.children_recursive if solids else ()
    others = [each for each in solids if each not in own]
    return objects.active if objects.active in others else next(iter(others), None)
