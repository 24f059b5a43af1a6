"""Turns a take into an ordinary Action, which plays without the add-on."""

import math
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass

import bpy
import numpy as np

from ...core.errors import ParkourError
from ...core.progress import Steps, between, finished
from ...core.sim.frame import Frame, View
from ..data import curves
from ..data.access import armature_of, current_scene, frame_or_start
from ..data.channels import Channel
from ..data.curves import Keys, add_keys, changing
from ..data.fields import label_for
from ..data.guards import LAST_FRAME, is_number, whole_number
from ..data.rollback import all_or_nothing, change, new_block
from ..data.units import frames_per_second
from ..keys.gauge import Tracks, gauge_for
from ..keys.sparse import TRAVEL, Motion, body_parts, sparse_keys
from ..keys.tracks import track_steps
from ..rig.characters import take_over
from ..rig.compiling import compile_rig
from ..rig.pose_writer import BoneSolver
from ..rig.rest_pose import RestPose
from ..routes.finder import finder_for
from ..run.take import Take, require_fit, require_take
from .cameras import KINDS, add_camera, following
from .ik_bake import IkBake
from .layering import FIRST_FRAME, Layer, animation_of, assign_alone
from .plants import Plant, plants_in
from .reduction import linear_keys
from .root_motion import RootBoneSolver
from .rope_keys import key_ropes

SPARSE_TOLERANCE = 0.02  # metres at size 1
_ROUNDING = 1e-6  # frames: a take that ends on a frame gains no further one


@dataclass(frozen=True)
class BakeOptions:
    name: str = ""
    root_motion: str = "OBJECT"
    tolerance: float = 0.0
    markers: bool = True
    camera: bool | str = False
    start_frame: int | None = None
    strip: bool = False
    blend: int = 0
    sparse: bool = False
    ik: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.name, str):
            raise ParkourError(f'name is {self.name!r}. Give it as text, such as "Rooftop Run".')
        if self.root_motion not in ("OBJECT", "BONE"):
            raise ParkourError(f'root_motion is {self.root_motion!r}. Give "OBJECT" or "BONE".')
        if not (is_number(self.tolerance) and 0.0 <= self.tolerance < math.inf):
            raise ParkourError(
                f"tolerance is {self.tolerance!r}. Give a distance such as 0.005, or 0 to key "
                "every frame."
            )
        if isinstance(self.camera, str) and self.camera not in KINDS:
            kinds = ", ".join(f'"{each}"' for each in KINDS)
            raise ParkourError(f"camera is {self.camera!r}. Give False, or one of {kinds}.")
        if self.start_frame is not None:
            whole_number("start_frame", self.start_frame, LAST_FRAME)
        whole_number("blend", self.blend, LAST_FRAME)


def bake(
    rig: bpy.types.Object,
    take: Take,
    *,
    name: str = "",
    root_motion: str = "OBJECT",
    tolerance: float = 0.0,
    markers: bool = True,
    camera: bool | str = False,
    start_frame: int | None = None,
    strip: bool = False,
    blend: int = 0,
    sparse: bool = False,
    ik: bool = False,
) -> bpy.types.Action:
    """Keys a take into a new Action, and assigns it to the rig or adds it as an NLA `strip`.

    The Action that it replaces is kept in the file. `root_motion` puts the travel on the "OBJECT"
    or on the root "BONE". A `tolerance` above 0 leaves out keys, as long as no bone strays by more
    than that many Blender units. `markers` marks each move, and `camera` adds a "PLAY", "FOLLOW" or
    "SIDE" camera. Each rope that swings is keyed too, in an Action of its own.

    It begins on `start_frame`, or on the scene's Start, and leaves earlier frames as they are. Over
    `blend` frames it comes out of the rig's own animation, and goes back into any that follows.

    `sparse` gives few Bézier keys, on contacts and extremes, and a marker for each plant. Its
    `tolerance` is 2 cm times the character's size unless one is given. `ik` keys a Rigify rig's IK
    controls and poles in place of its FK limbs.
    """
    options = BakeOptions(
        name, root_motion, tolerance, markers, camera, start_frame, strip, blend, sparse, ik
    )
    return finished(baking(rig, take, options))


def baking(rig: bpy.types.Object, take: Take, options: BakeOptions) -> Steps[bpy.types.Action]:
    """An error, or closing it early, leaves the file as it was."""
    scene = current_scene()
    rest, rate = fitted_rest_pose(rig, take), frames_per_second(scene)
    numbers = _frame_numbers(scene, take, options)
    times, frames = np.array(numbers), [take.frame_at(each / rate) for each in range(len(numbers))]
    is_on_root = options.root_motion == "BONE"
    fits_in = bool(options.strip or options.blend or numbers[0] > scene.frame_start)
    ik = IkBake(rig, rest, rate, fits_in, not is_on_root) if options.ik else None
    plants = plants_in(take, rest, rate) if options.sparse or ik else []
    solver = RootBoneSolver(rig, rest, frames[0]) if is_on_root else BoneSolver(rig, rest)
    solved_at = 0.1 if options.tolerance or options.sparse or ik else 0.7
    tracks = yield from between(0.0, solved_at, track_steps(solver, frames))
    views = _views(rig, take, frames, options.camera)

    with all_or_nothing() as undo:
        change(armature_of(rig), "pose_position", "POSE", undo)
        layer = None
        if fits_in:
            layer = Layer(rig, ik.ending(tracks) if ik else tracks, numbers, undo)
            if options.blend:
                layer.blend(tracks, (frames[0], frames[-1]), rest, options.blend)
        shown = ik.shown(tracks, numbers, options.blend > 0) if ik else tracks
        motion = _motion(solver, rest, numbers, shown, plants)
        keys = yield from between(solved_at, 0.95, _keys(rig, rest, motion, options, ik, plants))
        for channel in keys.keys() & solver.constants.keys():  # only a blend moves these
            if (own := keys[channel]).slopes is None:
                kept = changing(own.values)
                keys[channel] = Keys(own.times[kept], own.values[kept])
        action: bpy.types.Action = new_block(
            bpy.data.actions, undo, options.name or f"{rig.name} Run"
        )
        action[FIRST_FRAME], holder = numbers[0], curves.new_curve_holder(action, rig)
        for channel, own in keys.items():
            add_keys(holder, channel, own)
        if options.markers:
            for time, move in take.moves():
                action.pose_markers.new(move).frame = numbers[0] + round(time * rate)
            for plant in plants if options.sparse else ():
                name = f"Plant {label_for(plant.limb)}"
                action.pose_markers.new(name).frame = numbers[plant.first]
        if views:
            add_camera(scene, f"{action.name} Camera", numbers, views, take.leg_length, undo)
        key_ropes(scene, rig, action.name, times, frames, undo)
        if layer:
            layer.put_on(action, options.strip)
        else:
            _assign(rig, action, undo)
    return action


def _motion(
    solver: BoneSolver, rest: RestPose, numbers: range, tracks: Tracks, plants: Sequence[Plant]
) -> Motion:
    roots = {channel.bone: TRAVEL for channel in solver.channels if channel.bone}
    contacts: dict[str, list[int]] = {}
    for limb, first, last in plants:
        contacts.setdefault(limb, []).extend((first, last))
    return Motion(np.array(numbers, float), tracks, roots | body_parts(rest), contacts, {})


def _keys(
    rig: bpy.types.Object,
    rest: RestPose,
    motion: Motion,
    options: BakeOptions,
    ik: IkBake | None,
    plants: Sequence[Plant],
) -> Steps[dict[Channel, Keys]]:
    tolerance, chosen = float(options.tolerance), {}
    if options.sparse and not tolerance:
        tolerance = SPARSE_TOLERANCE * rest.skeleton.size / rest.metres_per_unit
    if tolerance or ik:
        with gauge_for(rig, current_scene(), () if ik else set(rest.bones.values())) as gauge:
            reading = gauge.read(
                motion.tracks, np.arange(len(motion.times)), ik.bones if ik else ()
            )
            true = yield from between(0.0, 0.3 if tolerance else 1.0, reading)
            motion = ik.moved(gauge, motion, true, plants) if ik else motion
            if tolerance:
                choose = sparse_keys if options.sparse else linear_keys
                chosen = yield from between(
                    0.3, 1.0, choose(rig, gauge, motion, true.points, tolerance)
                )
    return {
        channel: chosen.get(channel) or Keys(motion.times[: len(track)], track)
        for channel, track in motion.tracks.items()
    }


def _frame_numbers(scene: bpy.types.Scene, take: Take, options: BakeOptions) -> range:
    first = frame_or_start(scene, options.start_frame)
    last = first + math.ceil(take.duration * frames_per_second(scene) - _ROUNDING)
    if last > LAST_FRAME:
        raise ParkourError(
            f"The bake would end on frame {last:,}, and Blender's last is {LAST_FRAME:,}. "
            "Lower the scene's Start or its frame rate."
        )
    if options.blend > last - first:
        raise ParkourError(
            f"The blend lasts {options.blend} frames, and the whole take only {last - first}. "
            "Give a shorter blend."
        )
    return range(first, last + 1)


def _views(
    rig: bpy.types.Object, take: Take, frames: list[Frame], camera: bool | str
) -> list[View]:
    if camera in ("FOLLOW", "SIDE"):
        finder, rate = finder_for(rig), frames_per_second(current_scene())
        world, scale = finder.explorer.context.world, finder.metres_per_unit
        return following(str(camera), frames, rate, take.leg_length, world, scale)
    return [frame.view for frame in frames] if camera else []


def fitted_rest_pose(rig: bpy.types.Object, take: Take) -> RestPose:
    """Reads the rig, and refuses one that cannot show the take."""
    take_over(rig)
    require_take(take)
    rest = compile_rig(rig, current_scene())
    require_fit(take, rig.name, rest.leg_length)
    return rest


def _assign(rig: bpy.types.Object, action: bpy.types.Action, undo: ExitStack) -> None:
    animation = animation_of(rig, undo)
    # Either would hide the bake.
    change(animation, "use_tweak_mode", False, undo)
    for track in animation.nla_tracks:
        change(track, "is_solo", False, undo)
    assign_alone(animation, action, undo)
