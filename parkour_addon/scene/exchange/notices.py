"""What an import could not apply, with one sentence for each cause."""

from collections import defaultdict

_MOST_NAMES = 5


class Notices:
    def __init__(self) -> None:
        self._names: dict[str, dict[str, None]] = defaultdict(dict)

    def add(self, cause: str, name: str) -> None:
        self._names[cause][name] = None

    def sentences(self) -> tuple[str, ...]:
        return tuple(f"{cause}: {_listed(list(names))}." for cause, names in self._names.items())


def _listed(names: list[str]) -> str:
    others = len(names) - _MOST_NAMES
    return ", ".join(names[:_MOST_NAMES]) + (f" and {others:,} more" if others > 0 else "")
