"""Files that are summed while they are read."""

import json
import os
from pathlib import Path

import numpy as np
import pytest

from regress_gui.cli import main
from regress_gui.files.formats import delimited

N = 60_000


@pytest.fixture
def columns(monkeypatch):
    monkeypatch.setattr(delimited, "CHUNK_SIZE", 1 << 16)
    random = np.random.default_rng(0)
    x = random.uniform(0, 9, N).round(4)
    return x, (2 * x + random.normal(size=N)).round(4), random.normal(size=N).round(4)


def write_rows(path, header, columns, footer=""):
    rows = (",".join(map(str, row)) for row in zip(*columns, strict=True))
    path.write_text("\n".join([header, *rows, footer]))
    return str(path)


@pytest.mark.parametrize(
    ("options", "y_index", "rows"),
    [
        ([], 1, slice(None)),
        (["--y", "z"], 2, slice(None)),
        (["--leave-out", str(N)], 1, slice(-1)),
    ],
)
def test_fit_matches_polyfit(options, y_index, rows, columns, tmp_path, capsys):
    path = write_rows(tmp_path / "a.csv", "x,y,z", columns, "Total,1,2\n")
    assert main([path, "--json", *options]) == 0
    result, x = json.loads(capsys.readouterr().out), columns[0][rows]
    expected = np.polyfit(x, columns[y_index][rows], 1)
    assert result["n"] == len(x)
    assert [result["slope"], result["intercept"]] == pytest.approx(expected, rel=1e-9)


def test_grouping_by_identifiers_is_refused_before_the_end(columns, tmp_path, capsys):
    path = write_rows(tmp_path / "a.csv", "x,y,id", [*columns[:2], [f"S{k}" for k in range(N)]])
    with (tmp_path / "a.csv").open("ab") as file:
        file.write(b"1" * 2_000_000)  # reading this line would give another error
    assert main([path, "--group", "id"]) == 2
    assert capsys.readouterr().err.startswith("regress-fit: “id” has over")


def test_identifiers_in_a_later_table_do_not_refuse_the_groups(columns, tmp_path, capsys):
    later = "\nu,v,id\n" + "".join(f"{k},{k % 7},S{k}\n" for k in range(40_000))
    path = write_rows(tmp_path / "a.csv", "x,y,lot", [*columns[:2], ["a", "b"] * (N // 2)], later)
    assert main([path, "--group", "lot", "--json"]) == 0
    groups = json.loads(capsys.readouterr().out)["groups"]
    assert {name: group["n"] for name, group in groups.items()} == {"a": N // 2, "b": N // 2}


@pytest.mark.skipif(not Path("/dev/fd").is_dir(), reason="pipes have no path here")
def test_samples_from_a_pipe_are_read_once(columns, tmp_path, capsys):
    path, (reader, writer) = write_rows(tmp_path / "a.csv", "x,y", columns[:2]), os.pipe()
    os.write(writer, b"Sample,y\nA,10\n")
    os.close(writer)
    assert main([path, "--samples", f"/dev/fd/{reader}", "--json"]) == 0
    os.close(reader)
    assert json.loads(capsys.readouterr().out)["inverse"][0]["x"] == pytest.approx(5, abs=0.02)
