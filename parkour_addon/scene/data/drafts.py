"""Replaces a file whole, or not at all."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...core.errors import ParkourError


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """Yields a new file beside `path`, which takes its place if the block succeeds."""
    target = Path(os.path.realpath(path))  # a link stays a link
    draft = target.parent / f".{uuid.uuid4().hex}.part{path.suffix.lower()}"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(exist_ok=False)
        try:
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            if target.is_file():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise ParkourError(f"Cannot write {path}: {error.strerror}. Save it elsewhere.") from error
