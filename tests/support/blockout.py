"""Levels built in the test, and a tiny driver. The character starts out facing +Y."""

import math

import bpy
from mathutils import Matrix, Vector

from parkour_addon import api
from support.scene_parts import add_box, add_object

STATES = ("GROUND", "AIR", "ACTION", "HANG")


def block(x, y, z, name="Block"):
    """A box between (low, high) pairs."""
    spans = (x, y, z)
    return add_box(name, [sum(span) / 2 for span in spans], [high - low for low, high in spans])


def floor(reach=40):
    return block((-reach, reach), (-reach, reach), (-1, 0), "Floor")


def prism(profile, width=8, name="Prism"):
    """A (y, z) outline, drawn out along X."""
    count = len(profile)
    points = [(x, y, z) for x in (-width / 2, width / 2) for y, z in profile]
    faces = [range(count)[::-1], range(count, 2 * count)]
    faces += [(i, (i + 1) % count, (i + 1) % count + count, i + count) for i in range(count)]
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(points, [], [list(face) for face in faces])
    return add_object(name, mesh)


def turn(objects, degrees):
    """About the world's Z axis."""
    bpy.context.view_layer.update()
    for each in objects:
        each.matrix_world = Matrix.Rotation(math.radians(degrees), 4, "Z") @ each.matrix_world


def turned(vector, degrees):
    return Matrix.Rotation(math.radians(degrees), 3, "Z") @ Vector(vector).to_3d()


def character(location=(0, 0, 0), degrees=0.0, **settings):
    rig = api.add_character(location=location, facing=turned((0, 1), degrees).xy)
    for name, value in settings.items():
        setattr(rig.parkour, name, value)
    return rig


def place(rig, location, degrees=0.0):
    """The mannequin is modelled facing -Y."""
    rig.location = location
    rig.rotation_mode = "XYZ"
    rig.rotation_euler = (0, 0, math.radians(degrees + 180))


def hold(sim, seconds, **inputs):
    return [sim.step(**inputs) for _ in range(round(seconds * 60))]


def until(sim, done, seconds=6, **inputs):
    frames = [sim.step(**inputs)]
    while not done(frames[-1]):
        assert len(frames) < seconds * 60, f"still {frames[-1].state}: {frames[-1].refusal}"
        frames.append(sim.step(**inputs))
    return frames


def hold_jump(sim):
    """Spends the press on a hop, so that from here on Jump is only held."""
    sim.step(jump=True)
    until(sim, lambda frame: frame.state == "GROUND", jump=True)
    hold(sim, 0.4, jump=True)


def run(rig, seconds, **inputs):
    with api.Simulation(rig) as sim:
        return hold(sim, seconds, **inputs)


def actions_in(frames):
    events = (event.partition(":") for frame in frames for event in frame.events)
    return [name for kind, _, name in events if kind == "enter" and name not in STATES]


def hardest_push(frames):
    """The root's greatest horizontal acceleration on foot, averaged over 0.1 s."""
    spells = (frames[index : index + 8] for index in range(len(frames) - 7))
    on_foot = (each for each in spells if all(frame.state == "GROUND" for frame in each))
    return max(
        (each[7].position - each[6].position - each[1].position + each[0].position).xy.length * 600
        for each in on_foot
    )
