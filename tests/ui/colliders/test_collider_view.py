"""What Collides, with the test calling its timer, since Blender runs none without a window."""

import bpy
import numpy as np
import pytest

from parkour_addon.ui.colliders.settings import collider_settings
from parkour_addon.ui.colliders.view import refresh, view_for
from support.blockout import block
from support.scene_parts import key_slide
from support.whole_file import differences, whole_file


def tinted():
    """The span in X of each colour."""
    bpy.context.view_layer.update()
    refresh()
    layers = view_for(bpy.context.scene).picture.layers
    return {
        e.name: np.round([e.vertices[:, 0].min(), e.vertices[:, 0].max()], 3).tolist()
        for e in layers
    }


@pytest.fixture
def yard():
    for index, name in enumerate(("Wall", "Statue", "UCX_Statue", "Trigger")):
        block((index, index + 1), (0, 1), (0, 1), name)
    objects = bpy.data.objects
    objects["UCX_Statue"].modifiers.new("Bevel", "BEVEL")
    objects["UCX_Statue"].hide_viewport, objects["Trigger"].display_type = True, "WIRE"
    bpy.context.view_layer.update()
    collider_settings().show = True
    return objects


@pytest.mark.smoke
def test_it_follows_edits_and_changes_nothing_itself(yard):
    before = whole_file()
    assert tinted() == {"solid": [0, 1], "hull": [2, 3], "doubtful": [3, 4]}
    yard["Wall"].select_set(False)
    assert not refresh()
    assert differences(before) == []
    yard["UCX_Statue"].location.x -= 1
    assert tinted()["hull"] == [1, 2]
    yard["UCX_Statue"].name = "Spare"
    assert tinted() == {"solid": [0, 2], "doubtful": [3, 4]}
    yard["Trigger"].display_type = "SOLID"
    assert tinted() == {"solid": [0, 4]}
    assert len(collider_settings().rows) == 0


def test_it_is_in_metres_and_follows_the_frame(yard, empty_scene):
    empty_scene.unit_settings.scale_length = 2
    key_slide(yard["Wall"], (0.5, 0, 0), (-4.5, 0, 0))
    assert tinted()["solid"] == [0, 2]
    empty_scene.frame_set(11)
    assert tinted()["solid"] == [-10, -8]


def test_a_row_selects_its_object_and_its_button_removes_it(yard):
    settings = collider_settings()
    assert [row.name for row in settings.rows] == ["Trigger"]
    settings.row_index = 0
    assert bpy.context.selected_objects == [yard["Trigger"]]
    bpy.ops.parkour.settle_doubt(subject="Trigger")
    assert (len(settings.rows), yard["Trigger"].parkour.collide) == (0, False)
    assert "doubtful" not in tinted()


def test_it_is_off_in_another_scene_and_in_a_new_file(yard):
    assert view_for(bpy.data.scenes.new("Other")) is None
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True, load_ui=False)
    assert not collider_settings().show
