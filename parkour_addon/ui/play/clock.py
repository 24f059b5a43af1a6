"""Real time, cut into the controller's fixed steps. It can be slowed, paused and stepped."""

from ...core.sim.inputs import STEP

# Half a second. After a longer stall the game slows down instead of running on unseen.
MAX_CATCH_UP_STEPS = 30
SPEEDS = (1.0, 0.5, 0.25, 0.1)


class StepClock:
    def __init__(self, is_paused: bool = False) -> None:
        self.speed = SPEEDS[0]
        self.is_paused = is_paused
        self.elapsed = 0.0  # real seconds between the last two readings, less any stall
        self._last_reading: float | None = None
        self._steps_owed = 0.0 if is_paused else 1.0
        self._single_steps = 0

    def next_speed(self) -> None:
        self.speed = SPEEDS[(SPEEDS.index(self.speed) + 1) % len(SPEEDS)]

    def toggle_pause(self) -> None:
        self.is_paused = not self.is_paused

    def step_once(self) -> None:
        self.is_paused = True
        self._single_steps += 1

    def steps_due(self, now: float) -> int:
        """The clock starts at the first call, so the time that Play took to start is not owed."""
        seconds = 0.0 if self._last_reading is None else now - self._last_reading
        self._last_reading = now
        self.elapsed = min(seconds, MAX_CATCH_UP_STEPS * STEP)
        if not self.is_paused:
            self._steps_owed += self.elapsed * self.speed / STEP
        # Rounding keeps a jittery 60 Hz display at one step a draw; flooring would give 0, 2, 0, 2.
        steps = max(0, round(self._steps_owed))
        self._steps_owed -= steps
        single_steps, self._single_steps = self._single_steps, 0
        return steps + single_steps
