"""Phrases that several messages are made of."""

from collections.abc import Sequence


def and_more(count: int) -> str:
    return f" and {count:,} more" if count > 0 else ""


def first_few(names: Sequence[str], most: int) -> str:
    """Such as "Wall, Roof and 3 more"."""
    return ", ".join(names[:most]) + and_more(len(names) - most)
