"""Says which move a clip is: by what the body does, and by its name where that leaves doubt."""

from ..animation.clip import Plant, Surface
from ..animation.humanoid import FEET, HANDS, HIPS
from ..animation.plants import grip_of, is_braced, is_hanging
from ..animation.track import Track
from ..geometry import flat
from .slots import CARRIED, ONTO, Move, move_onto, named_move

# Lengths and speeds for a character of size 1.
_NOWHERE = 0.15
_LOWEST_STEP = 0.22
_LOWEST_VAULT = 0.4
_SLOWEST_WALK, _FASTEST_WALK = 0.6, 2.3
_WIDEST_BOB = 0.25
_CROUCH = 0.75  # the hips' height, as a share of that when standing
_LOOP_GAP = 0.35  # radians
# Where the motion is one of a group, the name may choose another of it.
_ALIKE = ({Move.WALK, Move.RUN}, {Move.IDLE, Move.FALL}, set(ONTO), {Move.HANG_FREE, Move.FALL})
# Aiming a gun looks like standing still, or like hanging, and leaving a chair like standing up.
_NEED_A_NAME = (Move.IDLE, Move.HANG_FREE, Move.STAND_UP)


def recognise(name: str, track: Track) -> Move:
    """The track's clip has its travel and its plants."""
    seen, named = _seen_move(track), named_move(name)
    if named in CARRIED and seen in (Move.NONE, Move.WALK, Move.RUN, Move.LAND, *_NEED_A_NAME):
        return named
    if seen is Move.NONE and named in (Move.VAULT, *ONTO, Move.LAND, Move.FALL):
        return named
    if seen is Move.NONE and named in (Move.WALK, Move.RUN) and _goes_forward(track):
        return Move.NONE if _stays_crouched(track) else named  # a cartoon's bounds
    if seen in _NEED_A_NAME and named is Move.NONE:
        return Move.NONE
    return named if any({seen, named} <= group for group in _ALIKE) else seen


def ends_crouched(track: Track) -> bool:
    return _is_crouched(track, track.last)


def plants_on(track: Track, surface: Surface, is_leg: bool) -> list[Plant]:
    plants = (p for p in track.clip.plants if p.surface is surface and p.limb.is_leg == is_leg)
    return sorted(plants, key=lambda plant: plant.start)


def first_floor(track: Track) -> float:
    return min(track.lowest[: track.index(0.3) + 1])


def _is_crouched(track: Track, sample: int) -> bool:
    standing = track.skeleton.offsets[HIPS].z
    return track.hips[sample].z - track.lowest[sample] < standing * _CROUCH


def _stays_crouched(track: Track) -> bool:
    """Measured from the floor, since a runner draws both feet up."""
    highest = max(hips.z for hips in track.hips) - min(track.lowest)
    return highest < track.skeleton.offsets[HIPS].z * _CROUCH


def _seen_move(track: Track) -> Move:
    size = track.skeleton.size
    starts, ends = is_hanging(track, 0), is_hanging(track, track.last)
    if starts and ends:
        return _along_the_wall(track)
    if starts:
        on_top = track.lowest[-1] > grip_of(track, 0).z - 0.3 * size
        return Move.MOUNT if on_top else Move.LEAVE_HANG
    if ends:
        return Move.GRAB if grip_of(track, track.last).z > track.hips[0].z else Move.DROP_TO_HANG
    return _on_the_ground(track)


def _along_the_wall(track: Track) -> Move:
    side, _, up = ((grip_of(track, track.last) - grip_of(track, 0)) / track.skeleton.size)[:]
    if max(abs(side), abs(up)) < _NOWHERE:
        return Move.HANG_BRACED if is_braced(track, 0) else Move.HANG_FREE
    if abs(up) > abs(side):
        return Move.HOP_UP if up > 0.0 else Move.HOP_DOWN
    holds = [plant for plant in track.clip.plants if plant.limb in HANDS]
    loose = sum(not any(p.start <= time <= p.end for p in holds) for time in track.times)
    move = Move.HOP_RIGHT if loose * track.times[1] > 0.1 else Move.SHIMMY_RIGHT
    return move if side > 0.0 else move.opposite


def _on_the_ground(track: Track) -> Move:
    size, clip = track.skeleton.size, track.clip
    travel = (track.hips[-1] - track.hips[0]) / size
    steps = sorted((p for p in clip.plants if p.limb.is_leg), key=lambda plant: plant.start)
    heights = [hips.z / size for hips in track.hips]
    goes_far = _goes_forward(track)
    rise = (track.final_floor - first_floor(track)) / size

    if steps and not goes_far and track.lowest[0] > track.final_floor + _NOWHERE * size * 0.7:
        return Move.LAND if steps[0].start > 0.0 else Move.NONE
    # A foot that is tucked up in a jump looks planted too, but the body has gone nowhere.
    if steps and travel.y > _NOWHERE * 2 and abs(rise) > _LOWEST_STEP and travel.z / rise > 0.4:
        return move_onto(rise) if rise > 0.0 else Move.DROP
    props = plants_on(track, Surface.TOP, is_leg=False)
    tops = (track.contacts[p.limb.name][track.index(p.start)].z for p in props)
    if goes_far and any(top > first_floor(track) + _LOWEST_VAULT * size for top in tops):
        return Move.VAULT
    if _is_crouched(track, 0) and not ends_crouched(track) and travel.z > _WIDEST_BOB:
        return Move.STAND_UP
    if max(heights) - min(heights) > _WIDEST_BOB or _stays_crouched(track):
        return Move.NONE
    if goes_far:
        if {step.limb for step in steps} != set(FEET) or travel.y / clip.duration < _SLOWEST_WALK:
            return Move.NONE
        return Move.RUN if travel.y / clip.duration > _FASTEST_WALK else Move.WALK
    if flat(travel).length > _NOWHERE or not _loops(track):
        return Move.NONE
    if min(track.lowest) > _NOWHERE * size * 0.7:
        return Move.FALL
    return Move.NONE if ends_crouched(track) else Move.IDLE


def _loops(track: Track) -> bool:
    pairs = zip(track.clip.poses[0].rotations, track.clip.poses[-1].rotations, strict=True)
    return all(abs(first.dot(last)) > 1.0 - _LOOP_GAP**2 / 8 for first, last in pairs)


def _goes_forward(track: Track) -> bool:
    travel = (track.hips[-1] - track.hips[0]) / track.skeleton.size
    return travel.y > max(_NOWHERE * 3, abs(travel.x) * 2)
