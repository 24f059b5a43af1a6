"""What a .blend stores about takes."""

from typing import Any

CLASSES: tuple[Any, ...] = ()
GROUPS: tuple[tuple[Any, str, Any], ...] = ()
