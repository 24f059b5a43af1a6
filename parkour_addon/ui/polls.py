"""Reasons why a button is disabled, for its tooltip."""

from bpy.types import ID, Context, Operator


def allowed(operator: type[Operator], problem: str | None) -> bool:
    if problem:
        operator.poll_message_set(problem)
    return not problem


def mode_problem(context: Context, *modes: str) -> str | None:
    return None if context.mode in modes else "Switch to Object Mode first"


def linked_problem(data: ID) -> str | None:
    if data.library:
        return f"{data.name} is linked from another file. Make it local to change it"
    return None
