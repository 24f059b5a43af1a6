"""The Climbing panel's buttons, pressed without a window."""

import math

import bmesh
import bpy
import pytest
from bl_ui.space_toolsystem_common import ToolSelectPanelHelper
from mathutils import Vector

import parkour_addon
from parkour_addon.scene.features.editing import add_climb_point, link, neighbours
from parkour_addon.scene.features.generation import generation_steps
from parkour_addon.scene.features.placement import placement_of
from parkour_addon.ui.climb.settings import ui_settings
from parkour_addon.ui.climb.survey import current_survey
from parkour_addon.ui.common.active import select_only
from parkour_addon.ui.common.jobs import SlicedJob
from support.scene_parts import add_box, add_floor

ops = bpy.ops.parkour


@pytest.fixture
def wall():
    add_floor()
    return add_box("Wall", (0, 1, 1.25), (6, 2, 2.5))


@pytest.fixture
def row(wall):
    """Selected, with the rightmost active. They are made out of order."""
    made = {x: add_climb_point((x, 0, 2.5), (0, -1, 0), parent=wall) for x in (0, 1.5, -0.6)}
    row = [made[x] for x in sorted(made)]
    select_only(row)
    return row


def network():
    return current_survey().network


def select_edges(obj, wanted):
    select_only([obj])
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_mode(type="EDGE")
    bpy.ops.mesh.select_all(action="DESELECT")
    for edge in bmesh.from_edit_mesh(obj.data).edges:
        if wanted(*(vertex.co for vertex in edge.verts)):
            edge.select_set(True)


@pytest.mark.smoke
def test_disabling_takes_the_tool_its_keys_and_the_menu_entries_away():
    def traces():
        toolbar = ToolSelectPanelHelper._tool_class_from_space_type("VIEW_3D")._tools["OBJECT"]
        keys = bpy.context.window_manager.keyconfigs.addon
        found = (
            *(getattr(tool, "idname", "") for tool in toolbar),
            *(item.idname for keymap in keys.keymaps for item in keymap.keymap_items),
            *(f.__module__ for f in bpy.types.VIEW3D_MT_edit_mesh_edges._dyn_ui_initialize()),
            *dir(bpy.context.window_manager),
            *(f.__module__ for f in bpy.app.handlers.frame_change_post),
        )
        return sorted(name for name in found if "parkour" in name)

    enabled = traces()
    assert {"parkour.climb", "parkour.climb_draw", "parkour_climb"} <= set(enabled)
    in_hand = bpy.data.workspaces[0].tools.from_space_view3d_mode("OBJECT", create=True)
    in_hand.idname = "parkour.climb"
    parkour_addon.unregister()
    try:
        assert traces() == []
        assert in_hand.idname == "builtin.select_box"
    finally:
        parkour_addon.register()
    assert traces() == enabled


def test_a_new_point_takes_a_near_ledge_or_else_the_cursor(empty_scene, wall):
    for cursor, place in (((1, 0, 2.1), (1, 0, 2.5)), ((1, -3, 2), (1, -3, 2))):
        empty_scene.cursor.location = cursor
        ops.add_climb_point()
        assert placement_of(bpy.context.object)[0][:] == pytest.approx(place, abs=1e-3)


@pytest.mark.smoke
def test_a_row_round_a_roof_faces_out_and_closes_its_loop(wall):
    wall.rotation_euler.z = math.radians(37)
    select_edges(wall, lambda a, b: a.z > 0 and b.z > 0)
    ops.add_climb_row()
    assert bpy.context.mode == "OBJECT"
    assert len(network().points) == len(network().links) == len(bpy.context.selected_objects) == 28
    assert {each.kind.name for each in network().links} == {"MOVE"}
    for point in network().points:
        assert point.normal.dot(point.position - wall.location) > 0.99
        assert point.mount


def test_upright_edges_are_refused_and_edit_mode_stays(wall):
    select_edges(wall, lambda a, b: a.xy == b.xy and a.x > 0 > a.y)
    with pytest.raises(RuntimeError, match="too steep"):
        ops.add_climb_row()
    assert bpy.context.mode == "EDIT_MESH"


@pytest.mark.parametrize("flip", [False, True])
def test_a_row_follows_the_line_of_a_thick_curve_round_a_tower(flip):
    bpy.ops.mesh.primitive_cylinder_add(vertices=64, radius=2, depth=3, location=(0, 0, 1.5))
    bpy.ops.curve.primitive_bezier_circle_add(radius=2, location=(0, 0, 3))
    bpy.context.object.data.bevel_depth = 0.02
    ops.add_climb_row(flip=flip)
    assert len(network().points) == len(network().links) == 21
    for point in network().points:
        assert (point.position.xy.length, point.position.z) == pytest.approx((2, 3), abs=0.01)
        assert point.normal.dot(point.position) == pytest.approx(-2 if flip else 2, abs=0.02)
    assert len(bpy.data.curves) == 1


@pytest.mark.smoke
def test_chain_runs_along_the_row_towards_the_active_point(row):
    ops.climb_chain(two_way=False)
    expected = [[(row[1], "MOVE", (1, 0), False)], [(row[2], "JUMP", (1, 0), False)], []]
    assert [neighbours(point) for point in row] == expected
    ops.climb_reverse()
    assert [[each.target for each in neighbours(p)] for p in row] == [[], [row[0]], [row[1]]]


def test_link_joins_each_to_the_active_point_and_unlink_keeps_to_the_selection(row):
    ops.climb_link()
    assert {each.target for each in neighbours(row[2])} == set(row[:2])
    select_only(row[1:])
    ops.climb_unlink()
    assert [each.target for each in neighbours(row[2])] == [row[0]]
    assert ops.climb_unlink() == {"CANCELLED"}
    select_only([row[2]])
    ops.climb_unlink()
    assert not network().links


def test_auto_link_keeps_to_the_selection_and_to_links_that_are_there(row):
    outside = add_climb_point((2.1, 0, 2.5), (0, -1, 0))
    link(row[0], row[1], "MOVE", two_way=False)
    ops.climb_auto_link()
    assert neighbours(row[0]) == [(row[1], "MOVE", (1, 0), False)]
    assert neighbours(row[2]) == [(row[1], "JUMP", (-1, 0), True)]
    assert neighbours(outside) == []
    assert ops.climb_auto_link() == {"CANCELLED"}


def test_many_links_and_points_change_at_once(row):
    ops.climb_chain()
    ops.climb_set_kind(kind="JUMP")
    ops.climb_set_two_way(two_way=False)
    ops.climb_set_direction(direction="UP")
    ops.climb_set_mount(mount=True)
    changed = [(each.kind.name, each.direction, each.two_way) for each in network().links]
    assert changed == [("JUMP", (0, 1), False)] * 2
    assert all(point.mount for point in network().points)


def test_a_row_of_the_neighbours_edits_one_link_as_the_active_point_sees_it(row):
    ops.climb_chain()
    select_only([row[1]])
    ops.climb_set_direction(direction="UP_LEFT", neighbour=row[0].name)
    assert neighbours(row[0]) == [(row[1], "MOVE", (1, -1), True)]
    ops.climb_set_two_way(two_way=False, neighbour=row[0].name)
    assert neighbours(row[0]) == []
    assert set(neighbours(row[1])) == {
        (row[0], "MOVE", (-1, 1), False),
        (row[2], "JUMP", (1, 0), True),
    }


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("climb_link", "two or more"),
        ("climb_auto_link", "two or more"),
        ("climb_unlink", "Select a climb point"),
        ("add_climb_row", "Select edges"),
        ("generate_climb_points", "Add a mesh"),
    ],
)
def test_a_disabled_button_says_why(name, reason):
    with pytest.raises(RuntimeError, match=reason):
        getattr(ops, name)()


@pytest.mark.smoke
def test_generating_from_a_script_takes_the_selection_or_the_level(wall):
    add_box("Other", (12, 1, 1.25), (3, 2, 2.5))
    with pytest.raises(RuntimeError, match="No mesh is selected"):
        ops.generate_climb_points(scope="SELECTED")
    select_only([wall])
    ops.generate_climb_points(scope="SELECTED")
    assert 2 < max(point.position.x for point in network().points) < 3.1
    ops.generate_climb_points()
    assert max(point.position.x for point in network().points) > 12


def test_a_job_that_is_stopped_changes_nothing(wall):
    job = SlicedJob(generation_steps(None))
    job.work(0)
    assert not job.is_done
    assert not ops.generate_climb_points.poll()
    job.close()
    assert ops.generate_climb_points.poll()
    assert (len(bpy.data.objects), len(bpy.data.collections)) == (2, 0)


def test_a_listed_problem_is_framed_and_fixed(wall):
    point = add_climb_point((1, 0, 2.5), (0, 1, 0), parent=wall)
    ops.climb_check()
    settings = ui_settings()
    assert settings.problems[0].point_name == point.name
    settings.problem_index = 0
    assert bpy.context.selected_objects == [point]
    ops.climb_fix(index=0)
    assert (placement_of(point)[1] - Vector((0, -1, 0))).length < 1e-3
    assert len(settings.problems) == 0


def test_a_fix_for_a_problem_that_has_gone_changes_nothing(row):
    link(row[0], row[2], "MOVE")
    ops.climb_check()
    row[2].location.x = row[0].location.x - 0.6
    with pytest.raises(RuntimeError, match="changed or gone"):
        ops.climb_fix(index=0)
    assert neighbours(row[0]) == [(row[2], "MOVE", (-1, 0), True)]
