"""What Collides: tints the colliders, and lists the doubtful ones with a button for each answer.

Start with `view`, which the panel and the overlay present.
"""

from ..common.hooks import Hooks
from . import operators, overlay, panels, settings, view


def register(hooks: Hooks) -> None:
    hooks.classes(settings.ParkourDoubtRow, operators, panels)
    hooks.settings("parkour_colliders", "What Collides", settings.ParkourColliderSettings)
    view.register(hooks)
    hooks.drawing(overlay.draw_in_scene, "POST_VIEW")
