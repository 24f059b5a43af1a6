"""A second run of Generate Climb Points, and runs that do not finish."""

import bpy
import pytest
from mathutils import Vector

from parkour_addon import api
from parkour_addon.core.progress import finished
from parkour_addon.scene.features import editing, generation
from parkour_addon.scene.features.generation import generation_steps
from parkour_addon.scene.features.placement import placement_of
from parkour_addon.scene.features.properties import is_point
from support.blockout import block, floor
from support.climb_scenes import unlink
from support.known_ledges import (
    RECTANGLE,
    ROOF,
    building,
    coverage,
    edit_mesh,
    is_one_ring,
    network,
    roof_of,
    strays,
)


@pytest.fixture
def house():
    api.set_tag(floor(), "NoClimb")
    house = building(RECTANGLE)
    api.generate_climb_points()
    return house


def climb_points():
    return [each for each in bpy.context.scene.objects if is_point(each)]


def at(x, y=0.0, z=ROOF):
    spot = Vector((x, y, z))
    near = (p for p in climb_points() if (placement_of(p)[0] - spot).length < 0.1)
    return next(near, None)


def links():
    found = network()
    ids = [point.id for point in found.points]
    return {(ids[e.source], ids[e.target], e.kind, e.direction, e.two_way) for e in found.links}


def state():
    points = {p.id: (p.name, p.position[:], p.normal[:], p.mount) for p in network().points}
    return points, links(), len(bpy.data.objects), len(bpy.data.collections)


def ids():
    return {point.id for point in network().points}


def targets(point):
    return {each.target: each for each in editing.neighbours(point)}


def raise_by_location(house):
    house.location.z += 0.4


def raise_by_scale(house):
    house.scale.z = (ROOF + 0.4) / ROOF


def raise_by_editing(house):
    for vertex in house.data.vertices:
        vertex.co.z += 0.4 * (vertex.co.z > 1)
    house.data.update()


def raise_and_apply(house):
    house.location.z += 0.4
    house.select_set(True)
    bpy.ops.object.transform_apply()


RAISES = [raise_by_location, raise_by_scale, raise_by_editing, raise_and_apply]


@pytest.mark.smoke
def test_points_have_their_own_collection_and_a_second_run_changes_nothing(house):
    before = state()
    points = api.generate_climb_points()
    assert state() == before
    assert set(points) == set(bpy.data.collections["Climb Points"].objects) == set(house.children)
    assert len(points) == 24


@pytest.mark.parametrize("lift", RAISES)
def test_points_follow_a_raised_wall_and_keep_their_ids(house, lift):
    before = ids(), links()
    lift(house)
    api.generate_climb_points()
    assert (ids(), links()) == before
    assert strays(network().points, [roof_of(RECTANGLE, ROOF + 0.4)]) == []


@pytest.mark.parametrize("lift", [lambda house: None, *RAISES])
def test_hand_edits_survive(house, lift):
    moved, flagged, renamed = at(0.9), at(3.3), at(3.9)
    cut, changed, turned = ((at(x, 3), at(x + 0.6, 3)) for x in (0.3, 1.5, 2.7))
    bpy.data.objects.remove(at(2.1))
    moved.location.x += 0.05
    flagged.parkour_climb.mount = False
    renamed.name = "Mine"
    unlink(*cut)
    api.link(*changed, kind="JUMP")
    holder, stored = next(
        e for e in editing.stored_links(turned[0]) if turned[1] in (e[0], e[1].target)
    )
    stored.two_way = False
    added = api.add_climb_point((1.5, 0, 1.9), (0, -1, 0), parent=house)
    api.link(added, flagged, two_way=False)
    before = ids()
    lift(house)
    roof = ROOF + 0.4 * (lift in RAISES)
    places = [placement_of(each)[0] for each in (moved, added)]

    for _ in range(2):
        api.generate_climb_points()
        assert ids() == before
        assert [placement_of(each)[0] for each in (moved, added)] == places
        assert (flagged.parkour_climb.mount, renamed.name) == (False, "Mine")
        assert placement_of(flagged)[0].z == pytest.approx(roof, abs=1e-4)
        assert cut[1] not in targets(cut[0])
        assert len(targets(cut[0])) == len(targets(cut[1])) == 1
        assert targets(changed[0])[changed[1]].kind == "JUMP"
        other = turned[holder == turned[0]]
        assert not targets(holder)[other].two_way
        assert holder not in targets(other)
        assert not targets(added)[flagged].two_way


def test_edits_survive_saving_and_renaming(house, tmp_path):
    point = at(2.1)
    with bpy.context.temp_override(selected_objects=[point]):
        bpy.ops.object.delete()
    house.name, bpy.data.collections["Climb Points"].name = "Hall", "Holds"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "level.blend"))
    before = ids()
    api.generate_climb_points()
    assert ids() == before
    assert at(2.1) is None
    assert all(e.target in climb_points() for p in climb_points() for e in p.parkour_climb.links)


def test_a_point_that_was_there_first_is_kept_and_linked():
    floor()
    house = building(RECTANGLE)
    mine = api.add_climb_point((2.15, 0, ROOF), (0, -1, 0))
    assert mine not in api.generate_climb_points([house])
    assert at(2.1) == mine
    assert len(network().points) == 24
    assert is_one_ring(network())


@pytest.mark.parametrize("length", [2.0, 6.5])
def test_points_follow_a_reshaped_wall(house, length):
    def stretch(shape):
        for vertex in shape.verts:
            vertex.co.x = length * (vertex.co.x > 1)

    untouched = {point.id for point in network().points if point.normal.x < -0.9}
    edit_mesh(house, stretch)
    api.generate_climb_points()
    roof = roof_of([(0, 0), (length, 0), (length, 3), (0, 3)])
    assert untouched < ids()
    assert strays(network().points, [roof]) == []
    assert coverage(network().points, [roof]) >= 0.95
    assert is_one_ring(network())
    assert len(network().links) == len(network().points)


def delete(house):
    bpy.data.objects.remove(house)


def forbid(house):
    api.set_tag(house, "NoClimb")


@pytest.mark.parametrize("end", [delete, forbid])
def test_a_ledge_that_is_gone_loses_all_but_the_points_linked_by_hand(house, end):
    kept = at(0.3), at(1.5)
    api.link(*kept)
    end(house)
    api.generate_climb_points()
    assert set(climb_points()) == set(kept)
    assert len(network().links) == 1


def test_a_hidden_wall_keeps_its_points(house):
    before = state()
    house.hide_set(True)
    api.generate_climb_points()
    house.hide_set(False)
    api.generate_climb_points()
    assert state() == before


def test_a_run_for_a_selection_links_to_other_points_and_leaves_them_alone(house):
    def stored():
        return [
            (p.matrix_basis.copy(), [(e.target, e.kind) for e in p.parkour_climb.links])
            for p in house.children
        ]

    before = stored()
    annex, _ = block((5.2, 8), (0, 3), (0, ROOF)), block((20, 24), (0, 3), (0, ROOF))
    points = api.generate_climb_points([annex])
    assert {point.parent for point in points} == {annex}
    assert {point.parent for point in climb_points()} == {house, annex}
    assert stored() == before
    assert targets(at(3.9))[at(5.48)].kind == "JUMP"

    settled = state()
    api.generate_climb_points([house])
    assert state() == settled
    raise_by_editing(house)
    api.generate_climb_points([annex])
    assert stored() == before


def test_deleting_the_collection_starts_afresh(house):
    bpy.data.batch_remove([*climb_points(), bpy.data.collections["Climb Points"]])
    assert len(api.generate_climb_points()) == 24


def test_a_copied_wall_gets_its_own_points(house):
    copy = house.copy()
    copy.location.x += 10
    bpy.context.scene.collection.objects.link(copy)
    api.generate_climb_points()
    assert len(copy.children) == len(house.children) == 24


@pytest.fixture
def pending(house):
    """A scene in which a run would add, move and remove points."""
    raise_by_editing(house)
    block((1, 3), (2, 5), (0, 5))
    return state(), bpy.data.collections["Climb Points"].parkour_generated.record


def test_nothing_changes_before_the_last_step(pending):
    shares = []
    for count, share in enumerate(generation_steps()):
        shares.append(share)
        if count % 40 == 0 or share > 0.945:
            assert state() == pending[0]
    assert shares == sorted(shares)
    assert shares[0] == 0
    assert 0.9 < shares[-1] <= 1
    assert state() != pending[0]


def test_cancelling_changes_nothing(pending):
    steps = generation_steps()
    while next(steps) < 0.9:
        pass
    steps.close()
    assert (state(), bpy.data.collections["Climb Points"].parkour_generated.record) == pending


def test_an_error_in_the_last_step_changes_nothing(pending, monkeypatch):
    def fail(*_):
        raise MemoryError

    monkeypatch.setattr(generation, "write_record", fail)
    with pytest.raises(MemoryError):
        api.generate_climb_points()
    assert (state(), bpy.data.collections["Climb Points"].parkour_generated.record) == pending


def test_deleting_an_object_during_a_run_is_reported(pending):
    steps = generation_steps()
    while next(steps) < 0.5:
        pass
    bpy.data.objects.remove(bpy.data.objects["Block"])
    before = state()
    with pytest.raises(api.ParkourError, match="nothing was changed"):
        list(steps)
    assert state() == before


@pytest.mark.parametrize("objects", ["Building", 3, [None], ["Building"]])
def test_bad_arguments_are_refused(objects):
    with pytest.raises(api.ParkourError, match="Pass"):
        api.generate_climb_points(objects)


def test_a_scene_with_no_ledges_stays_as_it_is():
    assert api.generate_climb_points() == api.generate_climb_points([]) == []
    assert not bpy.data.collections


def test_a_wall_with_a_scale_of_0_is_skipped_and_named():
    floor()
    flat, house = block((8, 12), (0, 1), (0, ROOF), "Flat"), building(RECTANGLE)
    flat.scale.y = 0
    summary = finished(generation_steps([flat, house]))
    assert {point.parent for point in summary.points} == {house}
    assert str(summary).startswith("24 climb points: 24 added. Flat has a scale of 0")


def test_a_record_that_cannot_be_used_is_explained(house):
    layer = bpy.context.view_layer.layer_collection.children["Climb Points"]
    stored = layer.collection.parkour_generated
    for owner, name, value, words in (
        (stored, "record", "[1]", "damaged"),
        (stored, "format_version", 99, "newer"),
        (layer, "exclude", True, "excluded"),
    ):
        setattr(owner, name, value)
        with pytest.raises(api.ParkourError, match=words):
            api.generate_climb_points()
