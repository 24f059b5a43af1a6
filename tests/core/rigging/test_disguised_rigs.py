"""Third-party rigs, renamed and rebuilt at random, are mapped rightly or say that they doubt it."""

import bpy
import pytest

from parkour_addon import api
from parkour_addon.scene.rig.survey import map_armature
from support.disguises import Disguise
from support.rigs import ALL_RIG_FILES, import_rig

pytestmark = [pytest.mark.data, pytest.mark.slow]

DISGUISES = 300


def test_disguised_rigs_map_rightly_and_none_wrongly_without_a_warning(test_data, tmp_path):
    files = []
    for name in ALL_RIG_FILES:
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True, load_ui=False)
        rig = import_rig(test_data, name)
        rig.name, found = "Rig", map_armature(rig)
        assert not found.doubts
        files.append((str(tmp_path / f"{name}.blend"), found.bones))
        bpy.ops.wm.save_as_mainfile(filepath=files[-1][0])

    wrong, silent, false_alarms, applied = [], [], [], set()
    for seed in range(DISGUISES):
        path, truth = files[seed % len(files)]
        bpy.ops.wm.open_mainfile(filepath=path)
        disguise = Disguise(rig := bpy.data.objects["Rig"], truth, seed).at_random()
        applied |= set(disguise.applied)
        try:
            bones, _, doubts = found = map_armature(rig)
            is_warned = bool(doubts or found.missing)
        except api.ParkourError:
            bones, is_warned = {}, True
        if errors := disguise.errors(bones):
            wrong.append((seed, errors))
            silent += [] if is_warned else [seed]
        elif is_warned:
            false_alarms.append(seed)
    print(f"{len(wrong)} wrong, {len(silent)} of them silently; {len(false_alarms)} false alarms")
    assert len(applied) == 14
    assert len(wrong) <= DISGUISES * 0.02, wrong
    assert not silent
    assert len(false_alarms) <= DISGUISES * 0.1  # or a warning would mean nothing
