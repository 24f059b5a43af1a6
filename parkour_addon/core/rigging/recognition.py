"""What the body does in a clip, in the terms by which a clip slot recognises its own."""

from ..animation.clip import Plant, Surface
from ..animation.humanoid import FEET, HIPS
from ..animation.plants import is_hanging
from ..animation.track import Track
from ..geometry import flat

# Lengths are in metres and speeds in m/s, for a character of size 1.
SWAY = 0.15  # a body that moves less than this has stayed where it was
WIDEST_BOB = 0.25  # of the hips, up and down, in any walk or run
_OFF_THE_GROUND = SWAY * 0.7  # soles this high are in the air, and not merely on tiptoe
_LOWEST_STEP = 0.22  # a smaller change of floor is noise in the capture
_HIPS_FOLLOW = 0.4  # the least share of a change of floor that the hips make too
_CROUCH = 0.75  # the hips' height, as a share of that when standing
_LOWEST_SQUAT, _HIGHEST_BOUND = 0.6, 1.1  # the same share, in any start, stop or turn
_LOOP_GAP = 0.35  # radians: the most that a joint differs between the ends of a loop
_OPENING_SECONDS = 0.3  # a runner touches the floor within this time


class ClipFeatures:
    """Measured once for all slots. Lengths and speeds are for a character of size 1."""

    def __init__(self, track: Track) -> None:
        size = track.skeleton.size
        self.track = track
        self.travel = travel = (track.hips[-1] - track.hips[0]) / size
        self.goes_forward = travel.y > max(SWAY * 3, abs(travel.x) * 2)
        self.steps = [plant for plant in track.clip.plants if plant.limb.is_leg]
        self.starts_hanging = is_hanging(track, 0)
        self.ends_hanging = is_hanging(track, track.last)
        hangs = self.starts_hanging or self.ends_hanging

        starts_high = track.lowest[0] > track.final_floor + _OFF_THE_GROUND * size
        # It begins above the ground that it ends on, and comes straight down.
        self.comes_down = not hangs and bool(self.steps) and not self.goes_forward and starts_high
        on_foot = not hangs and not self.comes_down

        # A foot that is tucked up in a jump looks planted too, so the hips must follow it.
        rise = (track.final_floor - first_floor(track)) / size
        changes_floor = abs(rise) > _LOWEST_STEP and travel.z / rise > _HIPS_FOLLOW
        steps_across = on_foot and bool(self.steps) and travel.y > SWAY * 2
        self.rise = rise if steps_across and changes_floor else 0.0  # negative for a drop
        self.is_level = on_foot and not self.rise  # it ends on the floor that it began on

        heights = [hips.z / size for hips in track.hips]
        self._is_steady = self.is_level and max(heights) - min(heights) <= WIDEST_BOB

    @property
    def stays_crouched(self) -> bool:
        """Measured from the floor, since a runner draws both feet up."""
        highest = max(hips.z for hips in self.track.hips) - min(self.track.lowest)
        return highest < self.track.skeleton.offsets[HIPS].z * _CROUCH

    @property
    def is_upright(self) -> bool:
        """On level ground, and on its feet throughout: it neither jumps, rolls nor slides."""
        standing = self.track.skeleton.offsets[HIPS].z
        floor, hips = min(self.track.lowest), self.track.hips
        is_tall = all(_LOWEST_SQUAT < (each.z - floor) / standing < _HIGHEST_BOUND for each in hips)
        return self.is_level and is_tall and bool(self.steps) and not self.stays_crouched

    @property
    def stays_in_the_air(self) -> bool:
        return min(self.track.lowest) > _OFF_THE_GROUND * self.track.skeleton.size

    @property
    def gait_speed(self) -> float:
        """The speed of a steady advance on both feet, and 0 for any other motion."""
        uses_both_feet = {step.limb for step in self.steps} == set(FEET)
        if self._is_steady and self.goes_forward and uses_both_feet:
            return self.travel.y / self.track.clip.duration
        return 0.0

    @property
    def loops_in_place(self) -> bool:
        if not self._is_steady or flat(self.travel).length > SWAY:
            return False
        poses = self.track.clip.poses
        pairs = zip(poses[0].rotations, poses[-1].rotations, strict=True)
        # Quaternions a small angle apart have a dot product of 1 - angle² / 8.
        return all(abs(first.dot(last)) > 1.0 - _LOOP_GAP**2 / 8 for first, last in pairs)


def is_crouched(track: Track, sample: int) -> bool:
    standing = track.skeleton.offsets[HIPS].z
    return track.hips[sample].z - track.lowest[sample] < standing * _CROUCH


def plants_on(track: Track, surface: Surface, is_leg: bool) -> list[Plant]:
    plants = (p for p in track.clip.plants if p.surface is surface and p.limb.is_leg == is_leg)
    return sorted(plants, key=lambda plant: plant.start)


def first_floor(track: Track) -> float:
    """The height of the ground on which the clip begins."""
    return min(track.lowest[: track.index(_OPENING_SECONDS) + 1])
