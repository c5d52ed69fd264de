import json
import shlex
from types import SimpleNamespace

import pytest

from regress_gui.cli import main
from tests.report.cases import LAB, SPRING


@pytest.fixture
def directory(tmp_path, monkeypatch):
    """The working folder, with spring.csv and lab.csv in it."""
    (tmp_path / "spring.csv").write_text(SPRING)
    (tmp_path / "lab.csv").write_text(LAB)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def run_cli(directory, capsys):
    """Run `regress-fit` in this process."""

    def run_command(line):
        code = main(shlex.split(line))
        out, err = capsys.readouterr()
        data = json.loads(out) if out and "--json" in line else None
        return SimpleNamespace(code=code, out=out, err=err, json=data)

    return run_command
