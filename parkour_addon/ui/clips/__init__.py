"""Import Clips, the character's clip list, and contact detection."""

from . import editor_operators, library_operators, panels

OPERATORS = (*library_operators.CLASSES, *editor_operators.CLASSES)
PANELS = panels.CLASSES
