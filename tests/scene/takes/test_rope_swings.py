"""A rope's object shows the swings of a take, and is otherwise read as it hangs at rest."""

from dataclasses import replace

import bpy
import pytest
from mathutils import Matrix, Vector

from parkour_addon import api
from parkour_addon.scene.routes.fingerprint import fingerprint
from parkour_addon.scene.run.compiling import compile_run
from parkour_addon.scene.takes.packing import pack, unpack
from parkour_addon.scene.takes.replay import Replay
from support.blockout import block, character, floor
from support.rail_props import line_of, near, read_rails, rotation_at, swinging_take
from support.scene_parts import add_object, key_slide
from support.whole_file import differences, whole_file

TIP, ANCHOR = Vector((1, 3, 1)), Vector((1, 3, 5))


def rope_mesh():
    return block((0.98, 1.02), (2.98, 3.02), (1, 5), "Hemp")


def add_rope(parent=None):
    return api.add_rail([TIP, ANCHOR], "ROPE", parent=parent)


def shown_ends(curve):
    """As Blender evaluates them."""
    matrix = curve.evaluated_get(bpy.context.evaluated_depsgraph_get()).matrix_world
    return [(matrix @ point.co.xyz)[:] for point in curve.data.splines[0].points]


def ends_at(seconds):
    return near([(ANCHOR + rotation_at(seconds) @ (TIP - ANCHOR))[:], ANCHOR[:]])


@pytest.fixture
def rig():
    floor()
    return character()


def alone():
    curve = add_rope()
    return curve, curve


def on_its_mesh():
    return add_rope(mesh := rope_mesh()), mesh


def on_a_mesh_under_a_mirrored_parent():
    mesh, holder = rope_mesh(), add_object("Holder", None, (4, 0, 1))
    holder.rotation_euler, holder.scale = (0.3, 0.2, 1), (-2, 2, 2)
    bpy.context.view_layer.update()
    world, mesh.parent, mesh.rotation_mode = mesh.matrix_world.copy(), holder, "QUATERNION"
    mesh.delta_location = (0.5, 0, 0)
    mesh.matrix_world = world
    return add_rope(mesh), mesh


def on_a_bevelled_curve():
    tube = add_rope()
    tube.parkour_rail.is_rail, tube.data.bevel_depth = False, 0.02
    return add_rope(tube), tube


def on_a_gallows():
    curve = add_rope(block((0, 4), (2.9, 3.1), (5, 5.2), "Gallows"))
    return curve, curve


def on_a_mesh_with_its_own_action():
    curve, mesh = on_its_mesh()
    mesh.keyframe_insert("color")
    return curve, mesh


BUILDS = [
    *(alone, on_its_mesh, on_a_mesh_under_a_mirrored_parent),
    *(on_a_bevelled_curve, on_a_gallows, on_a_mesh_with_its_own_action),
]


def turned_objects():
    return {
        each
        for each in bpy.data.objects
        if any(each.delta_rotation_euler) or each.delta_rotation_quaternion.angle
    }


@pytest.mark.parametrize("build", BUILDS)
def test_a_replay_turns_the_rope_about_its_anchor_and_puts_it_back(rig, build):
    curve, swinging = build()
    take, before = swinging_take(rig, curve), whole_file()
    replay = Replay(rig, take)
    replay.advance(0.71)
    replay.show()
    assert shown_ends(curve) == ends_at(0.71)
    assert turned_objects() == {swinging}
    assert line_of(read_rails()[0]) == ends_at(0)
    replay.close()
    assert shown_ends(curve) == ends_at(0)
    assert differences(before) == []


@pytest.mark.smoke
@pytest.mark.parametrize("build", BUILDS)
def test_a_bake_keys_the_rope_and_the_level_is_still_read_at_rest(rig, build, empty_scene):
    curve, swinging = build()
    take, before = swinging_take(rig, curve), fingerprint(rig)
    for _ in range(2):
        api.bake(rig, take)
    for frame in (1, 20, 13):
        empty_scene.frame_set(frame)
        assert shown_ends(curve) == ends_at((frame - 1) / 24)
    assert turned_objects() == {swinging}
    run = compile_run(rig)
    assert line_of(run.climbing.network.rails[0]) == ends_at(0)
    assert run.world.has_movers == (build is on_a_mesh_with_its_own_action)
    assert (run.world.nearest(TIP, 0.05) is None) == (swinging is curve)
    assert fingerprint(rig) == before


def test_a_new_run_shows_a_baked_rope_at_rest_and_its_bake_takes_the_old_keys_off(rig, empty_scene):
    curve, _ = on_its_mesh()
    api.bake(rig, swinging_take(rig, curve))
    empty_scene.frame_set(13)
    with api.Simulation(rig) as sim:
        sim.step()
        sim.show()
        assert shown_ends(curve) == ends_at(0)
    assert shown_ends(curve) == ends_at(0.5)
    api.bake(rig, sim.take())
    empty_scene.frame_set(14)
    assert shown_ends(curve) == ends_at(0)


def test_a_rope_on_a_turning_platform_swings_in_world_space(rig, empty_scene):
    crane = block((0, 4), (2.9, 3.1), (5, 5.2), "Crane")
    curve = add_rope(crane)
    key_slide(crane, crane.location.copy(), crane.location + Vector((3, 0, 0)), (1, 25))
    for frame, angle in ((1, 0), (25, 2)):
        crane.rotation_euler.z = angle
        crane.keyframe_insert("rotation_euler", frame=frame)
    empty_scene.frame_set(1)
    start = crane.matrix_world.copy()
    api.bake(rig, swinging_take(rig, curve))
    assert empty_scene.frame_current == 1
    empty_scene.frame_set(13)
    anchor = crane.matrix_world @ start.inverted() @ ANCHOR
    assert shown_ends(curve) == near([(anchor + rotation_at(0.5) @ (TIP - ANCHOR))[:], anchor[:]])


def test_swings_and_modes_are_kept_with_a_take(rig):
    take = swinging_take(rig, add_rope())
    modes = ("LADDER", "PIPE", "BAR", "ZIP_LINE", "ROPE", "WALL_RUN")
    frames = tuple(replace(each, mode=modes[index % 6]) for index, each in enumerate(take.frames))
    kept = unpack(pack(replace(take, frames=frames)))
    assert [(e.mode, e.swings) for e in kept.frames] == [(e.mode, e.swings) for e in frames]


def test_a_rope_in_an_instance_says_that_it_is_not_shown_swinging(rig):
    kit, curve = bpy.data.collections.new("Kit"), add_rope()
    curve.users_collection[0].objects.unlink(curve)
    kit.objects.link(curve)
    instance = add_object("Gym", None)
    instance.instance_type, instance.instance_collection = "COLLECTION", kit
    with api.Simulation(rig) as sim:
        assert "'Gym/Rope', but its object cannot be shown swinging" in sim.notices[0]


def run_at_the_rope(rig, scale):
    """Yields the simulation at each of 60 steps on the rope."""
    with api.Simulation(rig) as sim:
        while sim.frame.mode != "ROPE":
            assert sim.frame.position.y * scale < 5, "it has missed the rope"
            is_coming = sim.frame.action is None
            sim.step(move=(0, is_coming), jump=is_coming and sim.frame.position.y * scale > 0.6)
        for _ in range(60):
            sim.step()
            yield sim


def widest_gap_to_the_hands(rig, mesh):
    """From the evaluated wrists to the middle of the evaluated rope."""
    bpy.context.view_layer.update()
    low, high = (mesh.matrix_world @ Vector((0, 0, z)) for z in (-2, 2))
    bones = (rig.pose.bones[api.bone_map(rig)[f"{side}_hand"]] for side in ("left", "right"))
    wrists = (rig.matrix_world @ bone.head for bone in bones)
    return max((wrist - low).cross((high - low).normalized()).length for wrist in wrists)


@pytest.mark.parametrize("scale", [1.0, 0.5])
def test_the_ropes_mesh_stays_in_the_hands_in_a_run_and_in_its_bake(empty_scene, scale):
    empty_scene.unit_settings.scale_length, empty_scene.render.fps = scale, 30
    floor()
    rig, mesh = character((1 / scale, 0, 0)), rope_mesh()
    mesh.matrix_world = Matrix.Scale(1 / scale, 4) @ Matrix.Translation(mesh.location)
    api.add_rail([TIP / scale, ANCHOR / scale], "ROPE", parent=mesh)
    rest, gaps, leans = mesh.matrix_world.copy(), [], []
    for sim in run_at_the_rope(rig, scale):
        sim.show()
        gaps.append(widest_gap_to_the_hands(rig, mesh) * scale)
        leans.append(mesh.matrix_world.to_quaternion().angle)
    assert max(leans) > 0.2 and max(gaps[20:]) < 0.15
    assert mesh.matrix_world == rest
    last = int(api.bake(rig, sim.take()).frame_range[1])
    for frame in range(last - 15, last):
        empty_scene.frame_set(frame)
        assert widest_gap_to_the_hands(rig, mesh) * scale < 0.15
