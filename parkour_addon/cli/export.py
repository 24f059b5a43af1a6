"""`parkour export`."""

from argparse import Namespace

from ..scene.exchange.exporting import export_steps
from .setting_up import opened_level, require_output, warn


def run(options: Namespace) -> bool:
    path = options.output or options.level.with_suffix(".parkour.json")
    with opened_level(options, needs_start=False) as level:
        require_output(path, (".json",), (options.level, options.data), overwrite=True)
        steps = export_steps(path, options.axes, options.traversal_links, options.rails)
        exported = level.work("Exporting", steps)
    warn([*level.notices, *exported.notices])
    print(exported)
    return True
