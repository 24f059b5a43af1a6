"""The Parkour tab of the 3D Viewport's sidebar."""

from . import actions, character, level, play

CLASSES = (*play.CLASSES, *character.CLASSES, *level.CLASSES, *actions.CLASSES)
