"""Small tables, and a `regress-fit` command line for every kind of model."""

import shlex
from datetime import datetime, timedelta

import numpy as np

from regress_gui.cli.arguments import parse_arguments
from regress_gui.cli.document_options import apply_arguments
from regress_gui.core.analysis.snapshot import analyze_document
from regress_gui.files.loader import open_document
from regress_gui.report.settings import DocumentOrigin

SPRING = """\
Mass (g),Length (mm),Owner
50,32.9,Ada
100,49.1,Ada
150,72.4,Ada
200,88.6,Ada
250,111.8,Ada
300,126.0,Ada
350,121.0,Ada
400,170.9,Ada
450,184.3,Ada
500,207.7,Ada
"""
HOSTILE = '<b>#x$ "q" \\ ]*_@a'


def _make_lab_csv():
    random = np.random.default_rng(1)
    lines = ["x,y,z,sum,sx,sy,kind,when,far"]
    for k in range(24):
        x, z = 1 + k / 4, int(random.integers(20))
        y = round(2 + 3 * x + 0.1 * z + k % 2 + random.normal(0, 0.6), 3)
        when = datetime(2024, 3, 1, 8) + timedelta(hours=7 * k)
        spreads = 0.05 + k % 3 / 50, 0.4 + k % 4 / 8
        lines.append(",".join(map(str, (x, y, z, x + z, *spreads, "ab"[k % 2], when, 1.7e9 + k))))
    return "\n".join(lines) + "\n"


LAB = _make_lab_csv()
MODELS = [
    "",
    "--through-origin",
    "--through -1e0,2",
    "--degree 2 --log-x",
    "--degree 5",
    "--degree 3 --through 2,9",
    "--degree 2 --through-origin",
    "--x x --x z --predict 2,3",
    "--x x --x z --x sum",
    "--x far --x z --y y",
    "--x x --x z --through-origin",
    "--x far --y y",
    "--x when --y y --time-unit hour --predict 2024-03-09T12:00 --inverse 10",
    "--x when --y y --range 2024-03-02, --through 2024-03-01T08:00,5",
    "--transform exponential --sigma-y 5% --log-y",
    "--transform power --through 2,9",
    "--transform logarithmic",
    "--x 1/x --y 'ln(y)' --sigma y=sy",
    "--column 'sq (m)=x^2' --x 'sqrt(sq)+z' --y y --sigma-y 0.5",
    "--weights sy --inverse 'one=9,9.5@2'",
    "--weights 1/x --limits --inverse 9 --level 0.9",
    "--weights 1/x^2 --group kind",
    "--sigma-y 3.0 --extreme-lines --x-intercept --formula -b/m --prediction-band",
    "--sigma-y sy --sigma-x sx",
    "--sigma-y sy --sigma-x sx --through-origin",
    "--sigma-y sy --sigma-x 2% --transform power",
    "--x x^2 --y y --sigma x=sx --sigma-y sy",
    "--x when --y y --sigma-y sy --sigma-x 3600.0",
    "--method deming --ratio 4",
    "--method deming --through 2,9",
    "--method deming --x when --y y",
    "--method huber",
    "--method huber --x x --x z",
    "--method huber --degree 2 --group kind",
    "--method theil-sen",
    "--group kind --predict 3 --leave-out 3-5,9=spilt --leave-out 12",
    "--range 2,6",
]


def open_case(directory, text, options="", name="data.csv"):
    """The snapshot of `text` as `regress-fit` would fit it, and where it came from."""
    path = directory / name
    path.write_text(text, "utf-8")
    document = open_document(path)[0]
    snapshot = analyze_document(
        apply_arguments(document, parse_arguments([str(path), *shlex.split(options)]))
    )
    snapshot.require_fitted()
    return snapshot, DocumentOrigin(path, document)
