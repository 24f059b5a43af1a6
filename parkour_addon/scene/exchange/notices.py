"""What an import could not apply, with one sentence for each cause."""

from collections import defaultdict
from typing import Any

from ..data.fields import is_newer
from ..data.wording import first_few

_MOST_NAMES = 5


class Notices:
    def __init__(self) -> None:
        self._names: dict[str, dict[str, None]] = defaultdict(dict)

    def add(self, cause: str, name: str) -> None:
        self._names[cause][name] = None

    def may_change(self, stored: Any, otherwise: str) -> bool:
        """If not, it notes why. `stored` is a data-block, or one of Parkour's groups on it."""
        block = stored.id_data
        if is_locked := block.library or is_newer(stored):
            cause = "Linked from another file" if block.library else "Saved by a newer Parkour"
            self.add(f"{cause}, so {otherwise}", block.name)
        return not is_locked

    def sentences(self) -> tuple[str, ...]:
        causes = self._names.items()
        return tuple(f"{cause}: {first_few(list(names), _MOST_NAMES)}." for cause, names in causes)
