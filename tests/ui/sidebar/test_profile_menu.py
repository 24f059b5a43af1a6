"""The operators behind the sidebar's profile menu."""

import bpy
import pytest

from parkour_addon.scene.characters import profiles
from parkour_addon.scene.data.preset_folder import PresetFolder

ops = bpy.ops.parkour


@pytest.fixture(autouse=True)
def user_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(PresetFolder, "user_folder", tmp_path)


def test_a_profile_is_copied_changed_saved_applied_and_removed(rig):
    assert profiles.profile_label(rig.parkour) == "Parkour"
    ops.apply_profile(profile="Souls")
    with pytest.raises(RuntimeError, match="Only profiles that you saved"):
        ops.remove_profile()
    rig.parkour.run_speed = 7
    ops.save_profile(profile=" Our Game ")
    ops.apply_profile(profile="Parkour")
    assert (rig.parkour.run_speed, rig.parkour.shift_runs) == (5, False)
    ops.apply_profile(profile="Our Game")
    assert (rig.parkour.run_speed, rig.parkour.shift_runs) == (7, True)
    ops.remove_profile()
    assert "Our Game" not in profiles.profile_names()
    assert (rig.parkour.profile, rig.parkour.run_speed) == ("", 7)
    assert profiles.profile_label(rig.parkour) == "Custom"


@pytest.mark.parametrize(("name", "cause"), [("Souls", "comes with"), ("", "cannot name")])
def test_a_bad_name_is_reported_and_nothing_is_saved(rig, tmp_path, name, cause):
    with pytest.raises(RuntimeError, match=cause):
        ops.save_profile(profile=name)
    assert not list(tmp_path.iterdir())
