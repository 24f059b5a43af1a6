"""A real Blender window on a private X display, driven with real key and mouse events.

Code given to `run`, `value` and `wait_for` executes inside that Blender, with the names of
window_agent.py and play_state.py in scope. Wait for states: drawing may take a second a frame.
"""

import json
import os
import subprocess
import textwrap
import time
from contextlib import ExitStack
from pathlib import Path

WIDTH, HEIGHT = 1280, 800
PATIENCE = 120  # seconds; only a failing test waits this long
TOOLS = ("Xvfb", "xdotool", "import")
AGENT = Path(__file__).with_name("window_agent.py")


class BlenderWindow:
    def __init__(self, executable, extension_zip, folder, dpi=96):
        self.executable, self.folder = executable, folder
        self._log = folder / "blender.log"
        self._log_read = 0
        self._keys_down = set()
        self._environment = {
            **os.environ,
            "BLENDER_USER_RESOURCES": str(folder / "user"),
            "PYTHONUNBUFFERED": "1",
            "TMPDIR": str(folder),
        }
        self._environment.pop("WAYLAND_DISPLAY", None)
        (folder / "user").mkdir()
        with ExitStack() as self._processes:
            self._start_display(dpi)
            install = ["extension", "install-file", "-r", "user_default", "-e", extension_zip]
            self._call(executable, "--command", *install)
            geometry = ["-p", 0, 0, WIDTH, HEIGHT]
            agent = ["--python", AGENT, "--", HEIGHT, folder]
            self._blender = self._start(executable, "-noaudio", *geometry, *agent)
            # Installing exits with 0 even when it fails.
            assert self.value("EXTENSION in bpy.context.preferences.addons"), self.new_output()
            self.x_window = self.x_windows()[0]
            self._processes = self._processes.pop_all()

    def close(self):
        self._processes.close()

    def is_alive(self):
        return self._blender.poll() is None

    def run(self, code):
        self._ask("exec", textwrap.dedent(code))

    def value(self, expression):
        return self._ask("eval", expression)

    def wait_for(self, expression):
        return self.wait_until(lambda: self.value(expression), expression)

    def wait_for_report(self, text):
        self.wait_for(f"{text!r} in reports()")

    def wait_until(self, condition, what):
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            assert self.is_alive(), f"Blender quit before {what}\n{self.new_output()}"
            if time.monotonic() > deadline:
                picture = self.screenshot(self.folder / "timeout.png")
                raise TimeoutError(f"Waited for {what}; see {picture}\n{self.new_output()}")
            time.sleep(0.01)
        return result

    def redraw(self):
        """Returns once the events sent so far have been handled and their result is on screen."""
        for _ in range(2):
            draws = self.value("[area.tag_redraw() for area in main_window().screen.areas], draws")
            self.wait_for(f"draws > {draws[1]}")

    def new_output(self):
        output = self._log.read_text(errors="replace")[self._log_read :]
        self._log_read += len(output)
        return output

    def hold(self, *keys):
        """Keys have X's names: w, space, Escape, Return, Shift_L, ctrl+z."""
        self._keys_down.update(keys)
        self._call("xdotool", "keydown", *keys)

    def release(self, *keys):
        """Releases the given keys, or else all."""
        if keys := keys or tuple(self._keys_down):
            self._keys_down.difference_update(keys)
            self._call("xdotool", "keyup", *keys)

    def tap(self, *keys):
        self._call("xdotool", "key", "--delay", 0, *keys)

    def undo(self):
        self.tap("ctrl+z")

    def redo(self):
        self.tap("ctrl+shift+z")

    def mouse(self):
        fields = self._call("xdotool", "getmouselocation").split()
        return tuple(int(field.partition(":")[2]) for field in fields[:2])

    def move_mouse_to(self, x, y):
        self._call("xdotool", "mousemove", x, y)

    def move_mouse_by(self, right, down):
        self._call("xdotool", "mousemove_relative", "--", right, down)

    def point_at(self, region="region()", across=0.5, up=0.5):
        x, y = f"r.x + r.width * {across}", f"r.y + r.height * {up}"
        self.move_mouse_to(*self.value(f"(lambda r: on_screen({x}, {y}))({region})"))

    def click(self, x, y, button=1):
        self.drag((x, y), (x, y), button)

    def drag(self, start, end, button=1):
        for place, act in ((start, "mousedown"), (end, "mouseup")):
            self.move_mouse_to(*place)
            self.redraw()  # A button takes a click only once it is highlighted.
            self._call("xdotool", act, button)

    def hold_button(self, button=1):
        self._call("xdotool", "mousedown", button)

    def release_button(self, button=1):
        self._call("xdotool", "mouseup", button)

    def x_windows(self):
        return self._call("xdotool", "search", "--onlyvisible", "--class", "Blender").split()

    def focus(self, x_window=None):
        self._call("xdotool", "windowfocus", x_window or self.x_window)

    def lose_focus(self):
        """Keys then reach no window at all."""
        self._call("xdotool", "windowfocus", 0)

    def screenshot(self, path):
        self._call("import", "-window", "root", path)
        return path

    def _ask(self, mode, code):
        draft, reply = self.folder / "request.part", self.folder / "reply"
        draft.write_text(json.dumps({"mode": mode, "code": code}))
        draft.replace(self.folder / "request")
        self.wait_until(reply.exists, f"an answer to {code}")
        answer = json.loads(reply.read_text())
        reply.unlink()
        assert "error" not in answer, f"{code}\n{answer['error']}"
        return answer["value"]

    def _start_display(self, dpi):
        """Xvfb picks a free display, and names it once it is ready."""
        reading, writing = os.pipe()
        screen = ["-screen", 0, f"{WIDTH}x{HEIGHT}x24", "-dpi", dpi, "-nolisten", "tcp", "-noreset"]
        self._start("Xvfb", "-displayfd", writing, *screen, pass_fds=[writing])
        os.close(writing)
        with os.fdopen(reading) as pipe:
            number = pipe.readline().strip()
        assert number, f"Xvfb did not start\n{self.new_output()}"
        self._environment["DISPLAY"] = f":{number}"

    def _start(self, *command, **options):
        with self._log.open("a") as log:
            process = subprocess.Popen(
                [str(part) for part in command],
                env=self._environment,
                stdout=log,
                stderr=log,
                **options,
            )
        self._processes.callback(process.wait)
        self._processes.callback(process.terminate)
        return process

    def _call(self, *command):
        parts = [str(part) for part in command]
        result = subprocess.run(parts, env=self._environment, capture_output=True, text=True)
        assert result.returncode == 0, f"{parts}\n{result.stdout}{result.stderr}"
        return result.stdout
