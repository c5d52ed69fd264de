"""The README's and the manual's examples run as written, and their links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from regress_gui.cli import main
from regress_gui.core.document.document import ViewState
from regress_gui.files.project.project_file import save_project
from regress_gui.ui.shell.manual import ManualDialog
from regress_gui.ui.shell.side_panel import TABS
from tests.documents import make_document
from tests.user import Key

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "resources" / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]


def find_code_blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def find_examples(kind):
    return [
        pytest.param(code, id=page.stem)
        for page in PAGES
        for language, code in find_code_blocks(page)
        if kind in (language, code.split()[0])
    ]


# Leading digits of each example's output, from the textbook formulas in rational arithmetic.
EXPECTED_OUTPUT = {
    "README": r"2\.05 -0\.033333\d* 0\.144337",
    "checks": r"outlier Row 4 ",
    "models": r"least-squares 3\.289285\d*\nhuber 2\.0\d*\ntheil-sen 2\.04",
    "project-format": r"\[1\. 2\.\]\n",
    "python1": r"\{'A1': 0\.003366\d*, 'A2': 0\.006",
    "python0": r"1\.99 0\.059721\d*\n.* True\n2\.537688",
}


@pytest.mark.parametrize("code", find_examples("python"))
def test_python_example_prints_expected_output(code, request, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_project(Path("work.regress"), make_document({"x": [1, 2], "y": [3, 4]}), ViewState())
    exec(code, {})
    assert re.match(EXPECTED_OUTPUT[request.node.callspec.id], capsys.readouterr().out)


@pytest.mark.parametrize("code", find_examples("regress-fit"))
def test_command_line_examples_run(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "resources" / "samples", "resources/samples")
    shutil.copytree(ROOT / "resources" / "samples", ".", dirs_exist_ok=True)
    Path("pendulum.csv").write_text(find_code_blocks(DOCS / "command-line.md")[0][1])
    for name in ("week2.csv", "week3.csv"):
        Path(name).write_text("x,y\n1,2\n2,5\n3,6\n")
    save_project(Path("plate.regress"), make_document({"x": [1, 2], "y": [3, 4]}), ViewState())
    for line in code.replace("\\\n", "").splitlines():
        assert main(shlex.split(line)[1:]) == 0, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_to_files(page):
    links = re.findall(r"\]\(([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"/{page.name})" not in readme] == []


@pytest.mark.parametrize("tab", TABS, ids=lambda tab: tab.title)
def test_f1_opens_manual_at_page_of_tab(user, tab):
    user.open_tab(tab.title)
    user.window.panel.tabBar().setFocus()
    user.press_key(Key.Key_F1)
    title = (DOCS / f"{tab.manual_page}.md").read_text("utf-8").splitlines()[0].lstrip("# ")
    assert user.window.findChild(ManualDialog).page.toPlainText().startswith(title)


def test_help_lists_every_page(user):
    user.press_key(Key.Key_F1)
    contents = user.window.findChild(ManualDialog).contents
    listed = [f"# {contents.item(row).text()}" for row in range(contents.count())]
    titles = [page.read_text("utf-8").splitlines()[0] for page in DOCS.glob("*.md")]
    assert sorted(listed) == sorted(titles)
