"""Plays a PlaySession without a window, and holds a gamepad that only SDL can tell from real."""

import bpy
from mathutils import Vector

from parkour_addon.ui.controls import sdl


def add_box(low, high):
    low, high = Vector(low), Vector(high)
    bpy.ops.mesh.primitive_cube_add(size=1, location=(low + high) / 2, scale=high - low)
    return bpy.context.object


def layout_viewport():
    areas = bpy.data.screens["Layout"].areas
    return next(area for area in areas if area.type == "VIEW_3D")


class Player:
    """Draws four times a second, like a slow machine."""

    def __init__(self, session):
        self.session, self.now = session, 0.0
        session.advance(self.now)

    @property
    def frame(self):
        return self.session.simulation.frame

    @property
    def inputs(self):
        return self.session.simulation.take().inputs

    def wait(self, seconds):
        for _ in range(round(seconds * 4)):
            self.now += 0.25
            self.session.advance(self.now)

    def tap(self, key):
        self.session.press(key)
        self.session.release(key)

    def run(self, seconds=1):
        self.session.press("W")
        self.wait(seconds)
        self.session.release("W")

    def move_mouse(self, right, up):
        self.session.move_mouse((0, 0), (right, up))

    def events(self):
        return [event for frame in self.session.simulation.take().frames for event in frame.events]


class VirtualPad:
    """Controls have SDL's names: "a", "leftshoulder", "righttrigger"."""

    def __init__(self):
        self.sdl, problem = sdl.load()
        assert not problem, problem
        kind = self.sdl.SDL_JOYSTICK_TYPE_GAMECONTROLLER
        self._joystick = self.sdl.SDL_JoystickOpen(
            self.sdl.SDL_JoystickAttachVirtual(kind, 6, 15, 0)
        )
        assert self._joystick, self.sdl.SDL_GetError()
        self.sdl.SDL_JoystickUpdate()  # SDL takes an axis's first value for its rest.

    def push(self, side, right, up):
        self._axis(f"{side}x", right)
        self._axis(f"{side}y", -up)

    def pull(self, trigger, amount):
        self._axis(trigger, 2 * amount - 1)

    def hold(self, button, is_down=True):
        number = self.sdl.SDL_GameControllerGetButtonFromString(button.encode())
        assert self.sdl.SDL_JoystickSetVirtualButton(self._joystick, number, is_down) == 0
        self.sdl.SDL_JoystickUpdate()

    def tap(self, button):
        self.hold(button)
        self.hold(button, False)

    def unplug(self):
        if self._joystick:
            identities = map(
                self.sdl.SDL_JoystickGetDeviceInstanceID, range(self.sdl.SDL_NumJoysticks())
            )
            index = list(identities).index(self.sdl.SDL_JoystickInstanceID(self._joystick))
            assert self.sdl.SDL_JoystickDetachVirtual(index) == 0
            self.sdl.SDL_JoystickClose(self._joystick)
            self._joystick = None

    def _axis(self, name, value):
        number = self.sdl.SDL_GameControllerGetAxisFromString(name.encode())
        self.sdl.SDL_JoystickSetVirtualAxis(self._joystick, number, round(value * 32767))
        self.sdl.SDL_JoystickUpdate()
