"""What must hold for any input, tried on seeded random ones."""

import math
import random
from itertools import pairwise

import bpy
import numpy as np
import pytest
from faults import IS_THOROUGH
from mathutils import Euler, Matrix, Quaternion, Vector

from parkour_addon import api
from parkour_addon.core.animation import ik
from parkour_addon.core.animation.built_in import built_in_clip
from parkour_addon.core.animation.humanoid import LIMBS
from parkour_addon.core.animation.matching import MatchEnd, MatchGoal, MatchStart, match
from parkour_addon.core.animation.obstacle_proxy import ObstacleProxy, Plane
from parkour_addon.core.animation.pose import Figure
from parkour_addon.core.animation.skeleton import REFERENCE
from parkour_addon.core.animation.track import Track
from parkour_addon.core.geometry import angle_between, yaw_rotation
from parkour_addon.core.sim.context import capsule_for
from parkour_addon.core.sim.inputs import STEP
from parkour_addon.core.sim.settings import Settings
from parkour_addon.scene.features.properties import DIRECTIONS
from support.climb_scenes import read, unlink
from support.scene_parts import add_box, add_floor, random_frame, read_level

UP = Vector((0, 0, 1))


def seeded(count):
    return ((seed, random.Random(seed)) for seed in range(count * (20 if IS_THOROUGH else 1)))


def within(chance, *reaches):
    return Vector([chance.uniform(-reach, reach) for reach in reaches])


class Clutter:
    """Tilted boxes on a floor, with distances worked out apart from the trees."""

    def __init__(self, chance):
        for each in list(bpy.data.objects):
            bpy.data.objects.remove(each)
        add_floor()
        placements, halves = [], []
        for _ in range(14):
            size = [chance.choice((0.02, 0.2, 1, 2)) * chance.uniform(0.5, 1.5) for _ in range(3)]
            box = add_box("Box", within(chance, 3, 3, 1) + UP * 0.8, size)
            tilt = chance.choice((0, 0, 0.4, 3))
            box.rotation_euler = Euler(within(chance, tilt, tilt, 3))
            placements.append(Matrix.LocRotScale(box.location, box.rotation_euler, None).inverted())
            halves.append(np.array(size) / 2)
        self._to_boxes, self._halves = np.array(placements), np.array(halves)
        self.capsule = capsule_for(Settings(), read_level().trees)

    def clearance(self, *positions):
        """Of the body's axis, between the centres of its ends, from the nearest box."""
        low, high = (
            self.capsule.step_height + self.capsule.radius,
            self.capsule.height - self.capsule.radius,
        )
        points = [(*at.xy, at.z + up, 1) for at in positions for up in np.linspace(low, high, 12)]
        local = np.einsum("bij,pj->pbi", self._to_boxes, points)[..., :3]
        return np.linalg.norm(np.maximum(np.abs(local) - self._halves, 0), axis=-1).min()


def wander(seed):
    """Each step through some clutter: how far the body is inside a box, and whether it met one."""
    chance = random.Random(seed)
    clutter = Clutter(chance)
    capsule = clutter.capsule
    for _ in range(6):
        position = within(chance, 4, 4, 0) + UP * chance.uniform(0, 4)
        if min(clutter.clearance(position + UP * up) for up in (-0.3, 0)) < capsule.radius:
            continue
        footing = None
        for step in range(60):
            if step % 15 == 0:  # at up to 30 m/s, and mostly into the clutter
                aim = (within(chance, 2, 2, 0) - position).xy.normalized().to_3d()
                travel = aim * chance.choice((0.02, 0.08, 0.5))
            if footing:
                moved = capsule.walk(footing, travel)
                assert (moved.position - position).xy.length < travel.length + 1e-4, seed
            else:
                moved = capsule.fly(position, travel - UP * 0.1)
            position, footing = moved.position, moved.contact
            assert position.z > -0.01, seed
            yield Settings().capsule_radius - clutter.clearance(position), bool(moved.pushes)


def test_the_capsule_stays_out_of_solids_and_gains_no_ground():
    steps = [(seed, *step) for seed, _ in seeded(12) for step in wander(seed)]
    seeds, depths, met = np.array(steps).T
    assert depths.max() < 0.05, int(seeds[depths.argmax()])
    assert met.sum() > 500
    assert np.mean(depths > 0.01) < 0.001


@pytest.mark.parametrize(("seed", "most"), [(59, 0.01), (765, 0.07)])
def test_a_step_down_does_not_lower_the_body_into_what_stands_beside_it(seed, most):
    assert max(depth for depth, _ in wander(seed)) < most


def test_a_body_in_the_air_touches_nothing_within_the_room_round_it():
    rooms = []
    for seed, chance in seeded(12):
        clutter = Clutter(chance)
        capsule = clutter.capsule
        for _ in range(100):
            position = within(chance, 4, 4, 0) + UP * chance.uniform(0, 4)
            if room := capsule.room_round(position, 1.0):
                rooms.append(room)
                for _ in range(8):
                    travel = within(chance, 1, 1, 1).normalized() * room
                    assert not capsule.fly(position, travel).pushes, seed
    assert sum(0.1 < room < 1.0 for room in rooms) > 300


def captured_pose(seed, chance, limb):
    """Its knee or elbow may be bent a little backwards, and a little sideways."""
    pose = random_frame(seed).pose
    bend = chance.choice((chance.uniform(-0.15, 0.2), chance.uniform(0, 2.6)))
    sideways = Quaternion(limb.bend, chance.uniform(-0.14, 0.14))
    turns = list(pose.rotations)
    turns[limb.lower] = Quaternion(limb.bend.cross(limb.along), bend) @ sideways
    return pose._replace(rotations=tuple(turns))


def test_ik_arrives_wherever_a_limb_can_and_keeps_its_bones_and_hinges():
    arrivals = 0
    for seed, chance in seeded(1500):
        limb = chance.choice([*LIMBS.values()])
        figure = Figure(REFERENCE, captured_pose(seed, chance, limb))
        upper, lower = REFERENCE.bone_lengths(limb)
        root, end_turn = figure.positions[limb.upper].copy(), figure.rotations[limb.end].copy()
        along = (figure.positions[limb.end] - root).normalized()
        way = chance.choice((within(chance, 1, 1, 1).normalized(),) * 4 + (along, -along))
        distance = chance.choice((0, 1, 1e4, *(chance.uniform(0, 1.3) for _ in range(7))))
        distance *= upper + lower
        arrived = ik.reach(figure, limb, root + way * distance)

        start, middle, end = Figure(REFERENCE, figure.pose()).positions[limb.upper : limb.end + 1]
        assert (start - root).length < 1e-5, seed
        assert ((middle - start).length, (end - middle).length) == pytest.approx(
            (upper, lower), abs=1e-4
        )
        assert angle_between(middle - start, end - middle) < math.radians(155), seed
        assert abs(figure.rotations[limb.end].dot(end_turn)) > 0.9999, seed
        shortest = math.sqrt(upper**2 + lower**2 + 2 * upper * lower * math.cos(ik.DEEPEST_BEND))
        nearest = root + way * min(max(distance, shortest), upper + lower)
        assert distance == 0 or (end - nearest).length < 0.003, seed
        assert arrived == ((end - (root + way * distance)).length < 1e-3), seed
        arrivals += arrived
    assert arrivals > 500


def test_matching_brings_the_limb_to_its_goal_without_backing_or_racing():
    moves = {"vault": "left_hand", "mantle": "right_hand", "step_up": "right_foot"}
    tracks = {name: Track(built_in_clip(name), REFERENCE) for name in moves}
    for seed, chance in seeded(300):
        name = chance.choice([*moves])
        track, limb = tracks[name], LIMBS[moves[name]]
        floor = Plane(UP * -chance.uniform(0.3, 2.5), UP)
        top = Plane(Vector(), (UP + within(chance, 0.3, 0.3, 0)).normalized())
        stage = ObstacleProxy(floor, top, Plane(Vector(), Vector((0, -1, 0))), top)
        start = chance.randrange(track.last // 2)
        end = chance.randint(start + 2, track.last * 3 // 4)
        point = within(chance, 0.3, 0.1, 0.05)
        goal = MatchGoal(limb, start, end, point, top, Vector((1, 1, 1)))
        feet = Vector((chance.uniform(-0.5, 0.5), -chance.uniform(0.8, 3), floor.point.z))
        speed, yaw = chance.uniform(0, 8), chance.uniform(-0.8, 0.8)
        approach = MatchStart(feet, Vector((0, speed, 0)), yaw, chance.random() < 0.7)
        finish = MatchEnd(Vector((0, chance.uniform(1, 3), 0)), speed)
        path = match(track, stage, [goal], approach, finish, STEP)

        moment = path.at(path.time_of(end))
        contact = moment.hips + yaw_rotation(moment.yaw) @ track.contact_from_hips(limb, end)
        wanted = Vector((*point.xy, top.height_at(point) + point.z))
        assert (contact - wanted).length < 0.01, seed
        for time in (path.time_of(end), path.duration):
            assert time / STEP == pytest.approx(round(time / STEP), abs=1e-3), seed
        assert (path.at(0).root - feet).length < 1e-5, seed
        assert (path.at(path.duration).root - finish.position).length < 1e-5, seed
        for spell, (before, after) in zip(np.diff(path.times), pairwise(path.moments), strict=True):
            assert (after.hips - before.hips).length < 8 * spell, seed
            assert after.root.y > before.root.y - 1e-5 or after is path.moments[-1], seed


class NetworkModel:
    """Makes each edit in Blender, and in a dictionary of what can be climbed."""

    def __init__(self, chance):
        self.chance, self.names = chance, []
        self.ways = {}  # (from, to): (kind, direction, two_way)

    def _pick(self, count):
        return [bpy.data.objects[name] for name in self.chance.sample(self.names, count)]

    def add(self):
        self.names.append(api.add_climb_point(within(self.chance, 3, 3, 3), (0, -1, 0)).name)

    def link(self):
        (a, b), chance = self._pick(2), self.chance
        kind, two_way = chance.choice(("JUMP", "MOVE")), chance.random() < 0.5
        right, up = chance.choice([*DIRECTIONS.values()])
        api.link(a, b, kind, two_way, (right, up))
        self.ways[a.name, b.name] = (kind, (right, up), two_way)
        if two_way:
            self.ways[b.name, a.name] = (kind, (-right, -up), True)
        elif self.ways.get((b.name, a.name), [False])[-1]:
            del self.ways[b.name, a.name]

    def unlink(self):
        a, b = self._pick(2)
        unlink(a, b)
        self.ways = {ends: way for ends, way in self.ways.items() if {*ends} != {a.name, b.name}}

    def delete(self):
        (point,) = self._pick(1)
        self.names.remove(point.name)
        self.ways = {ends: way for ends, way in self.ways.items() if point.name not in ends}
        if self.chance.random() < 0.5:
            bpy.data.objects.remove(point)
        else:  # as the Delete key does to a point that a link holds
            bpy.context.scene.collection.objects.unlink(point)

    def duplicate(self):
        copy = self._pick(1)[0].copy()
        bpy.context.scene.collection.objects.link(copy)
        self.names.append(copy.name)

    def rename(self):
        (point,) = self._pick(1)
        old, point.name = point.name, f"点 {self.chance.random()}"
        renamed = {name: name for name in self.names} | {old: point.name}
        self.names = list(renamed.values())
        self.ways = {(renamed[a], renamed[b]): way for (a, b), way in self.ways.items()}

    def move(self):
        self._pick(1)[0].location = within(self.chance, 3, 3, 3)


def test_any_edits_of_a_network_leave_the_links_that_were_made_and_no_others(tmp_path):
    for seed, chance in seeded(5):
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True, load_ui=False)
        model = NetworkModel(chance)
        edits = (*[model.link] * 6, model.unlink, model.delete, model.delete, model.duplicate)
        for step in range(100):
            (
                model.add
                if len(model.names) < 5
                else chance.choice((*edits, model.rename, model.move))
            )()
            if step == 60:
                bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "edits.blend"))
                bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "edits.blend"), load_ui=False)
            network = read().network
            points = network.points
            assert sorted(point.name for point in points) == sorted(model.names), seed
            uids = {bpy.data.objects[name].parkour_climb.uid for name in model.names}
            assert len(uids) == len(points), seed
            played = [(points[e.source].name, points[e.target].name) for e in network.links]
            played += [
                ends[::-1] for ends, e in zip(played, network.links, strict=True) if e.two_way
            ]
            assert sorted(played) == sorted(model.ways), seed
            listed = {
                (name, each.target.name): each[1:]
                for name in model.names
                for each in api.neighbours(bpy.data.objects[name])
            }
            assert listed == model.ways, seed
