"""`parkour demo`."""

from argparse import Namespace
from contextlib import closing

from ..core.errors import ParkourError
from ..scene.courses.demo import DemoFiles, write_demo
from .terminal import Progress, blender_output_to


def run(options: Namespace) -> bool:
    folder = options.output.resolve()
    files = DemoFiles.inside(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        log = files.blend.with_suffix(".log").open("w")
    except OSError as error:
        raise ParkourError(
            f"Cannot write to {folder}: {error.strerror}. Choose another folder with --output."
        ) from error
    if earlier := [path.name for path in files if path.exists()]:
        print(f"Replacing {', '.join(earlier)}")
    with log, blender_output_to(log) as terminal, closing(Progress(terminal)) as progress:
        write_demo(files, progress.report, draft=options.draft)
    print(f"Video:          {files.video}")
    print(f"Contact sheet:  {files.sheet}")
    print(f"Ready to play:  {files.blend}")
    print("Open it in Blender with the extension installed, and press Play in the Parkour tab.")
    return True
