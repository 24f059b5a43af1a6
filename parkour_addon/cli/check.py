"""`parkour check`."""

import json
from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from mathutils import Vector

from ..core.analysis.check.findings import Finding, FindingKind, shown_area
from ..core.navigation.reach import Reachability
from ..scene.check.checking import check_steps
from ..scene.check.report import Report
from ..scene.rig.rest_pose import world_matrix
from .setting_up import located, opened_level, shown, warn

FORMAT, VERSION = "parkour-check", 1

_MOST_SHOWN = 10  # of each kind of advice; every failure is shown
_HEADINGS = {
    FindingKind.TRAP: "No way out",
    FindingKind.CLOSE_CALL: "Close calls",
    FindingKind.NEAR_MISS: "Near misses",
    FindingKind.UNREACHABLE: "Unreachable ground",
}
_HOLDS = {
    Reachability.REACHED: "can be reached",
    Reachability.CLOSE_CALL: "was not reached, but is a close call",
    Reachability.OUT_OF_REACH: "stays out of reach",
}


def run(options: Namespace) -> bool:
    with opened_level(options, must_be_whole=True) as level:
        goals, forbidden = (list(map(located, each)) for each in (options.goal, options.forbid))
        report, _ = level.work("Checking the level", check_steps(level.rig, goals, forbidden))
        character, start = level.rig.name, world_matrix(level.rig).translation
    warnings = [*level.notices, *report.notices]
    warn(warnings)
    if options.json:
        about = {"level": str(options.level), "character": character, "start": _numbers(start)}
        document = {"format": FORMAT, "version": VERSION, **about, **_plain(report)}
        print(json.dumps({**document, "warnings": warnings}, indent=2))
    else:
        print(f"{options.level.name}: {character} starts at {shown(start)}")
        print(*_summary(report), sep="\n")
    return report.passed


def _summary(report: Report) -> Iterator[str]:
    areas = map(shown_area, (report.reachable_area, report.unreachable_area))
    yield "{} can be reached, and {} cannot.".format(*areas)
    for kind, heading in _HEADINGS.items():
        if found := [each for each in report.findings if each.kind is kind]:
            yield f"\n{heading}"
            yield from map(_line, found[:_MOST_SHOWN])
            if len(found) > _MOST_SHOWN:
                yield f"  and {len(found) - _MOST_SHOWN:,} more, which --json lists"
    holding = [f"  '{goal.name}' {_HOLDS[goal.verdict]}" for goal in report.goals if goal.passed]
    holding += (
        f"  The route '{r.name}' takes {r.seconds:.1f} s" for r in report.routes if r.passed
    )
    failures = [_line(each) for each in report.findings if each.fails]
    for heading, lines in (("Holding", holding), ("Failing", failures)):
        yield from (f"\n{heading}", *lines) if lines else ()
    if count := len(report.goals) + len(report.routes):
        word = "PASSED" if report.passed else "FAILED"
        yield f"\n{word}: {len(holding)} of {count} goals and routes hold."
    else:
        yield "\nPASSED, but the level has no goal or saved route that could fail. See --goal."


def _line(finding: Finding) -> str:
    return f"  {finding.text}  [at {shown(finding.position)}]"


def _plain(report: Report) -> dict[str, Any]:
    return {
        "passed": report.passed,
        "reachable_area": round(report.reachable_area, 2),
        "unreachable_area": round(report.unreachable_area, 2),
        "goals": [goal._asdict() | {"verdict": goal.verdict} for goal in report.goals],
        "routes": [route._asdict() for route in report.routes],
        "findings": [
            {
                "kind": finding.kind,
                "fails": finding.fails,
                "text": finding.text,
                "position": _numbers(finding.position),
                "obstacle": finding.obstacle or None,
                "subject": finding.subject or None,
                "path": list(map(_numbers, finding.path)),
                "margin": None if finding.margin is None else round(finding.margin, 3),
            }
            for finding in report.findings
        ],
    }


def _numbers(position: Vector) -> list[float]:
    return [round(value, 3) + 0.0 for value in position[:]]
