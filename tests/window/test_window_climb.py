"""Authoring a climb with the real mouse, and climbing it with real keys."""

import pytest

pytestmark = pytest.mark.window

HELPERS = """
    from bpy_extras.view3d_utils import location_3d_to_region_2d
    from mathutils import Vector

    def box(name, location, size):
        with in_viewport():
            bpy.ops.mesh.primitive_cube_add(size=1, location=location, scale=size)
        bpy.context.view_layer.objects.active.name = name

    def look_at(place, distance, from_side=(0.2, -1, 0.3)):
        view = viewport().spaces.active.region_3d
        view.view_location, view.view_distance = place, distance
        view.view_rotation = Vector(from_side).to_track_quat("Z", "Y")

    def pixel_of(place):
        x, y = location_3d_to_region_2d(region(), viewport().spaces.active.region_3d, place)
        return on_screen(region().x + x, region().y + y)

    def survey():
        return addon("ui.climb.survey").survey_of(main_window().scene, main_window().view_layer)

    def counts():
        return [len(survey().network.points), len(survey().network.links)]

    def hanging_at():
        frame = playing().simulation.frame
        hands = [each.target for each in frame.contacts if each.limb.endswith("hand")]
        return frame.state == "HANG" and (hands[0] + hands[1]) / 2

    def hangs_near(place):
        return bool((at := hanging_at()) and (at - Vector(place)).length < 0.06)
"""
SILL = [(0, -0.15, 2.3), (0.6, -0.15, 2.3)]
ROOF = (0.6, 0, 3.9)


@pytest.fixture
def wall(blender):
    """A wall at y = 0 with a sill, a character in front of it, and the Climb tool in hand."""
    blender.run(HELPERS)
    blender.run("""
        box("Floor", (0, 0, -0.5), (30, 30, 1))
        box("Wall", (0, 2, 1.95), (6, 4, 3.9))
        box("Sill", (0.3, -0.075, 2.24), (2, 0.15, 0.12))
        addon("api").add_character(location=(0, -0.7, 0))
        look_at((0, 0, 2.8), 6)
        with in_viewport():
            bpy.ops.wm.tool_set_by_id(name="parkour.climb")
            bpy.ops.ed.undo_push(message="Set up")
    """)
    blender.redraw()


def pixel(blender, place):
    return blender.value(f"pixel_of({place})")


def wait_for_counts(blender, points, links):
    """As the overlay has them."""
    blender.wait_for(f"counts() == [{points}, {links}]")


def test_points_that_are_placed_and_linked_with_the_mouse_can_be_climbed(blender, wall):
    left, right = (pixel(blender, place) for place in SILL)
    blender.move_mouse_to(*left)
    blender.wait_for("len(survey().preview.picture.layers)")
    blender.move_mouse_to(1200, 600)
    blender.wait_for("not survey().preview.picture.layers")
    for count, place in enumerate((left, right), start=1):
        blender.click(*place)
        wait_for_counts(blender, count, 0)
    blender.drag(left, right)
    wait_for_counts(blender, 2, 1)
    for step, counts in [
        (blender.undo, (2, 0)),
        (blender.undo, (1, 0)),
        (blender.redo, (2, 0)),
        (blender.redo, (2, 1)),
    ]:
        step()
        wait_for_counts(blender, *counts)
    blender.drag(right, pixel(blender, ROOF))
    wait_for_counts(blender, 3, 2)

    blender.run("with in_viewport(): bpy.ops.parkour.play('INVOKE_DEFAULT')")
    blender.wait_for("len(playing().simulation.take().inputs)")
    blender.run("picture = survey().overview")
    blender.tap("space")
    blender.wait_for(f"hangs_near({SILL[0]})")
    assert blender.value("playing().readout.title, playing().readout.mode") == ["Hang", "HANG"]
    at_the_wall = blender.value("playing().simulation.frame.position.y")
    blender.tap("f")
    blender.wait_for("playing().simulation.frame.state == 'GROUND'")
    assert blender.value("playing().readout.mode") == "GROUND"
    blender.hold("w")  # from further back, Space would be a jump and a catch
    blender.wait_for(f"playing().simulation.frame.position.y > {at_the_wall - 0.1}")
    blender.release()
    blender.tap("space")
    blender.wait_for(f"hangs_near({SILL[0]})")
    blender.hold("d")
    blender.wait_for(f"hangs_near({SILL[1]})")
    blender.release()
    blender.hold("w")
    blender.tap("space")
    blender.wait_for("playing().simulation.frame.state == 'GROUND'")
    blender.release()
    assert blender.value("playing().simulation.frame.position.z") == pytest.approx(3.9, abs=0.02)
    events = blender.value("[e for f in playing().simulation.take().frames for e in f.events]")
    moves = [event.removeprefix("enter:") for event in events if event.startswith("enter:")]
    moves = [move for move in moves if not move.isupper()]  # states are entered too
    climb = ["IdleToHang", "ShimmyRight", "HangHopUp", "ClimbFromHang"]
    assert moves[:2] == ["IdleToHang", "JumpFromHang"]
    assert moves[-4:] == climb
    assert blender.value("survey().overview is picture")
    blender.tap("Escape")
    blender.wait_for("not playing() and not modal_operators()")


def test_a_row_made_in_edit_mode_is_one_undo_step(blender, wall):
    blender.run("""
        addon("ui.common.active").select_only([bpy.data.objects["Sill"]])
        with in_viewport():
            bpy.ops.ed.undo_push(message="Select")
            bpy.ops.object.editmode_toggle("EXEC_DEFAULT", True)
            bpy.ops.parkour.add_climb_row("EXEC_DEFAULT", True)
    """)
    made = blender.wait_for("counts()[0]")
    blender.undo()
    wait_for_counts(blender, 0, 0)
    assert blender.value("bpy.context.mode") == "EDIT_MESH"
    blender.redo()
    blender.wait_for(f"counts()[0] == {made}")


def test_esc_cancels_generation_and_a_finished_one_is_one_undo_step(blender, wall):
    generate = "with in_viewport(): bpy.ops.parkour.generate_climb_points('INVOKE_DEFAULT', True)"
    blender.wait_for("show_sidebar()")
    blender.run("""
        box("Town", (-150, 20, 1.25), (6, 6, 2.5))
        box("Street", (0, 20, -0.5), (400, 12, 1))
        copies = bpy.data.objects["Town"].modifiers.new("Row", "ARRAY")
        copies.count, copies.relative_offset_displace[0] = 40, 1.25
    """)
    before = blender.value("bpy.data.objects.keys()")
    blender.run(generate)
    blender.tap("Escape")
    blender.wait_for_report("was cancelled")
    assert blender.value("[bpy.data.objects.keys(), modal_operators()]") == [before, []]

    blender.run("""
        bpy.data.objects.remove(bpy.data.objects["Town"])
        with in_viewport(): bpy.ops.ed.undo_push(message="Smaller")
    """)
    blender.run(generate)
    blender.wait_for("counts()[1] and not modal_operators()")
    blender.undo()
    wait_for_counts(blender, 0, 0)


def test_points_are_marked_when_their_wall_changes_and_one_undo_step_mends_them(
    blender, wall, only_panel
):
    blender.run("""
        addon("api").generate_climb_points(grouped=True)
        bpy.data.materials.new("Glass")
        bpy.context.scene.parkour_generation.use_heights = True
    """)
    only_panel("PARKOUR_PT_climb")
    count = blender.wait_for("counts()[0]")
    blender.run("""
        for vertex in bpy.data.objects["Wall"].data.vertices:
            vertex.co.z += 0.1 * (vertex.co.z > 0)
        bpy.data.objects["Wall"].data.update()
        with in_viewport(): bpy.ops.ed.undo_push(message="Raise")
    """)
    marked = "len(survey().stale) == len(bpy.data.objects['Wall'].children) > 0"
    blender.wait_for(marked)
    blender.run("with in_viewport(): bpy.ops.parkour.mend_climb_points('INVOKE_DEFAULT', True)")
    blender.wait_for(f"not survey().stale and not modal_operators() and counts()[0] == {count}")
    blender.undo()
    blender.wait_for(marked)


def test_the_panels_draw_and_disabling_hands_the_mouse_back(blender, wall):
    blender.run("""
        api = addon("api")
        points = [api.add_climb_point((x, 0, 3.9), (0, -1, 0)) for x in (-2.5, 0, 0.6)]
        api.link(points[0], points[1], "JUMP", two_way=False)
        api.link(points[1], points[2], "MOVE")
        addon("ui.common.active").select_only([points[1]])
        with in_viewport(): bpy.ops.parkour.climb_check()
        look_at((40, 0, 0), 50)
        bpy.context.window_manager.parkour_climb.problem_index = 0
    """)
    assert blender.value("viewport().spaces.active.region_3d.view_location.x") < 3
    blender.wait_for("show_sidebar()")
    blender.wait_for("survey().focus.note is not None")
    blender.redraw()
    blender.run("addon_utils.disable(EXTENSION, default_set=True)")
    blender.redraw()
    tool = "main_window().workspace.tools.from_space_view3d_mode('OBJECT').idname"
    assert blender.value(tool) == "builtin.select_box"
