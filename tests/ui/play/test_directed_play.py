"""Play in a shot: the spare buttons, other characters' runs, and taking over from a take."""

import bpy
import pytest
from mathutils import Vector

from parkour_addon import api
from parkour_addon.scene.routes.saved import add_route
from parkour_addon.scene.takes.openings import opening_of
from parkour_addon.scene.takes.store import active_take, read_take
from support import shots
from support.play_state import scene_state
from support.player import add_box


def height_of(rig, bone):
    bpy.context.view_layer.update()
    return shots.head_of(rig, bone).z


@pytest.mark.parametrize("runs", [False, True])
def test_a_spare_button_plays_its_clip_once(play, rig, runs):
    rig.animation_data_clear()
    rig.parkour_clips.second_clip = shots.wave(rig)
    player = play()
    assert ("2", "Wave") in player.session.hints().status_bar()
    if runs:
        player.session.press("W")
    player.tap("ONE")
    player.wait(0.75)
    assert height_of(rig, "right_hand") < 1.5
    player.session.press("TWO")
    player.wait(0.75)
    assert height_of(rig, "right_hand") > 1.7
    assert player.frame.velocity.length == pytest.approx(5 * runs, abs=0.05)
    player.wait(1.5)
    assert height_of(rig, "right_hand") < 1.5


def test_a_clip_for_another_rig_is_a_notice_and_play_goes_on(play, rig):
    rig.parkour_clips.first_clip = action = shots.wave(api.add_character((5, 0, 0)), name="Other")
    for curve in shots.curves_of(action):
        curve.data_path = curve.data_path.replace("_upper_", "_tentacle_")
    player = play()
    player.tap("ONE")
    player.run()
    assert "First Clip does nothing" in player.session.new_notices()[0]
    assert player.frame.position.y > 4


def test_another_characters_bake_plays_along_and_the_frame_comes_back(play, rig, space):
    other = api.add_character((3, 0, 0))
    take = api.find_route(other, (3, 20, 0))
    api.bake(other, take)
    bpy.context.scene.frame_set(7)
    before = scene_state(space)
    player = play()
    player.run(2)
    assert (other.matrix_world.translation - take.frame_at(2).position).length < 0.15
    player.session.close()
    assert (bpy.context.scene.frame_current, scene_state(space)) == (7, before)


@pytest.fixture
def routed(rig):
    add_box((-30, 8, 0), (30, 8.1, 1))
    route = add_route(bpy.context.scene, (0, 20, 0), start=(0, 0, 0), character=rig)
    route.use_start_frame, route.start_frame = True, 50
    bpy.context.view_layer.objects.active = rig
    bpy.ops.parkour.solve_route()
    return read_take(active_take(rig))


@pytest.mark.parametrize("where", ["running", "in the vault"])
def test_taking_over_keeps_the_opening_and_records_the_rest(play, rig, routed, where):
    seconds = 1.0 if where == "running" else routed.moves()[0][0] + 0.3
    steps = round(seconds * 60)
    player = play(opening_of(rig, seconds))
    player.wait(1)
    assert player.frame == routed.frames[steps]
    player.session.press("D")
    player.wait(2)
    action = player.session.bake()

    assert [take.name for take in rig.parkour_takes.takes] == ["Route", "Route 2"]
    take = read_take(active_take(rig))
    assert take.frames[: steps + 1] == routed.frames[: steps + 1]
    assert take.frames[-1].position.x > 3
    assert action.frame_range[0] == 50
    with api.Simulation(rig, start=(Vector(), (0, 1))) as sim:
        assert [sim.step(*inputs) for inputs in take.inputs][-1] == take.frames[-1]


def test_a_take_that_no_longer_runs_cannot_be_taken_over_past_that(play, rig, routed, space):
    add_box((-30, 4, 0), (30, 5, 9))
    before = scene_state(space)
    with pytest.raises(api.ParkourError, match=r"no longer runs as it was recorded, from 1\.\d s"):
        play(opening_of(rig, 3))
    assert scene_state(space) == before
    assert play(opening_of(rig, 0.5)).frame.position.y > 0.5
