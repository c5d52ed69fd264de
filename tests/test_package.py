import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_every_directory_of_code_is_in_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"][
        "packages"
    ]
    directories = {
        ".".join(file.parent.relative_to(ROOT).parts) for file in ROOT.glob("regress_gui/**/*.py")
    }
    assert set(listed) == directories | {"regress_gui.resources"}


def test_fitting_from_python_loads_no_qt():
    code = (
        "import sys, regress_gui; regress_gui.fit([1, 2], [2, 3]); print('PySide6' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
