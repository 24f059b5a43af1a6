"""Rolls and backsteps, on Dodge and after a hard landing. See `dodging.py`."""

from .dodging import Backstep, LandingRoll, Roll

MOVES = (LandingRoll(), Roll(), Backstep())
