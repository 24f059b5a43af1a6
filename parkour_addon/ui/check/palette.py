"""The overlay's names and colours, in the legend's order.

The colours stay apart in protan, deutan and tritan vision. test_check_colors.py holds them to it.
"""

from typing import NamedTuple

from ...core.analysis.check.drawing import Ground
from ...core.sim.site import Family
from ..common.canvas import Color


class Style(NamedTuple):
    name: str
    color: Color


# Most ground is reached, so that lets the most of the level show through.
GROUND = {
    Ground.REACHED: Style("Reached", (0.0, 0.56, 0.85, 0.6)),
    Ground.TRAP: Style("No way out", (0.58, 0.0, 0.9, 0.8)),
    Ground.CLOSE_CALL: Style("Close call", (1.0, 0.78, 0.0, 0.8)),
    Ground.OUT_OF_REACH: Style("Out of reach", (0.79, 0.2, 0.0, 0.8)),
}
FAMILIES = {
    Family.OVER: Style("Over", (0.24, 1.0, 0.6, 1.0)),
    Family.UNDER: Style("Under", (0.5, 0.08, 0.3, 1.0)),
    Family.CLIMB: Style("Climb", (0.9, 0.54, 0.03, 1.0)),
    Family.JUMP: Style("Jump", (0.97, 0.94, 1.0, 1.0)),
    Family.DROP: Style("Drop", (0.06, 0.1, 0.6, 1.0)),
}
NARROW_MISS = Style("Near miss or close call", (1.0, 0.93, 0.25, 1.0))
FAILURE = Style("Fails the check", (1.0, 0.16, 0.55, 1.0))
SHORTCUT = FAILURE._replace(name="Shortcut")
