import numpy as np
import pytest

import move_sheets
from support import drawing


def test_every_frame_is_drawn_on_numbered_sheets(tmp_path, capsys):
    options = "Backstep --acceleration --every --frames 0 8 --views side --columns 2 --output"
    assert move_sheets.main([*options.split(), str(tmp_path)]) == 0
    assert sorted(each.name for each in tmp_path.iterdir()) == ["Backstep-1.jpg", "Backstep-2.jpg"]
    assert "parabola" in capsys.readouterr().out


def test_a_missing_rig_is_named(tmp_path, capsys):
    assert move_sheets.main(["Run", "--rig", str(tmp_path / "gone.glb")]) == 2
    assert "gone.glb" in capsys.readouterr().out


def test_the_nearer_triangle_hides_the_farther():
    level = [(0, 0, 5), (20, 0, 5), (0, 20, 5)]
    sloping = [(0, 0, 0), (20, 0, 20), (0, 20, 0)]
    layer = drawing.rasterize(np.array([level, sloping], float), 30, 30)
    assert layer.faces[2, [2, 10, 25]].tolist() == [1, 0, -1]
    assert layer.depths[2, [2, 10]] == pytest.approx((2.5, 5))
    assert (layer.faces >= 0).sum() == pytest.approx(200, abs=10)
