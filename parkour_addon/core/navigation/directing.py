"""A whole directed run: its stages, its times, and what it looks at and plays on the way."""

from collections.abc import Sequence

from ..errors import ParkourError
from ..progress import Steps, between
from ..sim.controller import Controller
from ..sim.inputs import STEP, Inputs
from ..sim.steering import FASTEST_SPRINT
from .direction import Direction
from .explorer import Explorer
from .routing import Blocked, require_acceleration
from .staging import Progress, Stager, Visit
from .targets import RouteTarget
from .timing import Clock, Timer

_GLANCE = round(1.0 / STEP)  # a look begins this long before its waypoint, and lasts as long after
_SLOWEST = 0.3  # m/s at size 1


class Director:
    def __init__(self, explorer: Explorer, controller: Controller, clock: Clock) -> None:
        self._controller, self._clock = controller, clock
        self._settings = controller.context.settings
        require_acceleration(self._settings)
        self._stager = Stager(explorer, controller)

    def opening(self, pause: float) -> Progress:
        """On the ground, after standing there for some seconds."""
        return self._stager.waited(self._stager.at_rest(), pause)

    def resumed(self, inputs: Sequence[Inputs], visits: Sequence[Visit]) -> Progress:
        """An earlier run from the same start, as far as the last of these visits."""
        state, kept = self._controller.start, inputs[: visits[-1].departure]
        for each in kept:
            state = self._controller.advance(state, each)
        plain = (each._replace(gaze=None, clip="") for each in kept)
        return Progress(state, tuple(plain), tuple(visits))

    def steps(
        self, run: Progress, targets: Sequence[RouteTarget], pause: float
    ) -> Steps[Progress | Blocked]:
        """From its last visit to rest at the last target, where it stands for `pause` seconds."""
        for target in targets:
            self._require_speed(target)
        while (first := len(run.visits)) < len(targets):
            timed = (
                i for i in range(first, len(targets)) if targets[i].direction.arrive is not None
            )
            if (last := next(timed, None)) is None:
                last = len(targets) - 1
                part = self._stager.through(run, targets, last)
            else:
                part = Timer(self._stager, run, targets, last, self._settings).steps(self._clock)
            outcome = yield from between(first / len(targets), (last + 1) / len(targets), part)
            if isinstance(outcome, Blocked):
                return outcome
            run = outcome
        run = self._stager.waited(run, pause)
        return run._replace(inputs=_acted(run, [target.direction for target in targets]))

    def _require_speed(self, target: RouteTarget) -> None:
        least, most = _SLOWEST * self._settings.size, self._settings.run_speed * FASTEST_SPRINT
        if (speed := target.direction.speed) is not None and not least <= speed <= most:
            remedy = "Lower it, or raise Run Speed" if speed > most else "Raise it"
            raise ParkourError(
                f"The speed to {target.name} is {speed:.3g} m/s, and the character can go at "
                f"{least:.2g} to {most:.2g}. {remedy}."
            )


def _acted(run: Progress, directions: Sequence[Direction]) -> tuple[Inputs, ...]:
    """Looks and clips change only the pose, so they are added once the run is known."""
    inputs, free_from = list(run.inputs), 0
    for direction, (arrival, ready, departure) in zip(directions, run.visits, strict=True):
        is_goal = departure == run.visits[-1].departure
        end = len(inputs) if is_goal else departure if direction.wait else arrival + _GLANCE
        if direction.gaze:
            for step in range(max(free_from, arrival - _GLANCE), min(end, len(inputs))):
                x, y, z = direction.gaze((step + 1) * STEP)[:]
                inputs[step] = inputs[step]._replace(gaze=(x, y, z))
            free_from = departure
        if direction.clip and ready < len(inputs):
            inputs[ready] = inputs[ready]._replace(clip=direction.clip)
    return tuple(inputs)
