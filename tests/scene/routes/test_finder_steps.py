"""After an edit the finder is compiled again in slices, and keeps all that the edit left alone."""

from contextlib import nullcontext, suppress
from itertools import islice

import bpy
import pytest

from parkour_addon import api
from parkour_addon.core.collision import cached
from parkour_addon.core.progress import finished
from parkour_addon.scene.data.caches import caches
from parkour_addon.scene.level import store
from parkour_addon.scene.routes.finder import FinderCache, finder_for, finder_steps
from support.blockout import block, character, floor, place
from support.scene_parts import add_box, add_collection, from_above, hide, key_slide


def yard():
    floor(8)
    block((-2, 2), (3, 5), (0, 2.7), "Wall")
    rig = character()
    assert api.generate_climb_points()
    return rig


def a_point():
    return next(each for each in bpy.data.objects if each.parkour_climb.links)


def contents(finder):
    body = finder.explorer.context
    solids = [(each.collider, each.corners().tolist()) for each in body.world.solids()]
    points = [(p.id, p.name, p.position[:], p.normal[:], p.mount) for p in body.network.points]
    return solids, points, body.network.links, body.settings, len(body.character.actions)


def fresh(rig):
    caches.clear()
    return contents(finder_for(rig))


def test_a_crate_beside_a_heavy_mesh_rebuilds_only_its_own_tree(monkeypatch):
    rig = yard()
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=70, y_subdivisions=70, location=(20, 0, 0))
    before, built = finder_for(rig).explorer.context, []

    def counted(meshes):
        built.extend(mesh.collider.name for mesh in meshes)
        return cached.Triangles(meshes)

    monkeypatch.setattr(store, "Triangles", counted)
    add_box("Crate", (5, 0, 0.5))
    after = finder_for(rig).explorer.context
    assert sorted(built) == ["Crate", "Floor", "Wall"]
    assert after.character is before.character
    assert after.network is before.network
    assert from_above(after.world, 5).collider.name == "Crate"
    assert from_above(before.world, 5).collider.name == "Floor"


def drop_a_link(_rig):
    a_point().parkour_climb.links.remove(0)


def copy_a_point(_rig):
    bpy.context.scene.collection.objects.link(a_point().copy())


EDITS = {
    "wall moved": lambda _: setattr(bpy.data.objects["Wall"].location, "x", 1),
    "wall renamed": lambda _: setattr(bpy.data.objects["Wall"], "name", "Fence"),
    "wall tagged": lambda _: setattr(bpy.data.objects["Wall"].parkour, "tag", "NoClimb"),
    "wall hidden": lambda _: bpy.data.objects["Wall"].hide_set(True),
    "wall deleted": lambda _: bpy.data.objects.remove(bpy.data.objects["Wall"]),
    "point moved": lambda _: setattr(a_point().location, "z", 2),
    "point renamed": lambda _: setattr(a_point(), "name", "Sill"),
    "point deleted": lambda _: bpy.data.objects.remove(a_point()),
    "point copied": copy_a_point,
    "link dropped": drop_a_link,
    "speed": lambda rig: setattr(rig.parkour, "run_speed", 7),
    "action dropped": lambda rig: rig.parkour.actions.remove(0),
    "units": lambda _: setattr(bpy.context.scene.unit_settings, "scale_length", 2),
}


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_an_edit_gives_what_a_fresh_compile_does_and_leaves_the_earlier_finder_alone(edit):
    rig = yard()
    earlier = finder_for(rig)
    before = contents(earlier)
    edit(rig)
    after = contents(finder_for(rig))
    assert after != before
    assert after == fresh(rig)
    assert contents(earlier) == before


def test_an_edited_action_makes_a_new_character():
    rig = yard()
    earlier = finder_for(rig).explorer.context.character
    rig.parkour.actions[0].action.clips[0].speed = 2
    later = finder_for(rig).explorer.context.character
    assert later.actions[0].clips[0].duration < earlier.actions[0].clips[0].duration


def test_moving_and_turning_the_character_keeps_the_explorer():
    rig = yard()
    earlier = finder_for(rig)
    place(rig, (3, -2, 0), 37)
    later = finder_for(rig)
    assert later.explorer is earlier.explorer
    assert later.rest.position[:] == pytest.approx((3, -2, 0), abs=0.05)
    assert earlier.rest.position[:] == pytest.approx((0, 0, 0), abs=0.05)


def test_hidden_colliders_and_movers_are_not_evaluated_again_until_they_change(empty_scene):
    hulls = empty_scene.parkour.collision_collection = add_collection("Hulls")
    hull = add_box("Hull", (0, 0, -0.5), (9, 9, 1), hulls)
    key_slide(add_box("Lift", (0, 0, 0), collection=hulls), (3, 0, 0), (3, 0, 2))
    hide(hulls, "eye")
    rig = character()
    first = finder_for(rig)
    assert finder_for(rig) is first
    hull.location.z -= 1
    assert from_above(finder_for(rig).explorer.context.world, 0).point.z == pytest.approx(-1)


def undo_an_edit():
    bpy.ops.ed.undo_push()
    add_box("Undone", (0, -5, 0))
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()


def replace_the_view_layer():
    scene, window = bpy.context.scene, bpy.context.window
    old, window.view_layer = window.view_layer, scene.view_layers.new("Other")
    scene.view_layers.remove(old)


def replace_a_point():
    point = a_point()
    bpy.context.scene.collection.objects.link(point.copy())
    bpy.data.objects.remove(point)


@pytest.mark.parametrize("edit", [None, undo_an_edit, replace_the_view_layer, replace_a_point])
def test_it_can_be_dropped_or_edited_under_at_any_yield(edit):
    name, crate = yard().name, add_box("Crate", (5, 0, 0.5))
    finder_for(bpy.data.objects[name])
    crate.location.y += 0.1
    shares = list(finder_steps(bpy.data.objects[name]))
    assert shares == sorted(shares)
    for count in range(1, len(shares) + 1):
        crate = bpy.data.objects["Crate"]
        crate.location.y += 0.1
        y, steps = crate.location.y, finder_steps(bpy.data.objects[name])
        assert list(islice(steps, count))
        if edit:
            edit()
            # An undo may end the reference to the rig, which is then refused in words.
            with suppress(api.ParkourError) if edit is undo_an_edit else nullcontext():
                finished(steps)
        steps.close()
        finder = finder_for(bpy.data.objects[name])
        hit = from_above(finder.explorer.context.world, 5, y + 0.45)
        assert hit.collider.name == "Crate"
        del caches[FinderCache]
        assert contents(finder) == contents(finder_for(bpy.data.objects[name]))


def test_a_character_that_is_deleted_midway_is_named_as_the_cause():
    rig = yard()
    steps = finder_steps(rig)
    next(steps)
    bpy.data.objects.remove(rig)
    with pytest.raises(api.ParkourError, match="has been deleted"):
        finished(steps)
