"""Varies a leap that only just missed, as a player does who tries the same jump again."""

import math
from random import Random

from mathutils import Vector

from ..geometry import flat, right_of, yaw_rotation
from ..sim.envelope import Runway
from ..sim.inputs import STEP
from ..sim.site import Attempt

_BOLDNESS = (0.3, 1.0, 3.0)
# The usual size of a change, in metres at size 1 unless it says otherwise.
_ASIDE, _EARLIER, _AIMED = 0.15, 0.25, 0.2
_ASKEW = math.radians(5.0)
_COAST = 0.3  # seconds
_RUN_UPS = (1.0, 0.9, 0.8, 0.65, 0.5, 0.3)  # shares of its length: the first with ground is taken


def miss(feet: Vector, aim: Vector) -> float:
    """In metres. Height counts double, since it is the harder to make up."""
    return math.hypot(flat(aim - feet).length, 2 * max(0.0, aim.z - feet.z))


def varied(runway: Runway, attempt: Attempt, dice: Random) -> Attempt:
    """In one or two respects. The steps of its run-up always fall a little differently."""
    script, settings = attempt.script, runway.context.settings
    assert script is not None and script.mark is not None
    facing, mark, aim, late, coast = (
        attempt.facing,
        script.mark,
        script.aim,
        script.late,
        script.coast,
    )
    run_up = (mark - attempt.position).dot(facing)
    for respect in dice.sample(("line", "angle", "timing", "aim", "steering"), dice.choice((1, 2))):
        amount = dice.gauss(0.0, dice.choice(_BOLDNESS))
        if respect == "line":
            mark = mark + right_of(facing) * (amount * _ASIDE * settings.size)
        elif respect == "angle":
            facing = yaw_rotation(amount * _ASKEW) @ facing
        elif respect == "timing" and late is not None:
            late = max(0, round(late / STEP + amount * 2)) * STEP
        elif respect == "timing":
            mark = mark + facing * (amount * _EARLIER * settings.size)
        elif respect == "aim":
            way = yaw_rotation(dice.gauss(0.0, 1.0)) @ facing
            aim = aim + way * (amount * _AIMED * settings.size)
        else:
            coast = max(0.0, coast + amount * _COAST)
    run_up += dice.uniform(-0.5, 0.6) * min(script.speed, settings.run_speed) * STEP
    origin = runway.stand(attempt.origin, (mark - facing * (run_up * each) for each in _RUN_UPS))
    script = script._replace(mark=mark, aim=aim, late=late, coast=coast)
    return attempt._replace(origin=origin, facing=facing, script=script)
