from xml.etree import ElementTree

import numpy as np
import pytest


def read_texts(path):
    return [
        "".join(text.itertext())
        for text in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")
    ]


def test_limits_titles_and_style_reach_the_figure(run_cli, directory):
    run_cli(
        "spring.csv --report a.svg --style Journal --x-limits -200,1000 --y-limits 0, "
        "--x-title 'm_{0}' --y-title Stretch"
    )
    assert {"1000", "m0", "Stretch"} <= set(read_texts(directory / "a.svg"))
    assert ElementTree.parse(directory / "a.svg").getroot().get("width") == "85mm"


@pytest.mark.parametrize("option", ["--style poster", "--x-limits 5,1", "--y-limits 0,9 --log-y"])
def test_invalid_figure_option_is_refused(run_cli, option):
    assert run_cli(f"spring.csv {option}").code == 2


def test_r_is_pearsons(run_cli, directory):
    (directory / "a.csv").write_text("x,y\n0.10,9\n0.20,7\n0.30,8\n0.40,2.50\n")
    result = run_cli("a.csv --json --report a.html").json
    assert result["r"] == pytest.approx(np.corrcoef([1, 2, 3, 4], [9, 7, 8, 2.5])[0, 1])
    assert all(f">{text}<" in (directory / "a.html").read_text() for text in ("0.10", "2.50", "9"))
    assert run_cli("a.csv --json --through-origin").json["r"] is None
