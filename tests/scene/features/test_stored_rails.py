"""What `api.add_rail` stores, and what a run reads from it."""

import math

import bpy
import pytest
from mathutils import Matrix, Vector

from parkour_addon import api
from parkour_addon.scene.level.reading import read_level
from parkour_addon.scene.routes.fingerprint import fingerprint
from parkour_addon.scene.run.compiling import compile_run
from support.blockout import block, character, floor, turn, turned
from support.rail_props import UPRIGHT, ladder_mesh, line_of, near, read_rails
from support.scene_parts import add_object

LINES = {
    "LADDER": UPRIGHT,
    "PIPE": UPRIGHT,
    "ROPE": UPRIGHT,
    "BAR": [(0, 0, 3), (2, 0, 3)],
    "ZIP_LINE": [(0, 0, 6), (9, 0, 3)],
}


def notices_of_a_run():
    with api.Simulation(character((5, -5, 0))) as sim:
        return " ".join(sim.notices)


@pytest.mark.smoke
@pytest.mark.parametrize("kind", LINES)
def test_a_rail_drawn_backwards_with_repeats_is_read_in_order(kind):
    first, last = LINES[kind]
    curve = api.add_rail([last, last, first], kind)
    assert (curve.type, curve.parkour_rail.kind) == ("CURVE", kind)
    floor()
    (rail,) = compile_run(character((5, -5, 0))).climbing.network.rails
    assert (rail.kind, rail.id, rail.name) == (kind, curve.parkour_rail.uid, curve.name)
    assert line_of(rail) == near([last, first] if kind == "BAR" else [first, last])


def test_a_rail_turned_over_by_hand_is_still_read_from_the_bottom():
    api.add_rail(UPRIGHT, "PIPE", (0, -1, 0)).rotation_euler.x = math.pi
    (rail,) = read_rails()
    assert line_of(rail) == near([(0, 0, -4), (0, 0, 0)])
    assert rail.normal[:] == near((0, 1, 0))


def test_points_are_in_blender_units_and_rails_in_metres(empty_scene):
    empty_scene.unit_settings.scale_length = 0.01
    api.add_rail([(100, 0, 0), (100, 0, 400)], "LADDER")
    (rail,) = read_rails()
    assert line_of(rail) == near([(1, 0, 0), (1, 0, 4)])
    assert (rail.radius, rail.width) == near((0.02, 0.5))


@pytest.mark.parametrize("degrees", [0, 37, 180, 251])
@pytest.mark.parametrize("has_mesh", [False, True])
@pytest.mark.parametrize(("kind", "gap"), [("LADDER", 0.15), ("PIPE", 0.08), ("PIPE", 0.0)])
def test_without_a_normal_the_side_is_away_from_the_wall(kind, gap, has_mesh, degrees):
    parts = [floor(), block((-3, 3), (gap, 3), (0, 4))]
    if has_mesh:
        pipe = ((-0.04, 0.04), (-0.04, 0.04), (0, 4))
        parts.append(ladder_mesh() if kind == "LADDER" else block(*pipe))
    turn(parts, degrees)
    api.add_rail(UPRIGHT, kind)
    assert read_rails()[0].normal[:] == near(turned((0, -1), degrees)[:])


def test_a_ladder_with_no_wall_is_climbed_square_to_its_rungs_and_away_from_its_platform():
    turn([floor(), ladder_mesh(), block((-1, 1), (-2, -0.05), (3.8, 4))], 63)
    api.add_rail(UPRIGHT, "LADDER")
    assert read_rails()[0].normal.angle(turned((0, 1), 63)) < math.radians(3)


def test_a_pipe_in_a_corner_is_climbed_from_the_open_quarter():
    floor(), block((-3, 3), (0.1, 1), (0, 4)), block((0.1, 1), (-3, 3), (0, 4))
    api.add_rail(UPRIGHT, "PIPE")
    assert read_rails()[0].normal.angle(Vector((-1, -1, 0))) < math.radians(3)


def test_a_bevelled_rail_does_not_collide(empty_scene):
    api.add_rail(UPRIGHT, "PIPE").data.bevel_depth = 0.1
    assert read_level(empty_scene, bpy.context.view_layer).parts == []


@pytest.mark.smoke
@pytest.mark.parametrize("spline_type", ["BEZIER", "NURBS"])
def test_a_curved_spline_is_read_as_blender_draws_it(spline_type):
    curve = api.add_rail([(0, 0, 6), (3, 1, 4), (6, -1, 3.2), (9, 0, 3)], "ZIP_LINE")
    curve.select_set(True)
    bpy.context.view_layer.objects.active = curve
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.curve.select_all(action="SELECT")
    bpy.ops.curve.spline_type_set(type=spline_type)
    bpy.ops.curve.handle_type_set(type="AUTOMATIC")
    bpy.ops.object.mode_set(mode="OBJECT")
    mesh = curve.evaluated_get(bpy.context.evaluated_depsgraph_get()).to_mesh()
    drawn = [(curve.matrix_world @ each.co)[:] for each in mesh.vertices]
    curve.data.bevel_depth = 0.05
    assert len(drawn) > 10
    assert line_of(read_rails()[0]) == near(drawn)
    assert len(bpy.data.curves) == 1


@pytest.mark.parametrize("scale", [(1, 1, 1), (2, 0.5, 3), (-1, 1, 1), (1, -2, 1)])
def test_a_rail_follows_its_parent_whatever_the_scale(scale):
    wall = add_object("Wall", None)
    wall.matrix_world = before = Matrix.LocRotScale((1, 2, 0), None, (0.2, 3, 5))
    api.add_rail(UPRIGHT, "LADDER", (0, -1, 0), parent=wall)
    assert line_of(read_rails()[0]) == near(UPRIGHT)
    change = Matrix.Rotation(0.7, 4, "Z") @ Matrix.Diagonal((*scale, 1))
    wall.matrix_world = change @ before
    (rail,) = read_rails()
    assert line_of(rail) == near([(change @ Vector(each))[:] for each in UPRIGHT])
    assert rail.normal[:] == near((change @ Vector((0, -1, 0))).normalized()[:])
    assert rail.width == near(0.5 * abs(scale[0]))


def test_each_instance_of_a_kit_has_a_rail_of_its_own():
    kit, wall = bpy.data.collections.new("Kit"), block((-1, 1), (0.15, 1), (0, 4))
    curve = api.add_rail(UPRIGHT, "LADDER", parent=wall)
    for each in (wall, curve):
        each.users_collection[0].objects.unlink(each)
        kit.objects.link(each)
    for x, angle in ((5, 0.0), (10, math.pi / 2)):
        instance = add_object(f"At {x}", None)
        instance.instance_type, instance.instance_collection = "COLLECTION", kit
        instance.location.x, instance.rotation_euler.z = x, angle
    rails = sorted(read_rails(), key=lambda rail: rail.line[0].x)
    assert [rail.line[0][:] for rail in rails] == near([(5, 0, 0), (10, 0, 0)])
    assert [rail.normal[:] for rail in rails] == near([(0, -1, 0), (1, 0, 0)])
    assert rails[0].id != rails[1].id


def test_a_rail_goes_with_its_wall_when_that_is_hidden_but_not_when_it_is_hidden_itself():
    wall = block((-1, 1), (0.15, 1), (0, 4))
    api.add_rail(UPRIGHT, "LADDER", parent=wall).hide_set(True)
    assert len(read_rails()) == 1
    wall.hide_set(True)
    assert read_rails() == ()


@pytest.mark.parametrize("use_path", [True, False])
@pytest.mark.parametrize("shape", ["bezier_curve", "bezier_circle", "nurbs_circle", "nurbs_path"])
def test_a_disabled_rail_follows_a_curve_as_a_visible_one_does(shape, use_path, tmp_path):
    getattr(bpy.ops.curve, f"primitive_{shape}_add")(location=(2, 0, 3), rotation=(0, 0, 1))
    tube = bpy.context.object
    tube.data.use_path, tube.data.bevel_depth = use_path, 0.03
    for is_disabled in (False, True):
        api.add_rail(LINES["BAR"], "BAR", parent=tube).hide_viewport = is_disabled
    tube.location.z += 1
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "level.blend"))
    assert list(map(line_of, read_rails())) == near([[(0, 0, 4), (2, 0, 4)]] * 2)


def test_a_copy_gets_a_new_id_and_the_original_keeps_its_own(empty_scene):
    original = api.add_rail(UPRIGHT, "ROPE")
    uid, copy = original.parkour_rail.uid, original.copy()
    empty_scene.collection.objects.link(copy)
    bpy.context.view_layer.update()
    assert original.parkour_rail.uid == uid != copy.parkour_rail.uid


def slide(mover):
    mover.keyframe_insert("location", frame=1)
    mover.location.x += 3
    mover.keyframe_insert("location", frame=60)
    bpy.context.scene.frame_set(1)


@pytest.mark.parametrize("has_parent", [True, False])
def test_a_rail_on_a_moving_mesh_is_carried_by_it(empty_scene, has_parent):
    floor()
    ladder = ladder_mesh()
    api.add_rail(UPRIGHT, "LADDER", (0, -1, 0), parent=ladder if has_parent else None)
    api.add_rail([(0.6, 0, 0), (0.6, 0, 4)], "PIPE", (0, -1, 0))
    slide(ladder)
    empty_scene.frame_set(60 if has_parent else 1)
    run = compile_run(character((5, -5, 0)))
    carried, still = sorted(run.climbing.network.rails, key=lambda rail: rail.kind)
    assert (carried.carrier.name, still.carrier) == (ladder.name, None)
    at_the_start = carried.moved(run.world.displacement(carried.carrier))
    assert line_of(at_the_start) == near(UPRIGHT)


def test_a_rail_that_moves_with_nothing_solid_says_that_it_stays():
    floor()
    mover = add_object("Mover", None)
    api.add_rail(UPRIGHT, "ROPE", parent=mover)
    slide(mover)
    assert "stays where it is" in notices_of_a_run()


def test_each_edit_changes_the_fingerprint_and_the_frame_does_not(empty_scene):
    wall = block((-1, 1), (0.15, 1), (0, 4))
    rig, curve = character((5, -5, 0)), api.add_rail(UPRIGHT, "LADDER", parent=wall)
    stored, top = curve.parkour_rail, curve.data.splines[0].points[1]
    slide(wall)
    edits = [(stored, "kind", "PIPE"), (stored, "normal", (1, 0, 0)), (stored, "radius", 0.1)]
    edits += [(top, "co", (0, 0, 5, 1)), (curve, "location", (1, 0, 0)), (stored, "is_rail", False)]
    seen = [fingerprint(rig)]
    empty_scene.frame_set(30)
    assert fingerprint(rig) == seen[0]
    for edit in edits:
        setattr(*edit)
        seen.append(fingerprint(rig))
    assert len(set(seen)) == len(seen)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (([], "BAR"), "no length"),
        (([(0, 0, 1)], "BAR"), "no length"),
        (([(0, 0, 1), (0, 0, 1)], "BAR"), "no length"),
        (([(0, 0, 1), (1, 0, 1), (0, 0, 1)], "BAR"), "closed loop"),
        ((LINES["BAR"], "LADDER"), "slopes 0°, and a ladder needs 45° to 90°.*make it a bar"),
        ((UPRIGHT, "BAR"), "slopes 90°, and a bar needs 0° to 30°"),
        ((LINES["BAR"], "ZIP_LINE"), "a zip line needs 1° to 60°"),
        ((UPRIGHT, "STAIRS"), 'Give one of "LADDER"'),
        ((7, "BAR"), "two or more positions"),
        (([(0, 0, 0), (0, math.nan, 1)], "PIPE"), r"points\[1\]"),
        ((UPRIGHT, "PIPE", (0, 0, 1)), "out of no wall"),
        ((UPRIGHT, "PIPE", None, "Wall"), "the object that the rail is on"),
    ],
)
def test_a_bad_rail_is_refused_and_leaves_nothing(arguments, said):
    with pytest.raises(api.ParkourError, match=said):
        api.add_rail(*arguments)
    assert not bpy.data.objects
    assert not bpy.data.curves


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda curve: curve.data.splines.clear(), "no length"),
        (lambda curve: setattr(curve, "scale", (0, 0, 0)), "no length"),
        (lambda curve: curve.data.splines.new("POLY"), "2 splines"),
        (lambda curve: curve.modifiers.new("Array", "ARRAY"), "modifier"),
        (lambda curve: setattr(curve.parkour_rail, "kind", "BAR"), "slopes 90°"),
        (lambda curve: setattr(curve.parkour_rail, "format_version", 99), "newer Parkour"),
    ],
)
def test_a_spoilt_rail_is_left_out_and_named(spoil, said):
    floor()
    spoil(api.add_rail(UPRIGHT, "LADDER"))
    assert read_rails() == ()
    notices = notices_of_a_run()
    assert "'Ladder' is not used" in notices
    assert said in notices
