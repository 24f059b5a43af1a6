"""The moves that ship with the add-on."""

from dataclasses import replace
from functools import cache

from ..errors import ParkourError
from ..geometry import FORWARD
from ..preset_files import preset_names, read_preset
from .body_fitting import fitted_to_body, needs_fitting
from .clip import Clip, Surface, joined
from .key_poses import compile_key_poses
from .retarget import retarget
from .skeleton import REFERENCE, Skeleton
from .track import Track

_PALM_PAST_FACE = 0.03  # metres, from an obstacle's face to the first palm on its top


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


def from_the_reference(clip: Clip, skeleton: Skeleton) -> Clip:
    """Any clip of the reference figure, as this body plays it.

    The fit expects an obstacle's face at the origin, as built-in clips have it.
    """
    track = Track(clip, REFERENCE)
    hands = (p for p in clip.plants if p.surface is Surface.TOP and not p.limb.is_leg)
    face = FORWARD * min((track.arrival(hand).y - _PALM_PAST_FACE for hand in hands), default=0.0)
    fitted = on_skeleton(clip.with_poses(lambda p, _: p._replace(hips=p.hips - face)), skeleton)
    return fitted.with_poses(lambda p, _: p._replace(hips=p.hips + face * skeleton.size))


def on_skeleton(clip: Clip, skeleton: Skeleton) -> Clip:
    """A built-in clip, as this body plays it."""
    own = retarget(clip, REFERENCE, skeleton)
    return fitted_to_body(own, clip, skeleton) if needs_fitting(skeleton) else own
