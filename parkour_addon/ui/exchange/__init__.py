"""The interface of exchange."""

from typing import Any

PANELS: tuple[Any, ...] = ()


def register() -> None:
    pass


def unregister() -> None:
    pass
