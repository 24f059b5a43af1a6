import bpy
import pytest

from parkour_addon import api
from parkour_addon.core.sim.runner import Runner
from parkour_addon.scene.routes.saved import add_route
from parkour_addon.scene.takes.replay import Replay
from parkour_addon.scene.takes.store import keep_take, read_take
from support.scene_parts import key_slide
from support.take_runs import bone_ends, file_state, furthest, played, record, record_shown

ops = bpy.ops.parkour


def names(rig):
    return rig.parkour_takes.takes.keys()


def test_played_takes_add_up_and_a_route_keeps_one_under_the_users_name(rig):
    short, long = record(rig, 5), record(rig, 10)
    keep_take(rig, short, "Route", route_id="a").name = "Hero Shot"
    keep_take(rig, short, "Take")
    keep_take(rig, short, "Take")
    assert rig.parkour_takes.active_index == 2
    kept = keep_take(rig, long, "Route", route_id="a")
    assert names(rig) == ["Hero Shot", "Take", "Take 2"]
    assert (rig.parkour_takes.active_index, len(bpy.data.texts)) == (0, 3)
    assert (read_take(kept), kept.duration) == (long, pytest.approx(10 / 60))
    with pytest.raises(api.ParkourError, match="empty"):
        keep_take(rig, record(rig, 0), "Route", route_id="a")
    assert read_take(kept) == long


def test_deleting_frees_a_recording_unless_a_duplicate_shares_it(rig):
    take = record(rig, 5)
    keep_take(rig, take, "Shared")
    twin = rig.copy()
    keep_take(rig, take, "Own")
    ops.delete_take()
    assert (names(rig), len(bpy.data.texts)) == (["Shared"], 1)
    ops.delete_take()
    assert read_take(twin.parkour_takes.takes[0]) == take
    with pytest.raises(RuntimeError, match="There is no take"):
        ops.bake_take()


def test_an_overridden_character_keeps_takes_and_a_linked_one_says_why_not(rig, tmp_path):
    take, name = record(rig, 5), rig.name
    keep_take(rig, take, "Library's")
    library, shot = str(tmp_path / "library.blend"), str(tmp_path / "shot.blend")
    bpy.ops.wm.save_as_mainfile(filepath=library)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(library, link=True) as (_, wanted):
        wanted.objects = [name]
    (linked,) = wanted.objects
    bpy.context.scene.collection.objects.link(linked)
    with pytest.raises(api.ParkourError, match="library override"):
        keep_take(linked, take, "Take")
    own = linked.override_create(remap_local_usages=True)
    own.override_library.is_system_override = False
    for each in ("First", "Second"):
        keep_take(own, take, each)
    bpy.ops.wm.save_as_mainfile(filepath=shot)
    bpy.ops.wm.open_mainfile(filepath=shot)
    own = bpy.data.objects[name, None]
    assert names(own) == ["Library's", "First", "Second"]
    assert [read_take(each) for each in own.parkour_takes.takes] == [take] * 3
    ops.delete_take()
    own.parkour_takes.active_index = 0
    with pytest.raises(RuntimeError, match="Delete it there"):
        ops.delete_take()
    assert names(own) == ["Library's", "First"]


def test_a_newer_take_is_left_untouched_with_a_warning(rig, tmp_path):
    take, name = record(rig, 5), rig.name
    kept = keep_take(rig, take, "Future", route_id="a")
    del kept.recording["parkour_take"]  # Overwriting would stop at the first zero byte.
    kept.format_version, kept.recording["parkour_take"] = 2, b"PKTK\2\0\0\0 who knows"
    for operator in (ops.bake_take, ops.solve_take):
        with pytest.raises(RuntimeError, match="A newer Parkour made this take"):
            operator()
    with pytest.raises(api.ParkourError, match="format version 2"):
        read_take(kept)
    keep_take(rig, take, "Route", route_id="a")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "newer.blend"))
    bpy.ops.wm.revert_mainfile()
    future, _ = bpy.data.objects[name].parkour_takes.takes
    assert (future.format_version, future.name) == (2, "Future")
    assert future.recording["parkour_take"] == b"PKTK\2\0\0\0 who knows"


def test_a_lost_recording_is_named_and_its_row_can_be_deleted(rig):
    bpy.data.texts.remove(keep_take(rig, record(rig, 5), "Lost").recording)
    with pytest.raises(RuntimeError, match='"Lost" is missing'):
        ops.bake_take()
    ops.delete_take()
    assert not names(rig)


@pytest.mark.smoke
def test_baking_uses_the_frames_whatever_has_been_retuned(rig, empty_scene):
    take, shown = record_shown(rig)
    keep_take(rig, take, "Vault")
    rig.parkour.run_speed *= 0.5
    bpy.data.objects.remove(bpy.data.objects["Fence"])
    empty_scene.render.fps, empty_scene.frame_end = 30, 20
    ops.bake_take(reduce_keys=True, tolerance=0.004, camera=True)
    action = rig.animation_data.action
    assert (action.name, empty_scene.frame_end) == ("Vault", 61)
    assert empty_scene.camera.name == "Vault Camera"
    assert 0.001 < furthest(played(rig, action), shown[::2]) <= 0.004


def test_solving_again_starts_where_the_take_did_and_meets_the_changed_level(rig, capfd):
    take = record(rig)
    kept = keep_take(rig, take, "Vault")
    rig.location, rig.rotation_euler.z = (9, -9, 0), 1.0
    ops.solve_take()
    pairs = zip(take.frames, read_take(kept).frames, strict=True)
    assert max((a.position - b.position).length for a, b in pairs) < 1e-3
    assert "makes the same moves" in "".join(capfd.readouterr())

    bpy.data.objects["Fence"].scale.z = 20
    before = file_state(rig)[0]
    ops.solve_take()
    solved = read_take(kept)
    assert solved.inputs == take.inputs
    assert solved.frames[-1].position.y < 3 < take.frames[-1].position.y
    assert "now lacks VaultFence" in "".join(capfd.readouterr())
    assert (file_state(rig)[0], len(bpy.data.texts)) == (before, 1)


def test_an_error_while_solving_keeps_the_take(rig, monkeypatch):
    take = record(rig, 10)
    kept = keep_take(rig, take, "Vault")
    key_slide(rig, (0, 0, 0), (9, 0, 0))
    before = file_state(rig)
    monkeypatch.setattr(Runner, "step", lambda *_: 1 / 0)
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        ops.solve_take()
    assert (file_state(rig), read_take(kept)) == (before, take)


def test_a_replay_shows_the_take_and_leaves_no_trace(rig):
    take, shown = record_shown(rig)
    key_slide(rig, (5, 5, 0), (9, 0, 0))
    before = file_state(rig)
    replay = Replay(rig, take)

    def shows(step):
        replay.show()
        bpy.context.view_layer.update()
        return furthest(bone_ends(rig), shown[step]) < 1e-4

    replay.advance(1.5)
    assert shows(90)
    replay.advance(0.75)
    assert shows(15)
    replay.skip(1)
    replay.advance(1.0)
    vault = next(index for index, frame in enumerate(take.frames) if frame.action)
    assert shows(vault)
    replay.step(-1)
    assert shows(vault - 1)
    replay.skip(-1)
    replay.step(-1)
    assert shows(0)
    replay.close()
    replay.show()
    assert file_state(rig) == before


def test_solving_a_routed_take_again_finds_its_route_afresh(rig, empty_scene):
    route = add_route(empty_scene, (1, 1.5, 0))
    kept = keep_take(rig, api.find_route(rig, route.goal), "Route", route.uid)
    route.goal.location = (3, 0, 0)
    bpy.ops.parkour.solve_take()
    solved = read_take(kept)
    assert (solved.frames[-1].position - route.goal.location).length < 0.3

    route.goal.location = (3, 0, 30)
    with pytest.raises(RuntimeError, match="no route"):
        bpy.ops.parkour.solve_take()
    assert read_take(kept) == solved
