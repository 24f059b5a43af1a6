"""One try at one obstacle, whose front face is at y = 0 before it is turned."""

from parkour_addon import api
from support.blockout import hold, hold_jump, place, turned, until
from support.motion_limits import Recording

# How Jump is used: the distance at the start, and whether the stick is pushed and Shift held.
APPROACHES = {
    "against": (0.275, False, False),
    "standing": (0.55, False, False),
    "walking": (1.6, True, True),
    "running": (3.0, True, False),
}


def attempt(rig, solids, approach="running", angle=0.0, world_turn=0.0, side=0.0, after=0.3):
    """Meets the obstacle at `angle` to its normal, and returns the recording."""
    gap, moves, shift = APPROACHES[approach]
    heading = turned((0, 1), angle)
    start = turned((side, 0), 0) - heading * (gap * rig.parkour.size / heading.y)
    place(rig, turned(start, world_turn), world_turn + angle)
    with api.Simulation(rig) as sim:
        recording = Recording(sim, rig, solids)
        inputs = {"move": (0, 1 if moves else 0), "shift": shift}
        if moves:
            hold_jump(sim)
        hold(recording, 0.05, jump=moves, **inputs)
        until(recording, lambda frame: frame.action, 3, jump=True, **inputs)
        until(recording, lambda frame: not frame.action, 3)
        hold(recording, after)
    return recording
