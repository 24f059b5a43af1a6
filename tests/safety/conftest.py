import pytest

from parkour_addon.scene.data.preset_folder import PresetFolder


@pytest.fixture(autouse=True)
def own_presets(tmp_path, monkeypatch):
    monkeypatch.setattr(PresetFolder, "user_folder", property(lambda own: tmp_path / own.kind))
