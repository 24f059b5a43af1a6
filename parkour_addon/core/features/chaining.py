"""Joins pieces end to end: rims into ledges, rungs into ladders, and runs of pipe into one."""

from collections.abc import Iterable
from typing import TypeVar

_Piece = TypeVar("_Piece")


def followers_of(joints: Iterable[tuple[_Piece, _Piece]]) -> dict[_Piece, _Piece]:
    """The piece after each. The best joints come first, and each end is joined only once."""
    following: dict[_Piece, _Piece] = {}
    taken: set[_Piece] = set()
    for before, after in joints:
        if before not in following and after not in taken:
            following[before] = after
            taken.add(after)
    return following


def chain_from(first: _Piece, following: dict[_Piece, _Piece]) -> list[_Piece]:
    """`first` must follow no other, or the chain might be a ring."""
    chain = [first]
    while chain[-1] in following:
        chain.append(following[chain[-1]])
    return chain
