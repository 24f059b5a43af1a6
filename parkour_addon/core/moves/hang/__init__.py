"""Hanging from climb points. `entries.py` gets onto them, and `climbing.py` along and off."""

from .climbing import LINK_MOVES, LeaveHang, Mount
from .entries import Catch, DropToHang, Grab
from .mode import holding

__all__ = ["MOVES", "holding"]

MOVES = (Grab(), Catch(), DropToHang(), *LINK_MOVES, Mount(), LeaveHang())
