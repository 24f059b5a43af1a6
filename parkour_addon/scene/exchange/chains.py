"""Refuses a network that would crash Blender.

A link is a pointer from one object to another, and Blender follows those by recursion. On Linux,
its stack runs out between 8,000 and 10,000 links deep.
"""

from collections import defaultdict

from .document import Document

LONGEST_CHAIN = 8_000


def require_short_chains(document: Document) -> None:
    """Walks the links in the order in which Blender will."""
    targets: dict[str, list[str]] = defaultdict(list)
    for link in document.links:
        targets[link.source].append(link.target)
    seen, walks = set[str](), [iter(document.points)]
    while walks:
        if (point := next(walks[-1], None)) is None:
            walks.pop()
        elif point not in seen:
            if len(walks) > LONGEST_CHAIN:
                raise document.points[point].table.error(
                    "id",
                    f"ends a chain of over {LONGEST_CHAIN:,} links, which Blender cannot hold. "
                    "Remove a link to break the chain, or split the level",
                )
            seen.add(point)
            walks.append(iter(targets[point]))
