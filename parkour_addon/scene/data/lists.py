"""The selected row of a list whose index is stored apart from it, and so may be out of range."""

from collections.abc import Sequence, Sized
from typing import TypeVar

Row = TypeVar("Row")


def row_at(rows: Sequence[Row], index: int) -> Row | None:
    """None if the list has no such row."""
    return rows[index] if 0 <= index < len(rows) else None


def nearest_index(rows: Sized, index: int) -> int:
    """The row to select once one has been removed."""
    return max(0, min(index, len(rows) - 1))
