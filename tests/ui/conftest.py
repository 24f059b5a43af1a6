"""A character on a floor, and Play without a window."""

import bpy
import pytest
from mathutils import Euler

from parkour_addon import api
from parkour_addon.ui.controls import preferences
from parkour_addon.ui.play.session import PlaySession
from support.player import Player, add_box, layout_viewport


@pytest.fixture
def space():
    """Screens outlive the emptying of the scene, so each test gets new ones."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return layout_viewport().spaces.active


@pytest.fixture
def rig(space):
    """On a floor, with a pose and an Action of the user's."""
    add_box((-30, -30, -1), (30, 30, 0))
    rig = api.add_character()
    head = rig.pose.bones["head"]
    head.rotation_quaternion = Euler((0.3, 0, 0)).to_quaternion()
    head.keyframe_insert("rotation_quaternion")
    rig.pose.bones["left_hand"].location.x = 0.02
    return rig


@pytest.fixture
def play(rig, space):
    sessions = []

    def start(start=None):
        sessions.append(PlaySession(rig, space, start))
        return Player(sessions[-1])

    yield start
    for session in sessions:
        session.close()


@pytest.fixture
def controls(space):
    """The keys and stick settings, which are the window manager's when a script registers."""
    yield preferences.stored_controls()
    bpy.context.window_manager.property_unset("parkour_controls")
