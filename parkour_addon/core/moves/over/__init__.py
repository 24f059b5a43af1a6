"""Onto and over what is too thin or too deep for the plain actions: parapets, walls and tables.

`from_the_ground.py` has the moves that Jump starts, `mounts.py` those from a hang, and
`to_a_hang.py` those that Drop starts.
"""

from .from_the_ground import ClimbOver, KongVault, Perch
from .mounts import MountLedge, MountOver
from .to_a_hang import LedgeToHang, OverToHang

__all__ = ["ON_THE_WALL", "ClimbOver", "KongVault", "Perch"]

ON_THE_WALL = (MountOver(), MountLedge(), OverToHang(), LedgeToHang())
