"""What the body does in a clip, in the terms by which a clip slot recognises its own."""

from statistics import mean

from ..animation.clip import Plant, Surface
from ..animation.humanoid import FEET, HANDS, HIPS, UPPER_CHEST
from ..animation.plants import is_hanging
from ..animation.track import Track
from ..arrays import true_spans
from ..geometry import flat

# Lengths are in metres and speeds in m/s, for a character of size 1.
SWAY = 0.15  # a body that moves less than this has stayed where it was
WIDEST_BOB = 0.25  # of the hips, up and down, in any walk or run
_OFF_THE_GROUND = SWAY * 0.7  # soles this high are in the air, and not merely on tiptoe
_LOWEST_STEP = 0.22  # a smaller change of floor is noise in the capture
_HIPS_FOLLOW = 0.4  # the least share of a change of floor that the hips make too
_HOLDING_ON = 0.25  # from the hips up to the higher hand, throughout any move on a wall
_CROUCH = 0.75  # the hips' height, as a share of that when standing
_LOWEST_SQUAT, _HIGHEST_BOUND = 0.6, 1.1  # the same share, in any start, stop or turn
_LOOP_GAP = 0.35  # radians: the most that a joint differs between the ends of a loop
_OPENING_SECONDS = 0.3  # a runner touches the floor within this time
_UPSIDE_DOWN, _BENT_OVER = -0.2, 0.3  # the upward part of the back's direction


class ClipFeatures:
    """Measured once for all slots. Lengths and speeds are for a character of size 1."""

    def __init__(self, track: Track) -> None:
        size = track.skeleton.size
        self.track = track
        self.travel = travel = (track.hips[-1] - track.hips[0]) / size
        self.goes_forward = travel.y > max(SWAY * 3, abs(travel.x) * 2)
        self.stays_in_place = flat(travel).length < SWAY * 3
        self.steps = [plant for plant in track.clip.plants if plant.limb.is_leg]
        self.uses_hands = len(self.steps) < len(track.clip.plants)

        # Of the higher hand over the hips, at each sample.
        self.reaches = [
            max(track.contact_from_hips(hand, sample).z for hand in HANDS) / size
            for sample in range(track.last + 1)
        ]
        ends = is_hanging(track, 0), is_hanging(track, track.last)
        # Arms that go down to the sides between two hangs were only waving.
        is_waving = all(ends) and min(self.reaches) < _HOLDING_ON
        self.starts_hanging, self.ends_hanging = (end and not is_waving for end in ends)
        self.hangs = self.starts_hanging or self.ends_hanging

        starts_high = track.lowest[0] > track.final_floor + _OFF_THE_GROUND * size
        # It begins above the ground that it ends on, and comes straight down.
        self.comes_down = bool(self.steps) and starts_high and not (self.hangs or self.goes_forward)
        on_foot = not self.hangs and not self.comes_down

        # A foot that is tucked up in a jump looks planted too, so the hips must follow it.
        rise = (track.final_floor - first_floor(track)) / size
        changes_floor = abs(rise) > _LOWEST_STEP and travel.z / rise > _HIPS_FOLLOW
        steps_across = on_foot and bool(self.steps) and travel.y > SWAY * 2
        self.rise = rise if steps_across and changes_floor else 0.0  # negative for a drop
        self.is_level = on_foot and not self.rise  # it ends on the floor that it began on

        heights = [hips.z / size for hips in track.hips]
        self._is_steady = self.is_level and max(heights) - min(heights) <= WIDEST_BOB
        self.lift = max(heights) - heights[0]  # how far the hips get above where they begin
        floor, standing = min(track.lowest), track.skeleton.offsets[HIPS].z
        # Of the hips over the floor, as shares of their height when standing.
        self.statures = [(hips.z - floor) / standing for hips in track.hips]
        self.clearance = (max(track.lowest) - floor) / size  # the highest that both feet get

        joints = (figure.positions for figure in track.figures)
        self.backs = [(at[UPPER_CHEST] - at[HIPS]).normalized() for at in joints]
        self.tumbles = any(back.z < _UPSIDE_DOWN for back in self.backs)
        self.lies_down = mean(back.z for back in self.backs) < _BENT_OVER

    @property
    def stays_crouched(self) -> bool:
        """Measured from the floor, since a runner draws both feet up."""
        return max(self.statures) < _CROUCH

    @property
    def is_upright(self) -> bool:
        """On level ground, and on its feet throughout: it neither jumps, rolls nor slides."""
        is_tall = all(_LOWEST_SQUAT < each < _HIGHEST_BOUND for each in self.statures)
        return self.is_level and is_tall and bool(self.steps) and not self.stays_crouched

    @property
    def is_on_its_feet(self) -> bool:
        """It neither hangs, lies nor goes head over heels."""
        return not (self.hangs or self.tumbles or self.lies_down)

    @property
    def stays_in_the_air(self) -> bool:
        return min(self.track.lowest) > _OFF_THE_GROUND * self.track.skeleton.size

    @property
    def flights(self) -> list[float]:
        """The seconds of each time that both feet are clear of the floor."""
        track = self.track
        floor = min(track.lowest) + _OFF_THE_GROUND * track.skeleton.size
        spans = true_spans([height > floor for height in track.lowest])
        return [(after - first) * track.times[1] for first, after in spans]

    @property
    def steps_along(self) -> bool:
        """Its feet carry it forwards over level ground, though one may slide too much to count."""
        return self.is_level and self.is_on_its_feet and self.goes_forward and bool(self.steps)

    @property
    def gait_speed(self) -> float:
        """The speed of a steady advance on both feet, and 0 for any other motion."""
        uses_both_feet = {step.limb for step in self.steps} == set(FEET)
        is_gait = self._is_steady and self.steps_along and uses_both_feet
        return self.travel.y / self.track.clip.duration if is_gait else 0.0

    @property
    def loop_gap(self) -> float:
        """How far the joint that differs most is from ending as it began; 1 for a loop's limit."""
        poses = self.track.clip.poses
        pairs = zip(poses[0].rotations, poses[-1].rotations, strict=True)
        # Quaternions a small angle apart have a dot product of 1 - angle² / 8.
        least = min(1.0, *(abs(first.dot(last)) for first, last in pairs))
        return float((8.0 * (1.0 - least)) ** 0.5) / _LOOP_GAP

    @property
    def loops_in_place(self) -> bool:
        return self._is_steady and flat(self.travel).length <= SWAY and self.loop_gap < 1.0

    @property
    def stands_about(self) -> bool:
        """It stays on one spot, with its feet on the floor."""
        is_still = self._is_steady and self.stays_in_place and self.clearance < _OFF_THE_GROUND
        return is_still and self.is_on_its_feet and not self.stays_in_the_air


def is_crouched(track: Track, sample: int) -> bool:
    standing = track.skeleton.offsets[HIPS].z
    return track.hips[sample].z - track.lowest[sample] < standing * _CROUCH


def plants_on(track: Track, surface: Surface, is_leg: bool) -> list[Plant]:
    plants = (p for p in track.clip.plants if p.surface is surface and p.limb.is_leg == is_leg)
    return sorted(plants, key=lambda plant: plant.start)


def first_floor(track: Track) -> float:
    """The height of the ground on which the clip begins."""
    return min(track.lowest[: track.index(_OPENING_SECONDS) + 1])
