"""Walls with climb points, built facing -Y with their front at y = 0 and then turned."""

from parkour_addon import api
from support.blockout import block, character, floor, hold, turn, turned, until

EDGE = 2.7  # too high for ClimbUp, and low enough to grab
OUT = (0, -1, 0)


class Wall:
    """A level under construction. `finish` turns it, and stands a character under a point."""

    def __init__(self, size=1.0):
        self.size = size
        self.solids, self.points = [floor()], []

    def block(self, x, y, z):
        spans = ([end * self.size for end in span] for span in (x, y, z))
        self.solids.append(block(*spans))

    def point(self, x, z, y=0.0, normal=OUT, mount=False):
        location = [value * self.size for value in (x, y, z)]
        self.points.append(api.add_climb_point(location, normal, mount=mount))
        return self.points[-1]

    def hold(self, x, z, width=0.8):
        """A point on a bar that stands 0.1 out from the wall."""
        self.block((x - width / 2, x + width / 2), (-0.1, 0.05), (z - 0.08, z))
        return self.point(x, z, y=-0.1)

    def finish(self, degrees=0.0, start=(0, -0.6, 0), facing=0.0, **settings):
        turn([*self.solids, *self.points], degrees)
        rig = character(turned(start, degrees) * self.size, degrees + facing, **settings)
        rig.scale *= self.size
        return rig


def grab(sim):
    sim.step(jump=True)
    until(sim, lambda frame: frame.state == "HANG")
    return hold(sim, 0.1)[-1]


def take(sim, **inputs):
    """Starts one move, lets go of the keys, and returns its frames."""
    frames = [sim.step(**inputs)]
    assert frames[0].action, frames[0].refusal
    return frames + until(sim, lambda frame: frame.state != "ACTION") + hold(sim, 0.1)


def grip_misses(recording, point, spread=0.25):
    """Of each palm, from where the hands belong on an edge."""
    matrix = point.matrix_world.normalized()
    side = matrix.col[0].xyz * spread * recording.size
    grips = {"left_hand": matrix.translation - side, "right_hand": matrix.translation + side}
    return [(recording.pad(-1, hand) - grip).length for hand, grip in grips.items()]
