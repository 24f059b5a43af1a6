"""What a goal of the level check stores, under the name `parkour_goal`."""

from typing import TYPE_CHECKING, Any

import bpy

from ..data import fields


class GoalProperties(bpy.types.PropertyGroup):
    if TYPE_CHECKING:
        format_version: int
        is_goal: bool
        forbidden: bool
    else:
        format_version: fields.format_version()
        is_goal: fields.switch(
            "Goal",
            "Check Level fails unless the character can get to this object",
            False,
            update=fields.stamp,
        )
        forbidden: fields.switch(
            "Must Not Be Reachable",
            "Check Level fails if the character can get here, and shows the shortcut",
            False,
        )


CLASSES = (GoalProperties,)
GROUPS: tuple[tuple[Any, str, Any], ...] = ((bpy.types.Object, "parkour_goal", GoalProperties),)


def goal_properties(owner: bpy.types.Object) -> GoalProperties:
    return owner.parkour_goal  # type: ignore[attr-defined, no-any-return]
