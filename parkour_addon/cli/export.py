"""`parkour export`."""

from argparse import Namespace

from ..core.errors import ParkourError
from ..scene.exchange.exporting import export_steps
from ..scene.exchange.gltf_export import gltf_export_steps
from .setting_up import enable_format, opened_level, require_output, warn


def run(options: Namespace) -> bool:
    path = options.output or options.level.with_suffix(".parkour.json")
    is_gltf = path.suffix.lower() == ".glb"
    if is_gltf and (options.axes not in ("blender", "godot") or not options.rails):
        raise ParkourError(
            "A .glb has glTF's axes and every rail. Leave out --axes and --no-rails."
        )
    if options.with_character and not is_gltf:
        raise ParkourError("Only a .glb can hold the character. Give --output a .glb.")
    with opened_level(options, needs_start=False) as level:
        require_output(path, (".json", ".glb"), (options.level, options.data), overwrite=True)
        if is_gltf:
            enable_format(".glb")
            steps = gltf_export_steps(path, False, options.with_character, options.traversal_links)
        else:
            version, rails = options.format_version, options.rails
            steps = export_steps(path, options.axes, options.traversal_links, rails, version)
        exported = level.work("Exporting", steps)
    warn([*level.notices, *exported.notices])
    print(exported)
    return True
