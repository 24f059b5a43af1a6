"""The test player, for levels with rails. It sees each rail's line, and nothing of the check.

It leaps at rails as it does at holds. Once on one, it goes along all of it and tries every way off:
hops, ejects, jumps, a swing that it has pumped or brought with it, and a drop at any moment.
"""

import math
from typing import NamedTuple

from mathutils import Matrix, Vector

from parkour_addon.core.geometry import UP, ZERO, flat, right_of
from parkour_addon.core.sim.inputs import STEP, Inputs
from support.level_player import BODY, CLIMBING, EFFORT, HANDS_UP, MOST_STEPS, Crossing, LevelPlayer
from support.seeded_levels import Top

# Metres.
SPOTS_APART = 0.45  # along a rail: the places from which it tries to leave
FARTHEST_LEAP = 8.0
NEAR_A_HOLD = 1.0  # a fall that passes no nearer is not worth playing

LONGEST_RIDE, PUMPING, FIRST_SWING = 1200, 420, 60  # steps
LET_GO_EVERY = 3  # steps
STICKS = [(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y]


class Spot(NamedTuple):
    position: Vector
    normal: Vector


def play(level, effort=EFFORT // 3):
    """The name of each top that was reached, with how."""
    player = RailPlayer(level)
    return {name: how for name, how in player.play(effort).items() if name in player.tops}


def spot_name(rail, along):
    return f"{rail.name} at {int(along / SPOTS_APART) * SPOTS_APART:.2f}"


class RailPlayer(LevelPlayer):
    def __init__(self, level):
        super().__init__(level)
        self.spots = {
            rail: {
                spot_name(rail, along): rail.at(along)
                for along in (
                    SPOTS_APART * (i + 0.5) for i in range(int(rail.length / SPOTS_APART))
                )
            }
            for rail in self.context.network.rails
        }
        self.waiting, self.swung = [], set()

    # Getting on

    def _arrive(self, top, state, how):
        super()._arrive(top, state, how)
        for rail, spots in self.spots.items():

            def effort(name, spots=spots):
                return top.distance(spots[name]) + abs(spots[name].z - top.centre.z - HANDS_UP)

            for name in sorted(spots, key=effort)[:4:3]:
                if top.distance(spots[name]) < FARTHEST_LEAP:
                    self.untried.append(Crossing(top, self._target(top, rail, name)))

    def _target(self, source, rail, name):
        spot = self.spots[rail][name]
        back = flat(source.centre - spot).normalized()
        normal = rail.normal if rail.kind.is_braced else back
        if rail.kind == "ZIP_LINE" and not source.distance(spot):
            normal = -flat(rail.tangent(0.0)).normalized()
        self.holds[name] = [Spot(spot, normal)]
        return Top(name, spot, (0.0, 0.0))

    def _try_the_obvious(self, crossing):
        source, target = crossing.source, crossing.target
        if target.name in self.tops:
            return super()._try_the_obvious(crossing)
        spot, normal = self.holds[target.name][0]
        for back in (0.5, 0.9, 1.5, 2.5) if source.distance(spot) < 2 * BODY else ():
            start = source.nearest(spot + normal * back, BODY)
            if target.name not in self.ways and self._is_free(start):
                state = type(self.controller)(self.context, start, -normal).start
                for count in range(60):
                    is_near = flat(state.position - spot).length < back / 2 + BODY
                    state = self._step(state, -normal * (back > 0.5), jump=is_near and count > 1)
                    if not state.is_on_foot:
                        break
                self._see_out(state, f"from '{source.name}', with Jump at {target.name}", True)
        self._go_on()
        if source is not self.level.floor:
            super()._try_the_obvious(crossing)
        return None

    def _is_free(self, spot):
        return all(top.distance(spot) > BODY or top.centre.z <= spot.z for top in self.level.tops)

    def _spot(self, source, lip, yaw, length):
        spot = super()._spot(source, lip, yaw, length)
        return spot if spot is None or self._is_free(Vector(spot)) else self.rests[source.name][:]

    def _climb(self, state, how):
        self.waiting.append((state, how))
        self._go_on()

    def _go_on(self):
        while self.waiting:
            state, how = self.waiting.pop(0)
            if (node := state.mode.node()) is None:
                self._see_out(self._advance(state, Inputs()), how, False)
            elif node.rail:
                self._ride(state, node.rail, how)
            elif node.point not in self.hung_from:
                self.hung_from.add(node.point)
                for _ in range(30):  # a direction counts only a moment after a grab
                    state = self._advance(state, Inputs())
                for inputs in (*CLIMBING, *(Inputs(move=s, jump=True) for s in STICKS if all(s))):
                    self._press(state, inputs, f"{how}; then from '{node.name}'")

    # On a rail

    def _ride(self, state, rail, how):
        swings = rail.kind in ("BAR", "ROPE")
        pace = (spot_name(rail, self._along(state)), round(state.velocity.length))
        if (swings or rail.kind == "ZIP_LINE") and pace not in self.swung:
            self.swung.add(pace)
            steps = FIRST_SWING if swings else LONGEST_RIDE
            self._let_go_in_time(state, lambda _: Inputs(), steps, f"{how}; then on '{rail.name}'")
        if pace[0] in self.ways or rail.kind == "ZIP_LINE":
            return
        for sign in (1, -1):
            moving, last, waited = state, self._along(state), 0
            for _ in range(LONGEST_RIDE):
                if (name := spot_name(rail, self._along(moving))) not in self.ways:
                    self.ways[name] = how
                    self._leave(moving, rail, f"{how}; then from {name}")
                going = self._stick(moving, flat(rail.tangent(last)) * sign)
                moving = self._advance(moving, going if rail.kind == "BAR" else Inputs((0, sign)))
                if not self._is_on(moving, rail):
                    self._see_out(moving, f"{how}; then off the end of '{rail.name}'", True)
                    break
                waited, last = (waited + 1) * (self._along(moving) == last), self._along(moving)
                if waited > (MOST_STEPS if swings else 2) and moving.velocity.length < 0.5:
                    self._leave(moving, rail, f"{how}; then from the end of '{rail.name}'")
                    break

    def _leave(self, state, rail, how):
        if rail.kind.is_braced:
            ways = [Inputs(move=stick, jump=True) for stick in STICKS]
            for inputs in (*ways, Inputs(dodge=True), Inputs(drop=True)):
                self._press(state, inputs, how)
            return
        self._press(state, Inputs(drop=True), how)
        for way in self._ways_to_swing(state, rail):
            self._press(state, self._stick(state, way, jump=True), how, way)
            self._let_go_in_time(
                state,
                lambda now, way=way: self._stick(
                    now, way * math.copysign(1.0, now.velocity.dot(way)), shift=True
                ),
                PUMPING,
                f"{how}, pumping",
            )

    def _ways_to_swing(self, state, rail):
        """Across a bar. On a rope, at each thing that it has yet to get to."""
        if rail.kind == "BAR":
            across = right_of(flat(rail.tangent(0.0)).normalized())
            return [way for way in (across, -across) if self._is_ahead(state.position, way)]
        return [flat(aim - state.position).normalized() for aim in self._aims(state.position, rail)]

    def _is_ahead(self, position, way):
        return any((aim - position).dot(way) > 0.0 for aim in self._aims(position, None))

    def _aims(self, position, left):
        aims = [top.nearest(position, BODY) for top in self._tops_left()]
        for rail, spots in self.spots.items():
            if rail != left and self.ways.keys().isdisjoint(spots):
                aims.append(rail.at(rail.nearest(position)))
        return [aim for aim in aims if BODY < flat(aim - position).length < FARTHEST_LEAP * 1.5]

    def _tops_left(self):
        return [top for top in self.level.tops if top.name not in self.ways]

    def _let_go_in_time(self, state, inputs_for, steps, how):
        """It drops at each moment from which the fall looks like getting somewhere new."""
        rail, tried = state.mode.node().rail, set()
        for count in range(steps):
            if rail.kind == "ZIP_LINE":
                self.ways.setdefault(spot_name(rail, self._along(state)), how)
            key = (*(round(v * 5) for v in state.position), *(round(v * 2) for v in state.velocity))
            if not count % LET_GO_EVERY and key not in tried and self._gets_somewhere(state, rail):
                tried.add(key)
                self._press(state, Inputs(drop=True), f"{how}, after {count} steps")
            state = self._advance(state, inputs_for(state))
            if not self._is_on(state, rail):
                self._see_out(state, f"{how} to its end", True)
                self._see_out(state, f"{how} to its end", False)
                return

    def _gets_somewhere(self, state, left):
        tops, gravity = self._tops_left(), self.settings.gravity
        holds = [
            spot
            for rail, spots in self.spots.items()
            if rail != left and self.ways.keys().isdisjoint(spots)
            for spot in list(spots.values())[::2]
        ]
        for seconds in (count * 4 * STEP for count in range(1, 24)):
            feet = state.position + state.velocity * seconds - UP * (gravity * seconds**2 / 2)
            if any(top.distance(feet) < 2 * BODY and feet.z > top.centre.z - 1.5 for top in tops):
                return True
            if any((feet + UP * HANDS_UP - hold).length < NEAR_A_HOLD for hold in holds):
                return True
        return False

    def _press(self, state, inputs, how, way=None):
        """The stick stays along `way` until the hands have let go."""
        before = state.mode.node()
        if state.held.jump:
            state = self._advance(state, Inputs())
        state = self._advance(state, inputs)
        is_kept = way is not None or inputs.drop
        for _ in range(MOST_STEPS * 2 if is_kept and before.rail else 0):
            has_turned = not state.is_settled and state.name != "AIR" and way is not None
            if not (self._is_on(state, before.rail) or has_turned):
                break
            state = self._advance(state, self._stick(state, way or ZERO, shift=True))
        if not (before.rail and self._is_on(state, before.rail)):
            pressed = [name for name in ("jump", "dodge", "drop") if getattr(inputs, name)]
            self._see_out(state, f"{how}, {pressed[0]} {inputs.move}", True)

    def _see_out(self, state, how, catches):
        lowest = min(top.centre.z for top in self.level.tops) - 3.0
        for _ in range(MOST_STEPS):
            if state.is_settled or "respawn" in state.events or state.position.z < lowest:
                break
            state = self._advance(state, Inputs(jump=catches and state.name == "AIR"))
        if state.is_settled and "respawn" not in state.events:
            if state.is_on_foot:
                self._settle(state, how)
            else:
                self.waiting.append((state, how))

    def _stick(self, state, way, **buttons):
        move = (Matrix.Rotation(-state.look.yaw, 3, "Z") @ way)[:2]
        return Inputs(move, **buttons)

    @staticmethod
    def _is_on(state, rail):
        node = state.mode.node()
        return node is not None and node.rail == rail

    @staticmethod
    def _along(state):
        node = state.mode.node()
        return node.rail.nearest(node.position)
