"""Ladders, pipes, bars, zip lines and ropes.

`move.py` has one move for each kind, and `entries.py` the ways on. `mode.py` is what every kind
shares; `upright.py`, `swinging.py` and `zipping.py` step each. `reaching.py` takes the body onto
a rail or off it along a path from `arcs.py`, and `pose.py` puts the hands and feet on it. `tops.py`
and `stepping_off.py` leave by the top.
"""

from .move import MOVES
from .pose import rail_pose

__all__ = ["MOVES", "rail_pose"]
