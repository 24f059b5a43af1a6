"""Sets which objects are selected."""

from collections.abc import Sequence

from bpy.types import Object

from ...scene.data.access import current_view_layer


def select_only(objects: Sequence[Object]) -> None:
    """The last becomes active. Objects that the view layer excludes are passed over."""
    layer = current_view_layer()
    layer.update()
    for each in list(layer.objects.selected):
        each.select_set(False)
    in_layer = set(layer.objects)
    for each in filter(in_layer.__contains__, objects):
        each.select_set(True)
        layer.objects.active = each
