"""The limits on weight over whole routes. `tests/route_weight_report.py` prints each breach."""

import pytest
from test_weight import EXEMPT

from support import routed_runs
from support.weight import LIMITED_SHARE, WEIGHT, limited_share

pytestmark = pytest.mark.slow
MODELS = ["mannequin", *(pytest.param(m, marks=pytest.mark.data) for m in ("mixamo", "unreal"))]
# The mannequin takes all 21 routes of the district. To save time the other rigs take these, which
# between them turn corners, climb, grab, mount, jump down, roll, slide, hop and swing.
ON_OTHER_RIGS = (
    *(
        f"{way} {place}"
        for way in ("to", "from")
        for place in (
            "balcony",
            "ridge",
            "walled garden",
            "far side of the posts",
            "shed with a low door",
        )
    ),
    "from roof with a high parapet",
    "from island past the bars",
)
# Misses on the mannequin, by route, limit and motion. A ceiling keeps each from growing.
_OFF_THE_TOWER = {
    # It stops on the chimney, which is a post, and so too small to stop on at a walker's rate.
    ("push_on_foot", "GROUND"): 15,
    # It lands astride the ridge, so the knees begin to give two frames before a sole is down.
    ("parabola", "GROUND"): 0.035,
}
MISSED = {
    "from tower": _OFF_THE_TOWER,
    "from ledge along the tower": _OFF_THE_TOWER,
    # To step off a beam sideways it first stops dead from half a walk, and the gait adds its own.
    "to roof with a low parapet": {("push_on_foot", "Balance"): 10.5},
}


def move_of(recording, motion, index):
    """The catch that ends a Leap is part of that move, as it is in the Leap's own scene."""
    actions = (frame.action for frame in reversed(recording.frames[:index]))
    before = next((each for each in actions if each and each != motion), None)
    return before if (before, motion) == ("Leap", "AirCatch") else motion.split()[-1]


def broken_limits(recordings, model):
    slack, missed = (1, MISSED) if model == "mannequin" else (2, {})
    broken = [
        (name, limit, motion, *worst)
        for name, recording in recordings.items()
        for (limit, motion), worst in recording.broken_by_motion(WEIGHT, slack).items()
        if limit not in EXEMPT.get(move_of(recording, motion, worst[1]), ())
        and worst[0] > missed.get(name, {}).get((limit, motion), 0)
    ]
    share = limited_share(recordings.values())
    return broken + [("limited", round(share, 3))] * (share > LIMITED_SHARE)


@pytest.mark.parametrize("model", MODELS)
def test_over_the_demo_course(request, model):
    data = None if model == "mannequin" else request.getfixturevalue("test_data")
    recording = routed_runs.over_a_course(routed_runs.runner(data, model))
    broken = broken_limits({"demo": recording}, model)
    assert not broken, f"{broken}"


@pytest.mark.data
@pytest.mark.parametrize("model", MODELS)
def test_over_the_district(test_data, model):
    rig = routed_runs.runner(test_data, model)
    is_own = model == "mannequin"
    routes = routed_runs.over_the_district(rig, test_data, lambda n: is_own or n in ON_OTHER_RIGS)
    recordings = dict(routes)
    assert len(recordings) == (21 if is_own else len(ON_OTHER_RIGS))
    broken = broken_limits(recordings, model)
    assert not broken, f"{broken}"
