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


RAILS = {
    "Ladder": upright(ladder),
    "Pipe": upright(pipe),
    "Bar": bar,
    "ZipLine": zip_line,
    "Rope": rope,
}
