"""Parkour: author and preview parkour in Blender. Scripts use `parkour_addon.api`."""

import contextlib

# As a Python module, Blender provides `mathutils` only once `bpy` is loaded. Where it cannot be,
# the command line must still start, to say what is missing.
with contextlib.suppress(ImportError):
    import bpy  # noqa: F401


def register() -> None:
    """Adds Parkour's data and interface to Blender. Calling it again changes nothing."""
    # Imported here so that using the core alone loads nothing above it.
    from . import registration, ui

    if not registration.is_registered():
        registration.register()
        try:
            ui.register()
        except BaseException:
            registration.unregister()
            raise


def unregister() -> None:
    from . import registration, ui

    if registration.is_registered():
        ui.unregister()
        registration.unregister()
