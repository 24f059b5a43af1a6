"""The review that comes before Use All: each clip, its move, the reason and a preview."""

import time
from typing import Any

import bpy
from bpy.types import Action, Context, Event, Object, UILayout

from ...core.errors import ParkourError
from ...scene.characters.clip_review import review_clips
from ...scene.clips.properties import character_clips, clip_properties, offered_slot
from ...scene.clips.showing import ClipShowing
from ...scene.data.lists import row_at
from ..common import props
from ..common.access import window_manager
from ..common.active import rig_of
from ..common.hooks import Hooks
from ..common.jobs import pointer_progress
from ..common.operators import NAVIGATION, Command, ModalOperator, Result, in_viewport, no_job
from ..common.panels import RowList, button, counted, labelled, paragraph
from ..rig.operators import RigOperator
from .operators import ClipUser, clip_named

_FRAME_SECONDS = 1 / 60


class ReviewRow(props.WindowGroup):
    """Its `name` is the clip's full name."""

    use: bool = props.switch("Use", "Play this clip in its move, if it works on a test obstacle")
    move: str = props.text("Move", "The move that it was offered for when it was reviewed")
    moves: str = props.text("Plays In", "The gaits and actions that would play it")
    reason: str = props.text("Reason", "Why it is offered for that, or is left")
    has_failed: bool = props.switch("Failed", "It did not work on a test obstacle")


class ClipReview(props.WindowGroup):
    """Its `name` is the character's, while a review is open."""

    rows: Any = props.rows("Clips", "Each of the character's clips", type=ReviewRow)
    active_index: int = props.integer("Active Clip", "The clip whose reason is shown", min=0)


def open_review() -> ClipReview:
    return window_manager().parkour_review  # type: ignore[attr-defined, no-any-return]


def close_review(*_arguments: object) -> None:
    open_review().name = ""
    open_review().rows.clear()


def _clip_of(rig: Object, row: ReviewRow) -> Action | None:
    return next((c for c in character_clips(rig).actions() if c.name_full == row.name), None)


class PARKOUR_OT_review_clips(RigOperator):
    """Try each clip in its move, and list what would change. Nothing does until you apply it"""

    bl_label = "Review and Use All"
    bl_options = {"REGISTER"}

    def change(self, rig: Object) -> None:
        with pointer_progress() as show:
            review = review_clips(rig, show=show)
        close_review()
        shown = open_review()
        shown.name, shown.active_index = rig.name_full, 0

        def order(clip: Action) -> tuple[bool, bool, bool]:
            return clip not in review.failures, not review.moves_of(clip), not offered_slot(clip)

        for clip in sorted(review.clips, key=order):
            row = shown.rows.add()
            row.name, row.move = clip.name_full, clip_properties(clip).move
            row.moves, row.reason = ", ".join(review.moves_of(clip)), review.reason_for(clip)
            row.use, row.has_failed = bool(row.moves), clip in review.failures


class PARKOUR_OT_apply_review(ClipUser):
    """Play the ticked clips in place of the built-in ones"""

    bl_label = "Apply"
    bl_options = {"UNDO", "INTERNAL"}

    def change(self, rig: Object) -> None:
        if open_review().name != rig.name_full:
            raise ParkourError(f"The clips of {rig.name} have no review. Press Review and Use All.")
        ticked = {row.name for row in open_review().rows if row.use}
        clips = character_clips(rig).actions()
        self.use(rig, without=[clip for clip in clips if clip.name_full not in ticked])
        close_review()


class PARKOUR_OT_cancel_review(Command):
    """Close the review, and leave the moves as they are"""

    bl_label = "Cancel"
    bl_options = {"INTERNAL"}

    def run(self, context: Context) -> None:
        close_review()


class PARKOUR_OT_preview_clip(ModalOperator):
    """Watch this clip on the character. Nothing is keyed or changed"""

    bl_label = "Preview Clip"
    bl_options = {"INTERNAL"}
    needs = [RigOperator.needs[0], no_job, in_viewport]

    action: str = props.text("Action", "The clip's full name")

    def begin(self, context: Context, event: Event) -> None:
        self._showing = showing = ClipShowing(rig_of(context), clip_named(self.action))
        self._began = time.perf_counter()
        with showing.closed_on_error():
            hooks = Hooks(showing.way_out)
            hooks.timer_events(context.window, _FRAME_SECONDS)
            hooks.prompt(context.window, "Middle Mouse: Look Around  |  Click or Esc: Leave")

    def modal(self, context: Context, event: Event) -> Result:
        is_navigation = event.type.startswith((*NAVIGATION, "NUMPAD"))
        is_press = event.value == "PRESS" and not is_navigation
        if is_press or event.type == "WINDOW_DEACTIVATE" or not self._showing.is_open:
            self.cancel(context)
            return {"CANCELLED"}
        if event.type == "TIMER":
            with self._showing.closed_on_error():
                self._showing.show(time.perf_counter() - self._began)
        return {"PASS_THROUGH"} if is_navigation else {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        self._showing.close()


class PARKOUR_UL_review(RowList):
    def draw_row(self, layout: UILayout, owner: Any, item: Any, index: int) -> None:
        clip = _clip_of(rig_of(bpy.context), item)
        slot = offered_slot(clip) if clip else None
        tick = layout.row()
        tick.enabled = slot is not None
        tick.prop(item, "use", text="")
        names = layout.split(factor=0.55)
        names.label(text=item.name)
        icon: Any = "ERROR" if item.has_failed else "NONE"
        names.label(text=slot.label if slot else "None", icon=icon)


def draw_review(layout: UILayout, rig: Object) -> None:
    review = open_review()
    layout.template_list("PARKOUR_UL_review", "", review, "rows", review, "active_index", rows=8)
    row = row_at(review.rows, review.active_index)
    if row and (clip := _clip_of(rig, row)):
        box, stored = layout.box(), clip_properties(clip)
        paragraph(box, clip.name, "ACTION")
        labelled(box, "Move", stored, "move")
        if stored.move != row.move:
            paragraph(box, "You chose its move. Tick it, and it is tried before it is used.")
        else:
            paragraph(box, row.reason + f" It will play in: {row.moves}." * bool(row.moves))
        button(box, "preview_clip", "Preview", "PLAY", action=clip.name_full)
    buttons, ticked = layout.row(align=True), sum(each.use for each in review.rows)
    buttons.operator("parkour.apply_review", text=f"Use {counted(ticked, 'Clip')}")
    buttons.operator("parkour.cancel_review")
