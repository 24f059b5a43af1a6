"""The moves that ship with the add-on."""

from dataclasses import replace
from functools import cache

from ..errors import ParkourError
from ..preset_files import preset_names, read_preset
from .body_fitting import fitted_to_body, needs_fitting
from .clip import Clip, joined
from .key_poses import compile_key_poses
from .retarget import retarget
from .skeleton import REFERENCE, Skeleton


@cache
def built_in_names() -> tuple[str, ...]:
    return tuple(preset_names("moves"))


@cache
def running_form(name: str) -> str:
    """The move's name, or that of its form for a runner if it has one."""
    return f"{name}_running" if f"{name}_running" in built_in_names() else name


@cache
def built_in_clip(name: str) -> Clip:
    """The move on the reference skeleton."""
    if name not in built_in_names():
        known = ", ".join(built_in_names())
        raise ParkourError(f"There is no built-in move called '{name}'. Choose one of: {known}.")
    table = read_preset("moves", name)
    if "sequence" not in table:
        return compile_key_poses(name, table)
    parts = [(built_in_clip(part["move"]), part.get("backwards")) for part in table["sequence"]]
    whole = joined([clip.reversed() if backwards else clip for clip, backwards in parts])
    return replace(whole, name=name)


def on_skeleton(clip: Clip, skeleton: Skeleton) -> Clip:
    """A built-in clip, as this body plays it."""
    own = retarget(clip, REFERENCE, skeleton)
    return fitted_to_body(own, clip, skeleton) if needs_fitting(skeleton) else own
