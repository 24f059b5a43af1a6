"""Random play that begins on rails, since a random walk seldom finds one."""

import math
import random
from itertools import pairwise

import bpy

from parkour_addon import api
from parkour_addon.core.geometry import UP
from parkour_addon.core.sim.inputs import Inputs
from parkour_addon.core.sim.state import State
from parkour_addon.scene.run.compiling import compile_run
from support.keyed_motion import key_steadily
from support.rail_levels import RailLevel
from support.rail_scenes import RAILS
from support.random_play import LONGEST_SPELL
from support.scene_parts import add_object

STICKS = [(0, 0), (0, 1), (0, 1), (0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1)]


def rail_inputs(seed, steps):
    """Short holds of the stick, with a button now and then."""
    chance, inputs = random.Random(seed), []
    while len(inputs) < steps:
        held = {"move": chance.choice(STICKS), "shift": chance.random() < 0.3}
        held["look"] = (chance.choice((0, 0, chance.uniform(-1, 1))), 0)
        button = chance.choice(("jump", "jump", "jump", "drop", "dodge", "crouch", *[None] * 5))
        pressed, count = chance.choice((1, 5, 60)), chance.randint(4, 70)
        inputs += [{**held, button: n < pressed} if button else held for n in range(count)]
    return inputs[:steps]


def trunk_of(body, state):
    """The hips, and the capsule's head. During a move the head is the pose's business."""
    mode = state.mode
    if mode.fitted:
        placement = mode.plan.anchor.placement(body.world)
        return [placement.to_world(mode.plan.path.at(mode.time).hips)] * 2
    if state.name == "HANG":
        return [(mode.grip if hasattr(mode, "grip") else mode.hang).hips] * 2
    heights = (0.9, 1.5) if state.name != "ACTION" else (0.9, 0.9)
    room = body.capsules[mode.stance].height
    return [state.position + UP * min(height, room - 0.3) for height in heights]


def is_a_rope(rails, point):
    """A rope's collider stays where it hung, and the body swings through that place."""
    ropes = (rail for rail in rails if rail.kind == "ROPE")
    return any((r.at(r.nearest(point)) - point).length < r.radius * 2 for r in ropes)


def faults_of(world, rails, steps):
    """`steps` has the frame or the state of each step, its mode's name and its trunk."""
    spell = 0
    for number, ((_, before, first), (frame, name, trunk)) in enumerate(pairwise(steps), 1):
        spell = spell + 1 if name == before and name in ("AIR", "ACTION") else 0
        if spell == LONGEST_SPELL * 2:
            yield "stuck", number, name
        for start, end in zip(first, trunk, strict=True):
            if not math.isfinite((travel := end - start).length):
                yield "NaN", number, name
            elif "respawn" not in frame.events and travel.length:
                hit = world.ray(start, travel.normalized(), travel.length)
                if hit and not is_a_rope(rails, hit.point):
                    yield "through geometry", number, before, name, hit.collider.name


def from_stations(controller, seed, runs, steps=300):
    """Unposed, from random places on the level's rails. Gives the faults and the modes seen."""
    body, chance = controller.context, random.Random(seed)
    stations, faults, modes = body.network.stations.indices, [], []
    for run in range(runs if stations else 0):
        state = controller.hanging_at(station := chance.choice(stations))
        if not isinstance(state, State):
            continue
        played = []
        for held in rail_inputs(f"{seed} {run}", steps):
            state = controller.advance(state, Inputs(**held))
            played.append((state, state.mode.name, trunk_of(body, state)))
        found = list(faults_of(body.world, body.network.rails, played))
        if state.name == "HANG" and not _lets_go(controller, state):
            found.append(("stuck", steps, state.mode.name))
        faults += [(*each, f"run {run} from station {station}") for each in found]
        modes += [name for _, name, _ in played]
    return faults, modes


def _lets_go(controller, state):
    for step in range(LONGEST_SPELL * 2):
        if (state := controller.advance(state, Inputs(drop=step % 30 == 1))).name != "HANG":
            return True
    return False


def on_a_platform(name, seed, runs, steps=420):
    """Posed, at one of `RAILS` on a platform that moves and turns. Gives the same."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    level, platform = RailLevel(), add_object("Platform", None)
    start, _ = RAILS[name](level, 0.5, False)
    for solid in level.solids:
        solid.parent = platform
    for curve in level.points:
        curve.parent = level.solids[-1]
        curve.matrix_parent_inverse = level.solids[-1].matrix_basis.inverted()
    rig, faults, modes = level.finish(start=start), [], []
    still = compile_run(rig)
    key_steadily(platform, (0.8, -0.5, 0.3), 2)
    bones = [rig.pose.bones[api.bone_map(rig)[role]] for role in ("hips", "head")]
    for run in range(runs):
        played, onto = [], [{"move": (0, 1), "jump": step % 30 > 2} for step in range(240)]
        with api.Simulation(rig) as sim:
            inputs = rail_inputs(f"{seed} {run}", steps)
            while inputs:
                frame = sim.step(**(onto or inputs).pop(0))
                onto = [] if frame.state == "HANG" else onto
                sim.show()
                aboard = platform.matrix_world.inverted() @ rig.matrix_world
                played.append((frame, frame.mode, [aboard @ bone.head for bone in bones]))
        found = faults_of(still.world.trees, still.climbing.network.rails, played)
        faults += [(*each, f"run {run}") for each in found]
        modes += [mode for _, mode, _ in played]
    return faults, modes
