"""Directs the manual's chase through the sidebar of a real window, and takes it over."""

import pytest

from support.window_panels import on_sidebar

pytestmark = pytest.mark.window

STREET = """
    scene = main_window().scene
    with in_viewport():
        add_block("Street", (-4, 4), (-9, 64), (-1, 0))
        add_block("Fence", (-4, 4), (30, 30.1), (0, 1))
        chaser, hero = (addon("api").add_character((0, y, 0), (0, 1)) for y in (-5, 0))
        chaser.name, hero.name = "Chaser", "Hero"
        bpy.context.view_layer.objects.active = hero
        scene.cursor.location = 0, 58, 0
        bpy.ops.parkour.add_route()
        scene.cursor.location = 0, 6, 0
        bpy.ops.parkour.add_waypoint()
        bpy.ops.ed.undo_push()
    from mathutils import Euler
    view = viewport().spaces.active.region_3d
    view.view_location, view.view_distance = (4, 17, 0), 34
    view.view_rotation = Euler((1.15, 0, 0.45)).to_quaternion()
    routes = lambda: scene.parkour_routes.routes
    strips = lambda rig: [s for t in rig.animation_data.nla_tracks for s in t.strips]
    is_idle = lambda: not modal_operators()

    def place_on(frame, rig):
        scene.frame_set(frame)
        return rig.matrix_world.translation[:]
"""
# Pixels below the top of the sidebar.
FOLLOWER, AUTO_UPDATE, FRAME, GOAL = 48, 187, 232, 297
SPEED, MOVE, ARRIVE, WAIT, LOOK_AT = 405, 424, 470, 489, 529
LABEL, FIELD, LAST_ICON = -52, 100, 165  # pixels to the right of `on_sidebar`


def click(blender, down, right=FIELD):
    x, y = on_sidebar(blender, down)
    blender.click(x + right, y)
    blender.redraw()


def fill(blender, down, text):
    click(blender, down)
    for key in (*text, "Return"):
        blender.tap(key)
        blender.redraw()


def choose(blender, down, letter):
    click(blender, down)
    blender.tap(letter)
    blender.redraw()


def test_a_chase_is_directed_through_the_sidebar_and_kept_up_to_date(blender, only_panel):
    blender.run(STREET)
    only_panel("PARKOUR_PT_routes")
    click(blender, FRAME, LABEL)
    fill(blender, FRAME, "100")
    choose(blender, SPEED, "w")
    fill(blender, WAIT, "48")
    fill(blender, LOOK_AT, "chaser")
    click(blender, GOAL, LABEL)
    choose(blender, SPEED, "s")
    click(blender, ARRIVE, LABEL)
    fill(blender, ARRIVE, "500")
    click(blender, MOVE)
    fill(blender, MOVE, "VaultOver")
    notes = "routes()[0].waypoints[0].direction, routes()[0].goal_direction"
    assert blender.value(f"list(map(addon('ui.routes.direction').in_words, ({notes})))") == [
        "Walk, wait 48, look at Chaser",
        "Sprint, VaultOver, frame 500",
    ]
    click(blender, AUTO_UPDATE)
    blender.wait_for("hero.animation_data and is_idle()")
    assert blender.value("place_on(500, hero)") == pytest.approx([0, 58, 0], abs=0.05)
    assert blender.value("place_on(495, hero)")[1] < 57.9

    blender.run("bpy.context.view_layer.objects.active = chaser")
    click(blender, FOLLOWER, LAST_ICON)
    blender.wait_for("len(routes()) == 2")
    click(blender, AUTO_UPDATE)
    blender.wait_for("chaser.animation_data and is_idle()")
    assert 55 < blender.value("place_on(600, chaser)")[1] < 57.5

    blender.run("routes()[0].goal.location.x = 3")
    blender.wait_for("is_idle() and place_on(600, chaser)[0] > 2")
    assert blender.value("place_on(500, hero)") == pytest.approx([3, 58, 0], abs=0.05)
    assert blender.value("[s.name for s in strips(hero) if s.frame_start == 100]") == ["Route"]


def assert_the_update_waits(blender):
    due = "addon('scene.data.caches').caches.of(addon('ui.routes.watching').RouteWatch).due"
    blender.wait_for(f"bool({due}) or not is_idle()")
    blender.redraw()
    assert blender.value(f"bool({due}) and is_idle()")


def test_an_update_waits_for_a_slow_click_and_a_paused_drag_to_end(blender, only_panel):
    blender.run(STREET)
    only_panel("PARKOUR_PT_routes")
    x, y = on_sidebar(blender, AUTO_UPDATE)
    blender.move_mouse_to(x, y)
    blender.redraw()
    blender.hold_button()
    assert_the_update_waits(blender)
    blender.run("addon('ui.routes.watching').compare()")  # as after an edit that changes nothing
    blender.release_button()
    blender.wait_for("hero.animation_data and is_idle()")

    blender.move_mouse_to(x + FIELD, y)  # Blend
    blender.redraw()
    blender.hold_button()
    for _ in range(3):
        blender.move_mouse_by(10, 0)
        blender.redraw()
    assert_the_update_waits(blender)
    blender.hold("Shift_L")  # for finer steps
    assert_the_update_waits(blender)
    blender.release_button()
    blender.release()
    is_current = "addon('scene.takes.route_strips').is_current(hero, routes()[0])"
    blender.wait_for(f"routes()[0].blend > 0 and {is_current} and is_idle()")

    blender.run("bpy.context.view_layer.objects.active = chaser")
    click(blender, FOLLOWER, LAST_ICON)
    blender.wait_for("len(routes()) == 2")


def test_a_replay_is_taken_over_and_kept_as_a_new_take(blender):
    blender.run(STREET)
    blender.run("with in_viewport(): bpy.ops.parkour.solve_route()")
    blender.point_at()
    blender.run("with in_viewport(): bpy.ops.parkour.replay_take('INVOKE_DEFAULT')")
    blender.wait_for("hero.location.y > 3")
    blender.tap("t")
    blender.wait_for("playing() is not None")
    assert blender.value("playing().clock.is_paused and playing().simulation.frame.position.y > 3")
    blender.hold("d")
    blender.wait_for("playing().simulation.frame.position.x > 1")
    blender.release()
    blender.tap("Return")
    blender.wait_for_report('Kept "Route 2"')
