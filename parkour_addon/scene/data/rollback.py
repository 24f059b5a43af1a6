"""Takes back a change that fails halfway."""

import ctypes
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

import bpy
from mathutils import Euler, Matrix, Quaternion, Vector

Block = TypeVar("Block", bound=bpy.types.ID)


@contextmanager
def all_or_nothing() -> Iterator[ExitStack]:
    """The stack's callbacks run only if the block fails."""
    with ExitStack() as undo:
        yield undo
        undo.pop_all()


@contextmanager
def removed_on_error(block: Block) -> Iterator[Block]:
    with all_or_nothing() as undo:
        undo.callback(bpy.data.batch_remove, [block])
        yield block


def remember(owner: Any, undo: ExitStack, *names: str) -> None:
    """Tells `undo` to put these properties back. They may be lists of plain groups."""
    undo.callback(write_values, owner, {name: copied(getattr(owner, name)) for name in names})


def change(owner: Any, name: str, value: object, undo: ExitStack) -> bool:
    """Writes a property only if that changes it, and says whether it did."""
    if is_different := bool(getattr(owner, name) != value):
        remember(owner, undo, name)
        setattr(owner, name, value)
    return is_different


def new_block(blocks: Any, undo: ExitStack, *arguments: Any) -> Any:
    """Adds to one of the lists in `bpy.data`."""
    block = blocks.new(*arguments)
    undo.callback(blocks.remove, block)
    return block


def new_collection(
    name: str, parent: bpy.types.Collection, undo: ExitStack
) -> bpy.types.Collection:
    collection: bpy.types.Collection = new_block(bpy.data.collections, undo, name)
    parent.children.link(collection)
    return collection


def copied(value: Any) -> Any:
    """A property's value, detached from its owner."""
    if isinstance(value, bpy.types.bpy_prop_collection):
        return [{name: copied(getattr(row, name)) for name in _stored_in(row)} for row in value]
    if isinstance(value, Vector | Euler | Quaternion):
        return value[:]
    return value.copy() if isinstance(value, Matrix) else value


def _stored_in(row: Any) -> list[str]:
    """A property with a getter only presents another."""
    return [name for name, each in type(row).__annotations__.items() if "get" not in each.keywords]


def write_values(owner: Any, values: dict[str, Any]) -> None:
    """A list holds the values of each row of a collection."""
    for name, value in values.items():
        if isinstance(value, list):
            rows = getattr(owner, name)
            rows.clear()
            for row in value[len(rows) :]:  # an override keeps its library's rows
                write_values(rows.add(), row)
        else:
            setattr(owner, name, value)


@contextmanager
def scratch_data() -> Iterator[Any]:
    """Blender data that is no part of the user's file, and can be made even while drawing."""
    temporary: Any = bpy.data.temp_data()
    with temporary as scratch:
        # Blender 4 hands this out without counting the reference, and would then free it twice.
        if bpy.app.version < (5, 2):
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(scratch))
        yield scratch
