"""Parapets, garden walls, balconies, windows and tables, with generated points and no tags."""

import math

import bpy
import pytest

from parkour_addon import api
from parkour_addon.scene.data.jobs import running_jobs
from parkour_addon.scene.run.preview import Preview
from parkour_addon.ui.preview.options import preview_options
from support.blockout import hold, hold_jump, until
from support.buildings import FORWARD, ONWARD, Site, every_build, moves_in, names_in, without
from support.dressing import add_quads


def stands(frame):
    return frame.state == "GROUND"


def hangs(frame):
    return frame.state == "HANG"


@every_build
@pytest.mark.parametrize("thickness", [0.2, 0.3, 0.4])
@pytest.mark.parametrize("x", [-2.1, 0.13, 1.45])
def test_a_parapet_lets_the_character_in_and_out_anywhere(build, degrees, thickness, x):
    site = Site(build, degrees)
    site.roof(1.9, 0.9, thickness)
    with api.Simulation(site.finish((x, -2, 0))) as sim:
        hold_jump(sim)
        until(sim, lambda frame: stands(frame) and site.local(frame).y > 1, **ONWARD)
        assert site.local(hold(sim, 0.5)[-1]).z == pytest.approx(1.9, abs=0.01)

        hold(sim, 1.2, move=(0, -1))
        out = until(sim, hangs, drop=True) + hold(sim, 0.2)
        assert moves_in(out) == ["OverToHang"]
        assert site.facing(out[-1]).y > 0.99 and site.local(out[-1]).y < 0
        assert site.local(until(sim, stands, drop=True)[-1]).z == pytest.approx(0, abs=0.01)


@every_build
@pytest.mark.parametrize(
    ("parapet", "thickness"), [(0.4, 0.3), (0.9, 0.12), (1.4, 0.4), (2.3, 0.25)]
)
@pytest.mark.parametrize("profile", ["Parkour", "Platformer"])
def test_jump_at_a_roofs_parapet_perches_and_stays(build, degrees, parapet, thickness, profile):
    site = Site(build, degrees)
    site.roof(6, parapet, thickness)
    with api.Simulation(site.finish((0, 2, 6), points=False, profile=profile)) as sim:
        hold_jump(sim)
        frames = hold(sim, 5, **ONWARD)
    assert [name[:5] for name in moves_in(frames)] == ["Perch", "Balan"]
    assert site.local(frames[-1])[1:] == pytest.approx((6 - thickness / 2, 6 + parapet), abs=0.03)
    assert frames[-1].mode == "BALANCE" and frames[-1].state == "GROUND"


@pytest.mark.parametrize("profile", ["Parkour", "Platformer", "Souls", "First Person"])
@pytest.mark.parametrize("parapet", [0.4, 0.9])
def test_the_stick_alone_gets_back_down_from_a_parapet(profile, parapet):
    site = Site()
    site.roof(6, parapet, 0.3)
    with api.Simulation(site.finish((0, 5.85, 6 + parapet), points=False, profile=profile)) as sim:
        assert hold(sim, 0.3)[-1].mode == "BALANCE"
        frames = until(sim, lambda frame: stands(frame) and frame.position.y < 4.5, move=(0, -1))
    assert frames[-1].position.z == pytest.approx(6, abs=0.01)


@every_build
@pytest.mark.parametrize(
    ("height", "thickness"), [(1.6, 0.3), (2.0, 0.08), (2.4, 0.3), (2.5, 0.45)]
)
@pytest.mark.parametrize("facing", [0, 35])
def test_a_garden_wall_is_climbed_over(build, degrees, height, thickness, facing):
    site = Site(build, degrees)
    site.solid((-8, 8), (0, thickness), (0, height))
    with api.Simulation(site.finish((0, -2.5, 0), facing, points=False)) as sim:
        hold_jump(sim)
        frames = until(sim, lambda frame: stands(frame) and site.local(frame).y > 1.5, **ONWARD)
    assert moves_in(frames) == ["ClimbOver"]
    assert site.local(frames[-1]).z == pytest.approx(0, abs=0.01)


def test_a_wall_with_no_thickness_is_climbed_over():
    site = Site()
    add_quads("Sheet", [[(-8, 0, 0), (8, 0, 0), (8, 0, 2), (-8, 0, 2)]])
    rig = site.finish((0, -2, 0), points=False)
    assert names_in(api.find_route(rig, (0, 1.5, 0))) == ["ClimbOver"]


@pytest.mark.parametrize(("behind", "move"), [(2.95, "ClimbOver"), (3.05, "PerchHigh")])
def test_a_wall_is_perched_on_where_the_ground_behind_is_too_far_down(behind, move):
    site = Site()
    site.solid((-4, 4), (-5, 0), (0, behind - 2))
    site.solid((-4, 4), (0, 0.3), (0, behind))
    with api.Simulation(site.finish((0, -2, behind - 2), points=False)) as sim:
        hold_jump(sim)
        assert moves_in(hold(sim, 1, **ONWARD)) == [move]


def test_the_refusals_at_thin_walls_have_their_numbers():
    site = Site()
    site.solid((-4, 4), (-5, 0), (0, 5))
    site.solid((-4, 4), (0, 0.05), (0, 7))
    with api.Simulation(site.finish((0, -2, 5), points=False)) as sim:
        hold_jump(sim)
        refusal = hold(sim, 1, **ONWARD)[-1].refusal
    assert refusal == (
        "2.00 m high; ClimbOver finds no ground with room for the body up to 3.00 m below its top"
    )


@every_build
@pytest.mark.parametrize("height", [2.6, 2.8])
def test_a_balcony_is_entered_and_left(build, degrees, height):
    site = Site(build, degrees)
    site.solid((-4, 4), (1.2, 5), (0, 9), "House")
    site.balcony(0, height)
    rig = site.finish((0.2, -2, 0))
    assert names_in(api.find_route(rig, site.at(0, 0.7, height)))[-1] == "MountOver"
    rig.location = site.at(0, 0.7, height)
    assert names_in(api.find_route(rig, site.at(0, -2, 0)))[0] == "OverToHang"


@pytest.mark.parametrize(("opening", "enters"), [(1.4, True), (0.7, False)])
def test_a_window_is_climbed_through_if_the_body_fits(opening, enters):
    site = Site()
    site.solid((-3, 3), (0, 0.3), (0, 2.7))
    site.solid((-3, 3), (0, 0.3), (2.7 + opening, 7))
    for x in ((-3, -0.6), (0.6, 3)):
        site.solid(x, (0, 0.3), (2.7, 2.7 + opening))
    site.solid((-3, 3), (0.3, 4), (0, 1.8), "Room")
    with api.Simulation(site.finish((0, -0.6, 0))) as sim:
        frames = until(sim, hangs, jump=True) + hold(sim, 3, **FORWARD)
    assert ("MountOver" in moves_in(frames)) == enters == (frames[-1].position.y > 0.6)


def test_a_mount_perches_where_there_is_no_floor_behind():
    site = Site()
    site.solid((-3, 3), (0, 0.25), (0, 2.7))
    with api.Simulation(site.finish((0, -0.6, 0))) as sim:
        frames = until(sim, hangs, jump=True) + hold(sim, 3, **FORWARD)
    assert frames[-1].mode == "BALANCE"
    assert frames[-1].position[1:] == pytest.approx((0.125, 2.7), abs=0.02)


def test_a_railing_that_is_too_high_to_vault_says_so():
    site = Site()
    site.roof(4, 1.45, 0.2)
    with api.Simulation(site.finish((0, 5.4, 4))) as sim:
        assert sim.step(drop=True).refusal == "1.45 m high; OverToHang allows 0.30 to 1.30"


@every_build
@pytest.mark.parametrize("apart", [1.0, 1.5])
def test_forward_held_through_a_grab_climbs_a_column_of_sills(build, degrees, apart):
    site = Site(build, degrees)
    site.solid((-3, 3), (0, 3), (0, 12))
    site.sills(0, [2.7 + apart * storey for storey in range(3)])
    with api.Simulation(site.finish((0, -0.7, 0))) as sim:
        sim.step(**ONWARD)
        until(sim, hangs, **FORWARD)
        hold(sim, 0.5, **FORWARD)
        assert sim.step(**ONWARD).action == "HangHopUp"
        hold(sim, 0.2, **FORWARD)
        sim.step(**ONWARD)  # it waits for the end of this hop
        assert moves_in(hold(sim, 3, **FORWARD)) == ["HangHopUp"]


def test_forward_counts_a_moment_after_a_grab_but_not_after_lowering():
    site = Site()
    site.solid((-3, 3), (0, 3), (0, 2.7))
    with api.Simulation(site.finish((0, -0.6, 0))) as sim:
        until(sim, hangs, **ONWARD)
        pause = until(sim, lambda frame: frame.action, **FORWARD)
        assert len(pause) / 60 == pytest.approx(0.3, abs=0.04)
        until(sim, stands)
        until(sim, hangs, drop=True, **FORWARD)
        assert all(map(hangs, hold(sim, 2, **FORWARD)))


@every_build
@pytest.mark.parametrize("profile", ["Parkour", "Freerunner"])
def test_forward_and_jump_cross_a_whole_course_and_stop_at_its_last_parapet(
    build, degrees, profile
):
    site = Site(build, degrees)
    site.solid((-4, 4), (0, 0.3), (0, 0.9), "Parapet")
    site.solid((-4, 4), (4, 4.3), (0, 0.4), "Kerb")
    site.solid((-4, 4), (8, 8.3), (0, 2), "Garden Wall")
    site.balcony(13, 2.8, depth=2.0)
    site.sills(15, (5.2, 6.7, 8.2))
    site.roof(8.8, 0.9, 0.3, (-4, 4), (15, 22))
    with api.Simulation(site.finish((0, -4, 0), profile=profile)) as sim:
        hold_jump(sim)
        frames = hold(sim, 25, **ONWARD)
    assert [name for name in moves_in(frames) if not name.startswith(("Hang", "Shimmy"))] == [
        *("VaultOver", "PerchLow", "ClimbOver", "IdleToHang", "MountOver"),
        *("IdleToHang", "MountOver", "Perch", "Balance"),
    ]
    assert site.local(frames[-1])[1:] == pytest.approx((21.85, 9.7), abs=0.03)


@every_build
@pytest.mark.parametrize(("height", "depth"), [(0.6, 1.8), (1.0, 1.2), (1.3, 0.7)])
def test_a_freerunner_dives_over_a_table_and_others_jump_onto_it(build, degrees, height, depth):
    site = Site(build, degrees)
    site.solid((-2, 2), (0, depth), (0, height), "Table")
    rig = site.finish((0, -4, 0), points=False)
    for profile, moves in (("Parkour", ("StepUp", "JumpUp")), ("Freerunner", ("KongVault",))):
        api.apply_profile(rig, profile)
        with api.Simulation(rig) as sim:
            hold_jump(sim)
            frames = hold(sim, 2.5, **ONWARD)
        assert moves_in(frames)[0] in moves
    assert site.local(frames[-1]).y > depth + 1


@pytest.mark.parametrize(
    ("inputs", "facing", "words"),
    [
        ({"shift": True}, 0, "Running at 1.4 m/s; KongVault needs 3.0"),
        ({}, 40, "Approach angle of 40°; KongVault allows up to 30°"),
    ],
)
def test_a_kong_vault_says_why_not(inputs, facing, words):
    site = Site()
    site.solid((-9, 9), (0, 1.2), (0, 1), "Table")
    rig = without(site.finish((0, -3, 0), facing, False, "Freerunner"), "JumpUp")
    with api.Simulation(rig) as sim:
        hold_jump(sim)
        assert words in [frame.refusal for frame in hold(sim, 3, **ONWARD, **inputs)]


@every_build
@pytest.mark.parametrize(("height", "depth"), [(0.75, 1.5), (1.0, 1.5), (1.3, 1.0), (0.9, 1.75)])
@pytest.mark.parametrize("walks", [False, True])
def test_a_vault_whose_depth_was_raised_takes_a_table(build, degrees, height, depth, walks):
    site = Site(build, degrees)
    site.solid((-2, 2), (0, depth), (0, height), "Table")
    rig = site.finish((0, -4, 0), points=False)
    bpy.data.node_groups["VaultOver"].depth_max = 1.8
    with api.Simulation(rig) as sim:
        hold_jump(sim)
        frames = until(sim, lambda frame: site.local(frame).y > depth + 1, shift=walks, **ONWARD)
    assert moves_in(frames) == ["VaultOver"]


def test_the_preview_says_which_rule_refuses_a_vault():
    site = Site()
    table = site.solid((-2, 2), (0, 1.5), (0, 1), "Table")
    site.solid((-2, 2), (1.7, 2), (0, 4), "Wall Behind")
    rig = site.finish((0, -4, 0), points=False)
    rig.parkour.active_action_index = [s.action.name for s in rig.parkour.actions].index(
        "VaultOver"
    )
    preview_options().against = "SELECTED"
    table.select_set(True)
    bpy.ops.parkour.preview()
    problem = running_jobs.find(Preview).problem
    running_jobs.end_preview()
    assert "VaultOver finds no room on the way: the body would hit 'Wall Behind'" in problem


@every_build
@pytest.mark.parametrize("height", [0.4, 0.6, 0.9])
@pytest.mark.parametrize("parapet", [0, 0.5])
def test_running_off_a_unit_near_the_edge_stays_on_the_roof(build, degrees, height, parapet):
    site, strips = Site(build, degrees), (0.1, 0.3, 0.38, 0.45, 0.6, 0.8, 1, 1.3, 1.6, 2)
    site.solid((-4, 60), (-8, 0), (0, 12), "Roof")
    if parapet:
        site.solid((-4, 60), (-0.2, 0), (12, 12 + parapet))
    for index, strip in enumerate(strips):
        site.solid((index * 6 - 2, index * 6 + 2), (-5, -strip), (12, 12 + height), "Unit")
    rig = site.finish((0, 0, 0), points=False)
    for index, strip in enumerate(strips):
        rig.location = site.at(index * 6, -strip - 2, 12 + height)
        for aside in (0, 0.5):
            with api.Simulation(rig) as sim:
                frames = hold(sim, 1.7, move=(aside, 1))
            assert min(frame.position.z for frame in frames) > 11.9, (strip, aside)
            assert strip < 0.8 or parapet or frames[-1].position.z < 12.1, "it does get down"


@pytest.mark.parametrize("heights", [(1,), (0.5, 1), (0.45, 0.9), (1.1,)])
@pytest.mark.parametrize("radius", [0.02, 0.035])
def test_a_railing_of_round_tubes_is_crossed_to_a_hang_and_back(heights, radius):
    (site := Site(degrees=25)).solid((-3, 3), (-6, 0), (0, 7), "Roof")
    for height in heights:
        bpy.ops.mesh.primitive_cylinder_add(
            vertices=16,
            radius=radius,
            depth=6,
            location=(0, -radius, 7 + height),
            rotation=(0, math.pi / 2, 0),
        )
        site.solids.append(bpy.context.object)
    with api.Simulation(site.finish((0, -3, 7))) as sim:
        hold(sim, 1.2, **FORWARD)
        frames = until(sim, hangs, drop=True) + hold(sim, 0.1) + until(sim, stands, **FORWARD)
    assert moves_in(frames) == ["OverToHang", "MountOver"]


def test_a_railing_that_stands_back_from_the_edge_says_why_it_has_no_hang():
    (site := Site()).solid((-3, 3), (-6, 0), (0, 7), "Roof")
    site.solid((-3, 3), (-0.25, -0.2), (7.95, 8), "Rail")
    with api.Simulation(site.finish((0, -3, 7))) as sim:
        hold(sim, 1.2, **FORWARD)
        assert "'Rail' has no climb point on its outside" in sim.step(drop=True).refusal
