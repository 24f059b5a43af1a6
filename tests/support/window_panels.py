"""Shows one panel of the sidebar in a real window, and points at it."""

# Blender cannot be asked to open a panel, so it is registered again, open and alone.
ARRANGE = """
    from unittest import mock
    addon("ui").unregister()
    with mock.patch("bpy.utils.register_class", wraps=bpy.utils.register_class) as spy:
        addon("ui").register()  # to learn the order of the panels
    registered = (call.args[0] for call in spy.call_args_list)
    panels = [each for each in registered if issubclass(each, bpy.types.Panel)]
    usual = {each: getattr(each, "bl_options", set()) for each in panels}

    def arrange(options):
        for each in reversed(panels):
            if each.is_registered:
                bpy.utils.unregister_class(each)
        for each in options:
            each.bl_options = options[each]
            bpy.utils.register_class(each)

    def only(name):
        arrange({e: set() for e in panels if name in (e.__name__, getattr(e, "bl_parent_id", ""))})
"""


def on_sidebar(blender, down):
    """The screen position that is this many pixels below the sidebar's top."""
    return blender.value(f"(lambda r: on_screen(r.x + 70, r.y + r.height - {down}))(region('UI'))")
