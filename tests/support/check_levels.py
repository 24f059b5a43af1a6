"""Levels for the check, kept small because every half metre of them is explored."""

from contextlib import contextmanager

from parkour_addon import api
from parkour_addon.scene.check.goals import add_goal
from parkour_addon.scene.data.caches import caches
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


@contextmanager
def nothing_cached():
    kept = dict(caches)
    caches.clear()
    try:
        yield
    finally:
        caches.clear()
        caches.update(kept)


def all_that_is_said(report):
    findings = [
        (f.kind, f.text, f.obstacle, f.subject, f.position.to_tuple(3), round(f.margin or 0, 3))
        for f in report.findings
    ]
    areas = round(report.reachable_area, 2), round(report.unreachable_area, 2)
    return findings, areas, [each.verdict for each in report.goals]
