"""The Climb tool's pointing and gestures, through a camera and with no window."""

import math

import bpy
import pytest
from mathutils import Matrix, Vector

from parkour_addon.core.errors import ParkourError
from parkour_addon.scene.features.editing import add_climb_point, neighbours
from parkour_addon.scene.features.placement import placement_of
from parkour_addon.ui.climb import gesture
from parkour_addon.ui.climb.pointing import Lens, nearest_ledge, target_at
from parkour_addon.ui.climb.survey import current_survey
from support.scene_parts import add_box, add_collection, add_floor, add_instance, add_object

SIZE = (1000, 800)


@pytest.fixture
def wall():
    """Its front is at y = 0, and its top at 2.5 m."""
    add_floor()
    return add_box("Wall", (0, 1, 1.25), (6, 2, 2.5))


def lens(eye=(0, -7, 4), kind="PERSP"):
    camera = add_object("Camera", bpy.data.cameras.new("Camera"), eye)
    camera.data.type = kind
    depsgraph = bpy.context.evaluated_depsgraph_get()
    projection = camera.calc_matrix_camera(depsgraph, x=SIZE[0], y=SIZE[1])
    bpy.data.objects.remove(camera)
    turn = (Vector(eye) - Vector((0, 0, 2))).to_track_quat("Z", "Y")
    return Lens(projection @ Matrix.LocRotScale(eye, turn, None).inverted(), SIZE)


def pointing_at(*place, **view):
    through = lens(**view)
    clip = through.to_clip @ Vector((*place, 1))
    pixel = [(clip[axis] / clip.w + 1) / 2 * SIZE[axis] for axis in (0, 1)]
    return target_at(current_survey(), through, pixel)


def snapped(*spot):
    return nearest_ledge(current_survey().rules.capsule, Vector(spot))


def points():
    return [obj for obj in bpy.data.objects if obj.parkour_climb.is_point]


@pytest.mark.smoke
@pytest.mark.parametrize("turn", [0, 37, 200])
@pytest.mark.parametrize("mirror", [1, -1])
@pytest.mark.parametrize("spot", [(1, -1, 1.0), (1, -1, -0.5), (1, -0.4, 1.25)])
def test_the_wall_and_its_top_both_snap_to_the_edge_and_face_out(wall, turn, mirror, spot):
    wall.rotation_euler.z, wall.scale.x = math.radians(turn), mirror
    rotation = wall.rotation_euler.to_matrix()
    ledge = snapped(*(wall.location + rotation @ Vector(spot)))
    assert (ledge.position - wall.location - rotation @ Vector((1, -1, 1.25))).length < 1e-3
    assert (ledge.normal - rotation @ Vector((0, -1, 0))).length < 1e-3


def test_the_nearest_of_two_ledges_wins_and_an_underside_is_none(wall):
    add_box("Sill", (0, -0.05, 1.45), (1, 0.1, 0.1))
    assert snapped(0, 0, 1.2).position[:] == pytest.approx((0, -0.1, 1.5), abs=1e-3)
    assert snapped(0, 0, 2.3).position[:] == pytest.approx((0, 0, 2.5), abs=1e-3)


def test_seams_between_blocks_are_no_ledges(wall):
    add_box("Upper", (0, 1, 3), (6, 2, 1))
    add_box("Beside", (4, 1, 1.75), (2, 2, 3.5))
    assert snapped(0, 0, 2.4).position.z == pytest.approx(3.5)
    assert snapped(2.9, 0.6, 3.5).position[:] == pytest.approx((2.9, 0, 3.5), abs=1e-3)


def test_a_kerb_and_open_ground_offer_nothing():
    add_floor()
    add_box("Kerb", (0, 1, 0.09), (6, 2, 0.18))
    assert snapped(0, 0, 0.1) is None
    assert pointing_at(0, -2, 0) is None


@pytest.mark.parametrize("segments", [1, 4])
def test_a_bevelled_edge_is_found(wall, segments):
    bevel = wall.modifiers.new("Bevel", "BEVEL")
    bevel.width, bevel.segments = 0.04, segments
    for ledge in (snapped(1, 0, 2.2), snapped(1, 0.3, 2.5)):
        assert (ledge.position - Vector((1, 0, 2.5))).length < 0.05
        assert ledge.normal.y == pytest.approx(-1)


def test_a_platform_with_no_thickness_has_edges():
    bpy.ops.mesh.primitive_plane_add(size=4, location=(0, 2, 2.5))
    add_box("Crate", (0.5, 2, 3))
    ledge = snapped(0.5, 0.3, 2.5)
    assert (*ledge.position, *ledge.normal) == pytest.approx((0.5, 0, 2.5, 0, -1, 0), abs=1e-3)


@pytest.mark.parametrize("kind", ["PERSP", "ORTHO"])
def test_the_mouse_catches_an_edge_from_just_above_it(wall, kind):
    target = pointing_at(1, 0, 2.54, eye=(0, -7, 1.5), kind=kind)
    assert (target.point.position - Vector((1, 0, 2.5))).length < 0.02


@pytest.mark.smoke
@pytest.mark.parametrize("unit", [1.0, 0.01])
def test_a_click_places_a_mount_that_follows_its_wall(empty_scene, unit):
    empty_scene.unit_settings.scale_length = unit
    wall = add_box("Wall", Vector((0, 1, 1.25)) / unit, Vector((6, 2, 2.5)) / unit)
    gesture.click(current_survey(), pointing_at(1, 0, 2.2))
    (point,) = points()
    assert (placement_of(point)[0] * unit)[:] == pytest.approx((1, 0, 2.5), abs=0.01)
    assert point.parent == wall
    assert point.parkour_climb.mount
    assert bpy.context.selected_objects == [point]


def test_a_click_on_a_point_selects_it_and_a_wall_hides_one(wall):
    front = add_climb_point((1, 0, 2.5), (0, -1, 0))
    add_climb_point((-1, 2, 1.8), (0, 1, 0))
    for place in ((1, 0, 2.5), (1.03, 0, 1.9)):
        gesture.click(current_survey(), pointing_at(*place))
        assert (len(points()), bpy.context.selected_objects) == (2, [front])
    assert pointing_at(-1, 2, 1.8, eye=(0, -7, 2)).is_new


@pytest.mark.parametrize(("gap", "kind"), [(0.6, "MOVE"), (1.5, "JUMP")])
def test_a_drag_places_its_ends_and_picks_the_kind_by_reach(wall, gap, kind):
    start, end = pointing_at(0, 0, 2.4), pointing_at(gap, 0, 2.4)
    preview = gesture.drag_preview(current_survey(), start, end, None)
    assert preview.note.text == f"{kind.title()}, {gap:.2f} m"
    assert gesture.drag(current_survey(), start, end) == ""
    first, second = points()
    assert neighbours(first) == [(second, kind, (1, 0), True)]


def test_a_drag_that_is_too_long_says_so_before_and_after(wall):
    start, end = pointing_at(-1, 0, 2.4), pointing_at(1.5, 0, 2.4)
    note = gesture.drag_preview(current_survey(), start, end, None).note
    assert note.is_warning
    assert "2.50 m away" in note.text
    assert gesture.drag(current_survey(), start, end) == note.text


def test_a_point_inside_an_instance_is_refused_and_nothing_is_added(empty_scene, wall):
    kit = add_collection("Kit")
    add_climb_point((0, 0, 2.5), (0, -1, 0), collection=kit)
    empty_scene.collection.children.unlink(kit)
    add_instance("Piece", kit, (0, 0, 0))
    start, end = pointing_at(1, 0, 2.4), pointing_at(0, 0, 2.5)
    with pytest.raises(ParkourError, match="inside 'Piece'"):
        gesture.drag(current_survey(), start, end)
    assert len(points()) == 1
