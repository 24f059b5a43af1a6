"""Real time, cut into the controller's fixed steps."""

from ...core.character.inputs import STEP

# Half a second. After a longer stall the game slows down instead of running on unseen.
MAX_CATCH_UP_STEPS = 30


class StepClock:
    def __init__(self) -> None:
        self._stepped_until: float | None = None

    def steps_due(self, now: float) -> int:
        """The clock starts at the first call, so the time that Play took to start is not owed."""
        if self._stepped_until is None:
            self._stepped_until = now - STEP
        # Rounding keeps a jittery 60 Hz display at one step a draw; flooring would give 0, 2, 0, 2.
        steps = max(0, round((now - self._stepped_until) / STEP))
        self._stepped_until += steps * STEP
        return min(steps, MAX_CATCH_UP_STEPS)
