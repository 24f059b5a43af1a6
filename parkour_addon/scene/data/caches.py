"""What is kept until the file is closed: work that the next run can reuse, and jobs' results.

Each notices for itself when it is out of date. None may rely on Blender data that it holds, because
an undo ends every reference to that.
"""

from typing import Any, TypeVar

Cache = TypeVar("Cache")


class Caches(dict[type, Any]):
    """One cache of each class. Loading a file, or disabling the add-on, clears them all."""

    def of(self, kind: type[Cache]) -> Cache:
        cache: Cache = self[kind] if kind in self else self.setdefault(kind, kind())
        return cache


caches = Caches()
