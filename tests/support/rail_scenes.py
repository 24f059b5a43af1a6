"""The scenes of `move_scenes.py` for the rails. The mirrored case goes the other way."""

from support.blockout import hold, until

FORWARD, DECK = {"move": (0, 1)}, 3.0


def on_a_rail(frame):
    return frame.state == "HANG"


def to_the_ground(run, **inputs):
    until(run, lambda frame: frame.state == "GROUND", 12, **inputs)
    hold(run, 0.3)


def upright(build):
    def scene(level, share, mirrored):
        level.house(height := 3.2 + 0.4 * share, parapet=0.8 * (share == 1))
        build(level, height, share)

        def play(run):
            until(run, on_a_rail, **FORWARD)
            if mirrored:
                hold(run, 0.9, **FORWARD)
                hold(run, 0.4)
                run.step(drop=True)
            to_the_ground(run, **({} if mirrored else FORWARD))

        return (0.08, -1.4, 0), play

    return scene


def ladder(level, height, share):
    level.ladder(height, spacing=0.22 + 0.16 * share, lean=0.3 * (share == 0))


def pipe(level, height, share):
    level.pipe(height - 0.1, radius=0.025 + 0.08 * share)


def bar(level, share, mirrored):
    level.deck((-3, 0), DECK)
    level.bar(0.3, DECK + 2.4, radius=0.015 + 0.06 * share)
    level.deck((2.4 + 1.6 * share, 8), DECK)

    def play(run):
        run.step(jump=True, **FORWARD)
        until(run, on_a_rail)
        if mirrored:
            hold(run, 1.2, move=(1, 0))
            hold(run, 2, **FORWARD)
        run.step(jump=True, **FORWARD)
        to_the_ground(run)

    return (0, -0.35, DECK), play


def zip_line(level, share, mirrored):
    level.deck((-3, 0), DECK)
    level.rail("ZIP_LINE", (0, -1, DECK + 2.6), (0, 8, DECK + 2 - 1.6 * share), 0.012)

    def play(run):
        run.step(jump=True)
        until(run, on_a_rail)
        if mirrored:
            hold(run, 1.2)
            run.step(drop=True)
        to_the_ground(run)

    return (0, -0.35, DECK), play


def rope(level, share, mirrored):
    level.deck((-3, 0), DECK)
    level.rail("ROPE", (0, 0.7, DECK - 0.5), (0, 0.7, DECK + 4 + 2 * share), 0.02)
    level.deck((4.5, 9), DECK)

    def play(run):
        run.step(jump=True)
        until(run, on_a_rail)
        if mirrored:
            hold(run, 1.5, **FORWARD)
        run.step(jump=True, **FORWARD)
        to_the_ground(run)

    return (0, -0.26, DECK), play


def hop_across(level, share, mirrored):
    """From a pipe to a ladder beside it, or the other way."""
    apart = 0.75 + share
    level.house(6, half=4)
    level.ladder(5, x=0 if mirrored else apart)
    level.pipe(5, x=-apart if mirrored else 0)

    def play(run):
        until(run, on_a_rail, **FORWARD)
        hold(run, 0.5, **FORWARD)
        hold(run, 0.4)
        run.step(jump=True, move=(-1 if mirrored else 1, 0))
        until(run, on_a_rail)
        hold(run, 0.1)

    return (0, -0.75, 0), play


def hop_along(level, share, mirrored):
    """Up from a ladder's end to the next. Mirrored, it is up to a climb point."""
    level.house(8)
    level.ladder(2.6)
    level.hold(0, 3.1 + 0.8 * share) if mirrored else level.ladder(7, foot=2.9 + 0.6 * share)

    def play(run):
        until(run, on_a_rail, **FORWARD)
        until(run, lambda frame: frame.action, jump=True, **FORWARD)
        until(run, on_a_rail)
        hold(run, 0.1)

    return (0, -0.75, 0), play


def run_at_a_bar(level, share, mirrored):
    """With Jump held. Mirrored, it is pressed at the last moment."""
    level.bar(0, 2.55 + 0.25 * share)
    held = {"jump": not mirrored, **FORWARD}

    def play(run):
        until(run, lambda frame: frame.position.y > -0.85 or frame.action, **held)
        until(run, on_a_rail, jump=True, **FORWARD)
        hold(run, 0.4)

    def run_up(sim):
        """A fresh press on open ground would be a free jump, so it is made at the start."""
        hold(sim, 0.1, jump=not mirrored)
        until(sim, lambda frame: frame.position.y > -3.6, **held)

    return (0, -12, 0), play, run_up


def jump_at_a_bar(level, share, mirrored):
    """A free jump, too high or too low for it. Mirrored, it is from a slower run."""
    level.bar(0, 2.45 + 0.5 * share)
    stick = {"move": (0, 0.6 if mirrored else 1)}

    def play(run):
        until(run, on_a_rail, jump=True, **stick)
        hold(run, 0.3)

    def run_up(sim):
        until(sim, lambda frame: frame.position.y > (-2.2 if mirrored else -3.3), **stick)

    return (0, -7, 0), play, run_up


def leap_to_a_rail(level, share, mirrored):
    """Over a gap to a bar. Mirrored, it is to a rope."""
    level.deck((-8, 0), DECK)
    far = 2 + 1.5 * share
    if mirrored:
        level.rail("ROPE", (0, far, DECK), (0, far, DECK + 5), 0.02)
    else:
        level.bar(far, DECK + 2.4)

    def play(run):
        until(run, lambda frame: frame.position.y > -1.1, **FORWARD)
        run.step(jump=True, **FORWARD)
        until(run, on_a_rail)
        hold(run, 0.3)

    return (0, -3.5, DECK), play


def off_the_top(level, share, mirrored):
    """Mirrored, the rungs go on past the edge."""
    height = 2.9 + 0.13 * share
    level.house(height)
    level.ladder(height + (1 + 0.6 * share) * mirrored, spacing=0.22 + 0.16 * share)

    def play(run):
        until(run, on_a_rail, **FORWARD)
        to_the_ground(run, **FORWARD)

    return (0, -0.75, 0), play


# Further ways on and off, which have no picture in the manual.
WAYS = {
    "HopAcross": hop_across,
    "HopAlong": hop_along,
    "RunAtABar": run_at_a_bar,
    "JumpAtABar": jump_at_a_bar,
    "LeapToARail": leap_to_a_rail,
    "OffTheTop": off_the_top,
}
RAILS = {
    "Ladder": upright(ladder),
    "Pipe": upright(pipe),
    "Bar": bar,
    "ZipLine": zip_line,
    "Rope": rope,
}
