"""Flight, and the jumps that begin one. `mode.py` flies; `jump.py` and `take_off.py` take off.

`push_off.py`, `flight.py` and `touchdown.py` pose the body round the capsule, from start to end.
"""

from .edge_jumps import GapJump, JumpDown
from .jump import FreeJump
from .mode import Airborne

__all__ = ["Airborne", "FreeJump", "GapJump", "JumpDown"]
