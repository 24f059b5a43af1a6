"""What a .blend stores about goals of the level check."""

from typing import Any

CLASSES: tuple[Any, ...] = ()
GROUPS: tuple[tuple[Any, str, Any], ...] = ()
