"""Import Clips, the clip list and its review, and contact detection. Start with `panels`."""

from ..common.hooks import Hooks
from . import operators, panels, review


def register(hooks: Hooks) -> None:
    hooks.add_group(review.ReviewRow)
    hooks.settings("parkour_review", "Clip Review", review.ClipReview)
    hooks.classes(operators, review, panels)
    hooks.handler(review.close_review, "load_post")
