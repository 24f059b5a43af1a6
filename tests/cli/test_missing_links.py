"""A level that has lost a linked part gets no verdict: its forbidden goals would all pass."""

import bpy
import pytest

from parkour_addon import api
from support.blockout import block, character, floor
from support.command import parkour, save
from support.scene_parts import add_box, add_collection, add_instance, add_object

ROOF = "0,4,3.5"


def write_kit(path, suffix=""):
    bpy.ops.wm.read_homefile(use_empty=True)
    step = add_box(f"Step{suffix}", (0, 2, 0.9), (2, 2, 1.8), add_collection(f"Props{suffix}"))
    step.data.materials.append(bpy.data.materials.new("Paint"))
    save(path)


def link(kit, kind, name):
    with bpy.data.libraries.load(str(kit), link=True) as (_, wanted):
        setattr(wanted, kind, [name])
    return getattr(wanted, kind)[0]


def scene_collection():
    return bpy.context.scene.collection


USES = {
    "instance": lambda kit: add_instance("Kit", link(kit, "collections", "Props"), (0, 0, 0)),
    "collection": lambda kit: scene_collection().children.link(link(kit, "collections", "Props")),
    "object": lambda kit: scene_collection().objects.link(link(kit, "objects", "Step")),
    "mesh": lambda kit: add_object("Local", link(kit, "meshes", "Step"), (0, 2, 0.9)),
}


def write_level(folder, use):
    kit = folder / "kit.blend"
    write_kit(kit)
    bpy.ops.wm.read_homefile(use_empty=True)
    floor(5)
    block((-1, 1), (3, 5), (0, 3.5), "Roof")
    character((0, -1, 0))
    use(kit)
    return save(folder / "level.blend"), kit


@pytest.mark.parametrize("loss", ["deleted", "renamed"])
@pytest.mark.parametrize("use", USES)
def test_the_check_refuses_and_names_what_is_missing(tmp_path, capfd, use, loss):
    level, kit = write_level(tmp_path, USES[use])
    assert parkour(capfd, "check", level, "--forbid", ROOF).status == 1
    kit.unlink() if loss == "deleted" else write_kit(kit, " 2")

    outcome = parkour(capfd, "check", level, "--forbid", ROOF)
    part = 'collection "Props"' if use in ("instance", "collection") else f'{use} "Step"'
    cause = "is missing, and with it" if loss == "deleted" else "no longer holds"
    message = f"kit.blend {cause} the {part}"
    assert outcome.status == 2
    assert "PASSED" not in outcome.out
    assert message in outcome.err

    rig = next(each for each in bpy.context.scene.objects if each.type == "ARMATURE")
    with pytest.raises(api.ParkourError, match=message):
        api.check_level(rig)
    with api.Simulation(rig) as sim:
        assert message in " ".join(sim.notices)


def paint_the_roof(kit):
    bpy.data.objects["Roof"].data.materials.append(link(kit, "materials", "Paint"))


def use_in_another_scene(kit):
    bpy.data.scenes.new("Other").collection.children.link(link(kit, "collections", "Props"))


@pytest.mark.parametrize("use", [paint_the_roof, use_in_another_scene])
def test_a_loss_that_leaves_the_level_whole_is_only_a_warning(tmp_path, capfd, use):
    level, kit = write_level(tmp_path, use)
    kit.unlink()
    outcome = parkour(capfd, "check", level, "--forbid", ROOF)
    assert outcome.status == 0
    assert "kit.blend is missing" in outcome.err
