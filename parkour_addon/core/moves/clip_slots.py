"""Every clip slot, and the one that each trigger plays."""

from ..rigging.slots import ClipSlot
from ..sim.actions import Finish, Trigger
from .air import slots as air
from .dodge import slots as dodge
from .ground import slots as ground
from .hang import slots as hang
from .obstacle import slots as obstacle

CLIP_SLOTS = (*ground.SLOTS, *air.SLOTS, *obstacle.SLOTS, *dodge.SLOTS, *hang.SLOTS)
_BORROWED = {Trigger.GAP: air.DROP, Trigger.CATCH: hang.CATCH, Trigger.HARD_LANDING: dodge.ROLL}


def slot_for(trigger: Trigger, finish: Finish, height: float) -> ClipSlot:
    """What an action wants of its clip. `height` is the middle of its band, at size 1."""
    if trigger is Trigger.OBSTACLE:
        return obstacle.VAULT if finish is Finish.BEYOND else obstacle.slot_onto(height)
    return _BORROWED.get(trigger) or next(slot for slot in CLIP_SLOTS if slot.id == trigger.name)
