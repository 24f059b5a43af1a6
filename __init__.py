"""The extension's entry point. The add-on itself is the package `parkour_addon`."""

_commands = []


def register() -> None:
    import bpy

    from . import parkour_addon

    parkour_addon.register()
    _commands.append(bpy.utils.register_cli_command("parkour", _run_command))


def unregister() -> None:
    import bpy

    from . import parkour_addon

    while _commands:
        bpy.utils.unregister_cli_command(_commands.pop())
    parkour_addon.unregister()


def _run_command(arguments: list[str]) -> int:
    from .parkour_addon import cli

    return cli.main(arguments, in_blender=True)
