"""The limits on weight, measured on the evaluated armature of a `Recording`."""

from itertools import groupby

import numpy as np
from mathutils import Vector

# Accelerations are in m/s² at size 1, and the distance from a parabola is in metres.
WEIGHT = {"push_on_foot": 10, "push": 20, "fall": 13, "parabola": 0.03}
LIMITED_SHARE = 0.01  # of the frames
KEPT_IN_A_VAULT = 0.6  # of the speed
WINDOW = 6  # steps: accelerations are averaged over 0.1 s
TOUCHING_SKIN, TOUCHING_BONE = 0.02, 0.09
ON_A_ROPE = 0.04  # from its middle to a palm


def centre(pose):
    """`pose` holds a world matrix for each role."""

    def between(first, second, along=0.5):
        return pose[first].translation.lerp(pose[second].translation, along)

    total = between("hips", "neck" if "neck" in pose else "head") * 0.5
    total += pose["head"].translation * 0.08
    for side in ("left", "right"):
        total += between(f"{side}_upper_leg", f"{side}_lower_leg") * 0.1
        total += between(f"{side}_lower_leg", f"{side}_foot") * 0.045
        total += pose[f"{side}_foot"].translation * 0.015
        total += between(f"{side}_upper_arm", f"{side}_lower_arm") * 0.028
        total += between(f"{side}_lower_arm", f"{side}_hand", 2 / 3) * 0.022
    return total


def centres(recording):
    return np.array([centre(pose) for pose in recording.poses])


def velocities(recording):
    """Each is between a frame and the next."""
    return np.diff(centres(recording), axis=0) * 60


def accelerations(recording):
    """For each frame: the mean about it, and the frames that the mean covers."""
    speeds = velocities(recording)
    for index, change in enumerate((speeds[WINDOW:] - speeds[:-WINDOW]) * 60 / WINDOW):
        frames = recording.frames[index : index + WINDOW + 2]
        if not any("respawn" in frame.events for frame in frames):
            yield index + WINDOW // 2, change, frames


def pushes(recording, on_foot):
    for index, change, frames in accelerations(recording):
        if on_foot == all(frame.state == "GROUND" for frame in frames):
            yield float(np.hypot(*change[:2])), index, "centre"


def falls(recording):
    return ((float(-change[2]), index, "centre") for index, change, _ in accelerations(recording))


def holds_a_rope(recording, index, swing):
    """A recording has each solid where it was built, but a rope has swung away from there."""
    line, near = swing.rotation @ Vector((0, 0, -1)), ON_A_ROPE * recording.size
    hands = (recording.pad(index, hand) - swing.anchor for hand in ("left_hand", "right_hand"))
    return any(hand.cross(line).length < near for hand in hands)


def touches(recording, index):
    near = (TOUCHING_SKIN if recording.skin else TOUCHING_BONE) * recording.size
    frame = recording.frames[index]
    if any(holds_a_rope(recording, index, swing) for swing in frame.swings):
        return True
    if frame.contacts or recording.depths[index][0] > -near or "respawn" in frame.events:
        return True
    return recording.sole_gap(index) < TOUCHING_SKIN * recording.size


def flights(recording):
    """The indices of each run of frames in which nothing touches the level."""
    runs = groupby(range(len(recording.frames)), lambda index: touches(recording, index))
    return [list(run) for touching, run in runs if not touching]


def parabolas(recording):
    """How far each flight strays from the free fall that fits it best."""
    path, gravity = centres(recording), recording.rig.parkour.gravity * recording.size
    for flight in (each for each in flights(recording) if len(each) > 2):
        times = np.arange(len(flight)) / 60
        level = path[flight] + np.outer(times**2 * gravity / 2, (0, 0, 1))
        slope, start = np.polyfit(times, level, 1)
        misses = np.linalg.norm(level - start - np.outer(times, slope), axis=1)
        yield float(misses.max()), flight[misses.argmax()], f"{len(flight)} frames of flight"


def limited_share(recordings):
    """Of the frames, on which the joint speed limiter altered the pose."""
    flags = [bool(joints) for recording in recordings for joints in recording.limited]
    return sum(flags) / len(flags)
