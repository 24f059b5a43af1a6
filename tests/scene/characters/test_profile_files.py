"""Profiles as files: the shipped ones, saved ones, and those that people write by hand."""

import math

import pytest

from parkour_addon import api
from parkour_addon.core.moves import ABOUT
from parkour_addon.scene.characters import profiles
from parkour_addon.scene.data.preset_folder import PresetFolder

SHIPPED = {"Parkour", "Souls", "Platformer", "First Person", "Click to Move", "Freerunner"}


@pytest.fixture
def rig(tmp_path, monkeypatch):
    monkeypatch.setattr(PresetFolder, "user_folder", tmp_path)
    return api.add_character()


def settings_of(rig):
    return {name: getattr(rig.parkour, name) for name in ABOUT}


@pytest.mark.smoke
def test_each_profile_replaces_the_last_and_survives_a_save(rig):
    defaults = settings_of(rig)
    assert set(profiles.profile_names()) == SHIPPED
    for name in SHIPPED:
        api.apply_profile(rig, name.upper())
        assert rig.parkour.profile == name
        applied = settings_of(rig)
        profiles.save_profile(rig, "Copy")
        api.apply_profile(rig, "Parkour")
        assert settings_of(rig) == defaults
        api.apply_profile(rig, "Copy")
        assert settings_of(rig) == pytest.approx(applied)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_typed_on_windows_is_read_with_its_angles_in_degrees(rig, tmp_path, encoding):
    lines = ["Turn_Speed = 360", "edge_guard = False", 'camera_mode = "fixed"']
    text = "\r\n".join(["Version = 1", "[Settings]", *lines])
    (tmp_path / "Ours.TOML").write_bytes(text.encode(encoding))
    api.apply_profile(rig, "ours")
    assert rig.parkour.turn_speed == pytest.approx(math.tau)
    assert (rig.parkour.edge_guard, rig.parkour.camera_mode) == (False, "FIXED")


def test_a_bad_profile_is_explained_and_changes_nothing(rig, tmp_path):
    start = "version = 1\n[settings]\nwalk_speed = 2\n"
    causes = {
        start + "run_sped = 6": 'Write "run_speed"',
        start + "run_speed = 6,5": "Correct the line: run_speed = 6,5",
        start + 'run_speed = "6"': "without quotes",
        start + "air_control = 30": "from 0 to 1",
        start + "gravity = nan": "from 0.1 to 100",
        start + "capsule_radius = 1": "wider than it is high",
        "version = 1\nrun_speed = 6": "outside",
        "version = 2\n[settings]": "newer Parkour",
        "": "Begin the file with",
    }
    api.apply_profile(rig, "Souls")
    before = settings_of(rig)
    for text, cause in causes.items():
        (tmp_path / "Bad.toml").write_text(text)
        with pytest.raises(api.ParkourError, match=cause):
            api.apply_profile(rig, "Bad")
    with pytest.raises(api.ParkourError, match=r"Choose one of: .*Souls"):
        api.apply_profile(rig, "Soles")
    with pytest.raises(api.ParkourError, match="not the name of a profile"):
        api.apply_profile(rig, None)
    assert (settings_of(rig), rig.parkour.profile) == (before, "Souls")
