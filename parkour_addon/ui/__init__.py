"""What the user sees and presses: operators, panels, menus and viewport drawing."""


def register() -> None:
    pass


def unregister() -> None:
    pass
