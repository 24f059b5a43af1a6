"""Flight, and the jumps that begin one. `mode.py` flies; `jump.py` and `edge_jumps.py` take off."""

from .edge_jumps import GapJump, JumpDown
from .jump import FreeJump
from .mode import Airborne

__all__ = ["Airborne", "FreeJump", "GapJump", "JumpDown"]
