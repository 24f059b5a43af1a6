"""Plays a seeded level with the real controller, and knows nothing of the check or of routes.

It sees what a person sees: the tops and the holds. From each top that it has come to rest on, it
tries the obvious leaps at every other top, then varies those that came nearest. Its effort is
counted in steps, so a seed gives the same result on any machine.
"""

import math
import random
from typing import NamedTuple

from mathutils import Matrix, Vector

from parkour_addon.core.geometry import ZERO, flat, heading, shortest_turn, yaw_of
from parkour_addon.core.sim.context import CharacterContext
from parkour_addon.core.sim.controller import Controller
from parkour_addon.core.sim.inputs import STEP, Inputs
from parkour_addon.scene.run.compiling import compile_run

EFFORT = 14000  # steps for varying leaps, after the obvious ones
PATIENCE = 40  # variations that get no nearer, after which a miss counts as twice as wide
FRESH_LEAPS = 0.25  # of the variations, so that the search does not stay with a poor line
PROMISING = 1.5  # metres: a leap that misses by more is not worth varying
HOPELESS = 3.0  # metres: after a first leap that misses by more, the obvious ones are skipped
MOST_STEPS = 300  # of one run-up, flight or move

# Metres.
RUN_UP = 3.0  # enough for full speed, and for a jump before the edge guard sees the edge
HANDS_UP, HANDS_SLACK = 1.85, 0.4  # the height of the hands in the air, and their play
ARM = 0.6  # how far from a hold the hands still catch it
BODY = 0.3  # the body's radius, rounded up; an edge guard lets it walk this near to a rim
RIM = 0.05  # without a guard, a run may start this near to a rim
UNDER_THE_RIM = 0.25  # feet that are further below a top than this cannot land on it
MANTLE, MANTLE_REACH = 1.2, 0.5  # how far over and ahead of the feet a top is still climbed onto

STILL = 0.02  # m/s
NEARLY = 0.95  # of the speed of a hard landing, since the last step adds to it
BRAKING = 0.06  # seconds: on landing, the stick answers where the body will be this much later
RESTING_STEPS = 24  # with no input, after which the body must be still

WALL_SIGHT, WALL_ENTRY, BESIDE = 4.0, 2.0, 0.5  # metres: to a wall, along it, and from its face
KICKS = ((), (25,), (55,), (85,), (105,), (25, 65), (55, 115), (85, 170))
STEERING = ("steering at the goal", "holding on", "letting go", "pulling back")
CLIMBING = (
    *(Inputs(move=stick, jump=True) for stick in ((0, 1), (-1, 0), (1, 0), (0, -1))),
    Inputs(dodge=True),
)


class Leap(NamedTuple):
    start: tuple[float, float, float]  # where it stands
    yaw: float  # the way that it runs
    aim: tuple[float, float, float]  # where it steers in the air
    button: str = "jump"  # or "dodge"; with "" it only runs off
    early: int = 0  # steps before the last at which the button could be pressed
    is_free: bool = False  # count from the last press that gives a free jump, and no other move
    steering: str = STEERING[0]
    delay: int = 0  # steps after the press for which it holds on, before it steers so
    pace: float = 1.0  # of the stick, in the run-up
    catches: bool = True  # Jump stays held
    kicks: tuple[int, ...] = ()  # steps after the press at which Jump is pressed afresh

    def __str__(self):
        start, aim = (", ".join(f"{v:.3f}" for v in point) for point in (self.start, self.aim))
        last = "the last free jump" if self.is_free else "the run ends"
        press = f"press {self.button} {self.early} steps before {last}"
        return (
            f"stand at ({start}), run at yaw {math.degrees(self.yaw):.1f}° with the stick at "
            f"{self.pace:.2f}, {press if self.button else 'run off'}"
            f"{', Jump held' * self.catches}, then after {self.delay} steps {self.steering} "
            f"({aim})" + f", pressing Jump again after {self.kicks} steps" * bool(self.kicks)
        )


class Crossing:
    """The best try so far from one top to another."""

    def __init__(self, source, target):
        self.source, self.target = source, target
        self.best = {}  # by the move that took off: (miss in metres, leap)
        self.failures = 0

    @property
    def miss(self):
        return min((miss for miss, _ in self.best.values()), default=math.inf)

    @property
    def urgency(self):
        """The least comes first. The constant lets patience run out on a miss of nothing."""
        return (self.miss + 0.1) * 2 ** (self.failures / PATIENCE)


def fresh_controller(rig):
    """Unposed, at the rig's start."""
    run = compile_run(rig)
    context = CharacterContext(run.character, run.world.trees, run.climbing.network, posed=False)
    return Controller(context, run.start.origin, heading(run.start.yaw))


def play(level, effort=EFFORT):
    """The name of each top that was reached, with how."""
    return LevelPlayer(level).play(effort)


class LevelPlayer:
    def __init__(self, level):
        self.level, self.controller = level, fresh_controller(level.rig)
        self.context = self.controller.context
        self.settings = self.context.settings
        self.tops = {top.name: top for top in level.tops}
        self.holds = {
            top.name: [p for p in self.context.network.points if top.distance(p.position) < BODY]
            for top in level.tops
            if top is not level.floor
        }
        self.rng, self.steps = random.Random(0), 0
        self.ways, self.rests, self.untried = {}, {}, []
        self.runs, self.hung_from = {}, set()

    def play(self, effort):
        self._arrive(self.level.tops[0], self.controller.start, "starts there")
        crossings = []
        while True:
            while self.untried:
                crossings.append(crossing := self.untried.pop(0))
                self._try_the_obvious(crossing)
            crossings = [
                each
                for each in crossings
                if each.target.name not in self.ways and each.miss < PROMISING
            ]
            if not crossings or effort <= 0:
                return self.ways
            crossing, before = min(crossings, key=lambda each: each.urgency), self.steps
            self._try(crossing, self._variation(crossing))
            effort -= 1 + self.steps - before

    def _arrive(self, top, state, how):
        self.ways[top.name], self.rests[top.name] = how, state.position
        others = (each for each in self.level.tops if each.name not in self.ways)
        self.untried += [Crossing(top, each) for each in sorted(others, key=top.gap_to)]

    # Choosing leaps

    def _try_the_obvious(self, crossing):
        for leap in self._wall_leaps(crossing.source, crossing.target):
            if crossing.target.name not in self.ways:
                self._try(crossing, leap)
        for count, leap in enumerate(self._obvious_leaps(crossing.source, crossing.target)):
            if crossing.target.name in self.ways or (count >= 2 and crossing.miss > HOPELESS):
                return
            self._try(crossing, leap)

    def _wall_leaps(self, source, target):
        """Along each wall that leads towards the target, and at it, with and without kicks."""
        aim = target.nearest(source.centre, BODY)
        for wall in self.level.walls:
            if source.gap_to(wall) > WALL_SIGHT or target.gap_to(wall) > source.gap_to(target):
                continue
            onward = math.copysign(1, wall.local(aim)[1] - wall.local(source.centre)[1])
            near = wall.local(wall.nearest(source.centre))[1]
            for side in (-1, 1):
                x = side * (wall.half[0] + BESIDE)
                entry = wall.at(x, near + onward * WALL_ENTRY)
                lip = source.nearest(entry, BODY)
                if wall.local(lip)[0] * side < 0.0:
                    continue
                for back in (lip, source.centre):
                    yaw = yaw_of(flat(entry - back))
                    leap = Leap(self._spot(source, lip, yaw, RUN_UP), yaw, aim[:], early=10)
                    for kicks in KICKS:
                        yield leap._replace(kicks=kicks, delay=kicks[0] if kicks else 60)

    def _obvious_leaps(self, source, target):
        for number, (lip, aim) in enumerate(self._lines(source, target)):
            yaw = yaw_of(flat(aim - lip))
            if (start := self._spot(source, lip, yaw, RUN_UP)) is None:
                continue
            leap = Leap(start, yaw, aim[:])
            if source is self.level.floor:
                # Against the wall, then with the top of the jump at the rim, then in between.
                rising = math.sqrt(2 * self.settings.jump_height / self.settings.gravity) / STEP
                yield leap
                yield leap._replace(early=round(rising * 1.2))
                yield leap._replace(early=round(rising), pace=0.3)
                continue
            yield leap
            if self.settings.edge_guard:
                yield leap._replace(is_free=True)
                yield leap._replace(early=10)
            elif not number:
                yield from (leap._replace(early=early) for early in (7, 13, 22))
            if not number:
                yield leap._replace(button="")
                yield leap._replace(button="dodge", early=13, catches=False)
                yield leap._replace(steering="holding on", early=13)
                yield leap._replace(pace=0.6, early=10)

    def _lines(self, source, target):
        """Pairs of a place to leave from and a place to make for, the likeliest first."""
        if target is self.level.floor:
            for corner, last in zip(c := source.corners(), c[1:] + c[:1], strict=True):
                lip = (corner + last) / 2
                yield lip, target.nearest(lip + (lip - source.centre).normalized() * 2)
            return
        holds = self.holds[target.name]
        if source is self.level.floor:
            for corner, last in zip(c := target.corners(), c[1:] + c[:1], strict=True):
                rim = (corner + last) / 2
                yield source.nearest(rim), target.nearest(rim, BODY)
            for hold in sorted(holds, key=lambda each: each.position.z)[:1]:
                yield source.nearest(hold.position + hold.normal * BODY), hold.position
            return
        lip = source.nearest(target.centre)
        for _ in range(3):
            lip = source.nearest(target.nearest(lip))
        facing = [each for each in holds if (lip - each.position).dot(each.normal) > 0.0]
        facing.sort(key=lambda each: source.distance(each.position) + each.position.z)
        is_high = target.centre.z > source.centre.z
        for hold in facing[:2] if is_high else ():
            yield source.nearest(hold.position), hold.position
        yield lip, target.nearest(lip, BODY)
        yield source.nearest(target.centre, BODY), target.centre
        corner = min(source.corners(), key=target.distance)
        yield source.nearest(corner, RIM), target.nearest(corner, BODY)

    def _spot(self, source, lip, yaw, length):
        """Where to stand for a run along `yaw` to `lip`: somewhere that it can plainly walk to."""
        inset = BODY if self.settings.edge_guard else RIM
        if min(source.half) < inset:  # the guard lets it turn there, and little else
            return self.rests[source.name][:]
        line = [lip - heading(yaw) * (length * share / 30) for share in range(30, -1, -1)]
        if source is self.level.floor:
            pieces = self.level.tops[:-1]
            free = (p for p in line if all(top.distance(p) > BODY for top in pieces))
            return next((source.nearest(point, BODY)[:] for point in free), None)
        spot = min(line, key=lambda p: round((source.nearest(p, inset) - p).length, 3))
        return source.nearest(spot, inset)[:]

    def _variation(self, crossing):
        """One of the best leaps, changed in one or two respects, or now and then a new one."""
        rng = self.rng
        if crossing.source is not self.level.floor and rng.random() < FRESH_LEAPS:
            return self._fresh_leap(crossing.source, crossing.target)
        ranked = sorted(crossing.best.values())
        leap = ranked[min(int(rng.expovariate(1.2)), len(ranked) - 1)][1]
        for _ in range(rng.choice((1, 1, 2))):
            leap = self._changed(crossing, leap, rng.choice((0.3, 1.0, 3.0)))
        return leap

    def _fresh_leap(self, source, target):
        rng = self.rng
        lip = source.nearest(target.centre + self._jog(2.0))
        aim = target.nearest(lip + self._jog(1.0), BODY / 2)
        yaw = yaw_of(aim - lip) + rng.gauss(0, 0.4)
        early = rng.choice((0, 0, rng.randrange(25)))
        is_free = self.settings.edge_guard and rng.random() < 0.7
        return Leap(self._spot(source, lip, yaw, RUN_UP), yaw, aim[:], "jump", early, is_free)

    def _jog(self, spread):
        return Vector((self.rng.gauss(0, spread), self.rng.gauss(0, spread), 0.0))

    def _changed(self, crossing, leap, boldness):
        rng, source, target = self.rng, crossing.source, crossing.target
        start, aim = Vector(leap.start), Vector(leap.aim)
        jog = self._jog(0.2 * boldness)
        if self.level.walls and rng.random() < 0.4:
            kicks = [abs(each + round(rng.gauss(0, 6) * boldness)) + 1 for each in leap.kicks]
            kicks = kicks if kicks and rng.random() < 0.8 else rng.choice(KICKS)
            return leap._replace(kicks=tuple(sorted(kicks)), delay=min(kicks, default=60))
        respect = rng.choices(
            ("timing", "line", "angle", "start", "aim", "steering", "pace", "button"),
            (4, 4, 3, 2, 2, 2, 1.5, 0.5),
        )[0]
        if respect == "timing":
            change = rng.choice((-1, 1)) * math.ceil(rng.uniform(0.1, 3) * boldness)
            return leap._replace(early=abs(leap.early + change))
        if respect == "line":  # the same run, moved sideways or turned about its lip
            lip = source.nearest(aim if source is self.level.floor else self._lip(source, leap))
            yaw = leap.yaw + rng.choice((0.0, rng.gauss(0, 0.2) * boldness))
            spot = self._spot(source, lip + jog / 2, yaw, RUN_UP * rng.uniform(0.8, 1.2))
            return leap._replace(start=spot, yaw=yaw) if spot else leap
        if respect == "angle":
            return leap._replace(yaw=leap.yaw + rng.gauss(0, 0.06) * boldness)
        if respect == "start":  # also shifts the steps against the lip, which can be worth a step
            return leap._replace(start=self._spot(source, start + jog, leap.yaw, 0.0) or leap.start)
        if respect == "aim":
            holds = [each.position for each in self.holds.get(target.name, ())]
            aims = [target.nearest(aim + jog), *rng.sample(holds, min(1, len(holds)))]
            return leap._replace(aim=rng.choice(aims)[:])
        if respect == "steering":
            delay = rng.choice((0, rng.randrange(70), abs(leap.delay + rng.randint(-5, 5))))
            return leap._replace(steering=rng.choice(STEERING), delay=delay)
        if respect == "pace":
            return leap._replace(pace=min(1.0, abs(leap.pace + rng.gauss(0, 0.12) * boldness)))
        button = rng.choice(("jump", "jump", "dodge", ""))
        return leap._replace(button=button, is_free=rng.random() < 0.5, catches=rng.random() < 0.7)

    def _lip(self, source, leap):
        """Where the leap's line leaves its top."""
        point, ahead = Vector(leap.start), heading(leap.yaw) * RIM
        while source.distance(point + ahead) == 0.0:
            point += ahead
        return point

    # Playing one leap

    def _try(self, crossing, leap):
        run = self._run_up(crossing, leap)
        last = self._last_free_jump(run, leap) if leap.is_free else len(run) - 1
        state = run[max(0, last - leap.early) if leap.button else -1]
        move, miss, state = self._fly(state, leap, crossing.target)
        how = f"from '{crossing.source.name}' by {move}: {leap}"
        if state.name == "HANG":
            self._climb(state, how)
        elif state.mode.contact:
            self._settle(state, how)
        best = crossing.best.get(move, (math.inf,))[0]
        crossing.failures = 0 if miss < crossing.miss - 0.02 else crossing.failures + 1
        if miss <= best:
            crossing.best[move] = miss, leap

    def _run_up(self, crossing, leap):
        """Each state from which a button could be pressed, until the ground or the grace ends."""
        key = leap.start, leap.yaw, leap.pace, crossing.target.name
        if key in self.runs:
            return self.runs[key]
        way, is_on_floor = heading(leap.yaw), crossing.source is self.level.floor
        run = self.runs[key] = [Controller(self.context, Vector(leap.start), way).start]
        grace = round(self.settings.jump_grace / STEP)
        for _ in range(MOST_STEPS):
            state = self._step(run[-1], way * leap.pace)
            grace -= state.name == "AIR"
            is_stopped = len(run) > 5 and state.velocity.length < self.settings.run_speed / 20
            if state.name == "ACTION" or is_stopped or grace < 0:
                break
            run.append(state)
            is_past = (Vector(leap.aim) - state.position).dot(way) < 0.0
            if is_on_floor and (is_past or crossing.target.distance(state.position) < BODY):
                break
        return run

    def _last_free_jump(self, run, leap):
        """Near an edge that is guarded, Jump starts other moves. A player learns where."""
        low, high = 0, len(run)
        while high - low > 1:
            middle = (low + high) // 2
            pressed = self._step(run[middle], heading(leap.yaw) * leap.pace, jump=True)
            low, high = (middle, high) if "jump" in pressed.events else (low, middle)
        return low

    def _fly(self, state, leap, target):
        """The move that took off, the metres by which it missed, and the state it ended in."""
        holds, aim = self.holds.get(target.name, ()), Vector(leap.aim)
        lowest = min(
            [target.centre.z - MANTLE - UNDER_THE_RIM]
            + [each.position.z - HANDS_UP - HANDS_SLACK for each in holds]
        )
        move, miss, has_left = "", math.inf, state.name == "AIR"
        for count in range(MOST_STEPS):
            buttons = {"jump": leap.catches and (has_left or leap.button == "jump")}
            if leap.button and not count:
                buttons[leap.button] = True
            if count + 1 in leap.kicks or count in leap.kicks:
                buttons["jump"] = count in leap.kicks
            is_kicking = count <= max(leap.kicks, default=-1)
            if not has_left:
                stick = heading(leap.yaw) * leap.pace
            elif is_kicking and count >= leap.delay:
                stick = flat(state.velocity).normalized()
            elif count < leap.delay:
                stick = heading(leap.yaw)
            else:
                stick = self._steer(state, leap, aim, target)
            state = self._step(state, stick, aim if has_left else None, **buttons)
            if "respawn" in state.events:
                break
            has_begun = state.action and not state.is_on_foot
            move = move or (state.action if has_begun else "a free jump" * ("jump" in state.events))
            if state.started and state.action and move not in (state.action, "") and has_begun:
                move += f", {state.action}"
            miss = min(miss, _miss(state.position, target, holds))
            if state.name == "HANG" or (has_left and state.is_on_foot):
                break
            if "land" in state.events:
                break
            if (
                state.name == "AIR"
                and state.velocity.z < 0.0
                and state.position.z < lowest - 3.0 * is_kicking
            ):
                break
            has_left = has_left or state.name != "GROUND"
            if not has_left and count > self.settings.jump_buffer / STEP:
                break
        if miss == 0.0:  # over the top already: a landing nearer to its middle is easier to hold
            miss = min(0.05, flat(state.position - target.centre).length / 100)
        return move or "running off", miss, state

    def _steer(self, state, leap, aim, target):
        settings, away = self.settings, flat(aim - state.position)
        if leap.steering == "letting go":
            return ZERO
        if leap.steering == "pulling back":
            return -heading(leap.yaw)
        rise = state.velocity.z
        touches_down = state.position.z + rise * STEP < target.centre.z + RIM
        is_over = target.distance(state.position) < BODY
        if touches_down and is_over and -rise > settings.roll_landing_speed * NEARLY:
            return ZERO  # a hard landing then stops dead, where a roll might carry it off
        fall = rise**2 + 2 * settings.gravity * (state.position.z - target.centre.z)
        momentum, control = getattr(state.mode, "momentum", None), settings.air_control
        if leap.steering == "holding on" or fall <= 0.0 or momentum is None or not control:
            return away.normalized()
        seconds = max(STEP, (rise + math.sqrt(fall)) / settings.gravity)
        drive = (away / seconds - momentum * (1.0 - control)) / control
        return drive / max(settings.run_speed, drive.length)

    def _settle(self, state, how):
        """Brakes and steps in from the rim. The top is reached if the body then stays still."""
        collider = state.mode.contact.collider
        top = self.tops.get(collider.name) if collider else None
        if top is None or top.name in self.ways:
            return
        spot = top.nearest(state.position, 2 * BODY)
        for _ in range(MOST_STEPS // 2):
            away = flat(spot - state.position - state.velocity * BRAKING)
            state = self._step(state, away / max(away.length, self.settings.run_speed * BRAKING))
            if state.position.z < top.centre.z - 2 * BODY or "respawn" in state.events:
                return
            is_in = top.distance(state.position) == 0.0
            if is_in and state.is_on_foot and state.velocity.length < 10 * STILL:
                break
        for _ in range(RESTING_STEPS):
            state = self._step(state, ZERO)
        if is_at_rest_on(state, top):
            self._arrive(top, state, how)

    def _climb(self, state, how):
        """Up, along and off backwards, from each hold that it gets to."""
        hangs = [state]
        while hangs:
            hang = hangs.pop(0)
            if (point := hang.mode.node().point) in self.hung_from:
                continue
            self.hung_from.add(point)
            for inputs in CLIMBING:
                state = self._advance(self._advance(hang, Inputs()), inputs)
                move = state.action
                for _ in range(MOST_STEPS):
                    if state.is_settled or "respawn" in state.events:
                        break
                    state = self._advance(state, Inputs(jump=state.name == "AIR"))
                if state.is_on_foot and "respawn" not in state.events:
                    self._settle(state, f"{how}; then {move}")
                elif state.name == "HANG":
                    hangs.append(state)

    def _step(self, state, stick, towards=None, **buttons):
        """`stick` is in the world's axes. In first person it also looks `towards` a point."""
        yaw, look = state.look.yaw, (0.0, 0.0)
        if towards is not None and state.strafes and state.name == "AIR":
            turn = shortest_turn(yaw, yaw_of(flat(towards - state.position)))
            yaw, look = yaw + turn, (-math.degrees(turn), 0.0)
        move = (Matrix.Rotation(-yaw, 3, "Z") @ stick)[:2]
        return self._advance(state, Inputs(move, look, shift=self.settings.shift_runs, **buttons))

    def _advance(self, state, inputs):
        self.steps += 1
        return self.controller.advance(state, inputs)


def is_at_rest_on(state, top):
    return (
        state.is_on_foot
        and state.velocity.length < STILL
        and top.distance(state.position) == 0.0
        and abs(state.position.z - top.centre.z) < RIM
    )


def _miss(feet, target, holds):
    """How far the feet are from the top, or the hands from catching one of its holds."""
    miss = math.hypot(target.distance(feet), 2 * max(0.0, target.centre.z - feet.z))
    if (below := target.centre.z - feet.z) > UNDER_THE_RIM:
        short, low = max(0.0, target.distance(feet) - MANTLE_REACH), max(0.0, below - MANTLE)
        miss = min(miss, 0.05 + math.hypot(short, 2 * low))
    for hold in holds:
        away = feet - hold.position
        if away.dot(hold.normal) > 0.0:
            across, up = away.xy.length - ARM, abs(away.z + HANDS_UP) - HANDS_SLACK
            # Never quite nothing, since hands that pass a hold have not caught it.
            miss = min(miss, 0.05 + math.hypot(max(0.0, across), 2 * max(0.0, up)))
    return miss
