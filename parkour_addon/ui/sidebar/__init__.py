"""The Parkour tab of the 3D Viewport's sidebar."""

from ..editor import action_list as actions
from ..rig import panels as rig
from . import character, level, play

CLASSES = (*play.CLASSES, *character.CLASSES, *rig.CLASSES, *level.CLASSES, *actions.CLASSES)
