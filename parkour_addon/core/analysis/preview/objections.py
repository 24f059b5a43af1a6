"""Why Play would not choose an action where its preview plays it.

A preview ignores the action's conditions and the rest of the list. Here the approach is played
again with them, so that the moves themselves give the answer.
"""

from collections.abc import Sequence
from dataclasses import replace

from ...moves import ABOUT
from ...sim.actions import Action, Band
from ...sim.context import Character
from .fixtures import PreviewLevel
from .run import PreviewRun, approach, own_refusal, runner_on, started_action


def objections(
    character: Character,
    action: Action,
    listed: Sequence[Action],
    level: PreviewLevel,
    run: PreviewRun,
) -> list[str]:
    """Sentences, or none if Play would choose it. `listed` is it and its rivals, in their order."""
    found = _switched_off(character, action, level)
    winner = _winner(character, action, listed, level, run)
    if winner is action:
        return found
    refusal = _refusal(character, action, level, len(run.frames))
    if refusal:
        found.append(refusal)
    if winner:
        found.append(f"Play chooses {winner.name} {'instead' if refusal else 'first'}.")
    return found


def _switched_off(character: Character, action: Action, level: PreviewLevel) -> list[str]:
    settings = character.settings
    if character.moves[action.trigger].is_on(settings):
        return []
    return [
        f"Turn on {name.replace('_', ' ').title()}, under Character > {ABOUT[name].group}."
        for name, value in level.fixture.settings.items()
        if getattr(settings, name) != value
    ]


def _winner(
    character: Character,
    action: Action,
    listed: Sequence[Action],
    level: PreviewLevel,
    run: PreviewRun,
) -> Action | None:
    """The first action to start, unless it only leads up to this one, as a jump does to a catch."""
    runner, first = runner_on(level, character, listed), None
    for _ in approach(runner, level.fixture, len(run.frames)):
        started = started_action(runner)
        if started is action:
            return action
        if started and started.name not in run.lead_up:
            first = first or started
            if not character.moves[started.trigger].follows_others:
                break
    return first


def _refusal(character: Character, action: Action, level: PreviewLevel, steps: int) -> str | None:
    """With no rivals, the refusal is about this action, and not whichever came nearest."""
    # Of the moves that refuse, the last is heard.
    moves = character.moves.with_first(character.moves.keys() - {action.trigger})
    runner = runner_on(level, replace(character, moves=moves), [action])
    for _ in approach(runner, level.fixture, steps):
        if started_action(runner) is action:
            return None
        if refusal := own_refusal(runner, action):
            return f"{refusal}."
    heights = f": its height band is {action.height} m" * (action.height != Band())
    return f"The conditions of {action.name} do not fit{heights}."
