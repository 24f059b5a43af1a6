"""The action editor, a sidebar tab: the character's list of actions, and the selected one's fields.

Start with `action_list`, the top panel. `panels` shows the fields one page at a time, so that the
whole editor fits a screen.
"""

from ..common.hooks import Hooks
from . import (
    action_list,
    chart,
    clips_page,
    list_operators,
    panels,
    preview_panel,
    set_operators,
    tab,
    windows_page,
)


def register(hooks: Hooks) -> None:
    hooks.settings("parkour_editor", "Parkour Action Editor", tab.ParkourEditorState)
    hooks.classes(list_operators, set_operators, clips_page, windows_page)
    hooks.classes(action_list, preview_panel, panels, chart)
