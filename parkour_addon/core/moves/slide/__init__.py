"""Sliding from a run, under things or just along. `move.py` starts it, and `mode.py` steps it."""

from .move import Slide

MOVES = (Slide(),)
