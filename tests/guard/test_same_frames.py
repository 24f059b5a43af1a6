"""A temporary guard: restructuring the controller must not change a single frame.

Setting PARKOUR_RECORD writes the digests again. Each covers one second, to show where runs part.
"""

import hashlib
import json
import math
import os
import random
from pathlib import Path

import pytest

from parkour_addon import api
from parkour_addon.scene.courses.building import add_course, course_waypoints

PROFILES = ("Parkour", "Souls", "Platformer", "First Person", "Click to Move")


def numbers(frame):
    vectors = (frame.position, frame.facing, frame.velocity, frame.view.eye, frame.pose.hips)
    contacts = [(limb, target[:]) for limb, target in frame.contacts]
    refusal = frame.refusal and (str(frame.refusal), frame.refusal.rule.name)
    shape = [each[:] for each in (*vectors, *frame.pose.rotations)]
    return frame.state, frame.action, frame.events, refusal, contacts, shape


def assert_same(name, frames):
    seconds = (frames[first : first + 60] for first in range(0, len(frames), 60))
    digests = [hashlib.sha1(repr([*map(numbers, s)]).encode()).hexdigest()[:8] for s in seconds]
    path = Path(__file__).with_name(f"{name}.json")
    if os.environ.get("PARKOUR_RECORD"):
        path.write_text(json.dumps(digests) + "\n")
        print(name, sorted({frame.action for frame in frames if frame.action}))
    assert digests == json.loads(path.read_text())


def mashing(chance):
    for _ in range(10):
        angle = chance.uniform(0, math.tau) if chance.random() < 0.6 else math.pi / 2
        held = {
            "move": (math.cos(angle), math.sin(angle)) if chance.random() < 0.9 else (0, 0),
            "look": (chance.uniform(-0.2, 0.2), 0),
            "shift": chance.random() < 0.3,
            "drop": chance.random() < 0.15,
            "dodge": chance.random() < 0.1,
        }
        jumps = chance.random() < 0.7
        for step in range(chance.randint(20, 70)):
            yield {**held, "jump": jumps and step % 30 < 26}


def test_the_demo_route():
    add_course()
    *waypoints, goal = course_waypoints()
    assert_same("demo", api.find_route(api.add_character(), goal, waypoints).frames)


@pytest.mark.parametrize("profile", PROFILES)
def test_random_play(profile):
    add_course()
    rig, frames = api.add_character(), []
    *waypoints, goal = course_waypoints()
    route = api.find_route(rig, goal, waypoints).frames
    # From just before each move of the route, so that play meets every kind of obstacle.
    starts = [route[max(0, i - 12)] for i, f in enumerate(route) if f"enter:{f.action}" in f.events]
    api.apply_profile(rig, profile)
    for seed, start in enumerate(each for each in starts if each.state == "GROUND"):
        with api.Simulation(rig, start=(start.position, start.facing)) as sim:
            frames += [sim.step(move=(0, 1), jump=True) for _ in range(20)]
            frames += [sim.step(**held) for held in mashing(random.Random(f"{profile}{seed}"))]
    assert_same(profile.lower().replace(" ", "_"), frames)
