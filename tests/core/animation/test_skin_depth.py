"""The measure of the skin's depth, on cases with known answers, and then on a real level."""

import bpy
import numpy as np
import pytest

from parkour_addon import api
from support.blockout import actions_in, block, floor, prism
from support.motion_limits import LIMITS, Recording
from support.real_levels import STARTS, import_level
from support.skin_depth import SkinGauge, world_points
from support.walls import Wall, grab

# Two walls that are met at a slant, which once put a shoulder 14 cm into them, and a drop.
ROUTES = [
    ((-2.78, -5.15, 2.0), (-0.72, -0.24, 4.0)),
    ((2.46, 12.0, 2.0), (0.15, 7.7, 4.0)),
    ((1.75, -1.86, 4.0), (-2.97, -1.0, 2.0)),
]


def sheet(corners, faces):
    mesh = bpy.data.meshes.new("Sheet")
    mesh.from_pydata(corners, [], faces)
    obj = bpy.data.objects.new("Sheet", mesh)
    bpy.context.scene.collection.objects.link(obj)
    return obj


@pytest.fixture
def posed():
    """The mannequin in its T-pose, and its skin's points."""
    rig = api.add_character()
    bpy.context.view_layer.update()
    return rig, world_points(rig.children[0])


@pytest.mark.parametrize("is_flipped", [False, True])
@pytest.mark.parametrize("depth", [-0.01, 0.02, 0.11])
def test_fingers_through_an_open_concave_wall(posed, depth, is_flipped):
    rig, points = posed
    x = points[:, 0].max() - depth
    plan = [(-2, -1), (x, -1), (x, 1), (-2, 1)]  # a bay round the body, with no top or bottom
    corners = [(*spot, z) for spot in plan for z in (-1, 3)]
    faces = [(i, i + 1, i + 3, i + 2)[:: -1 if is_flipped else 1] for i in (0, 2, 4)]
    found, _ = SkinGauge(rig, [sheet(corners, faces)]).depth()
    assert found == pytest.approx(max(0, depth), abs=1e-3)


def test_buried_faces_are_no_way_out(posed):
    """The toes are on the floor, in the seam between two boxes that stand on it."""
    rig, points = posed
    low = points[points[:, 2] < 0.1]
    toe = low[np.abs(low[:, 1]).argmax()]
    span = sorted((toe[1] - np.sign(toe[1]) * 0.05, np.sign(toe[1]) * 2))
    boxes = [block(x, span, (0, 0.5)) for x in ((-2, toe[0] + 0.01), (toe[0] + 0.01, 2))]
    found, part = SkinGauge(rig, [floor(), *boxes]).depth()
    assert found == pytest.approx(0.05, abs=1e-3)
    assert part.endswith("toes")


def test_an_arm_through_a_post_is_as_deep_as_its_skin_in_the_post(posed):
    rig, _ = posed
    found, _ = SkinGauge(rig, [block((0.44, 0.5), (-0.3, 0.3), (0, 2))]).depth()
    assert 0.01 < found <= 0.03


@pytest.mark.parametrize("gap", [-0.02, 0.05])
def test_a_recording_judges_a_pitched_roof_by_its_faces(gap):
    """The roof's middle is in the open air, so it has no convex core."""
    rig = api.add_character()
    with api.Simulation(rig) as sim:
        Recording(sim, rig).step()
        y, z = max(world_points(rig.children[0])[:, 1:].tolist(), key=lambda point: point[1])
        # Its ridge is right over the crown, and its underside is `gap` above that.
        outline = [(-3, -1), (0, 0), (3, -1), (3, -0.85), (0, 0.15), (-3, -0.85)]
        roof = prism([(y + along, z + gap + up) for along, up in outline])
        recording = Recording(sim, rig, [roof])
        recording.step()
    assert recording.depths[0][0] == pytest.approx(-gap, abs=0.015)


def test_a_vaulting_hand_rests_on_the_posts_behind_a_rail():
    posts = [block(x, (4.05, 4.17), (0, 1.05)) for x in ((-2, -0.2), (0.2, 2))]
    solids = [floor(9), block((-9, 9), (4, 4.04), (0.8, 1)), *posts]
    rig = api.add_character()
    take = api.find_route(rig, (0, 8, 0))
    gauge, depths = SkinGauge(rig, solids), []
    with api.Simulation(rig) as sim:
        for inputs in take.inputs:
            if any("hand" in contact.limb for contact in sim.step(*inputs).contacts):
                sim.show()
                depths.append(gauge.depth()[0])
    assert depths and max(depths) < 0.02


def test_both_hands_find_the_end_of_a_narrow_ledge():
    """The wall that carries the ledge goes on beside it, and has no top for the fingers."""
    wall = Wall()
    wall.block((0.15, 3), (0, 3), (0, 5))
    wall.block((-0.15, 0.15), (0, 3), (2.6, 2.7))
    wall.point(0, 2.7)
    rig = wall.finish()
    with api.Simulation(rig) as sim:
        grab(sim)
        sim.show()
        assert SkinGauge(rig, wall.solids).depth()[0] <= LIMITS["depth"]


@pytest.mark.data
def test_routes_on_a_real_level(test_data):
    name = "gdquest_playground.glb"
    import_level(test_data, name)
    level = [each for each in bpy.context.scene.objects if each.type == "MESH"]
    rig = api.add_character(location=STARTS[name])
    gauge, depths = SkinGauge(rig, level), []
    for start, goal in ROUTES:
        take = api.find_route(rig, goal, start=start)
        assert actions_in(take.frames)
        with api.Simulation(rig, start=(take.frames[0].position, take.frames[0].facing)) as sim:
            for inputs in take.inputs:
                sim.step(*inputs)
                sim.show()
                depths.append(gauge.depth()[0])
    assert np.mean(np.array(depths) > LIMITS["depth"]) < 0.005
    assert max(depths) <= 0.08
