"""Play in a level of 600 objects, in a real window."""

import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.window

LEVELS = Path(__file__).parents[1] / "support" / "large_levels.py"
STATE = """[
    scene_state(viewport().spaces.active), bpy.data.scenes.keys(), bpy.data.meshes.keys(),
    main_window().scene.name, main_window().view_layer.name,
    len(main_window().view_layer.objects.selected),
]"""


def pixels_in_play(blender, path):
    """The viewport's, with the game paused on its first frame."""
    blender.run("""
        with in_viewport():
            bpy.ops.parkour.play("INVOKE_DEFAULT")
        playing().clock.toggle_pause()
    """)
    blender.wait_for("not viewport().spaces.active.show_gizmo")
    blender.wait_for('not bpy.app.timers.is_registered(addon("ui.climb.overlay")._catch_up)')
    blender.redraw()
    width, height, (x, y) = blender.value(
        "region().width, region().height, on_screen(region().x, region().y + region().height)"
    )
    crop = ["-crop", f"{width}x{height - 160}+{x}+{y + 60}", "-depth", "8", "rgb:-"]
    return subprocess.check_output(["convert", blender.screenshot(path), *crop])


def link_pixels(picture):
    """The climb overlay's green."""
    pixels = zip(picture[::3], picture[1::3], picture[2::3], strict=True)
    return sum(green > max(red, blue) + 60 for red, green, blue in pixels)


def leave(blender):
    blender.tap("Escape")
    blender.wait_for("not playing() and not modal_operators()")


def test_the_proxy_level_looks_the_same_and_leaves_no_trace(blender, tmp_path):
    blender.run(f"""
        with in_viewport():
            main_window().view_layer = bpy.context.scene.view_layers.new("Second")
        with in_viewport():
            runpy.run_path({str(LEVELS)!r})["add_city"](600)
            api, level = addon("api"), bpy.context.scene
            api.link(*(api.add_climb_point((x, 1, 2), (0, -1, 0)) for x in (-0.8, 0.8)))
            lift = level.objects["Block 0"]
            for frame, height in ((10_000, 500), (1, 0)):
                lift.location.z = height
                lift.keyframe_insert("location", frame=frame)
            rig = api.add_character()
        level.parkour.use_stand_in = False
    """)
    before = blender.value(STATE)
    real = pixels_in_play(blender, tmp_path / "real.png")
    blender.run("playing().clock.toggle_pause()")
    blender.wait_for(
        "main_window().scene == level and level.frame_current > 3 and lift.location.z > 0"
    )
    leave(blender)
    assert blender.value(STATE) == before

    blender.run("level.parkour.use_stand_in = True")
    light = pixels_in_play(blender, tmp_path / "light.png")
    assert blender.value("len(main_window().scene.objects)") < 32
    # A few neighbours are merged, and lose the outline between them.
    assert sum(abs(a - b) > 12 for a, b in zip(real, light, strict=True)) < len(real) * 0.003
    assert link_pixels(light) > link_pixels(real) * 0.9 > 50

    blender.run("playing().clock.toggle_pause()")
    blender.run(f"bpy.ops.wm.save_as_mainfile(filepath={str(tmp_path / 'saved.blend')!r})")
    blender.hold("w")
    blender.wait_for("rig.location.y > 1 and lift.location.z > 0 and main_window().scene != level")
    blender.release()
    leave(blender)
    assert blender.value(STATE) == before

    blender.run("with in_viewport(): bpy.ops.parkour.play('INVOKE_DEFAULT')")
    blender.wait_for("main_window().scene != level")
    blender.run(f"bpy.ops.wm.open_mainfile(filepath={str(tmp_path / 'saved.blend')!r})")
    blender.wait_for("not playing() and not modal_operators()")
    blender.redraw()
    assert blender.value(STATE) == before
