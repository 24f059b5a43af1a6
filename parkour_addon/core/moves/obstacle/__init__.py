"""Vaults and climbs at what the scanner finds. `move.py` chooses one, and `fitting.py` fits it."""

from .move import ObstacleMove

__all__ = ["ObstacleMove"]
