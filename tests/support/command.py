"""Runs the `parkour` command in the test's own Blender, which spares a start for each."""

from typing import NamedTuple

import bpy

from parkour_addon import cli


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


def parkour(capfd, *arguments):
    capfd.readouterr()
    status = cli.main([str(each) for each in arguments])
    outcome = Outcome(status, *capfd.readouterr())
    assert "Traceback" not in outcome.err, outcome.err
    return outcome


def save(path):
    """In the format that its name ends in."""
    writers = {
        ".blend": bpy.ops.wm.save_as_mainfile,
        ".glb": bpy.ops.export_scene.gltf,
        ".gltf": lambda **more: bpy.ops.export_scene.gltf(export_format="GLTF_SEPARATE", **more),
        ".fbx": bpy.ops.export_scene.fbx,
        ".obj": bpy.ops.wm.obj_export,
    }
    bpy.context.view_layer.update()
    writers[path.suffix](filepath=str(path))
    return path


def plant_scripts(trace):
    """A text that runs on opening and a driver, each of which would create `trace`."""
    code = f"open({str(trace)!r}, 'w').close() or 0"
    text = bpy.data.texts.new("on_opening.py")
    text.write(code)
    text.use_module = True
    lamp = bpy.data.objects.new("Driven", None)
    bpy.context.scene.collection.objects.link(lamp)
    lamp.driver_add("location", 0).driver.expression = code
