"""Routes over the demo course and the district, recorded on the evaluated armature."""

import runpy

import bpy

from parkour_addon import api
from parkour_addon.core.progress import finished
from parkour_addon.scene.courses.building import add_course, add_runner, course_waypoints
from parkour_addon.scene.routes.finder import finder_for
from parkour_addon.scene.routes.finding import proof_steps
from support.motion_limits import Recording
from support.rigs import set_up_without_skin

PAUSES = (0.1, 0.4)  # seconds of standing, so that the start and the stop are measured whole


def runner(test_data, model):
    """At size 1, since the levels are played as they are."""
    if model == "mannequin":
        return api.add_character()
    rig = set_up_without_skin(test_data, model, (0, 0, 0), (0, 1))
    rig.parkour.size = 1.0
    return rig


def recorded(rig, solids, goal, waypoints=()):
    proof = finished(proof_steps(finder_for(rig), goal, list(waypoints), pauses=PAUSES))
    with api.Simulation(rig) as sim:
        recording = Recording(sim, rig, solids)
        for inputs in proof.inputs:
            recording.step(**inputs._asdict())
    return recording


def over_a_course(rig, name="demo"):
    course = add_course(name)
    if name != "demo":
        usual = add_runner(name)
        api.apply_profile(rig, usual.parkour.profile)
        bpy.data.batch_remove([*usual.children, usual])
    solids = [each for each in course.objects if each.type == "MESH" and each.parkour.collide]
    *waypoints, goal = course_waypoints(name)
    return recorded(rig, solids, goal, waypoints)


def over_the_district(rig, test_data, is_wanted):
    """Each wanted route's name, such as "to tower" or "from tower", and its recording."""
    district, before = runpy.run_path(str(test_data.parent / "scenes" / "district.py")), {rig}
    before |= set(rig.children)
    district["build"]()
    solids = [
        _with_modifiers_applied(each)
        for each in list(bpy.data.objects)
        if each.type == "MESH" and each not in before and not each.hide_render
    ]
    api.generate_climb_points()
    placed = rig.matrix_basis.copy()
    for place, goal in district["GOALS"].items():
        ways = {"to": (district["START"], goal), "from": (goal, district["START"])}
        for way, (here, there) in ways.items():
            is_one_way = way == "from" and "zip line" in place
            if is_wanted(name := f"{way} {place}") and not is_one_way:
                rig.matrix_basis = placed  # a recording leaves the rig turned
                rig.location = here
                yield name, recorded(rig, solids, there)


def _with_modifiers_applied(solid):
    """A copy for the judge, outside the scene."""
    evaluated = solid.evaluated_get(bpy.context.evaluated_depsgraph_get())
    copy = bpy.data.objects.new(solid.name, bpy.data.meshes.new_from_object(evaluated))
    copy.matrix_world = solid.matrix_world
    return copy
