"""The tool's clicks and drags: what each would do, and doing it."""

from bpy.types import Object
from mathutils import Vector

from ...core.errors import ParkourError
from ...core.features.network import Link, direction_between
from ...scene.data.access import current_scene, current_view_layer
from ...scene.features.editing import link
from ..common.active import select_only
from .edits import fitting_kind, place_point, with_mount
from .pointing import Target
from .settings import ui_settings
from .shapes import BROKEN, Note, ghost_at, link_layers, point_layers, ring_layer
from .survey import NOTHING, Drawing, Survey

# Metres, for a character of size 1.
_CLICK_SLACK = 0.15  # a shorter drag is a click
_NOTE_DROP = 0.25  # below the link, which the note would otherwise cover


def hover_preview(survey: Survey, target: Target | None) -> Drawing:
    if target is None:
        return NOTHING
    ring = ring_layer(target.point, survey.size)
    if not target.is_new:
        return survey.drawing([ring])
    point = with_mount(survey.rules, target.point, ui_settings().auto_mount)
    body, note = ghost_at(point, survey.rules, survey.skeleton)
    layers = [ring, *point_layers([point], survey.size), body]
    return survey.drawing(layers, note if note.is_warning else None)


def drag_preview(survey: Survey, start: Target, end: Target | None, loose_end: Vector) -> Drawing:
    """`loose_end` is where the line stops when there is nothing under the mouse."""
    size, rules = survey.size, survey.rules
    if end is not None and is_click(survey, start, end):
        return hover_preview(survey, start)
    points = [start.point, end.point if end else start.point._replace(position=loose_end)]
    kind = fitting_kind(rules, points[0], points[1], ui_settings().kind)
    joined = Link(0, 1, kind, direction_between(*points), ui_settings().two_way)
    line = link_layers(points, [joined], size, weight=1.5)
    marks = [ring_layer(start.point, size), *point_layers(points[: 2 if end else 1], size)]
    if end is None:
        return survey.drawing([*line, *marks])
    refusal = _instance_problem(start, end) or survey.link_refusal(start.point, end.point, kind)
    if refusal:
        line = [layer._replace(color=BROKEN) for layer in line]
    length = (points[1].position - points[0].position).length
    below = points[0].position.lerp(points[1].position, 0.5)
    below.z = min(point.position.z for point in points) - _NOTE_DROP * size
    note = Note(refusal or f"{kind.name.title()}, {length:.2f} m", below, bool(refusal))
    return survey.drawing([*line, *marks, ring_layer(end.point, size)], note)


def is_click(survey: Survey, start: Target, end: Target) -> bool:
    if not start.is_new and not end.is_new:
        return (start.name, start.carrier) == (end.name, end.carrier)
    return (end.point.position - start.point.position).length < _CLICK_SLACK * survey.size


def click(survey: Survey, target: Target, extend: bool = False) -> None:
    """Places a point, or selects the one that is there."""
    obj = _object_for(survey, target)
    if not extend:
        select_only([obj])
    elif obj.select_get() and not target.is_new:
        obj.select_set(False)
    else:
        select_only([*current_view_layer().objects.selected, obj])


def drag(survey: Survey, start: Target, end: Target) -> str:
    """Links two points, placing either if it is new. Returns why the link cannot be climbed."""
    if problem := _instance_problem(start, end):
        raise ParkourError(problem)
    kind = fitting_kind(survey.rules, start.point, end.point, ui_settings().kind)
    refusal = survey.link_refusal(start.point, end.point, kind)
    source, target = _object_for(survey, start), _object_for(survey, end)
    link(source, target, kind.name, ui_settings().two_way)
    select_only([target])
    return refusal


def _object_for(survey: Survey, target: Target) -> Object:
    objects = current_scene().objects
    if target.is_new:
        parent = objects.get(target.carrier)
        return place_point(survey, target.point, parent, ui_settings().auto_mount)
    return objects[target.carrier or target.name]


def _instance_problem(*targets: Target) -> str:
    for target in targets:
        if target.is_instanced:
            return f"'{target.name}' is inside '{target.carrier}'. Link it in its own collection"
    return ""
