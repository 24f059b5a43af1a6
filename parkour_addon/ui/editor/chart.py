"""The chart of height bands, made of buttons: each has a tooltip, and selects its action."""

import math
from typing import Any

from bpy.types import Context, UILayout

from ...core.analysis.bands import CHARTS, Gap, Shadowing, gaps, shadowed_actions
from ...core.geometry import clamp
from ...core.sim.actions import Band, Conditions
from ...scene.actions.conditions import listed_conditions, unsized_settings
from ...scene.data.properties import ObjectProperties
from ..common import props
from ..common.active import character_of
from ..common.operators import ParkourOperator, Result, a_character
from ..common.panels import paragraph, sized_cell
from .tab import EditorPanel

_NAME_SHARE = 0.4
_THINNEST = 0.03
_UNITS_ACROSS = 5.0


class PARKOUR_OT_action_select(ParkourOperator):
    """Select this action"""

    bl_label = "Height Band"
    bl_options = {"INTERNAL"}
    needs = [a_character]

    index: int = props.integer("Row", "The row to select; -1 is none", default=-1)
    about: str = props.text("About", "The tooltip", options={"SKIP_SAVE"})

    @classmethod
    def description(cls, context: Context | None, properties: Any) -> str:
        return str(properties.about)

    def execute(self, context: Context) -> Result:
        character = character_of(context)
        if not 0 <= self.index < len(character.actions):
            return {"CANCELLED"}
        character.active_action_index = self.index
        return {"FINISHED"}


class PARKOUR_PT_action_bands(EditorPanel):
    bl_label = "Height Bands"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        character = character_of(context)
        rows, settings = listed_conditions(character), unsized_settings(character)
        troubles = shadowing_by_row(character)
        bands = [action.height for action in rows.values() if action.trigger in CHARTS]
        top = math.ceil(max([1.9, *(e for b in bands for e in b if math.isfinite(e))]) + 0.05)
        for trigger in CHARTS:
            chart = self.layout.box().column(align=True)
            _draw_axis(chart, CHARTS[trigger].title, top)
            for row, action in rows.items():
                if action.trigger == trigger:
                    is_active = row == character.active_action_index
                    _draw_action(chart, row, action, troubles[row], top, is_active)
            found = gaps(list(rows.values()), trigger, settings)
            for gap in found:
                _bar(_named_row(chart, "No Action", True), gap.height, top, _words(gap), alert=True)
            for gap in found:
                paragraph(self.layout, f"{_words(gap)}.", "ERROR")
        for row, trouble in troubles.items():
            if trouble and trouble.never_wins:
                paragraph(self.layout, f"{rows[row].name} never wins. {trouble.reason}.", "ERROR")


def shadowing_by_row(character: ObjectProperties) -> dict[int, Shadowing | None]:
    rows = listed_conditions(character)
    return dict(
        zip(rows, shadowed_actions(list(rows.values()), unsized_settings(character)), strict=True)
    )


def _words(gap: Gap) -> str:
    low, high = gap.height
    heights = f"from {low:.2f} m up" if math.isinf(high) else f"from {low:.2f} to {high:.2f} m"
    if gap.is_partial:
        return f"Only thin or tagged obstacles have an action {heights}"
    return f"No action takes heights {heights}"


def _named_row(layout: UILayout, name: str, alert: bool = False) -> UILayout:
    split = layout.split(factor=_NAME_SHARE, align=True)
    label = split.row()
    label.alert = alert
    label.label(text=name)
    return split.row(align=True)


def _draw_axis(layout: UILayout, title: str, top: int) -> None:
    layout = layout.column(align=True)
    layout.active = False
    marks = _named_row(layout, title)
    count = next(count for count in (3, 2, 1) if top % count == 0)
    for mark in range(count):
        _cell(marks, 1.0 / count).label(text=f"|{mark * top // count} m")


def _draw_action(
    layout: UILayout,
    row: int,
    action: Conditions,
    trouble: Shadowing | None,
    top: float,
    is_active: bool,
) -> None:
    about = f"{action.name}: height {action.height}"
    about += f", depth {action.depth}" * (action.depth != Band())
    about += f", tagged {action.tag}" * bool(action.tag)
    about += f". {trouble.reason}" if trouble else ""
    never_wins = bool(trouble and trouble.never_wins)
    line = _named_row(layout, action.name, never_wins)
    _bar(line, action.height, top, about, never_wins, is_active).index = row


def _bar(
    layout: UILayout, band: Band, top: float, about: str, alert: bool, depress: bool = False
) -> Any:
    start = clamp(band.low / top, 0.0, 1.0 - _THINNEST)
    end = clamp(band.high / top, start + _THINNEST, 1.0)
    before, cell, after = (_cell(layout, share) for share in (start, end - start, 1.0 - end))
    for space, is_needed in ((before, start > 0.0), (after, end < 1.0)):
        if is_needed:
            space.label(text=" ")
    cell.alert = alert
    button: Any = cell.operator("parkour.action_select", text=" ", depress=depress)
    button.about, button.index = about, -1
    return button


def _cell(row: UILayout, share: float) -> UILayout:
    return sized_cell(row, share * _UNITS_ACROSS)
