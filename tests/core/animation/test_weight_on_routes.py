"""The limits on weight over whole routes. `tests/route_weight_report.py` prints each breach."""

import pytest
from test_weight import EXEMPT

from support import routed_runs
from support.weight import LIMITED_SHARE, WEIGHT, limited_share

pytestmark = pytest.mark.slow
MODELS = ["mannequin", *(pytest.param(m, marks=pytest.mark.data) for m in ("mixamo", "unreal"))]
# Between them they turn corners, climb, grab, mount, jump down and roll.
DISTRICT_ROUTES = ("to balcony", "to ridge", "from ridge", "to walled garden")


def broken_limits(recordings, model):
    slack = 1 if model == "mannequin" else 2
    broken = [
        (name, limit, motion, *worst)
        for name, recording in recordings.items()
        for (limit, motion), worst in recording.broken_by_motion(WEIGHT, slack).items()
        if limit not in EXEMPT.get(motion.split()[-1], ())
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
    recordings = dict(routed_runs.over_the_district(rig, test_data, DISTRICT_ROUTES.__contains__))
    assert len(recordings) == len(DISTRICT_ROUTES)
    broken = broken_limits(recordings, model)
    assert not broken, f"{broken}"
