"""Temporary Blender data, which Blender 4 would free twice and so corrupt its memory."""

import sys

import pytest

from parkour_addon.scene.data.rollback import scratch_data


@pytest.mark.smoke
def test_scratch_data_is_counted_once_for_each_name_that_holds_it():
    with scratch_data() as scratch:
        plain = object()
        held = [scratch, plain] * 3  # so that a lost count frees nothing during the test
    assert sys.getrefcount(scratch) == sys.getrefcount(plain), len(held)
