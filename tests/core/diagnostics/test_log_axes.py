import json

import numpy as np
import pytest

from regress_gui.cli import main

X = np.arange(1.0, 25)


@pytest.mark.parametrize(
    ("y", "axes", "remedy"),
    [
        (np.exp(X / 8), ["--log-y"], "Try an exponential"),
        (X**2.5, ["--log-x", "--log-y"], "Try a power law"),
        (np.log(X), ["--log-x"], "Try a logarithmic model"),
        (X**2, [], "Try a quadratic"),
    ],
)
def test_curvature_suggests_the_model_of_the_log_axes(tmp_path, capsys, y, axes, remedy):
    np.savetxt(path := tmp_path / "a.csv", np.column_stack([X, y]), "%.4g", ",")
    main([str(path), "--json", *axes])
    checks = json.loads(capsys.readouterr().out)["checks"]
    assert [check["remedy"] for check in checks if check["kind"] == "curve"] == [remedy]
