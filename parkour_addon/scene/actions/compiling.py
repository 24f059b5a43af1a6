"""Compiles ParkourAction data-blocks into the core's actions, and says what is wrong with them."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import bpy

from ...core.animation.body_fitting import needs_fitting
from ...core.animation.built_in import built_in_clip, on_skeleton, running_form
from ...core.animation.clip import Clip, joined
from ...core.animation.windows import MatchTarget, Window
from ...core.errors import ParkourError
from ...core.sim.actions import BANDS, Action, Mirror, Variant
from ..clips.properties import clip_properties
from ..clips.reading import ClipReader, wanted_slot
from ..data.fields import METRIC_PREFIX, version_notices
from ..data.parkour_action import ClipEntry, ParkourAction, band_of, conditions_of
from ..rig.rest_pose import RestPose


def action_problems(action: ParkourAction) -> Iterator[str]:
    """What must be put right before a character with this action can start."""
    name = action.name
    for measure in BANDS:
        low, high = band_of(action, measure)
        if not low <= high:
            yield (
                f"{name}: its {measure} runs from {low:.2f} down to {high:.2f} m, so nothing fits. "
                "Raise the maximum, or set it to 0 for no limit."
            )
    for number, clip in enumerate(action.clips, start=1):
        if not clip.trim_start < clip.trim_end:
            yield (
                f"{name}: clip {number} is trimmed from {clip.trim_start:.2f} to "
                f"{clip.trim_end:.2f}, which leaves nothing. End the trim after it starts."
            )
    for number, window in enumerate(action.windows, start=1):
        if not window.start < window.end:
            yield (
                f"{name}: window {number} runs from {window.start:.2f} to {window.end:.2f}. "
                "End it after it starts."
            )
    for label, stored in (
        ("it", action),
        *((f"clip {number}", clip) for number, clip in enumerate(action.clips, start=1)),
        *((f"window {number}", each) for number, each in enumerate(action.windows, start=1)),
    ):
        for field in unreadable_fields(stored):
            yield f"{name}: {label} has no valid {field}. Set it again."


def unreadable_fields(stored: bpy.types.bpy_struct) -> Iterator[str]:
    """The labels of numbers that are NaN, and of choices that only a newer release knows."""
    for field in stored.bl_rna.properties:
        is_stored = field.is_runtime and not field.identifier.startswith(METRIC_PREFIX)
        if is_stored and field.type in ("FLOAT", "ENUM"):
            value = getattr(stored, field.identifier)
            parts = value if getattr(field, "is_array", False) else (value,)
            if any(not part if field.type == "ENUM" else math.isnan(part) for part in parts):
                yield field.name


class ActionCompiler:
    """Compiles sound actions for one rig. A clip that is missing only adds to `notices`."""

    def __init__(
        self, rig: bpy.types.Object, rest: RestPose, size: float, frames_per_second: float
    ) -> None:
        self._size = size
        self.reader = ClipReader(rig, rest, frames_per_second)
        self.notices: list[str] = []

    def compile(self, action: ParkourAction) -> Action:
        self.notices += version_notices(action.name, action)
        for clip in filter(None, (entry.action for entry in action.clips)):
            self.notices += version_notices(clip.name, clip_properties(clip))
        try:
            variants = self.variants(action)
        except ParkourError as error:
            variants = ()
            self.notices.append(f"{action.name} cannot play. {error}")
        conditions = conditions_of(action, self._size)
        assert conditions is not None
        return Action(
            **vars(replace(conditions, has_clip=bool(variants))),
            variants=variants,
            windows=tuple(
                Window(
                    window.limb,
                    MatchTarget[window.target],
                    window.start,
                    window.end,
                    window.offset * self._size,
                    window.weights.copy(),
                )
                for window in action.windows
            ),
            turn_to_obstacle=action.turn_to_obstacle,
            mirror=Mirror[action.mirror],
            blend_time=action.blend_time,
            control_delay=action.control_delay,
        )

    def variants(self, action: ParkourAction) -> tuple[Variant, ...]:
        if not action.clips:
            raise ParkourError("It has no clip. Add one.")
        heights = sorted({entry.height for entry in action.clips if entry.height > 0.0}) or [0.0]
        return tuple(self._variant(action, height) for height in heights)

    def _variant(self, action: ParkourAction, height: float) -> Variant:
        entries = [entry for entry in action.clips if entry.height in (0, height)]
        names = [entry.built_in for entry in entries]
        first, running = entries[0], None
        if first.source == "BUILT_IN" and (name := running_form(first.built_in)) != first.built_in:
            running = self._joined(action, entries, [name, *names[1:]])
        return Variant(height * self._size, self._joined(action, entries, names), running)

    def _joined(self, action: ParkourAction, entries: list[ClipEntry], names: list[str]) -> Clip:
        cache, skeleton = self.reader.cache, self.reader.skeleton
        is_built_in = all(entry.source == "BUILT_IN" for entry in action.clips)
        # Parts that were fitted to a body one by one would not meet.
        fits_whole = is_built_in and needs_fitting(skeleton)
        built_in = built_in_clip if fits_whole else self.reader.built_in
        reader = self.reader.studying(e.action if e.source == "ACTION" else None for e in entries)
        wholes = (_whole(*each, built_in, reader) for each in zip(entries, names, strict=True))
        parts = tuple(map(self._trimmed, entries, wholes))
        if not is_built_in:
            return reader.fitted(reader.sequence(parts, wanted_slot(action)))
        whole = cache.get(joined, parts)
        return cache.get(on_skeleton, whole, skeleton) if fits_whole else whole

    def _trimmed(self, entry: ClipEntry, clip: Clip) -> Clip:
        if (entry.trim_start, entry.trim_end, entry.speed) == (0.0, 1.0, 1.0):
            return clip
        return self.reader.cache.get(
            Clip.trimmed, clip, entry.trim_start, entry.trim_end, entry.speed
        )


def _whole(
    entry: ClipEntry, name: str, built_in: Callable[[str], Clip], reader: ClipReader
) -> Clip:
    if entry.source == "BUILT_IN":
        if not name:
            raise ParkourError("One of its clips names no built-in move. Choose one.")
        return built_in(name)
    if entry.action is None:
        raise ParkourError("One of its clips has no Action. Choose one.")
    return reader.for_a_move(entry.action)
