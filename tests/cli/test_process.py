"""The program as a process: pipes, signals, encodings and terminals."""

import io
import os
import re
import signal
import subprocess
import sys
from importlib.resources import files

import pytest

from regress_gui.cli import arguments, terminal
from regress_gui.files.loader import open_document
from regress_gui.files.project.project_file import save_project
from tests.report.cases import SPRING

PROGRAM = [sys.executable, "-c", "import sys, regress_gui.cli as c; sys.exit(c.main())"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and pipes")
pytestmark = pytest.mark.usefixtures("directory")


def run_process(*words, **options):
    return subprocess.run([*PROGRAM, *words], **{"capture_output": True} | options, check=False)


def test_standard_input_is_read_and_ascii_stream_loses_no_sign():
    data = "温度,y\n1,-1e-9\n2,-2.1e-9\n3,-2.9e-9\n".encode()
    result = run_process("-", input=data, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert (result.returncode, result.stderr) == (0, b"")
    assert b"y = -9.500x10^-10 x" in result.stdout
    assert b"+/-" in result.stdout


def test_redirected_input_is_not_replaced(directory):
    with (directory / "spring.csv").open() as file:
        assert run_process("-", "--report", "spring.csv", stdin=file).returncode == 2
    assert (directory / "spring.csv").read_text() == SPRING


@posix
def test_closed_pipe_exits_silently():
    reader, writer = os.pipe()
    os.close(reader)
    result = run_process("lab.csv", capture_output=False, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (141, b"")


@posix
def test_interrupt_exits_silently(directory):
    os.mkfifo(directory / "slow")
    restore = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
    command = [*PROGRAM[:2], restore + PROGRAM[2], "slow"]
    # Opening a pipe waits for its reader, so the program is surely under way.
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        with (directory / "slow").open("w"):
            process.send_signal(signal.SIGINT)
        assert (process.communicate()[1], process.returncode) == (b"", 130)


def test_plain_fit_imports_no_library_that_it_does_not_need():
    code = "import sys, regress_gui.cli as c; c.main(['lab.csv']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    heavy = {b"PySide6", b"typst", b"jinja2", b"openpyxl", b"scipy.stats", b"sqlite3"}
    assert heavy.isdisjoint(loaded.split())


def test_user_text_cannot_inject_terminal_escapes(run_cli, directory):
    rows = "".join(f"{k},{k * k}\n" for k in range(60))
    (directory / "a.csv").write_text(f"a\x1b[2J,b\u202e\x9b\n{rows}4,\x1b]0;x\x07\n", "utf-8")
    for line in ("a.csv", "a.csv --json", "a.csv --x nothing", "a.csv a.csv"):
        result = run_cli(line)
        assert "[2J" in result.out + result.err
        assert not re.search("[\x1b\x07\x9b\u202e]", result.out + result.err)


def test_unexpected_error_prints_one_line_without_traceback(run_cli, monkeypatch):
    monkeypatch.setattr("regress_gui.cli.fitting.analyze_document", None)
    result = run_cli("lab.csv")
    assert (result.code, result.err.count("\n")) == (1, 1)


def test_progress_bar_appears_only_on_terminal_and_is_erased(run_cli, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr(terminal, "_PROGRESS_DELAY", 0)
    assert run_cli("lab.csv").err == ""
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", screen := Terminal())
        run_cli("lab.csv")
    assert "% reading lab.csv" in screen.getvalue()
    assert screen.getvalue().endswith("  \r")


def read_manual_page(name):
    return files("regress_gui.resources").joinpath("docs", name).read_text("utf-8")


def test_manual_names_every_option(capsys):
    with pytest.raises(SystemExit):
        arguments.parse_arguments(["--help"])
    options = set(re.findall(r"--[a-z-]+", capsys.readouterr().out))
    assert options <= set(
        re.findall(
            r"--[a-z-]+",
            "".join(map(read_manual_page, ("command-line.md", "reports.md", "figure.md"))),
        )
    )


def test_report_cannot_overwrite_the_data_file_of_a_project(run_cli, directory):
    content = (directory / "spring.csv").read_bytes()
    save_project(directory / "p.regress", *open_document(directory / "spring.csv")[:2])
    assert run_cli("p.regress --report spring.csv").code == 2
    assert (directory / "spring.csv").read_bytes() == content


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the file size")
@pytest.mark.parametrize("row_count", [3, 3_000])
def test_failed_workbook_gives_one_line(directory, row_count):
    (directory / "a.csv").write_text("x,y\n" + "1,2\n2,5\n3,6\n" * row_count)
    program = (
        "import resource, sys; from regress_gui.cli import main; sys.dont_write_bytecode = True; "
        "resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000)); "
        "sys.exit(main(['a.csv', '--report', 'a.xlsx']))"
    )
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (result.returncode, len(result.stderr.splitlines())) == (2, 1), result.stderr
