"""A whole directed shot, and the strips that Auto Update keeps."""

import bpy
import numpy as np
import pytest

from parkour_addon import api
from parkour_addon.api import Waypoint
from parkour_addon.scene.data import curves
from parkour_addon.scene.data.caches import caches
from parkour_addon.scene.routes.results import parsed
from parkour_addon.scene.routes.saved import add_route, read_route
from parkour_addon.ui.routes import watching
from parkour_addon.ui.routes.direction import in_words
from support import shots
from support.shots import each_frame, head_of
from support.take_runs import bone_ends

BEGINS, ARRIVES, RATE = 100, 500, 24
STOP, GOAL = (0, 6, 0), (0, 58, 0)


@pytest.fixture
def cast(empty_scene):
    """The hero waves in a strip that runs on past the shot."""
    empty_scene.render.fps = RATE
    hero, chaser = shots.street(fence=30)
    action = shots.wave(hero, 90)
    strip = hero.animation_data_create().nla_tracks.new().strips.new("Own", 40, action)
    curves.assign(strip, action)
    strip.repeat = 7
    return hero, chaser


def judge_the_chase(hero, chaser, before):
    def read():
        off = shots.degrees_off(hero, head_of(chaser))
        return [*hero.matrix_world.translation, *chaser.matrix_world.translation, off]

    rows, ends = each_frame(1, 560, read), each_frame(1, 560, lambda: bone_ends(hero))
    own, other, off = rows[:, :3], rows[:, 3:6], rows[:, 6]
    assert np.abs(ends[:BEGINS] - before).max() < 1e-4
    assert 1 + shots.arrival(own) == pytest.approx(ARRIVES, abs=1)

    speeds = np.linalg.norm(np.diff(own, axis=0), axis=1) * RATE
    waiting = np.flatnonzero((speeds < 0.2) & (np.linalg.norm(own[1:] - STOP, axis=1) < 0.1))
    assert len(waiting) == pytest.approx(2 * RATE, abs=3)
    assert off[waiting[RATE // 2 : -2]].max() < 10
    assert speeds[: waiting[0]].max() < 1.5 and speeds.max() > 5.5

    assert np.linalg.norm(own - other, axis=1).min() > 0.5
    behind = np.argmax(other[:, 1] > 40) - np.argmax(own[:, 1] > 40)
    assert behind / RATE == pytest.approx(1.5, abs=0.25)

    jerks = np.linalg.norm(np.diff(ends, 2, axis=0), axis=-1).reshape(len(ends) - 2, -1).max(axis=1)
    assert jerks[BEGINS - 4 : BEGINS + 12].max() < 0.1
    assert jerks[ARRIVES:].max() < 0.1


def test_a_chase_through_the_api(cast):
    hero, chaser = cast
    before = each_frame(1, BEGINS, lambda: bone_ends(hero))

    def directed(seen):
        stop = Waypoint(STOP, speed="walk", wait=2, look_at=seen)
        arrive = (ARRIVES - BEGINS) / RATE
        goal = Waypoint(GOAL, speed="sprint", use=["VaultOver"], arrive=arrive)
        return api.find_route(hero, goal, [stop], start_frame=BEGINS)

    chase = api.follow(chaser, directed(chaser), delay=1.5, start_frame=BEGINS)
    take = directed(chase)
    assert shots.moves_in(take) == ["VaultOver"]
    api.bake(hero, take, start_frame=BEGINS, strip=True, blend=12)
    api.bake(chaser, chase, start_frame=BEGINS, strip=True)
    judge_the_chase(hero, chaser, before)


def updated():
    """What the timer does after an edit. Says whether there was anything to do."""
    bpy.context.view_layer.update()
    watching.compare()
    if is_due := bool(caches.of(watching.RouteWatch).due):
        bpy.ops.parkour.update_routes()
    return is_due


@pytest.fixture
def route(empty_scene, cast):
    stored = add_route(empty_scene, (0, 40, 0), [STOP, (2, 14, 0), (0, 22, 0)], character=cast[0])
    stored.use_start_frame, stored.start_frame = True, BEGINS
    stored.auto_update, stored.blend = True, 12
    assert updated() and not updated()
    return stored


def path(rig, last=400):
    return each_frame(1, last, lambda: rig.matrix_world.translation[:])


def strips(rig):
    return [(s.name, s.mute) for track in rig.animation_data.nla_tracks for s in track.strips]


def test_a_saved_chase_keeps_both_strips_up_to_date(empty_scene, cast):
    hero, chaser = cast
    before = each_frame(1, BEGINS, lambda: bone_ends(hero))
    route = add_route(empty_scene, (0, 50, 0), [STOP], character=hero)
    route.use_start_frame, route.start_frame, route.blend = True, BEGINS, 12
    stop, goal = route.waypoints[0].direction, route.goal_direction
    stop.pace, stop.wait, stop.look_at = "WALK", 2 * RATE, chaser
    goal.pace, goal.use_arrival, goal.arrival = "SPRINT", True, ARRIVES
    goal.moves.add().name = "VaultOver"
    assert in_words(stop) == "Walk, wait 48, look at Chaser"
    assert in_words(goal) == "Sprint, VaultOver, frame 500"
    bpy.context.view_layer.objects.active = chaser
    bpy.ops.parkour.add_follower()
    for each in empty_scene.parkour_routes.routes:
        each.auto_update = True
    assert updated() and not updated()
    opening = each_frame(1, 250, lambda: bone_ends(hero))
    empty_scene.parkour_routes.routes[0].goal.location = GOAL
    assert updated() and not updated()
    assert np.abs(each_frame(1, 250, lambda: bone_ends(hero)) - opening).max() < 1e-3
    judge_the_chase(hero, chaser, before)


@pytest.mark.smoke
def test_what_comes_before_the_edited_leg_does_not_change(cast, route):
    hero = cast[0]
    ends, before = each_frame(1, 250, lambda: bone_ends(hero)), path(hero)
    kept, actions = strips(hero), len(bpy.data.actions)
    route.waypoints[2].marker.location.x = -4
    assert updated()
    passes = int(np.linalg.norm(before - (2, 14, 0), axis=1).argmin()) - 1
    assert np.abs(each_frame(1, passes, lambda: bone_ends(hero)) - ends[:passes]).max() < 1e-4
    assert np.linalg.norm(path(hero) - (-4, 22, 0), axis=1).min() < 0.3
    assert (strips(hero), len(bpy.data.actions)) == (kept, actions)


def test_edited_keys_are_never_overwritten(cast, route):
    hero = cast[0]
    (edited,) = (each for each in bpy.data.actions if each.name == route.name)
    key = shots.curves_of(edited)[0].keyframe_points[30]
    key.co.y += 0.5
    before = path(hero)
    route.goal.location.x = 5
    assert not updated()
    assert route.uid in caches.of(watching.RouteWatch).edited
    assert (path(hero) == before).all()

    bpy.ops.parkour.new_route_strip()
    assert updated()
    assert path(hero)[-1] == pytest.approx((5, 40, 0), abs=0.1)
    assert edited.users and any(is_muted for _, is_muted in strips(hero))


def test_the_users_layers_stay_over_the_strip(cast, route):
    hero = cast[0]
    animation = hero.animation_data
    hero.delta_location.z = 0.25
    hero.keyframe_insert("delta_location", frame=1)
    polish, animation.action_blend_type = animation.action, "ADD"
    animation.nla_tracks.new().name = "Mine"
    route.goal.location.x = 5
    assert updated()
    assert (animation.action, animation.action_blend_type) == (polish, "ADD")
    assert animation.nla_tracks[-1].name == "Mine"
    assert not any(track.mute for track in animation.nla_tracks)


def test_a_note_that_cannot_be_met_is_shown_and_not_tried_again(cast, route):
    before = path(cast[0])
    route.goal_direction.use_arrival, route.goal_direction.arrival = True, 150
    assert updated() and not updated()
    assert "Frame 150 is too early" in caches.of(watching.RouteWatch).errors[route.uid]
    assert (path(cast[0]) == before).all()
    route.goal_direction.arrival = 380
    assert updated() and not caches.of(watching.RouteWatch).errors[route.uid]
    assert 1 + shots.arrival(path(cast[0])) == pytest.approx(380, abs=1)


def test_a_route_with_no_start_or_frame_begins_in_one_place_however_it_is_scrubbed(empty_scene):
    hero, _ = shots.street()
    route = add_route(empty_scene, (0, 10, 0), character=hero)
    route.auto_update = True
    for x in (0, 2, -2):
        route.goal.location.x = x
        assert updated()
        assert path(hero, 40)[0] == pytest.approx((0, 0, 0), abs=0.02)


def test_a_route_follows_on_from_an_earlier_one_that_is_edited(empty_scene):
    hero, _ = shots.street(fence=50)
    for goal, frame in (((0, 8, 0), 1), ((0, 20, 0), 120)):
        route = add_route(empty_scene, goal, character=hero)
        route.use_start_frame, route.start_frame, route.auto_update = True, frame, True
    assert updated() and not updated()
    empty_scene.parkour_routes.routes[0].goal.location.x = 9
    assert updated() and not updated()
    places = path(hero, 300)
    assert places[118] == pytest.approx((9, 8, 0), abs=0.1)
    assert np.linalg.norm(np.diff(places, axis=0), axis=1).max() < 5.5 / RATE


def test_a_route_follows_the_users_keys_before_it(empty_scene):
    hero, _ = shots.street()
    hero.keyframe_insert("location", frame=50)
    route = add_route(empty_scene, (0, 10, 0), character=hero)
    route.use_start_frame, route.start_frame, route.auto_update = True, 50, True
    own = hero.animation_data.action
    assert updated() and not updated()
    shots.curves_of(own)[0].keyframe_points[0].co.y = 2
    assert updated() and not updated()
    assert path(hero, 50)[-2:, 0] == pytest.approx([2, 2], abs=0.02)


def test_a_follower_is_warned_of_an_edit_to_its_leaders_strip(empty_scene, cast, route):
    bpy.context.view_layer.objects.active = cast[1]
    bpy.ops.parkour.add_follower()
    leading, following = empty_scene.parkour_routes.routes
    following.auto_update = True
    assert updated() and not parsed(following.result).notices
    before = path(cast[1])
    shots.curves_of(bpy.data.actions[leading.name])[0].keyframe_points[30].co.y += 0.1
    leading.goal.location.x = 9
    assert updated()
    assert "strip has been edited" in parsed(following.result).notices[0]
    assert path(cast[1]) == pytest.approx(before, abs=1e-3)


def test_direction_is_not_lost_silently_with_its_object(empty_scene, cast, route):
    route.waypoints[0].direction.wait = 24
    route.goal_direction.look_at = cast[1]
    for each in (*(waypoint.marker for waypoint in route.waypoints), cast[1]):
        each.users_collection[0].objects.unlink(each)
    problem = read_route(empty_scene, route).problem
    assert "Waypoint 1 of Route has direction" in problem and "Waypoint 2" not in problem
    assert "Chaser, which Route looks at" in problem
