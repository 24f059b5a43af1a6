"""Keyed movers are worked out only when a query could meet them. Blender says where they are."""

import bpy
import pytest
from mathutils import Vector

from parkour_addon import api
from parkour_addon.scene.data.curves import curve_sets
from parkour_addon.scene.level.timeline import Mover, set_frame
from support.blockout import block, character, floor, hold
from support.scene_parts import (
    add_box,
    add_collection,
    add_instance,
    add_object,
    key_slide,
    read_level,
)


@pytest.fixture
def followed(monkeypatch):
    """The name of a mover, each time that one is put in its place."""
    names, follow = [], Mover.follow

    def counted(mover, matrix, trees):
        names.append(mover.placed.collider.name)
        follow(mover, matrix, trees)

    monkeypatch.setattr(Mover, "follow", counted)
    return names


def key(owner, path, *values, every=8):
    for index, value in enumerate(values):
        setattr(owner, path, value)
        owner.keyframe_insert(path, frame=1 + index * every)
    return [each for each in curve_sets(owner.animation_data.action)[0] if each.data_path == path]


def slide(owner):
    return key(owner, "location", (30, 0, 0), (50, 10, 5), (40, -20, 9))


def each_key(name, value):
    def animate(owner):
        for curve in slide(owner):
            for point in curve.keyframe_points:
                setattr(point, name, value)

    return animate


def modified(kind, **settings):
    def animate(owner):
        for curve in slide(owner):
            modifier = curve.modifiers.new(kind)
            for name, value in settings.items():
                setattr(modifier, name, value)

    return animate


def turning(mode, path, *values):
    def animate(owner):
        owner.rotation_mode = mode
        key(owner, path, *values)

    return animate


def long_handles(owner):
    point = slide(owner)[0].keyframe_points[0]
    point.handle_left_type = point.handle_right_type = "FREE"
    point.handle_right.y = -200


def extrapolated(owner):
    for curve in slide(owner):
        curve.extrapolation = "LINEAR"
        curve.keyframe_points[-1].interpolation = "LINEAR"


def muted(owner):
    slide(owner)[0].mute = True
    owner.location.x = -70


def on_an_arm(owner):
    owner.parent = add_object("Arm", location=(0, 40, 0))
    owner.matrix_parent_inverse.translation = (0, 25, 3)
    owner.parent.parent = add_object("Base")
    owner.parent.parent.scale = (2, 2, -2)
    key(owner.parent, "rotation_euler", (0, 0, 0), (0, 1, 6))


def instanced(owner, inside=False):
    kit = add_collection("Kit")
    bpy.context.scene.collection.children.unlink(kit)
    bpy.context.scene.collection.objects.unlink(owner)
    kit.objects.link(owner)
    instancer = add_instance("Instance", kit, (0, 0, 0))
    slide(instancer)
    key(instancer, "rotation_euler", (0, 0, 1), (0, 0, 4))
    if inside:
        key(owner, "location", (0, 0, 0), (0, 0, 80))


def driven(owner):
    slide(owner)
    owner.driver_add("delta_location", 1).driver.expression = "frame * 3"


def constrained(owner):
    owner.constraints.new("COPY_LOCATION").target = leader = add_object("Leader")
    slide(leader)


def stretched_time(owner):
    slide(owner)
    bpy.context.scene.render.frame_map_new = 200


MOTIONS = {
    "bezier": slide,
    "long handles": long_handles,
    **{each: each_key("interpolation", each) for each in ("CONSTANT", "BACK", "ELASTIC", "BOUNCE")},
    "extrapolated": extrapolated,
    "cycles": modified("CYCLES"),
    "cycles with offset": modified("CYCLES", mode_after="REPEAT_OFFSET"),
    "noise": modified("NOISE", strength=60, blend_type="ADD", depth=3),
    "generator": modified("GENERATOR"),
    "muted": muted,
    "euler": turning("ZXY", "rotation_euler", (0, 0, 0), (1, 2, 3)),
    "quaternion": turning("QUATERNION", "rotation_quaternion", (1, 0, 0, 0), (0, 2, 1, 0)),
    "axis angle": turning("AXIS_ANGLE", "rotation_axis_angle", (0, 0, 0, 1), (5, 1, 0, 2)),
    "growing": lambda owner: key(owner, "scale", (1, 1, 1), (9, 3, 5)),
    "on an arm": on_an_arm,
    "instanced": instanced,
    "moving inside an instance": lambda owner: instanced(owner, inside=True),
    "driven": driven,
    "constrained": constrained,
    "stretched time": stretched_time,
}


def evaluated_corner(frame):
    set_frame(bpy.context.scene, frame)
    for each in bpy.context.evaluated_depsgraph_get().object_instances:
        if each.object.name == "Prop":
            return each.matrix_world @ each.object.data.vertices[0].co
    raise AssertionError("the prop is not shown")


@pytest.mark.parametrize("animate", MOTIONS.values(), ids=MOTIONS)
def test_a_mover_is_met_wherever_blender_puts_it(empty_scene, animate):
    empty_scene.unit_settings.scale_length = unit = 0.5
    prop = add_box("Prop", (10, 0, 0))
    for vertex in prop.data.vertices:
        vertex.co.x += 25  # far from its origin, so that turning takes it far
    animate(prop)
    frames = [1 + 0.7 * step for step in range(60)]
    corners = [evaluated_corner(frame) * unit for frame in frames]
    assert max((each - corners[0]).length for each in corners) > 5
    empty_scene.frame_set(5)
    level = read_level()
    for step, (frame, corner) in enumerate(zip(frames, corners, strict=True)):
        level.timeline.go_to((frame - 1) / empty_scene.render.fps)
        if step % 3 == 2:  # it must catch up with the steps in between
            touch = level.trees.nearest(corner, 0.02)
            assert touch, frame
            if animate is not MOTIONS["growing"]:
                motion = level.trees.last_motion(touch.collider)
                before = corners[step - 1]
                assert ((motion @ before if motion else before) - corner).length < 0.002
    level.timeline.put_away()


def add_props(count):
    for index in range(count):
        place = Vector((20 + index % 5, index // 5 * 2 - 5, 0.2))
        prop = add_box(f"Prop {index}", place)
        key_slide(prop, place, place + Vector((0, 1, 2)), (1, 100))
        key(prop, "rotation_euler", (0, 0, 0), (3, 0, 3), every=100)


def test_movers_out_of_reach_are_never_worked_out(followed):
    floor()
    block((-2, 2), (4, 6), (0, 2.7))
    add_props(30)
    bpy.context.scene.frame_set(1)
    api.add_climb_point((20, -5.5, 0.7), (0, -1, 0), parent=bpy.data.objects["Prop 0"])
    with api.Simulation(character()) as sim:
        assert any(point.carrier for point in sim.runner.context.network.points)
        followed.clear()
        frames = hold(sim, 3, move=(0, 1), jump=True)
        assert "AIR" in {frame.state for frame in frames}
        assert followed == []
        hold(sim, 4.5, move=(1, 0))
        assert followed


def ride(watched):
    """A raft that arrives from 5 km away in one step, under a falling character, and sails on."""
    with api.Simulation(bpy.data.objects["Rider"]) as sim:
        for _ in range(150):
            sim.step()
            if watched:
                sim.level.trees.solids()
        return sim.take()


def test_a_mover_that_arrives_at_any_speed_carries_the_same_whether_or_not_it_was_watched():
    block((-90, -80), (0, 1), (-31, -30))
    raft = add_box("Raft", (0, 0, 0), (8, 8, 0.5))
    places = [(5000, 0, -0.25), (0, 0, -0.25), *((0.5 * each, 0, -0.25) for each in range(1, 12))]
    key(raft, "location", *places, every=6)[0].keyframe_points[0].interpolation = "CONSTANT"
    key(raft, "scale", (1, 1, 1), (1, 2, 1), every=5)
    bpy.context.scene.frame_set(1)
    character((0, 0, 2)).name = "Rider"
    unwatched, watched = ride(False), ride(True)
    last = unwatched.frames[-1]
    assert last.state == "GROUND"
    assert last.position.x > 3
    assert [f.position[:] for f in unwatched.frames] == [f.position[:] for f in watched.frames]


def test_the_lowest_point_follows_a_distant_lift(empty_scene):
    floor()
    key_slide(add_box("Lift", (0, 0, 0)), (300, 0, 0), (300, 0, -50))
    level = read_level()
    level.timeline.go_to(0.0)
    assert level.trees.is_under_everything(-2)
    level.timeline.go_to(1.0)
    assert not level.trees.is_under_everything(-50)
    assert level.trees.lowest == pytest.approx(-50.5)


def test_a_mover_that_is_deleted_during_a_run_stops():
    raft = add_box("Raft", (0, 0, 0), (8, 8, 0.5))
    key_slide(raft, (0, 0, -0.25), (9, 0, -0.25), (1, 100))
    with api.Simulation(character()) as sim:
        reached = hold(sim, 2)[-1].position.x
        bpy.data.objects.remove(raft)
        assert reached > 1
        assert hold(sim, 1)[-1].position.x == pytest.approx(reached, abs=0.01)
