"""What is kept from one run to the next, so that the next starts sooner.

Each cache notices for itself when it is out of date. Clearing them only gives the memory back.
"""

from typing import Any, TypeVar

Cache = TypeVar("Cache")


class Caches(dict[type, Any]):
    """One cache of each class. Loading a file, or disabling the add-on, clears them all."""

    def of(self, kind: type[Cache]) -> Cache:
        cache: Cache = self.setdefault(kind, kind())
        return cache


caches = Caches()
