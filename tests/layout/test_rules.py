"""Every example, tab and dialog follows the rules of `rules.py`, in each language and size.

`SCREENSHOT_DIRECTORY=shots python -m pytest tests/layout` saves a picture of each view.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from regress_gui.i18n.catalogs import list_languages
from regress_gui.ui.files.examples import EXAMPLES


@pytest.mark.parametrize("language", list_languages())
def test_every_view_follows_the_layout_rules(language, tmp_path):
    homes = dict.fromkeys(("XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(tmp_path))
    result = subprocess.run(
        [sys.executable, "-m", "tests.layout.tour", language],
        cwd=Path(__file__).parents[2],
        env=os.environ | homes,
        capture_output=True,
        encoding="utf-8",
        timeout=400,
    )
    assert "Traceback" not in result.stderr, result.stderr
    tour = json.loads(result.stdout)
    subjects = {name.split()[0] for name in tour["views"]}
    assert subjects == {"clicks", "plate", "dialog", *(f"{k:02}" for k in range(len(EXAMPLES)))}
    assert tour["violations"] == []
