"""Levels for the check, kept small because every half metre of them is explored."""

from parkour_addon import api
from parkour_addon.scene.check.goals import add_goal
from support.blockout import block


def lane(wall=2.2):
    """3 m wide, between two drops: floor, then a wall to climb, then a terrace with the goal."""
    block((-1.5, 1.5), (-1, 3), (-1, 0), "Floor")
    block((-1.5, 1.5), (3, 5), (-1, wall), "Wall")
    block((-1.5, 1.5), (5, 7), (-1, 2.1), "Terrace")  # too high to mantle onto from the floor
    return api.add_character()


def goal(name, position, forbidden=False):
    empty = add_goal(position, forbidden)
    empty.name = name
    return empty


def texts(report, kind):
    return [finding.text for finding in report.findings if finding.kind == kind]
