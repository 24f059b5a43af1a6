"""Walking low, for as long as Crouch is held or there is no room to stand. See `crouching.py`."""

from .crouching import Crouch

MOVES = (Crouch(),)
