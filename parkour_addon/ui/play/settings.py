"""`WindowManager.parkour`: how Play looks. None of it is part of a scene."""

from ..common import props
from ..common.access import window_manager


class ParkourWindowSettings(props.Settings):
    show_overlay: bool = props.switch(
        "Scanner Overlay",
        "During Play, draw the capsule, the scanner's rays, the targets and the measured height",
    )


def window_settings() -> ParkourWindowSettings:
    return window_manager().parkour  # type: ignore[attr-defined, no-any-return]
