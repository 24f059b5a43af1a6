"""Generate stores the rails that it finds, and a second run keeps the user's edits."""

import math
from itertools import islice

import bpy
import pytest
from mathutils import Matrix

from parkour_addon import api
from parkour_addon.core.progress import finished
from parkour_addon.scene.features.generation import generation_steps
from parkour_addon.scene.features.properties import is_point
from support.blockout import block, floor
from support.prop_building import Box, Tube, build
from support.rail_props import ladder_mesh, line_of, near, read_rails
from support.scene_parts import add_object
from support.whole_file import differences, whole_file


def bar_at(y):
    return Tube([(-1, y, 2.5), (1, y, 2.5)], 0.06, 4)


@pytest.fixture(autouse=True)
def ground():
    api.set_tag(floor(), "NoClimb")


@pytest.fixture
def bars():
    """One object with three bars, a metre apart."""
    (bars,) = build([bar_at(y) for y in (0, 1, 2)], name="Bars")
    api.generate_rails()
    return bars


def curves():
    found = (each for each in bpy.context.scene.objects if each.parkour_rail.is_rail)
    return sorted(found, key=lambda each: each.matrix_world.translation.yx[:])


def middles():
    bpy.context.view_layer.update()
    return sorted(tuple(round(e, 2) for e in r.at(r.length / 2)) for r in read_rails())


def point_places():
    return [e.matrix_world.translation for e in bpy.context.scene.objects if is_point(e)]


def only_select(*objects):
    bpy.context.view_layer.update()
    for each in bpy.context.scene.objects:
        each.select_set(each in objects)
    bpy.context.view_layer.objects.active = objects[0]


def edit(owner, change):
    for vertex in owner.data.vertices:
        change(vertex.co)
    owner.data.update()


def raise_by_half(position):
    position.z += 0.5


@pytest.mark.smoke
def test_rails_are_named_after_their_object_and_a_second_run_changes_nothing(bars):
    assert [(e.name, e.parent, e.parkour_rail.kind) for e in curves()] == [
        (name, bars, "BAR") for name in ("Bars Bar", "Bars Bar.001", "Bars Bar.002")
    ]
    assert set(bpy.data.collections["Rails"].objects) == set(curves())
    before = whole_file()
    assert set(api.generate_rails()) == set(curves())
    assert differences(before) == []


def test_the_button_groups_them_reports_them_and_follows_a_rename():
    (bars,) = build([bar_at(0)], name="Bars")
    assert bpy.ops.parkour.generate_climb_points(grouped=True) == {"FINISHED"}
    assert list(bpy.data.collections["Bars Rails"].objects) == curves() != []
    bars.name = "Gantry"
    assert "1 rail: all in place" in str(finished(generation_steps()))
    assert [each.name for each in bpy.data.collections["Gantry Rails"].objects] == ["Gantry Bar"]


@pytest.mark.parametrize("rails_first", [False, True])
def test_points_keep_off_rungs_and_bars_and_stay_on_the_wall_behind(rails_first):
    block((-3, 3), (0.15, 3), (0, 3.9), "House")
    rungs = [Tube([(-0.3, 0, z / 3), (0.3, 0, z / 3)], 0.04, 4, 0.1) for z in range(1, 12)]
    (ladder,), (bar,) = build(rungs, name="Rungs"), build([bar_at(-5)], name="Bar")
    bpy.context.scene.parkour_generation.use_rails = False
    before = api.generate_climb_points()
    assert {ladder, bar} <= {each.parent for each in before}
    on_the_house = {each for each in before if each.parent not in (ladder, bar)}
    assert not curves()

    bpy.context.scene.parkour_generation.use_rails = True
    if rails_first:
        api.generate_rails()
    points = api.generate_climb_points()
    assert {each.parent.name for each in points} == {"House"}
    assert set(bpy.data.collections["Climb Points"].all_objects) == set(points)
    assert set(points) == on_the_house
    assert sorted(each.parkour_rail.kind for each in curves()) == ["BAR", "LADDER"]

    bpy.data.batch_remove(curves())
    assert {each.parent.name for each in api.generate_climb_points()} == {"House", "Bar"}


def test_generate_rails_makes_no_points(bars):
    block((4, 8), (0, 3), (0, 2.5))
    assert len(api.generate_rails()) == 3
    assert not point_places()


def shift(bars):
    bars.location.z += 0.5


def scale(bars):
    bars.scale.z = 1.2


def reshape(bars):
    edit(bars, raise_by_half)


def apply(bars):
    shift(bars)
    only_select(bars)
    bpy.ops.object.transform_apply()


def apply_to_all(bars):
    shift(bars)
    only_select(bars, *bars.children)
    bpy.ops.object.transform_apply()


@pytest.mark.parametrize("change", [shift, scale, reshape, apply, apply_to_all])
def test_untouched_rails_follow_their_object_and_a_deleted_one_stays_away(bars, change):
    bpy.data.objects.remove(curves()[1])
    ids = [each.parkour_rail.uid for each in curves()]
    change(bars)
    api.generate_rails()
    assert middles() == [(0, 0, 3), (0, 2, 3)]
    reshape(bars)
    api.generate_rails([bars])
    assert [each[2] for each in middles()] == [3.6 if change is scale else 3.5] * 2
    assert [each.parkour_rail.uid for each in curves()] == ids
    assert len(bpy.data.curves) == 3  # with that of the deleted object


@pytest.mark.parametrize("place", [(0, 1, 0), (9, 4, 1)])
def test_a_deleted_rail_stays_away_when_its_object_is_moved_turned_and_applied(bars, place):
    bpy.data.objects.remove(curves()[0])
    bars.location, bars.rotation_euler.z = place, math.radians(place[0] * 10)
    before = middles()
    only_select(bars)
    bpy.ops.object.transform_apply()
    api.generate_rails()
    assert middles() == before


def move(curve):
    curve.location.x += 0.2


def carry_off(curve):
    curve.location.x += 20


def retype(curve):
    curve.parkour_rail.kind = "ZIP_LINE"


def bend(curve):
    curve.data.splines[0].points[1].co.z += 0.1


def thicken(curve):
    curve.parkour_rail.radius = 0.05


def unparent(curve):
    curve.parent = None


@pytest.mark.parametrize("change", [move, carry_off, retype, bend, thicken, unparent])
def test_an_edited_rail_stays_as_it_is_and_outlasts_its_bar(bars, change):
    def state():
        points = [each.co[:] for each in edited.data.splines[0].points]
        stored = edited.parkour_rail
        return edited.location[:], points, stored.kind, stored.radius, edited.parent

    edited = curves()[1]
    change(edited)
    before = state()
    reshape(bars)
    assert edited in api.generate_rails()
    assert len(curves()) == 3
    assert [each.location.z for each in curves() if each != edited] == near([3, 3])
    edit(bars, lambda position: setattr(position, "z", position.z - 2.5))
    api.generate_rails()
    assert curves() == [edited]
    assert state() == before


def test_a_ladder_that_was_turned_to_its_other_side_stays_so():
    ladder_mesh()
    (curve,) = api.generate_rails()
    curve.rotation_euler.z = math.pi
    side = read_rails()[0].normal
    api.generate_rails()
    assert read_rails()[0].normal[:] == near(side)


def test_a_ladder_grows_with_its_array():
    (rungs,) = build([Tube([(-0.25, 0, 0.3), (0.25, 0, 0.3)], 0.04)])
    array = rungs.modifiers.new("Array", "ARRAY")
    array.use_relative_offset, array.use_constant_offset = False, True
    array.constant_offset_displace, array.count = (0, 0, 0.3), 6
    (curve,) = api.generate_rails()
    array.count = 40
    assert api.generate_rails([rungs]) == [curve]
    assert line_of(read_rails()[0]) == near([(0, 0, 0.3), (0, 0, 12)])


@pytest.mark.parametrize("top", [1.5, 5])
def test_a_hand_made_rail_is_not_doubled(top):
    ladder_mesh()
    own = api.add_rail([(0.05, -0.05, 0.2), (0.05, -0.05, top)], "PIPE")
    assert api.generate_rails() == []
    bpy.data.objects.remove(own)
    assert len(api.generate_rails()) == 1


def test_a_kit_is_given_rails_unless_it_brings_its_own():
    (first,) = build([bar_at(0)], "instance", name="Kit")
    second = add_object("Other", None)
    second.instance_type, second.instance_collection = "COLLECTION", first.instance_collection
    second.location.y = 5
    own = api.add_rail(
        [(-1, 0, 2.5), (1, 0, 2.5)], "BAR", parent=first.instance_collection.objects[0]
    )
    assert api.generate_rails() == []
    bpy.data.objects.remove(own)
    assert [each.parent for each in api.generate_rails()] == [first, second]


@pytest.mark.parametrize("how", ["deleted", "moved and deleted", "NoClimb", "not colliding"])
def test_rails_go_with_their_object(bars, how):
    bars.location.x += 3 * ("moved" in how)
    bpy.context.view_layer.update()
    if how == "NoClimb":
        api.set_tag(bars, how)
    elif how == "not colliding":
        bars.parkour.collide = False
    else:
        only_select(bars)
        bpy.ops.object.delete()
    assert api.generate_rails() == curves() == []
    assert not bpy.data.curves


def test_a_hidden_object_and_one_that_is_not_chosen_keep_their_rails(bars):
    (other,) = build([bar_at(2.5)], name="Other")
    reshape(bars)
    assert [each.parent for each in api.generate_rails([other])] == [other]
    bars.hide_set(True)
    api.generate_rails()
    assert [each.location.z for each in curves()] == near([2.5] * 4)


def test_a_copy_of_an_object_with_its_rails_keeps_the_edits_and_follows(bars):
    bpy.data.objects.remove(curves()[1])
    only_select(bars, *bars.children)
    bpy.ops.object.duplicate()
    copy = bpy.context.view_layer.objects.active
    copy.location.x = 10
    reshape(copy)
    api.generate_rails()
    assert middles() == [(0, 0, 2.5), (0, 2, 2.5), (10, 0, 3), (10, 2, 3)]


def test_choosing_one_rung_finds_its_whole_ladder():
    rungs = [Tube([(-0.25, 0, z / 3), (0.25, 0, z / 3)], 0.04) for z in range(1, 25)]
    objects = build(rungs, "objects")
    (curve,) = api.generate_rails([objects[10]])
    assert line_of(read_rails()[0]) == near([(0, 0, 1 / 3), (0, 0, 8)])
    assert api.generate_rails() == [curve]


def test_a_rail_on_a_bevelled_curve_follows_it():
    (rope,) = build([Tube([(0, 0, 1), (0, 0, 5)], 0.04)], "curves", Matrix.Translation((2, 0, 0)))
    (curve,) = api.generate_rails()
    rope.location.x = 6
    assert middles() == [(6, 0, 3)]
    assert api.generate_rails() == [curve] and curve.parent == rope


def test_left_out_faces_and_heights_give_no_rails():
    wall, pipe = build(
        [Box((-3, 3), (0, 1), (0, 5)), Tube([(0, -0.05, 0), (0, -0.05, 5)], 0.1)], "objects"
    )
    steel, settings = ladder_mesh(), bpy.context.scene.parkour_generation
    steel.location = (2, -0.04, 0)
    (bar,) = build([bar_at(-4)])
    glass = bpy.data.materials.new("Glass")
    glass.parkour.skip_climb_points = True
    for each, left in ((wall, {pipe, steel, bar}), (pipe, {steel, bar}), (steel, {bar})):
        each.data.materials.append(glass)
        assert {curve.parent for curve in api.generate_rails()} == left
    settings.use_heights, settings.height_max = True, 2.0
    assert api.generate_rails() == []


def test_a_scene_in_centimetres_has_the_same_rails():
    bpy.context.scene.unit_settings.scale_length = 0.01
    build([bar_at(0)], matrix=Matrix.Scale(100, 4))
    (curve,) = api.generate_rails()
    assert middles() == [(0, 0, 2.5)]
    assert read_rails()[0].radius == pytest.approx(0.03, abs=1e-3)
    assert finished(generation_steps()).rails == ([curve], 0, 0, 0, 0)


def test_the_record_outlasts_saving(bars, tmp_path):
    bpy.data.objects.remove(curves()[1])
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "level.blend"))
    reshape(bpy.data.objects["Bars"])
    api.generate_rails()
    assert middles() == [(0, 0, 3), (0, 2, 3)]


def test_cancelling_at_the_last_step_changes_nothing(bars):
    reshape(bars)
    count = len(list(generation_steps()))
    reshape(bars)
    before, steps = whole_file(), generation_steps()
    assert len(list(islice(steps, count))) == count
    steps.close()
    assert differences(before) == []


@pytest.mark.parametrize(
    "text", ["[", "[]", '{"a": ["Bars", "SLIDE", [], [], [], []]}', '{"a": 1}']
)
def test_a_damaged_record_is_refused(bars, text):
    bpy.data.collections["Rails"].parkour_generated.rails = text
    with pytest.raises(api.ParkourError, match=r"in Rails is damaged\. Delete that collection"):
        api.generate_rails()


def test_bad_input_and_an_excluded_collection_are_refused(bars):
    with pytest.raises(api.ParkourError, match="Pass a list of objects"):
        api.generate_rails("Bars")
    bpy.context.view_layer.layer_collection.children["Rails"].exclude = True
    with pytest.raises(api.ParkourError, match="Rails is excluded from the view layer"):
        api.generate_rails()
