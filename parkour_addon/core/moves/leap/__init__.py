"""Aimed flights onto posts and holds, and the mantle that ends a flight which falls short.

`holds.py` finds the hold that an arc gets to, for both `edge_leap.py` and `eject.py`.
"""

from .edge_leap import Leap
from .eject import Eject
from .mantle import AirMantle
from .post_hop import PostHop

__all__ = ["AirMantle", "Eject", "Leap", "PostHop"]
