"""kill -9 in the middle of editing and saving. KILLS sets how many times."""

import os
import random
import subprocess
import sys
import time
from pathlib import Path

import pytest

from regress_gui.files.project.project_file import open_project
from regress_gui.files.project.recovery import find_abandoned_copies


@pytest.mark.skipif(sys.platform != "linux", reason="the data folder is moved the XDG way")
@pytest.mark.parametrize("seed", range(int(os.environ.get("KILLS", "2"))))
def test_kill_loses_at_most_last_second_of_edits(seed, tmp_path):
    project = tmp_path / "work.regress"
    env = os.environ | {"XDG_CONFIG_HOME": str(tmp_path), "XDG_DATA_HOME": str(tmp_path)}
    command = [sys.executable, "-m", "tests.journeys.clicker", project]
    root = Path(__file__).parents[2]
    with subprocess.Popen(command, cwd=root, env=env, stdout=subprocess.PIPE, text=True) as app:
        first = app.stdout.readline()
        time.sleep(random.Random(seed).uniform(1.1, 2.6))
        killed = time.time()
        app.kill()
        log = [line.split() for line in (first, *app.stdout) if line.endswith("\n")]
    pending_count = max(int(rows) for when, rows in log if float(when) < killed - 1)

    included = [open_project(project)[0]] if project.exists() else []
    for copy in find_abandoned_copies(tmp_path / "regress-gui/regress-gui/recovery"):
        included.append(copy.load_document()[0])
        copy.close()
    assert max(len(document.table) for document in included) >= pending_count
