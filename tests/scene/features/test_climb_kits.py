import math

import bpy
import pytest

from parkour_addon import api
from parkour_addon.scene.features import reading
from parkour_addon.scene.features.checking import find_problems
from support.climb_scenes import add_row, add_wall, read, spans
from support.scene_parts import HIDINGS, add_collection, add_floor, add_instance, hide

JOINED = [(9.7, 10.3), (10.3, 10.9), (10.9, 11.5)]


def add_kit(*xs):
    kit = add_collection("Kit")
    return kit, add_row(add_wall(width=1.2, collection=kit), *(xs or (-0.3, 0.3)))


def side_by_side(kit):
    add_floor()
    return [add_instance("Module", kit, (x, 0, 0)) for x in (10, 11.2)]


@pytest.mark.parametrize("how", HIDINGS[:2] + HIDINGS[3:5])
def test_a_hidden_source_gives_points_only_to_its_instances(how):
    kit, _ = add_kit()
    side_by_side(kit)
    hide(kit, how)
    assert spans() == JOINED
    assert len({point.id for point in read().network.points}) == 4
    assert {owner.instancer for owner in read().owners} == {"Module", "Module.001"}
    assert find_problems(bpy.context.scene, bpy.context.view_layer) == []


def test_a_mirrored_instance_faces_out_and_swaps_left_and_right():
    kit, row = add_kit()
    api.link(*row, "MOVE", direction="RIGHT")
    side_by_side(kit)[1].scale.x = -1
    hide(kit, "excluded")
    network = read().network
    assert spans() == JOINED
    assert all(point.normal.y == pytest.approx(-1) for point in network.points)
    for link in network.links:
        travel = network.points[link.target].position - network.points[link.source].position
        assert link.direction == (math.copysign(1, travel.x), 0)


@pytest.mark.smoke
def test_a_linked_kit_works_inside_another(tmp_path):
    path = str(tmp_path / "kit.blend")
    bpy.data.libraries.write(path, {add_kit()[0]})
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(path, link=True) as (_, wanted):
        wanted.collections = ["Kit"]
    facade = bpy.data.collections.new("Facade")
    facade.instance_offset = (5, 0, 0)
    for x in (5, 6.2):
        add_instance("Module", wanted.collections[0], (x, 0, 0), facade)
    add_instance("House", facade, (10, 0, 0))
    assert spans() == JOINED
    with pytest.raises(api.ParkourError, match="linked from another file"):
        api.link(*(owner.empty() for owner in read().owners[:2]))


def test_points_that_meet_at_a_seam_become_one():
    kit, row = add_kit(-0.6, 0, 0.6)
    row[0].parkour_climb.mount = True
    side_by_side(kit)
    hide(kit, "excluded")
    assert spans() == [(9.4, 10), (10, 10.6), (10.6, 11.2), (11.2, 11.8)]
    points = read().network.points
    assert len(points) == 5
    assert sorted(round(e.position.x, 2) for e in points if e.mount) == [9.4, 10.6]


def test_without_seams_nothing_is_linked_and_the_level_is_not_read(monkeypatch):
    kit, row = add_kit()
    row[0].parkour_climb.links.clear()
    side_by_side(kit)[1].location.x = 20
    monkeypatch.setattr(reading, "Level", lambda *_: pytest.fail("the level was read"))
    assert (len(read().network.points), spans()) == (6, [])
