"""A grating is a floor: the character does on it what it does on a slab of the same size."""

import bpy
import numpy as np
import pytest

from parkour_addon import api
from support.blockout import actions_in, block, character, hold, turn, until
from support.scene_parts import add_object

_SIDES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
GRATINGS = [(0.03, 0.05), (0.02, 0.03)]  # the width of a bar, and of a gap


@pytest.fixture(params=GRATINGS, ids=lambda sizes: "bars {} gaps {}".format(*sizes))
def sizes(request):
    return request.param


@pytest.fixture(params=[0, 8, 45, 67, 90])
def deck(request, sizes):
    """Makes a slab or a grating 24 m square, with its top at 0 and nothing under it."""

    def add(is_grating):
        bar, gap = sizes if is_grating else (24, 1)
        points, faces = [], []
        for low in np.arange(-12, 12, bar + gap) + gap / 2:
            faces += [[len(points) + corner for corner in side] for side in _SIDES]
            points += [(x, y, z) for x in (low, low + bar) for y in (-12, 12) for z in (-0.03, 0)]
        mesh = bpy.data.meshes.new("Deck")
        mesh.from_pydata(points, [], faces)
        added = add_object("Deck", mesh)
        turn([added], request.param)
        return added

    return add


def the_same_on_both(deck, rig, play):
    """It returns the frames on the grating."""
    runs = []
    for is_grating in (False, True):
        added = deck(is_grating)
        with api.Simulation(rig) as sim:
            runs.append(play(sim))
            assert sim.notices == ()
        bpy.data.objects.remove(added)
    slab, grating = runs
    assert actions_in(grating) == actions_in(slab)
    assert [each.mode for each in grating] == [each.mode for each in slab]
    assert max((a.position - b.position).length for a, b in zip(*runs, strict=True)) < 0.01
    return grating


def test_it_is_crossed_at_full_speed(deck):
    frames = the_same_on_both(deck, character((0, -6, 0)), lambda sim: hold(sim, 2.5, move=(0, 1)))
    assert {frame.state for frame in frames} == {"GROUND"}
    assert min(frame.velocity.y for frame in frames[45:]) == pytest.approx(5, abs=0.05)


def test_a_floor_just_under_it_makes_no_bumps(deck):
    block((-9, 9), (-9, 9), (-1, -0.2))
    frames = the_same_on_both(deck, character((0, -3, 0)), lambda sim: hold(sim, 1, move=(0, 1)))
    assert max(abs(frame.position.z) for frame in frames) < 1e-3


def test_it_is_landed_and_stood_on(deck):
    frames = the_same_on_both(deck, character((0, 0, 1.5)), lambda sim: hold(sim, 1.5))
    assert (frames[-1].state, frames[-1].position.z) == ("GROUND", pytest.approx(0, abs=1e-3))


def test_a_fence_on_it_is_vaulted(deck):
    block((-3, 3), (2.5, 2.8), (0, 1))
    rig = character((0, -1, 0))

    def play(sim):
        return hold(sim, 0.5, move=(0, 1)) + hold(sim, 1.5, move=(0, 1), jump=True)

    assert actions_in(the_same_on_both(deck, rig, play)) == ["VaultOver"]


def test_it_is_jumped_down_to(deck):
    block((-2, 2), (-3, 1), (0, 2.5))

    def play(sim):
        return hold(sim, 1, move=(0, 1)) + hold(sim, 0.1, move=(0, 1), jump=True) + hold(sim, 2)

    frames = the_same_on_both(deck, character((0, 0, 2.5)), play)
    assert actions_in(frames)[0] == "JumpDown"
    assert (frames[-1].state, frames[-1].position.z) == ("GROUND", pytest.approx(0, abs=1e-3))


def test_its_rim_still_stops_a_runner(deck):
    deck(True)
    with api.Simulation(character((0, 8, 0))) as sim:
        until(sim, lambda frame: frame.position.y > 11, move=(0, 1))
        assert {frame.state for frame in hold(sim, 2.5, move=(0, 1))} == {"GROUND"}


def test_a_gap_is_leapt_onto_it(deck, request):
    rig = character((0, -17, 0))
    turn([block((-2, 2), (-20, -14), (-1, 0)), rig], request.node.callspec.params["deck"])
    deck(True)
    with api.Simulation(rig) as sim:
        frames = hold(sim, 1.5, move=(0, 1)) + hold(sim, 1.5, move=(0, 1), jump=True)
    assert actions_in(frames)[0] == "GapJump"
    assert (frames[-1].state, frames[-1].position.z) == ("GROUND", pytest.approx(0, abs=1e-3))
    assert frames[-1].position.length < 11
