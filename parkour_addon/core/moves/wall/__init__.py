"""Running along a wall, running up one, and jumping off one. A profile has to turn them on.

Each move traces its path over the real wall as it starts, with `faces.py`. `plan.py` plants the
clip's steps along that path, and `mode.py` follows it. For navigation, start at `bounds.py`.
"""

from .jump import WallJump
from .run import WallRun
from .run_up import WallRunUp

__all__ = ["WallJump", "WallRun", "WallRunUp"]
