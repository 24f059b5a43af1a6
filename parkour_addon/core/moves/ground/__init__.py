"""Standing, walking and running: the default mode, from which most moves start. See `mode.py`."""

from .mode import Grounded
from .slots import SLOTS

__all__ = ["SLOTS", "Grounded"]
