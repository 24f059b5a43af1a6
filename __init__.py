"""The extension's entry point. The add-on itself is the package `parkour_addon`."""


def register() -> None:
    from . import parkour_addon

    parkour_addon.register()


def unregister() -> None:
    from . import parkour_addon

    parkour_addon.unregister()
