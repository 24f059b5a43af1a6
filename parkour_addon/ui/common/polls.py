"""Reasons why a button is disabled, for its tooltip."""

from bpy.types import Context, Operator


def allowed(operator: type[Operator], problem: str | None) -> bool:
    if problem:
        operator.poll_message_set(problem)
    return not problem


def mode_problem(context: Context, *modes: str) -> str | None:
    return None if context.mode in modes else "Switch to Object Mode first"
