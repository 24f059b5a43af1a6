"""Which job has borrowed the user's scene: Play, a preview, a replay or some long work.

Only one job has the scene at a time, and any other is refused. A preview is the exception, since
the user goes on working during it: it refuses nothing, and ends when something needs the rig.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TypeVar

from ...core.errors import ParkourError


class Job:
    """Whatever a job changes is undone by `close`, however the job ends."""

    refusal = ""  # why no other job can start meanwhile; a preview has none

    @contextmanager
    def starting(self) -> Iterator[ExitStack]:
        """The job is running once the block succeeds. `close` runs the stack's callbacks."""
        if refusal := running_jobs.refusal():
            raise ParkourError(refusal)
        self.way_out = ExitStack()
        with self.closed_on_error():
            yield self.way_out
            running_jobs.open.append(self)

    @contextmanager
    def closed_on_error(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.close()
            raise

    @property
    def is_open(self) -> bool:
        return self in running_jobs.open

    def before_saving(self) -> None:
        """Keeps what the job has changed out of the file."""

    def close(self) -> None:
        if self.is_open:
            running_jobs.open.remove(self)
        self.way_out.close()


SomeJob = TypeVar("SomeJob", bound=Job)


class RunningJobs:
    def __init__(self) -> None:
        self.open: list[Job] = []  # at most a preview, and then one other job

    def find(self, kind: type[SomeJob]) -> SomeJob | None:
        return next((job for job in self.open if isinstance(job, kind)), None)

    def refusal(self) -> str | None:
        """Why no job can start now."""
        return next((job.refusal for job in self.open if job.refusal), None)

    def end_preview(self) -> None:
        """Call it before reading or keying a rig, which a preview may have posed."""
        for job in [job for job in self.open if not job.refusal]:
            job.close()

    def end_all(self) -> None:
        for job in self.open[::-1]:
            job.close()

    def before_saving(self) -> None:
        for job in self.open[::-1]:
            job.before_saving()


running_jobs = RunningJobs()
