"""What the command line shows while it works."""

import ctypes
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

STDOUT, STDERR = 1, 2
INTERRUPTED = 130  # the exit status after Ctrl-C
_BAR_WIDTH = 30


class Progress:
    """A bar for each stage on a terminal, and a line for each quarter in a log."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._stage = ""
        self._percent = -1

    def report(self, stage: str, fraction: float) -> None:
        is_terminal = self._stream.isatty()
        percent = int(fraction * 100) if is_terminal else int(fraction * 4) * 25
        if stage != self._stage:
            self.close()
        elif percent == self._percent:
            return
        self._stage, self._percent = stage, percent
        if is_terminal:
            bar = "#" * round(fraction * _BAR_WIDTH)
            self._stream.write(f"\r{stage:<28} [{bar:<{_BAR_WIDTH}}] {percent:3}%")
        else:
            self._stream.write(f"{stage}: {percent}%\n")
        self._stream.flush()

    def close(self) -> None:
        """Ends the line of the bar that is shown."""
        if self._stage and self._stream.isatty():
            print(file=self._stream, flush=True)


@contextmanager
def blender_output_to(log: TextIO, kept: int = STDOUT) -> Iterator[TextIO]:
    """Diverts the lines that Blender prints for every frame, and yields the real `kept`."""
    _flush()
    saved = {descriptor: os.dup(descriptor) for descriptor in (STDOUT, STDERR)}
    try:
        for descriptor in saved:
            os.dup2(log.fileno(), descriptor)
        with os.fdopen(saved[kept], "w", closefd=False) as terminal:
            yield terminal
    finally:
        _flush()
        for descriptor, original in saved.items():
            os.dup2(original, descriptor)
            os.close(original)


@contextmanager
def exit_on_interrupt(unfinished: Path) -> Iterator[None]:
    """A render cannot be stopped from Python, and Blender ignores what a handler raises in one."""

    def leave(*_arguments: object) -> None:
        unfinished.unlink(missing_ok=True)
        os._exit(INTERRUPTED)

    earlier = signal.signal(signal.SIGINT, leave)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, earlier or signal.SIG_DFL)


def _flush() -> None:
    sys.stdout.flush()
    sys.stderr.flush()
    if os.name == "posix":
        ctypes.CDLL(None).fflush(None)  # Blender writes through C's own buffer
