"""An error at any stage of a job leaves the user's data as it was."""

import bpy
import pytest
from faults import Injected, stages_of, watching

from parkour_addon import api
from parkour_addon.core.progress import finished
from parkour_addon.scene.clips.importing import action_from_built_in
from parkour_addon.scene.data.jobs import running_jobs
from parkour_addon.scene.exchange.importing import import_json
from parkour_addon.scene.features.generation import mending_steps
from parkour_addon.scene.run.preview import Preview, Request
from parkour_addon.ui.play.session import PlaySession
from support.exchange_scenes import export_json
from support.play_state import view_state
from support.player import layout_viewport
from support.rail_props import swinging_take
from support.studio import Studio
from support.whole_file import differences, whole_file


def play(studio):
    def job():
        session = PlaySession(studio.rig, layout_viewport().spaces.active)
        try:
            for now in (0.0, 0.04):
                session.advance(now)
        finally:
            session.close()

    return job


def preview(studio):
    request = Request(studio.rig.parkour.actions[0].action)
    return lambda: Preview(studio.rig, request).close()


def generation(studio):
    """It has points to move, to remove and to add."""
    api.generate_climb_points([studio.wall], grouped=True)
    for vertex in studio.wall.data.vertices:
        vertex.co.x *= 0.5
    tower = studio.add_box("Tower", (0, -0.8, 1.35), (0.7, 0.4, 2.7))
    return lambda: api.generate_climb_points([studio.wall, tower])


def rail_generation(studio):
    """It has a rail to move, one to remove and one to add."""
    moved, removed = (studio.add_box("Pole", (x, -6, 2), (0.1, 0.1, 4)) for x in (-3, 3))
    assert len(api.generate_rails([moved, removed])) == 2
    for vertex in moved.data.vertices:
        vertex.co.z *= 0.8
    removed.scale.z = 0.1
    added = studio.add_box("Bar", (0, -6, 2.5), (2, 0.05, 0.05))
    return lambda: api.generate_rails([moved, removed, added])


def mending(studio):
    """It has generated points to move, and one of the user's own."""
    api.generate_climb_points([studio.wall], grouped=True)[0].location.x += 0.1
    for vertex in studio.wall.data.vertices:
        vertex.co.z *= 0.8
    return lambda: finished(mending_steps())


def level_import(studio):
    first, second, third = (api.add_climb_point((x, 5.5, 2.7), (0, -1, 0)) for x in (0, 0.5, 1))
    api.link(first, second)
    export_json(studio.folder / "level.json")
    bpy.data.objects.remove(third)
    api.link(second, first, "MOVE")
    api.set_tag(studio.fence, "")
    first.location.z += 0.1
    studio.rig.parkour.actions[0].action.height_max = 1.4
    return lambda: import_json(studio.folder / "level.json")


def clip_import(studio):
    source = action_from_built_in(studio.rig, "backstep")
    return lambda: api.import_clips(studio.rig, source, use=True)


def bake(studio):
    with api.Simulation(studio.rig) as sim:
        for _ in range(5):
            sim.step(move=(0, 1))
    return lambda: api.bake(studio.rig, sim.take(), tolerance=0.01, camera=True)


def rail_import(studio):
    """It has a rail to change, and one to add."""
    moved, deleted = (api.add_rail([(x, 4, 1), (x, 4, 5)], "ROPE") for x in (0, 0.5))
    export_json(studio.folder / "level.json")
    bpy.data.objects.remove(deleted)
    moved.location.z += 0.1
    return lambda: import_json(studio.folder / "level.json", actions=False)


def rope_bake(studio):
    """It replaces the keys of an earlier bake."""
    take = swinging_take(studio.rig, api.add_rail([(0, 4, 1), (0, 4, 5)], "ROPE"), steps=5)
    api.bake(studio.rig, take)
    return lambda: api.bake(studio.rig, take)


def set_up(prepare, folder):
    """The user has a pose and an Action on the rig, and is not on the first frame."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    studio = Studio(folder)
    actions = studio.rig.parkour.actions
    for index in reversed(range(1, len(actions))):  # which only take time
        if (action := actions[index].action).name != "Backstep":
            actions.remove(index)
            bpy.data.node_groups.remove(action)
    studio.rig.pose.bones["head"].keyframe_insert("rotation_quaternion")
    studio.rig.pose.bones["left_hand"].location.x = 0.02
    bpy.context.scene.frame_set(7)
    return prepare(studio)


@pytest.mark.parametrize(
    "prepare",
    [
        play,
        preview,
        generation,
        rail_generation,
        mending,
        level_import,
        clip_import,
        bake,
        rail_import,
        rope_bake,
    ],
)
def test_an_error_at_any_stage_changes_nothing(prepare, tmp_path):
    set_up(prepare, tmp_path)()  # fills the caches, so that every later run is the same
    stages, job, before, failed, traces = stages_of(set_up(prepare, tmp_path)), None, None, 0, {}
    for stage in stages:
        if job is None:
            job = set_up(prepare, tmp_path)
            before, view = whole_file(), view_state(layout_viewport().spaces.active)
        try:
            with watching(stage):
                job()
        except Injected as error:
            failed += 1
            assert running_jobs.find(PlaySession) is None and running_jobs.find(Preview) is None
            assert view_state(layout_viewport().spaces.active) == view
            if changed := differences(before):
                traces[f"{stage} {error}"], job = changed[:2], None
        else:  # a cache has spared it that call
            job = None
    assert not traces, "\n".join(map(str, traces.items()))
    assert failed >= max(20, 0.8 * len(stages))
    print(f"{failed} errors injected")
