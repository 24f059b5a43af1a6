"""Along what is too narrow to run on: `beams.py` for thin tops, and `ledges.py` for walls.

`collision/strips.py` finds both.
"""

from .beams import Balance
from .ledges import Sidle

MOVES = (Balance(), Sidle())
