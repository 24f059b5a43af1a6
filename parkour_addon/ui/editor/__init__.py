"""The action editor: the character's list of actions, and the fields of the selected one.

Start with `action_list`, the top panel. `panels` draws the fields.
"""

from ..common.hooks import Hooks
from . import action_list, chart, list_operators, panels, set_operators


def register(hooks: Hooks) -> None:
    hooks.classes(list_operators, set_operators, action_list, chart, panels)
