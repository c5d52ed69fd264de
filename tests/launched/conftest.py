"""Launch the installed programs, each in a fresh process.

PROGRAM_DIRECTORY names the directory of the executables, by default that of this environment.
"""

import json
import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.launched.data import DATA_CSV

PROGRAM_DIRECTORY = Path(os.environ.get("PROGRAM_DIRECTORY") or sysconfig.get_path("scripts"))
DRIVER_DIRECTORY = Path(__file__).parent / "driver"


@pytest.fixture
def run_program(tmp_path):
    """Run a program in `tmp_path`, which has data.csv, with settings of its own."""
    (tmp_path / "data.csv").write_text(DATA_CSV)

    def run_process(name, *arguments, **variables):
        environment = os.environ | {
            "XDG_CONFIG_HOME": str(tmp_path / ".home"),
            "XDG_DATA_HOME": str(tmp_path / ".home"),
            "PYTHONPATH": "",
            "PYTHONIOENCODING": "utf-8",
        }
        return subprocess.run(
            [PROGRAM_DIRECTORY / name, *arguments],
            cwd=tmp_path,
            env=environment | variables,
            capture_output=True,
            encoding="utf-8",
            timeout=600,
        )

    return run_process


@pytest.fixture
def run_window(run_program, tmp_path):
    """Run `regress-gui` with a job from driver/, and return the job's result.

    An entry in the error log fails the test, as does a traceback or a crash at exit.
    """
    if sys.platform != "linux":
        pytest.skip("the settings and the error log are redirected by XDG variables")

    def run_job(job, *arguments):
        process = run_program(
            "regress-gui",
            *arguments,
            PYTHONPATH=str(DRIVER_DIRECTORY),
            WINDOW_JOB=job,
            QT_QPA_PLATFORM="offscreen",
        )
        logs = [path.read_text("utf-8") for path in tmp_path.glob(".home/**/errors.log")]
        assert not logs, f"the error log has entries:\n{logs[0]}"
        assert process.returncode == 0, process.stderr
        assert "Traceback" not in process.stderr, process.stderr
        return json.loads((tmp_path / "result.json").read_text())

    return run_job
