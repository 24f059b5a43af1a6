"""The keys that start Play. They are ordinary keymap items, unlike the keys during Play."""

from collections.abc import Iterator

from bpy.types import KeyConfig, KeyMap, KeyMapItem

from ..common.access import window_manager

_KEYMAP = "3D View"
_WITH_ALT = {"parkour.play_from_here": False, "parkour.resume": True}


def shortcuts_in(config: KeyConfig | None) -> Iterator[tuple[KeyMap, KeyMapItem]]:
    keymap = config.keymaps.get(_KEYMAP) if config else None
    if keymap is not None:
        yield from [(keymap, item) for item in keymap.keymap_items if item.idname in _WITH_ALT]


def register() -> None:
    if config := window_manager().keyconfigs.addon:
        keymap = config.keymaps.new(name=_KEYMAP, space_type="VIEW_3D")
        for operator, alt in _WITH_ALT.items():
            keymap.keymap_items.new(operator, "P", "PRESS", shift=True, alt=alt)


def unregister() -> None:
    for keymap, item in shortcuts_in(window_manager().keyconfigs.addon):
        keymap.keymap_items.remove(item)
