"""The Parkour tab of the 3D Viewport's sidebar."""

from . import actions, character, level, play, rig

CLASSES = (*play.CLASSES, *character.CLASSES, *rig.CLASSES, *level.CLASSES, *actions.CLASSES)
