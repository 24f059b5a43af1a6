"""`parkour export`."""

import sys
from argparse import Namespace

from ..scene.exchange.exporting import export_json
from .files import require_output
from .setting_up import opened_level


def run(options: Namespace) -> bool:
    path = options.output or options.level.with_suffix(".parkour.json")
    with opened_level(options, needs_start=options.traversal_links) as level:
        require_output(path, (".json",), (options.level, options.data), overwrite=True)
        exported = export_json(path, options.axes)
    for notice in level.notices:
        print(f"Warning: {notice}", file=sys.stderr)
    print(exported)
    return True
