"""The moves that a clip can be offered for, and the words that name them."""

import re
from enum import Enum

from ..sim.actions import Finish, Trigger


class Move(Enum):
    """The climbing moves have the names of their triggers, and the rest those of their gaits."""

    NONE = "Not offered for any move"
    IDLE = "Standing still"
    WALK = "A walk cycle, in place or travelling"
    RUN = "A run cycle, in place or travelling"
    FALL = "The loop that plays in the air"
    LAND = "Landing from a fall"
    HANG_BRACED = "Hanging still, with the feet on the wall"
    HANG_FREE = "Hanging still, with the feet free"
    VAULT = "Crossing an obstacle on one hand"
    STEP_UP = "Stepping onto a low obstacle"
    JUMP_UP = "Jumping onto a waist-high obstacle"
    CLIMB_UP = "Climbing a wall from the ground"
    STAND_UP = "Rising from a crouch; it follows a climb that ends in one"
    DROP = "Jumping down from an edge"
    GRAB = "Jumping from the ground to a hang"
    DROP_TO_HANG = "Lowering from the top to a hang"
    HOP_UP = "Hopping up from one hang to the next"
    HOP_DOWN = "Hopping down from one hang to the next"
    HOP_LEFT = "Hopping left; mirrored, it also hops right"
    HOP_RIGHT = "Hopping right; mirrored, it also hops left"
    SHIMMY_LEFT = "Shimmying left; mirrored, it also goes right"
    SHIMMY_RIGHT = "Shimmying right; mirrored, it also goes left"
    MOUNT = "Climbing from a hang onto the top"
    LEAVE_HANG = "Pushing off from a hang"
    JUMP = "Taking off on open ground"
    ROLL = "A forward roll, as a dodge and after a hard landing"
    BACKSTEP = "Dodging backwards"

    @property
    def opposite(self) -> "Move":
        """What the mirrored clip does."""
        stem, _, side = self.name.rpartition("_")
        other = {"LEFT": "RIGHT", "RIGHT": "LEFT"}.get(side)
        return Move[f"{stem}_{other}"] if other else self


GAITS = (Move.IDLE, Move.WALK, Move.RUN, Move.FALL, Move.LAND, Move.HANG_BRACED, Move.HANG_FREE)
ONTO = (Move.STEP_UP, Move.JUMP_UP, Move.CLIMB_UP)
BETWEEN_HANGS = tuple(move for move in Move if move.name.startswith(("HOP", "SHIMMY")))
ON_A_WALL = (Move.GRAB, Move.DROP_TO_HANG, *BETWEEN_HANGS, Move.MOUNT, Move.LEAVE_HANG)
CARRIED = (Move.JUMP, Move.ROLL, Move.BACKSTEP)  # the capsule supplies their travel
_HIGHEST_STEP, _HIGHEST_JUMP = 0.8, 1.5

# The first entry with a phrase whose words are all in the name wins.
_PHRASES = {
    Move.SHIMMY_LEFT: ("shimmy left",),
    Move.SHIMMY_RIGHT: ("shimmy",),
    Move.HOP_UP: ("hop up",),
    Move.HOP_DOWN: ("hop down",),
    Move.HOP_LEFT: ("hop left",),
    Move.HOP_RIGHT: ("hop right",),
    Move.DROP_TO_HANG: ("drop hang", "lower hang"),
    Move.MOUNT: ("hang climb", "pull up", "mount"),
    Move.LEAVE_HANG: ("jump from wall", "jump from hang", "push off"),
    Move.GRAB: ("to hang", "grab"),
    Move.HANG_FREE: ("free hang",),
    Move.HANG_BRACED: ("hang", "ledge idle"),
    Move.VAULT: ("vault",),
    Move.STEP_UP: ("step up",),
    Move.JUMP_UP: ("jump up",),
    Move.CLIMB_UP: ("climb", "mantle"),
    Move.DROP: ("jump down",),
    Move.STAND_UP: ("crouch stand", "stand up"),
    Move.ROLL: ("roll",),
    Move.BACKSTEP: ("backstep", "back step", "dodge back", "dodge backward"),
    Move.LAND: ("land",),
    Move.FALL: ("fall", "jump loop", "jump idle", "air"),
    Move.JUMP: ("jump",),
    Move.RUN: ("run", "sprint", "jog"),
    Move.WALK: ("walk",),
    Move.IDLE: ("idle",),
}
_ENDINGS = r"(?:\w?ing|\w?ed|s)?"
_FILLERS = frozenset(("loop", "cycle", "start", "forward", "fwd", "anim", "rm", "in", "place"))
_BORROWED = {Trigger.GAP: Move.DROP, Trigger.CATCH: Move.GRAB, Trigger.HARD_LANDING: Move.ROLL}


def words_of(name: str) -> list[str]:
    """Mixamo puts the character's name before an @, and Blender a number after a dot."""
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name.rpartition("@")[2])
    return " ".join(words).lower().replace("freehang", "free hang").split()


def plainness(name: str) -> int:
    """Higher for "Idle_Loop" than for "Sword_Idle"."""
    return -sum(word not in _FILLERS for word in words_of(name))


def named_move(name: str) -> Move:
    words = words_of(name)

    def says(phrase: str) -> bool:
        return all(any(re.fullmatch(p + _ENDINGS, word) for word in words) for p in phrase.split())

    return next((move for move, phrases in _PHRASES.items() if any(map(says, phrases))), Move.NONE)


def move_onto(height: float) -> Move:
    """For a character of size 1."""
    if height <= _HIGHEST_STEP:
        return Move.STEP_UP
    return Move.JUMP_UP if height <= _HIGHEST_JUMP else Move.CLIMB_UP


def move_for(trigger: Trigger, finish: Finish = Finish.ON_TOP, height: float = 0.0) -> Move:
    """What an action wants of its clip."""
    if trigger is Trigger.OBSTACLE:
        return Move.VAULT if finish is Finish.BEYOND else move_onto(height)
    return _BORROWED.get(trigger) or Move.__members__.get(trigger.name, Move.NONE)
