"""Which action an obstacle gets, and why it gets none. Its front is at y = 0."""

from itertools import product

import bpy
import pytest
from mathutils import Matrix, Vector

from parkour_addon import api
from support.attempts import attempt
from support.blockout import (
    actions_in,
    block,
    character,
    floor,
    hold,
    hold_jump,
    prism,
    run,
    turn,
    until,
)
from support.scene_parts import add_box, add_object


def obstacle(height, depth=3.0, tag=""):
    box = block((-3, 3), (0, depth), (0, height), "Obstacle")
    api.set_tag(box, tag)
    return box


def jump(rig=None, **settings):
    with api.Simulation(rig or character((0, -0.5, 0), **settings)) as sim:
        return sim.step(jump=True)


@pytest.mark.smoke
@pytest.mark.parametrize("source", ["SCENE", "CACHED"])
@pytest.mark.parametrize(
    ("height", "depth", "tag", "action"),
    [
        (0.31, 3, "", "StepUp"),
        (0.8, 3, "", "StepUp"),
        (0.81, 3, "", "JumpUp"),
        (1.5, 3, "", "JumpUp"),
        (1.51, 3, "", "ClimbUp"),
        (2.5, 0.5, "", "ClimbUp"),
        (0.5, 0.6, "", "VaultOver"),
        (1.5, 0.6, "Crate", "VaultOver"),
        (1.0, 0.61, "", "JumpUp"),
        (0.79, 0.1, "Fence", "VaultOver"),
        (0.8, 0.1, " fENCE ", "VaultFence"),
        (1.5, 0.8, "Fence", "VaultFence"),
        (1.2, 3, "Fence", "JumpUp"),
    ],
)
def test_the_first_action_that_fits_wins(height, depth, tag, action, source):
    floor()
    obstacle(height, depth, tag)
    frame = jump(ray_source=source)
    assert (frame.action, frame.refusal) == (action, None)


@pytest.mark.parametrize(
    ("height", "depth", "tag", "rule", "words"),
    [
        (2.7, 3, "", "height", "2.70 m high; ClimbUp allows 1.50 to 2.50"),
        (30, 3, "", "height", "no top in sight; ClimbUp allows 1.50 to 2.50"),
        (0.4, 0.08, "", "room_on_top", "0.08 m deep; StepUp needs 0.50 m of room on top"),
        (1, 3, "noclimb", "no_climb", "'Obstacle' has the tag NoClimb"),
        (0.3, 3, "", "no_obstacle", "No obstacle within 0.80 m"),
    ],
)
def test_a_refusal_names_its_rule_and_numbers(height, depth, tag, rule, words):
    floor()
    obstacle(height, depth, tag)
    refusal = jump().refusal
    assert refusal.rule == rule and words in refusal


@pytest.mark.parametrize("roof_starts", [-3, 0, 0.1])
def test_low_headroom_over_a_ledge_is_refused(roof_starts):
    floor()
    obstacle(1.2)
    block((-3, 3), (roof_starts, 3), (2.0, 2.2))
    assert "0.80 m of headroom" in jump().refusal


@pytest.mark.parametrize("angle", [52, 65, 80, -80])
def test_a_glancing_approach_is_refused(angle):
    floor()
    obstacle(1.2)
    assert f"{abs(angle)}°; actions allow up to 50°" in jump(character((0, -0.3, 0), angle)).refusal


def test_a_wrong_tag_and_a_missing_clip_are_named():
    floor()
    fence = obstacle(1.0, 0.1, "Hedge")
    rig = character((0, -0.5, 0))
    while len(rig.parkour.actions) > 1:
        rig.parkour.actions.remove(1)
    assert "VaultFence needs the tag Fence, and it has Hedge" in jump(rig).refusal
    api.set_tag(fence, "Fence")
    rig.parkour.actions[0].action.clips.clear()
    assert "VaultFence fits, but its clip is missing" in jump(rig).refusal


@pytest.mark.parametrize("ceiling", [3.0, 3.5])
def test_a_ceiling_is_not_taken_for_the_top(ceiling):
    floor()
    obstacle(1.2)
    block((-9, 9), (-9, 9), (ceiling, ceiling + 0.2))
    assert jump().action == "JumpUp"


@pytest.mark.parametrize("rails", [[1.0], [0.83], [0.5, 1.1], [0.35, 0.7, 1.05, 1.4]])
@pytest.mark.parametrize("approach", ["standing", "running"])
def test_a_railing_with_nothing_at_knee_height_is_vaulted(rails, approach):
    solids = [floor(), *(block((-3, 3), (0, 0.04), (top - 0.04, top)) for top in rails)]
    run = attempt(character(), solids, approach)
    hands = [t for frame in run.frames for limb, t in frame.contacts if limb.endswith("hand")]
    assert actions_in(run.frames) == ["VaultOver"] and run.frames[-1].position.y > 0.3
    assert hands and all(hand.z == pytest.approx(rails[-1], abs=1e-3) for hand in hands)


def test_a_fence_with_no_thickness_is_vaulted():
    floor()
    mesh = bpy.data.meshes.new("Sheet")
    mesh.from_pydata([(-3, 0, 0), (3, 0, 0), (3, 0, 1), (-3, 0, 1)], [], [(0, 1, 2, 3)])
    add_object("Sheet", mesh)
    assert jump().action == "VaultOver"


@pytest.mark.parametrize("segments", [1, 4])
def test_a_bevel_does_not_change_the_height(segments):
    floor()
    bevel = obstacle(2.5).modifiers.new("Bevel", "BEVEL")
    bevel.width, bevel.segments = 0.06, segments
    assert attempt(character(), []).frames[-1].position.z == pytest.approx(2.5, abs=1e-3)


def test_an_overhang_is_climbed():
    floor()
    block((-3, 3), (0, 3), (2.0, 2.2))
    assert attempt(character(), []).frames[-1].position.z == pytest.approx(2.2, abs=1e-3)


def test_no_vault_without_room_beyond():
    block((-9, 9), (-9, 0.1), (-1, 0))
    obstacle(1.0, 0.08)  # too thin to perch on
    refusal = jump().refusal
    assert refusal.action == "VaultOver" and "beyond" in refusal


def test_a_post_is_too_narrow():
    floor()
    block((-0.1, 0.1), (0, 0.2), (0, 1))
    assert "0.20 m wide" in jump().refusal


def test_a_mirrored_and_turned_box_is_the_same_with_its_scale_applied():
    floor()
    rig = character((0.8, -2.3, 0), 20)
    box = add_box("Box", (0, 0, 0.6), (3, 3, 1.2))
    box.scale, box.rotation_euler.z = (1, -1.25, 1), 0.5236
    scaled = run(rig, 1.6, move=(0, 1), jump=True)
    box.data.transform(Matrix.Diagonal((*box.scale, 1)))
    box.scale = (1, 1, 1)
    applied = run(rig, 1.6, move=(0, 1), jump=True)
    assert actions_in(scaled)[0] == "JumpUp"
    assert (
        max((a.position - b.position).length for a, b in zip(scaled, applied, strict=True)) < 1e-3
    )


@pytest.mark.parametrize("height", [0.6, 1.0, 1.8])
def test_sloping_tops(height):
    solids = [floor(), prism([(0, 0), (0, height), (3, height + 3 * 0.4663), (3, 0)])]  # 25°
    rig = character()
    landed = attempt(rig, solids, "standing")
    end = landed.frames[-1].position
    assert end.y > 0.15 and end.z == pytest.approx(height + end.y * 0.4663, abs=0.01)
    landed.check(["contact", "depth"])

    bpy.data.objects.remove(solids[1])
    prism([(0, 0), (0, height), (2, height + 2 * 1.1918), (2, 0)])  # 50°
    assert "slopes 50°" in jump(rig).refusal


@pytest.mark.parametrize("degrees", [30, 45, 60])
@pytest.mark.parametrize("side", [0, 0.1, -0.25])
@pytest.mark.parametrize("height", [0.6, 1.2, 2.0])
def test_running_at_a_corner_ends_on_top_or_is_refused(degrees, side, height):
    floor()
    turn([block((0, 2), (0, 2), (0, height))], degrees)
    with api.Simulation(character((side, -3, 0))) as sim:
        hold_jump(sim)
        last = until(sim, lambda f: f.action or f.position.y > -0.4, move=(0, 1), jump=True)[-1]
        if last.action:
            end = until(sim, lambda frame: not frame.action)[-1]
            assert (end.state, end.position.z) == ("GROUND", pytest.approx(height, abs=1e-3))
        else:
            assert last.refusal


@pytest.mark.parametrize(
    ("side", "hand"), [(-2, "right"), (-0.2, "right"), (0.2, "left"), (2.9, "left")]
)
def test_a_vault_on_the_left_half_plants_the_right_hand(side, hand):
    floor()
    obstacle(1.0, 0.1, "Fence")
    frames = attempt(character(), [], side=side).frames
    assert {limb for f in frames for limb, _ in f.contacts if "hand" in limb} == {f"{hand}_hand"}


@pytest.mark.parametrize(("early", "taken"), [(0.15, True), (0.3, False)])
def test_a_runner_s_press_waits_a_fifth_of_a_second_for_an_obstacle(early, taken):
    floor()
    obstacle(1.0)
    reach = 0.8 + 5 * 0.13
    with api.Simulation(character((0, -8, 0))) as sim:
        until(sim, lambda frame: frame.position.y > -reach - 5 * early, move=(0, 1))
        frames = [sim.step(move=(0, 1), jump=True), *hold(sim, 1, move=(0, 1))]
    assert ("jump" in frames[0].events) != taken
    assert actions_in(frames) == ["JumpUp"] * taken


def test_input_does_not_steer_an_action_and_a_delay_holds_control_back():
    floor()
    obstacle(1.0)
    rig = character((0, -0.5, 0))
    next(s.action for s in rig.parkour.actions if s.action.name == "JumpUp").control_delay = 0.5
    paths = []
    for move in ((0, 0), (1, -1)):
        with api.Simulation(rig) as sim:
            sim.step(jump=True)
            frames = until(sim, lambda frame: frame.velocity.x > 0.5 or not frame.action, move=move)
            paths.append([frame.position for frame in frames + hold(sim, 0.45, move=move)])
            assert hold(sim, 0.2, move=(1, 0))[-1].velocity.x > 4
    assert paths[0] == paths[1]


def test_targets_move_with_an_animated_obstacle():
    floor()
    wall = obstacle(2.0)
    for frame, x in ((1, 0), (49, 1.0)):
        wall.location.x = x
        wall.keyframe_insert("location", frame=frame)
    with api.Simulation(character((0, -0.5, 0))) as sim:
        until(sim, lambda f: "right_hand" in dict(f.contacts), jump=True)
        seen = []
        for _ in range(2):
            hold(sim, 0.1)
            sim.show()
            seen.append((dict(sim.frame.contacts)["right_hand"], wall.location.copy()))
    (first, start), (second, end) = seen
    assert (end - start).x > 0.03
    assert (second - first)[:] == pytest.approx((end - start)[:], abs=1e-4)


def test_the_scanner_calls_the_way_open_only_where_no_ray_could_hit_a_thin_bar():
    floor()
    block((-3, 3), (0, 0.005), (2.0, 2.005), "Bar")
    ahead, reach, span = Vector((0, 1, 0)), 2.6, (0.25, 1.8)
    with api.Simulation(character((0, -5, 0))) as sim:
        scanner = sim.runner.context.scanner
        assert scanner.is_open(Vector((0, -5, 0)), ahead, reach, *span)
        for distance, height in product(range(0, 261, 5), (0.25, 0.6, 1.0, 1.4, 1.8)):
            feet = Vector((0, -distance / 100, 2.0 - height))
            assert not scanner.is_open(feet, ahead, reach, *span), (distance, height)
