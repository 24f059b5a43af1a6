"""Rolls and backsteps, on Dodge and after a hard landing. `moves.py` starts them."""

from .moves import Backstep, LandingRoll, Roll

MOVES = (LandingRoll(), Roll(), Backstep())
