"""Boolean cutters do not collide, and an engine's collision mesh stands for the mesh it names."""

import math

import bpy
import pytest
from mathutils import Matrix, Vector

from parkour_addon import api
from parkour_addon.scene.level.scene_world import choose_ray_source, world_for
from parkour_addon.scene.routes.fingerprint import fingerprint
from parkour_addon.ui.play.session import PlaySession
from support.blockout import block, character, floor, run, turn, turned, until
from support.dressing import add_blade, add_sheet, add_solid, cut, linked, move_to, scatter
from support.large_levels import add_city
from support.player import Player, layout_viewport
from support.scene_parts import (
    HIDINGS,
    add_box,
    add_collection,
    add_instance,
    from_above,
    hide,
    key_slide,
    read_level,
)
from support.whole_file import differences, whole_file

BUILDS = ("box", "bevelled", "planes")
TURNS = (0, 37, 200)


def tops(*places):
    """The heights that both ray sources find."""
    level, found = read_level(), []
    for source in (choose_ray_source("SCENE", level, interactive=True), "CACHED"):
        hits = [from_above(world_for(source, level, 1.0), x) for x in places]
        found.append([hit and round(hit.point.z, 3) for hit in hits])
    assert found[0] == found[1]
    return found[0]


def points():
    bpy.context.view_layer.update()
    return [each for each in bpy.context.scene.objects if each.parkour_climb.is_point]


def pillar(name, top, x=0.0, collection=None):
    return add_box(name, (x, 0, 0), (1, 1, 2 * top), collection)


def adopt(parent, child):
    child.parent, child.matrix_parent_inverse = parent, parent.matrix_basis.inverted()


@pytest.mark.parametrize("degrees", TURNS)
@pytest.mark.parametrize("build", BUILDS)
@pytest.mark.parametrize(
    ("width", "height", "display", "in_collection", "rays"),
    [(0.9, 2.0, "WIRE", False, "SCENE"), (2.0, 2.7, "BOUNDS", True, "CACHED")],
)
def test_a_door_cut_by_a_wire_operand_is_walked_through(
    degrees, build, width, height, display, in_collection, rays
):
    floor(8)
    wall = add_solid("Wall", (-8, 8), (2, 2.3), (0, 6), build)
    cutter = block((-width / 2, width / 2), (1.4, 2.9), (-0.1, height), "Cutter")
    cutter.display_type, cutters = display, add_collection("Cutters")
    move_to(add_collection("Doors", cutters), cutter)
    cut(wall, cutters if in_collection else cutter).use_hole_tolerant = True
    turn(bpy.data.objects, degrees)
    rig = character(degrees=degrees, ray_source=rays)
    frames = run(rig, 1.3, move=(0, 1))
    assert turned(frames[-1].position, -degrees).y > 4
    assert {frame.state for frame in frames} == {"GROUND"}
    api.generate_climb_points()
    assert cutter not in {each.parent for each in points()}


def test_routes_and_the_check_follow_an_operands_display():
    floor(5)
    wall = block((-6, 6), (2, 2.3), (0, 6), "Wall")
    cut(wall, cutter := block((-0.6, 0.6), (1.9, 2.4), (-0.1, 2.2), "Cutter"))
    rig, prints = character(), []
    for display, verdict in (
        ("SOLID", "OUT_OF_REACH"),
        ("WIRE", "REACHED"),
        ("SOLID", "OUT_OF_REACH"),
    ):
        cutter.display_type = display
        report = api.check_level(rig, goals=[(0, 4, 0)])
        assert (report.goals[0].verdict, report.notices) == (verdict, ())
        prints.append(fingerprint(rig))
    assert prints[0] == prints[2] != prints[1]


def test_only_the_operand_that_a_modifier_uses_is_left_out():
    wall, used, unused = pillar("Wall", 1), pillar("Used", 2, 3), pillar("Unused", 3, 6)
    boolean = cut(wall, move_to(add_collection("Cutters"), wall, used))
    boolean.object = unused
    for each in (wall, used, unused):
        each.display_type = "WIRE"
    assert tops(0, 3, 6) == [1, None, 3]


@pytest.mark.parametrize("display", ["WIRE", "BOUNDS"])
def test_neither_convention_holds_in_a_collision_collection(empty_scene, display):
    parts = [pillar("Wall", 2), pillar("UCX_Wall", 1), pillar("Cutter", 3, 3)]
    cut(parts[0], parts[2])
    parts[2].display_type = display
    empty_scene.parkour.collision_collection = move_to(add_collection("Solid"), *parts)
    pillar("Outside-colonly", 1, 6).hide_viewport = True
    assert tops(0, 3, 6) == [2, 3, None]


@pytest.mark.parametrize("degrees", TURNS)
@pytest.mark.parametrize("build", BUILDS)
@pytest.mark.parametrize(("height", "margin", "is_hidden"), [(2.6, 0.02, False), (2.7, 0.1, True)])
def test_a_mesh_in_its_hull_gets_points_on_the_hull(degrees, build, height, margin, is_hidden):
    floor(8)
    wall = add_solid("Wall", (-2, 2), (2, 4), (0, height), build)
    spans = (-2 - margin, 2 + margin), (2 - margin, 4 + margin), (0, height + margin)
    hull = add_solid("UCX_Wall", *spans, build)
    turn([wall, hull], degrees)
    hull.hide_viewport = is_hidden
    rig = character(degrees=degrees)
    api.generate_climb_points([wall])
    places = [turned(each.matrix_world.translation, -degrees) for each in points()]
    front = [each for each in places if abs(each.y - (2 - margin)) < 0.015]
    assert len(front) >= 4
    assert [each.z for each in places] == pytest.approx([height + margin] * len(places), abs=0.015)
    with api.Simulation(rig) as sim:
        move = (0, 1)
        until(sim, lambda frame: turned(frame.position, -degrees).y > 1.3, move=move)
        until(sim, lambda frame: frame.state == "HANG", move=move, jump=True)


@pytest.mark.smoke
@pytest.mark.parametrize(
    ("mesh", "hull"),
    [
        *(("Wall", f"{prefix}_Wall") for prefix in ("UCX", "UBX", "USP", "UCP")),
        *(("Wall", f"Wall{end}") for end in ("-colonly", "-convcolonly", "_ColOnly", "$colonly2")),
        ("Tree_01", "UCX_Tree_01"),
        ("Tree_01", "UCX_Tree_01_00"),
        ("Wall", "UCX_wall"),
        ("Wall", "UCX_Wall.001"),
        ("Wall.002", "UCX_Wall_00.002"),
        ("Wall.002", "Wall-colonly.002"),
        ("壁 (a+b)", "UCX_壁 (a+b)"),
    ],
)
def test_a_hull_replaces_the_mesh_that_it_names(mesh, hull):
    pillar(mesh, 2), pillar(hull, 1), pillar("Other", 2, 3)
    assert tops(0, 3) == [1, 2]
    assert from_above(read_level().trees, 0).collider.name == mesh


@pytest.mark.parametrize("name", ["UCXWall", "My_UCX_Wall", "Wall-col", "Wallcolonly", "UCX_Walls"])
def test_other_names_replace_nothing(name):
    pillar("Wall", 2), pillar(name, 1)
    assert tops(0) == [2]


def test_each_hull_finds_its_own_mesh_among_similar_names():
    names = ("Tree", "Tree_01", "Tree.001", "Tree.002", "tree")
    meshes = [pillar(name, 2, 3 * index) for index, name in enumerate(names)]
    pillar("UCX_Tree_01", 1, 3)
    adopt(meshes[3], pillar("UCX_Tree.001", 1, 9))
    pillar("UCX_tree", 1, 12)
    assert tops(0, 3, 6, 9, 12) == [2, 1, 2, 1, 1]


@pytest.mark.smoke
@pytest.mark.parametrize("has_modifier", [False, True])
@pytest.mark.parametrize("how", HIDINGS[:3] + HIDINGS[4:])
def test_hidden_hulls_collide_and_reading_them_changes_nothing(how, has_modifier):
    wall, hulls = pillar("Wall", 2), add_collection("Hulls")
    adopt(wall, first := pillar("UCX_Wall_00", 1, 0, hulls))
    pillar("UCX_Wall_01", 0.5, -1, hulls), pillar("Barrier-colonly", 3, 6, hulls)
    if has_modifier:
        first.modifiers.new("Array", "ARRAY").count = 2
    hide(hulls, how)
    wall.location.z = 0.25
    assert tops(-1, 0, 1, 6) == [0.5, 1.25, 1.25 if has_modifier else None, 3]
    before = whole_file()
    assert read_level().notices == []
    assert differences(before) == []


def test_hiding_or_switching_off_either_one():
    wall, hull = pillar("Wall", 2), pillar("UCX_Wall", 1)
    api.set_tag(wall, "Fence"), api.set_tag(hull, "Wood")
    assert from_above(read_level().trees, 0).collider.tags == ("Wood", "Fence")
    for wall.hide_viewport, hull.hide_viewport, top in (
        (1, 0, 1),
        (1, 1, None),
        (0, 1, 1),
        (0, 0, 1),
    ):
        assert tops(0) == [top]
    for wall.parkour.collide, hull.parkour.collide, top in ((0, 1, None), (1, 0, 2), (0, 0, None)):
        assert tops(0) == [top]


def test_a_hull_that_was_left_behind_is_named():
    wall = pillar("Wall", 2)
    pillar("UCX_Wall", 1).hide_viewport = True
    assert read_level().notices == []
    wall.location.x = 5
    assert "'UCX_Wall' collides in place of 'Wall'" in read_level().notices[0]
    key_slide(wall, (0, 0, 0), (5, 0, 0))
    assert "does not move with it" in read_level().notices[0]


@pytest.mark.smoke
@pytest.mark.parametrize("is_linked", [False, True])
@pytest.mark.parametrize("disabled", ["nothing", "objects", "collection"])
def test_instances_follow_both_conventions(tmp_path, is_linked, disabled):
    kit = bpy.data.collections.new("Kit")
    hulls = add_collection("Hulls", kit)
    wall, cutter = pillar("Wall", 2, 1, kit), pillar("Cutter", 2, 5, kit)
    cut(wall, cutter)
    cutter.display_type, kit.instance_offset, hulls.hide_viewport = (
        "WIRE",
        (1, 0, 0),
        disabled == "collection",
    )
    for hull in (pillar("UCX_Wall", 1, 1, hulls), pillar("Barrier-colonly", 3, 3, hulls)):
        hull.hide_viewport = disabled == "objects"
    if is_linked:
        kit = linked(kit, tmp_path)
    else:
        add_collection("Shelf").children.link(kit)
        hide(bpy.data.collections["Shelf"], "excluded")
    add_instance("Plain", kit, (10, 0, 0))
    add_instance("Inner", kit, (1, 0, 1), street := bpy.data.collections.new("Street"))
    outer = add_instance("Turned", street, (30, 0, 0))
    outer.rotation_euler.z, outer.scale.z = math.pi, 2
    add_instance("Ghost", kit, (40, 0, 0)).parkour.collide = False
    assert tops(10, 12, 14, 29, 27, 25) == [1, 3, None, 4, 8, None]
    assert tops(1, 3, 40, 42) == [None] * 4
    assert [each.name for each in read_level().owners].count("Plain") == 2


def test_a_scattered_mesh_takes_its_hull_along():
    rock = add_blade("stalk", height=2)
    pillar("UCX_Blade", 1, collection=rock.users_collection[0])
    scatter(add_sheet("Ground", (-2, 2), (-2, 2), z=5), rock, as_instance=True, density=1)
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    places = [each.matrix_world.translation.copy() for each in instances if each.is_instance]
    world = read_level().trees
    heights = [from_above(world, *place.xy).point.z for place in places]
    assert len(places) > 5 and heights == pytest.approx([6] * len(places))


@pytest.mark.parametrize("is_hidden", [False, True])
@pytest.mark.parametrize("drive", ["keys", "constraint"])
@pytest.mark.parametrize("layout", ["child", "parent", "alone", "instanced", "instanced alone"])
def test_a_moving_hull_carries_the_character(empty_scene, is_hidden, drive, layout):
    mover = hull = add_box("UCX_Lift", (0.2, 0, -0.5), (3, 3, 1))
    hull.rotation_euler.z = 0.4
    parts = [hull] if "alone" in layout else [hull, add_box("Lift", (0, 0, -1), (2, 2, 3))]
    if layout == "child":
        adopt(mover := parts[1], hull)
    elif layout == "parent":
        adopt(hull, parts[1])
    elif "instanced" in layout:
        mover = add_instance("Kit", move_to(bpy.data.collections.new("Kit"), *parts), (0, 0, 0))
    start = mover.location.copy()
    if drive == "constraint":
        mover.constraints.new("COPY_LOCATION").target = mover = add_instance("Guide", None, start)
    key_slide(mover, start, start + Vector((2, 0, 1)), (1, 25))
    hull.hide_viewport = is_hidden
    rig = character()
    before = fingerprint(rig)
    assert run(rig, 1.2)[-1].position[:] == pytest.approx((2, 0, 1), abs=0.03)
    empty_scene.frame_set(12)
    assert fingerprint(rig) == before


def test_reading_a_hull_keeps_a_pose_that_is_not_keyed_yet():
    lift, hull = pillar("Lift", 2), pillar("UCX_Lift", 1)
    adopt(lift, hull)
    hull.modifiers.new("Bevel", "BEVEL")
    hull.hide_viewport = True
    key_slide(lift, (0, 0, 0), (0, 0, 5))
    lift.location.x = 4
    assert tops(0, 4) == [None, 1]
    assert lift.location.x == 4
    assert lift.matrix_world == Matrix.Translation((4, 0, 0))


def test_routes_and_the_check_follow_a_rename_and_an_edit_to_a_hidden_hull():
    floor(5)
    block((-6, 6), (2, 2.3), (0, 6), "Wall")
    hull = block((3, 6), (2, 2.3), (0, 6), "Post")
    hull.hide_viewport, rig, prints = True, character(), []
    for hull.name, hull.scale.x, verdict in (
        ("Post", 1, "OUT_OF_REACH"),
        ("UCX_Wall", 1, "REACHED"),
        ("UCX_Wall", 8, "OUT_OF_REACH"),
    ):
        assert api.check_level(rig, goals=[(0, 4, 0)]).goals[0].verdict == verdict
        prints.append(fingerprint(rig))
    assert len(set(prints)) == 3


def test_both_conventions_hold_while_play_shows_a_proxy_level(empty_scene):
    add_city(600)
    wall = block((-2, 2), (2, 2.3), (0, 6), "Wall")
    cut(wall, cutter := block((-0.6, 0.6), (1.4, 2.9), (-0.1, 2.2), "Cutter"))
    cutter.display_type = "WIRE"
    block((-1, 1), (6, 7), (0, 6), "Statue")
    block((-1, 1), (5, 7), (0, 6), "UCX_Statue").hide_viewport = True
    session = PlaySession(character(), layout_viewport().spaces.active)
    try:
        player = Player(session)
        player.run(2)
        assert len(bpy.data.scenes) == 2
        assert player.frame.position.y == pytest.approx(5 - 0.27, abs=0.1)
    finally:
        session.close()


def test_a_hidden_hull_that_names_no_mesh_is_climbed():
    floor(8)
    block((-2, 2), (0.6, 4), (0, 2.7), "Barrier-colonly").hide_viewport = True
    rig = character()
    api.generate_climb_points()
    with api.Simulation(rig) as sim:
        until(sim, lambda frame: frame.state == "HANG", move=(0, 1), jump=True)


def test_generating_on_a_hull_is_generating_on_its_mesh():
    floor(8)
    wall = block((-2, 2), (2, 4), (0, 2.6), "Wall")
    api.generate_climb_points([block((-2.1, 2.1), (1.9, 4.1), (0, 2.7), "UCX_Wall")])
    assert {each.parent for each in points()} == {wall}
