"""A small level and the inputs that show each built-in move, anywhere in its band.

`share` runs from 0 at the bottom of the band to 1 at its top. The level is scaled to the rig.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

from mathutils import Vector

from parkour_addon import api
from support.blockout import hold, hold_jump, prism, until
from support.motion_limits import Recording
from support.rail_levels import RailLevel
from support.rail_scenes import RAILS
from support.walls import EDGE, grab

FORWARD = {"move": (0, 1)}
CASES = [(share, mirrored) for share in (0, 0.5, 1) for mirrored in (False, True)]
ACCELERATION = 7.0  # m/s², in the scenes that are played with inertia


@dataclass
class Scene:
    start: tuple
    play: Callable  # of a Recording
    prepare: Callable = lambda sim: None
    facing: tuple = (0, 1)
    profile: str = ""
    run_speed: float = 0.0  # in place of the profile's
    edge_guard: bool = True


def between(low, high, share):
    return low + (high - low) * share


def one_action(**inputs):
    def play(run):
        until(run, lambda frame: frame.action, **inputs)
        until(run, lambda frame: frame.state in ("GROUND", "HANG"))
        hold(run, 0.15)

    return play


def obstacle(low, high, depth, tag=""):
    def build(wall, share, mirrored):
        wall.block((-1.5, 1.5), (0, depth), (0, between(low, high, share)))
        wall.solids[-1].parkour.tag = tag
        # A longer run-up arrives on the other foot, and the other half plants the other hand.
        start = (-0.3, -4.95, 0) if mirrored else (0.3, -3.2, 0)
        return Scene(start, one_action(jump=True, **FORWARD), hold_jump)

    return build


def leap(build_level):
    def build(wall, share, mirrored):
        height = build_level(wall, share)

        def play(run):
            # A body that has begun to brake for the edge presses Jump nearer to it.
            until(run, lambda f: f.position.y > -0.35 * wall.size - 0.15 * f.velocity.y, **FORWARD)
            run.step(jump=True, **FORWARD)
            until(run, lambda frame: frame.state == "GROUND")
            hold(run, 0.45)

        return Scene((0, -4.75 if mirrored else -3, height), play)

    return build


def roof(wall, share):
    wall.block((-1.5, 1.5), (-6, 0), (0, height := between(0.8, 4, share)))
    return height


def off_a_roof(wall, share, mirrored):
    """With no guard at the edge. Mirrored, it is walked off."""
    wall.block((-1.5, 1.5), (-6, 0), (0, height := between(2.7, 4, share)))
    inputs = WALKING if mirrored else FORWARD

    def play(run):
        until(run, lambda frame: frame.action, **inputs)
        until(run, lambda frame: not frame.action, **inputs)
        hold(run, 0.5, **inputs)

    def prepare(sim):
        until(sim, lambda frame: frame.state == "AIR", **inputs)

    return Scene((0, -1.5 if mirrored else -4, height), play, prepare, edge_guard=False)


def gap(wall, share):
    wall.block((-1.5, 1.5), (-6, 0), (0, 3))
    wall.block((-1.5, 1.5), (between(1, 4, share), 12), (0, 3))
    return 3


def link(kind, right, up, low, high):
    def build(wall, share, mirrored):
        direction = (-right if mirrored else right, up)
        x, z = Vector(direction).normalized() * between(low, high, share)
        base = EDGE + 2 * (up < 0)
        wall.block((-3, 3), (0, 2), (0, 8))
        api.link(wall.hold(0, base), wall.hold(x, base + z), kind=kind)
        return Scene((0, -0.6, base - 2.1), one_action(move=direction, jump=kind == "JUMP"), grab)

    return build


def corner(outer):
    def build(wall, share, mirrored):
        side, bottom = -1 if mirrored else 1, (0, 0, EDGE - 0.3)[round(share * 2)]
        near = between(0.25, 0.35, share) if outer else between(0.45, 0.6, share)
        wall.block(sorted((-3 * side, side * (near if outer else 2))), (0, 2), (bottom, EDGE))
        if not outer:
            wall.block(sorted((side * near, side * 2)), (-2, 0.1), (bottom, EDGE))
        way = 1 if outer else -1
        end = wall.point(side * near, EDGE, y=near * way, normal=(side * way, 0, 0))
        api.link(wall.point(0, EDGE), end, kind="MOVE")
        return Scene((-0.1 * side, -0.6, 0), one_action(move=(side, 0)), grab)

    return build


def ledge(start_on_top=False, prepare=grab, **inputs):
    """The mirrored case stands for the free hang, since these moves have no sides."""

    def build(wall, share, mirrored):
        height = between(2.55, 2.85, share)
        wall.block((-1.5, 1.5), (0, 2), (height - 0.3 if mirrored else 0, height))
        wall.point(0, height, mount=True)
        start = (0, between(0.3, 0.9, share), height) if start_on_top else (0, -0.6, 0)
        return Scene(start, one_action(**inputs), prepare, (0, -1 if start_on_top else 1))

    return build


def catch(wall, share, mirrored):
    wall.block((-1.5, 1.5), (0, 2), (3.7 if mirrored else 0, 4))
    wall.point(0, 4)
    return Scene((0, -0.5, between(2.4, 3.6, share)), one_action(jump=True))


def timed(seconds, lead_in=None, height=0.0, **inputs):
    def build(wall, share, mirrored):
        def prepare(sim):
            hold(sim, 1 + 0.35 * mirrored + 0.1 * share if lead_in else 0, **(lead_in or {}))

        return Scene((0, 0, height), lambda run: hold(run, seconds, **inputs), prepare)

    return build


def nothing(sim):
    pass


WALKING = {"shift": True, **FORWARD}


def start(wall, share, mirrored):
    """To a jog at the bottom of its band. Mirrored, it sets off to one side."""
    stick = Vector((0.8, 0.6) if mirrored else (0, 1)) * between(0.6, 1, min(1, share * 2))
    return Scene((0, 0, 0), lambda run: (hold(run, 0.1), hold(run, 1.3, move=stick[:])))


def from_a_run(seconds, way):
    """Lets go of the stick, or pulls it back. The band covers the parts of a step."""

    def build(wall, share, mirrored):
        def play(run):
            hold(run, 0.1, **FORWARD)
            hold(run, seconds, move=(way * (0.02 if mirrored else -0.02), -way))

        return Scene(
            (0, 0, 0), play, lambda sim: hold(sim, 1.3 + 0.24 * share + 0.35 * mirrored, **FORWARD)
        )

    return build


def over_a_rise(build_level):
    """Up it, along its top and down again: at a walk, a jog or a run, by the place in the band."""

    def build(wall, share, mirrored):
        end = build_level(wall, mirrored)
        stick = {"move": (0, between(0.28, 1, share))}

        def play(run):
            until(run, lambda frame: frame.position.y > (end + 1.5) * wall.size, 9, **stick)

        start = -between(2, 5, share) - 0.5 * mirrored
        return Scene((0, start, 0), play, lambda sim: hold(sim, 0.9, **stick))

    return build


def stairs(wall, mirrored):
    rise, tread = (0.2, 0.3) if mirrored else (0.15, 0.35)
    for step in range(6):
        wall.block((-1.5, 1.5), (step * tread, 6 - step * tread), (0, rise * (step + 1)))
    return 6


def kerb(wall, mirrored):
    wall.block((-1.5, 1.5), (0, 2.5), (0, 0.28 if mirrored else 0.15))
    return 2.5


def slope(wall, mirrored):
    height = 1.15 if mirrored else 0.55
    outline = [(0, 0), (2, height), (4, height), (6, 0)]
    wall.solids.append(prism([Vector(each) * wall.size for each in outline], 3 * wall.size))
    return 6


def sprint(wall, share, mirrored):
    def prepare(sim):
        hold(sim, 1.5 + 0.3 * mirrored, **FORWARD)

    speed = between(5.6, 7.2, share)
    return Scene((0, 0, 0), lambda run: hold(run, 0.7, **FORWARD), prepare, run_speed=speed)


def duct(wall, share, mirrored):
    """Crouches, stops under the roof, walks on, and stands up beyond it."""
    wall.block((-1.5, 1.5), (0, 1.5), (between(1.2, 1.65, share), 3))

    def play(run):
        until(run, lambda frame: frame.position.y > 0.6 * wall.size, crouch=True, **FORWARD)
        hold(run, 0.6, crouch=True)
        until(run, lambda frame: frame.mode == "GROUND", **FORWARD)
        hold(run, 0.3)

    return Scene((0, -0.3 if mirrored else -1.1, 0), play)


def low_wall(wall, share, mirrored):
    wall.block((-1.5, 1.5), (0, 0.4), (between(0.8, 1.6, share), 4))

    def play(run):
        until(run, lambda frame: frame.action, jump=True, **FORWARD)
        until(run, lambda frame: frame.mode == "GROUND", **FORWARD)
        hold(run, 0.2, **FORWARD)

    return Scene((0, -4.95 if mirrored else -3.2, 0), play, hold_jump)


def strip(wall, width, is_ledge):
    """Between two decks, along +Y."""
    wall.block((-1.5, 1.5), (-3, 0), (0, 3))
    wall.block((-1.5, 1.5), (3, 6), (0, 3))
    left = -0.28 if is_ledge else -width / 2
    wall.block((left, left + width), (0, 3), (2.8, 3))
    if is_ledge:
        wall.block((-0.6, left), (-0.5, 3.5), (0, 5.5))


def along_a_strip(low, high, is_ledge=False):
    """Gets on, stops halfway, and goes on to the far deck. Mirrored, it goes the other way."""

    def build(wall, share, mirrored):
        strip(wall, between(low, high, share), is_ledge)
        way = -1 if mirrored else 1

        def play(run):
            def past(distance):
                return lambda frame: (frame.position.y / wall.size - 1.5) * way > distance

            until(run, past(0), move=(0, 1))
            hold(run, 0.6)
            until(run, past(2), move=(0, 1))

        return Scene((0, 1.5 - 2.6 * way, 3), play, facing=(0, way))

    return build


def parapet(low, high):
    def build(wall, share, mirrored):
        wall.block((-1.5, 1.5), (-6, 0), (0, 3.2))
        wall.block((-1.5, 1.5), (0, 0.1 if mirrored else 0.4), (0, 3.2 + between(low, high, share)))
        start = (-0.3, -4.95, 3.2) if mirrored else (0.3, -3.2, 3.2)
        return Scene(start, one_action(jump=True, **FORWARD), hold_jump)

    return build


def garden_wall(wall, share, mirrored):
    wall.block((-1.5, 1.5), (0, 0.45 if mirrored else 0.1), (0, between(1.51, 2.5, share)))
    return Scene((0, -4.95 if mirrored else -3.2, 0), one_action(jump=True, **FORWARD), hold_jump)


def over_a_parapet(inwards, high):
    """Mirrored, it is a thin rail with nothing under it, so the feet hang free."""

    def build(wall, share, mirrored):
        roof, depth = EDGE - between(0.4, high, share), 0.05 if mirrored else 0.3
        wall.block((-1.5, 1.5), (0, depth), (EDGE - 0.05 if mirrored else 0, EDGE))
        wall.block((-1.5, 1.5), (depth + 0.1 * mirrored, 3), (roof - 0.1 if mirrored else 0, roof))
        wall.point(0, EDGE, mount=True)
        if inwards:
            return Scene((0, -2, 0), one_action(move=(0, 1)), lambda sim: sim.runner.hang_at(0))
        return Scene((0, depth + 0.5, roof), one_action(drop=True), facing=(0, -1))

    return build


def narrow_ledge(upwards):
    def build(wall, share, mirrored):
        width = between(0.15, 0.45, share)
        wall.block((-1.5, 1.5), (0, width), (EDGE - 0.1 if mirrored else 0, EDGE))
        wall.block((-1.5, 1.5), (width, 1), (EDGE - 0.1 if mirrored else 0, 6))
        wall.point(0, EDGE, mount=True)
        if upwards:
            return Scene((0, -0.6, 0), one_action(move=(0, 1)), grab)
        start, settle = (0.2, width - 0.275, EDGE), lambda sim: hold(sim, 0.5)
        return Scene(start, one_action(drop=True), settle, (0, -1))

    return build


def post(wall, share):
    wall.block((-1.5, 1.5), (-6, 0), (0, 3))
    near, width = between(1, 3.5, share), between(0.25, 0.8, share)
    wall.block((-width / 2, width / 2), (near, near + width), (0, 3))
    return 3


def leap_to_a_hold(wall, share, mirrored):
    wall.block((-1.5, 1.5), (-6, 0), (0, 3))
    far, height = between(1.6, 3.2, share), between(6.2, 4.6, share)
    wall.block((-1.5, 1.5), (far, far + 2), (0, height))
    wall.point(0, height, y=far)

    def play(run):
        until(run, lambda frame: frame.position.y > -1.1 * wall.size, **FORWARD)
        run.step(jump=True, **FORWARD)
        until(run, lambda frame: frame.state == "HANG")
        hold(run, 0.2)

    return Scene((0, -4.75 if mirrored else -3, 3), play)


def mantle(wall, share, mirrored):
    wall.block((-1.5, 1.5), (0, 0.3 if mirrored else 2), (0, 4))
    return Scene((0, -0.45, 4 - between(0.5, 1.19, share)), one_action(jump=True))


def eject(wall, share, mirrored):
    wall.block((-1.5, 1.5), (0, 2), (EDGE - 0.3 if mirrored else 0, EDGE))
    wall.point(0, EDGE)
    if share:
        wall.block((-1.5, 1.5), (-9, -between(1.5, 3.4, share)), (0, 1.2))
    return Scene((0, -0.6, 0), one_action(dodge=True), grab)


def table(wall, share, mirrored):
    wall.block((-1.5, 1.5), (0, 1.8 if mirrored else 0.6), (0, between(0.6, 1.3, share)))
    start = (0, -4.95 if mirrored else -3.2, 0)
    return Scene(start, one_action(jump=True, **FORWARD), hold_jump, profile="Freerunner")


def along_a_wall(wall, share, mirrored):
    """Met at up to 35°. The wall is on the left, where the pictures show it behind the runner."""
    side, angle = 1 if mirrored else -1, math.radians(between(0, 35, share))
    wall.block(sorted((0, side)), (-3, 14), (0, 4))
    facing = Vector((side * math.sin(angle), math.cos(angle)))

    def play(run):
        until(run, lambda frame: frame.position.y > 0, **FORWARD)
        until(run, lambda frame: frame.action, jump=True, **FORWARD)
        until(run, lambda frame: not frame.action, jump=True, **FORWARD)
        until(run, lambda frame: frame.state == "GROUND")

    start = Vector((-side * 0.65, 1.5)) - facing * 4
    return Scene((*start, 0), play, facing=facing[:], profile="Freerunner")


def high_wall(wall, share, mirrored):
    wall.block((-1.5, 1.5), (0, 2), (0, between(2.55, 3.5, share)))
    start = (0, -4.95 if mirrored else -3.2, 0)
    return Scene(start, one_action(jump=True, **FORWARD), hold_jump, profile="Freerunner")


def off_a_wall(wall, share, mirrored):
    """At the bottom of its band it faces the wall from a stand, and at the top it runs past."""
    side, angle = 1 if mirrored else -1, math.radians(between(90, 0, share))
    wall.block(sorted((0, side)), (-3, 8), (0, 4))
    facing = Vector((side * math.sin(angle), math.cos(angle)))
    stick = {"move": (0, share)}

    def play(run):
        hold(run, 0.3, **stick)
        run.step(jump=True, **stick)
        hold(run, 0.35, **stick)
        until(run, lambda frame: frame.action, jump=True)
        until(run, lambda frame: frame.state == "GROUND")

    start = Vector((-side * 0.5, 0)) - facing * (3.2 * share)
    return Scene((*start, 0), play, facing=facing[:], profile="Freerunner")


MOVES = {
    "Crouch": duct,
    "Slide": low_wall,
    "Idle": timed(3.6),
    "Walk": timed(1.04, WALKING, **WALKING),
    "Run": timed(0.7, FORWARD, **FORWARD),
    "Sprint": sprint,
    "Start": start,
    "Stop": from_a_run(1.6, 0),
    "Pivot": from_a_run(2.0, 1),
    "Stairs": over_a_rise(stairs),
    "Kerb": over_a_rise(kerb),
    "Slope": over_a_rise(slope),
    "Jump": timed(1.1, FORWARD, jump=True, **FORWARD),
    "VaultFence": obstacle(0.8, 1.5, 0.1, "Fence"),
    "VaultOver": obstacle(0.5, 1.5, 0.6),
    "StepUp": obstacle(0.31, 0.8, 2),
    "JumpUp": obstacle(0.81, 1.5, 2),
    "ClimbUp": obstacle(1.51, 2.5, 2),
    "JumpDown": leap(roof),
    "GapJump": leap(gap),
    "LandingRoll": off_a_roof,
    "Roll": timed(0.95, FORWARD, dodge=True, **FORWARD),
    "Backstep": timed(0.8, dodge=True),
    "IdleToHang": ledge(prepare=nothing, jump=True),
    "AirCatch": catch,
    "HangHopUp": link("JUMP", 0, 1, 0.6, 1.8),
    "HangHopDown": link("JUMP", 0, -1, 0.6, 1.8),
    "HangHopRight": link("JUMP", 1, 0, 0.6, 1.8),
    "ShimmyRight": link("MOVE", 1, 0, 0.3, 0.7),
    "OuterCorner": corner(outer=True),
    "InnerCorner": corner(outer=False),
    "ClimbFromHang": ledge(move=(0, 1)),
    "DropToHang": ledge(start_on_top=True, prepare=nothing, drop=True),
    "JumpFromHang": ledge(drop=True),
    "Balance": along_a_strip(0.1, 0.4),
    "Sidle": along_a_strip(0.15, 0.5, is_ledge=True),
    "PerchLow": parapet(0.31, 0.8),
    "Perch": parapet(0.81, 1.5),
    "PerchHigh": parapet(1.51, 2.5),
    "ClimbOver": garden_wall,
    "MountOver": over_a_parapet(inwards=True, high=1.5),
    "OverToHang": over_a_parapet(inwards=False, high=1.3),
    "MountLedge": narrow_ledge(upwards=True),
    "LedgeToHang": narrow_ledge(upwards=False),
    "PostHop": leap(post),
    "KongVault": table,
    "Leap": leap_to_a_hold,
    "AirMantle": mantle,
    "Eject": eject,
    "WallRun": along_a_wall,
    "WallRunUp": high_wall,
    "WallJump": off_a_wall,
}


MOVES |= {name: lambda *each, build=build: Scene(*build(*each)) for name, build in RAILS.items()}


# These play no action.
GAITS = ("Idle", "Walk", "Run", "Sprint", "Start", "Stop", "Pivot", "Stairs", "Kerb", "Slope")


def record_move(rig, name, share=0.5, mirrored=False, inertia=False, recorder=Recording):
    """Builds the move's level in the open scene, and returns the recording and the level."""
    wall = RailLevel(rig.parkour.size)
    scene = MOVES[name](wall, share, mirrored)
    api.setup_character(rig, Vector(scene.start) * wall.size, scene.facing)
    if scene.profile or rig.parkour.profile:
        api.apply_profile(rig, scene.profile or "Parkour")
    rig.parkour.edge_guard = scene.edge_guard
    rig.parkour.acceleration = ACCELERATION * inertia
    usual = rig.parkour.run_speed
    rig.parkour.run_speed = scene.run_speed or usual
    with api.Simulation(rig) as sim:
        scene.prepare(sim)
        recording = recorder(sim, rig, wall.solids)
        scene.play(recording)
    rig.parkour.run_speed = usual
    return recording, [*wall.solids, *wall.points]
