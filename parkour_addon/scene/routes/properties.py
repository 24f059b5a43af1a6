"""What a .blend stores about routes."""

from typing import Any

CLASSES: tuple[Any, ...] = ()
GROUPS: tuple[tuple[Any, str, Any], ...] = ()
