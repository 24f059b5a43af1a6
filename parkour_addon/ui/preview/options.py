"""`WindowManager.parkour_preview`: what a preview plays against. None of it is part of a scene."""

from bpy.types import Context, Object

from ...core.analysis.preview.fixtures import Pace
from ...scene.data import fields
from ...scene.data.jobs import running_jobs
from ...scene.run.preview import Preview
from ..common import props
from ..common.access import window_manager

_AGAINST = {
    "STAND_IN": "A block that is only drawn, and whose height you can drag",
    "SELECTED": "The selected object, from the character's side of it",
}


def _read_extent(_options: object) -> float:
    preview = running_jobs.find(Preview)
    return (preview.request.extent or preview.extent) if preview else 0.0


def _write_extent(_options: object, value: float) -> None:
    if preview := running_jobs.find(Preview):
        preview.ask_for_extent(value)


class ParkourPreviewOptions(props.Settings):
    against: str = fields.choice("Against", "What the action is played on", "STAND_IN", _AGAINST)
    approach: str = fields.enum_choice("Approach", "How the character arrives", Pace.RUNNING)
    extent: float = props.number(
        "Stand-In Size",
        "The preview obstacle's height, or the distance between its holds, for a "
        "character of size 1",
        subtype="DISTANCE",
        min=0.0,
        max=100.0,
        step=1,
        precision=2,
        options={"SKIP_SAVE"},
        get=_read_extent,
        set=_write_extent,
    )


def preview_options() -> ParkourPreviewOptions:
    return window_manager().parkour_preview  # type: ignore[attr-defined, no-any-return]


def selected_obstacle(context: Context, rig: Object) -> Object | None:
    """The active object if it will do, else any selected one."""
    assert context.view_layer is not None
    objects = context.view_layer.objects
    solids = [
        each
        for each in objects.selected
        if each and (each.type in ("MESH", "CURVE", "SURFACE", "FONT", "META") or each.is_instancer)
    ]
    own = rig.children_recursive if solids else ()
    others = [each for each in solids if each not in own]
    return objects.active if objects.active in others else next(iter(others), None)
