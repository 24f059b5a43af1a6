"""Holds the check's verdicts, the routes and a player's results against each other."""

import json
import os
from typing import NamedTuple

import bpy

from parkour_addon import api
from parkour_addon.core.progress import finished
from parkour_addon.scene.routes.finder import finder_for
from parkour_addon.scene.routes.finding import proof_steps
from support import rail_player, seeded_rail_levels
from support.level_player import fresh_controller, play
from support.seeded_levels import build

AT_THE_GOAL = 0.3  # metres: how near to its goal a route is documented to end
MOST_CLOSE_CALLS = 0.05  # of the goals that the player does not reach


class JudgedGoal(NamedTuple):
    seed: int
    profile: str
    top: str
    way: str | None  # how the player got there, if it did
    verdict: str
    route_miss: float | None  # metres from the goal at which its route ends; None if it has none

    @property
    def has_route(self):
        return self.route_miss is not None and self.route_miss <= AT_THE_GOAL

    @property
    def faults(self):
        is_reached = self.verdict == "REACHED"
        faults = {
            "the player reaches it, yet it passes as forbidden": self.way and not is_reached,
            "the player reaches it, yet it has no route": self.way and not self.has_route,
            "it is called reached, yet it has no route": is_reached and not self.has_route,
            "it has a route, yet it is not called reached": self.has_route and not is_reached,
            "its route ends elsewhere": self.route_miss is not None and not self.has_route,
        }
        return [text for text, holds in faults.items() if holds]

    def __str__(self):
        text = "; ".join([self.verdict, *self.faults])
        way = f"\n    The player: {self.way}" if self.way else ""
        return f"Seed {self.seed}, {self.profile}, '{self.top}': {text}{way}"


def played(seed, cache=None, has_rails=False, **kind):
    """Builds the level in an empty file, and gives it with the player's way to each top.

    `cache` is a folder of earlier results. It notices another level, but it must be emptied after
    a change to the player or the controller.
    """
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True, load_ui=False)
    level = seeded_rail_levels.build(seed) if has_rails else build(seed, **kind)
    player = rail_player.play if has_rails else play
    if cache is None:
        return level, player(level)
    path, summary = cache / f"{seed}.json", _summary(level)
    if path.exists() and (kept := json.loads(path.read_text()))["level"] == summary:
        return level, kept["ways"]
    ways, draft = player(level), cache / f"{seed}.{os.getpid()}.tmp"
    cache.mkdir(parents=True, exist_ok=True)
    draft.write_text(json.dumps({"level": summary, "ways": ways}, indent=1))
    draft.replace(path)  # whole or not at all, since several sweeps may share the folder
    return level, ways


def judge(seed, cache=None, **kind):
    level, ways = played(seed, cache, **kind)
    report = api.check_level(level.rig, forbidden=level.goals)
    controller = fresh_controller(level.rig)
    return [
        JudgedGoal(
            seed,
            level.profile,
            top.name,
            ways.get(top.name),
            checked.verdict,
            route_miss(level.rig, controller, goal),
        )
        for top, goal, checked in zip(level.tops, level.goals, report.goals, strict=True)
    ]


def route_miss(rig, controller, goal):
    """How far from the goal its route ends when `controller` replays it, or None without one."""
    try:
        proof = finished(proof_steps(finder_for(rig), goal))
    except api.NoRoute:
        return None
    state = controller.start
    for inputs in proof.inputs:
        state = controller.advance(state, inputs)
    return (state.position - goal).length if state.is_on_foot else float("inf")


def close_call_share(goals):
    unreached = [goal for goal in goals if not goal.way]
    return sum(goal.verdict == "CLOSE_CALL" for goal in unreached) / max(1, len(unreached))


def _summary(level):
    settings = level.rig.parkour
    numbers = [settings.run_speed, settings.jump_height]
    numbers += [value for top in level.tops for value in (*top.centre, *top.half, top.yaw)]
    return " ".join([level.profile, *(f"{value:.2f}" for value in numbers)])
