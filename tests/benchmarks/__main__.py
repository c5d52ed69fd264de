"""The speed figures, with the peers timed in the same run: `python -m tests.benchmarks`.

It prints Markdown. It needs gretlcli and gnuplot on the PATH, and the duckdb package. With no
display, the window is drawn offscreen.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import stats

import regress_gui
from tests.benchmarks.shapes import SHAPES, generate_columns, write_csv_file

MILLION = 1_000_000
ACTIONS = ("click", "drag", "hover", "cell edit", "delete", "exclude", "undo")
SESSION_PROGRAM = "import sys; from tests.benchmarks.session import main; main(*sys.argv[1:])"
VARIANTS = ("origin", "degree 9", "9 predictors", "σ of 5%", "logarithmic")


def print_table(title, header, rows):
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def print_comparison(*jobs, rounds=5):
    """Median seconds of each job, taking turns, after one round to warm the caches."""
    times = [[] for _ in jobs]
    for _ in range(rounds + 1):
        for job, actual in zip(jobs, times, strict=True):
            start = time.perf_counter()
            job()
            actual.append(time.perf_counter() - start)
    return [statistics.median(actual[1:]) for actual in times]


def _format_milliseconds(seconds):
    return f"{1e3 * seconds:,.{0 if seconds > 0.01 else 2}f}"


def format_ratio(name, actual_result, peer_name, peer, rounds=5):
    own_value, peer_result = print_comparison(actual_result, peer, rounds=rounds)
    return [
        name,
        _format_milliseconds(own_value),
        f"{peer_name}: {_format_milliseconds(peer_result)}",
        f"{peer_result / own_value:.2f}×",
    ]


class Benchmark:
    def __init__(self, directory, scratch, rows):
        self.directory, self.rows = directory, rows
        self.env = os.environ | {
            "XDG_CONFIG_HOME": str(scratch / "config"),
            "XDG_DATA_HOME": str(scratch / "data"),
            "PYTHONPYCACHEPREFIX": str(directory / "bytecode"),
            "PYTHONDONTWRITEBYTECODE": "",
        }
        if not os.environ.get("DISPLAY") and sys.platform == "linux":
            self.env["QT_QPA_PLATFORM"] = "offscreen"

    def time_command(self, *words, **env):
        words, env = list(map(str, words)), self.env | env
        return lambda: subprocess.run(words, env=env, check=True, capture_output=True).stdout

    def run_module(self, name, *arguments):
        """A window, with BLAS on one thread as `regress-gui` has it."""
        words = sys.executable, "-m", f"tests.benchmarks.{name}", *arguments
        return self.time_command(*words, OPENBLAS_NUM_THREADS="1")

    def run_session(self, job, shape, n, *variant):
        words = sys.executable, "-c", SESSION_PROGRAM, job, write_csv_file(self.directory, shape, n)
        return json.loads(self.time_command(*words, *variant, OPENBLAS_NUM_THREADS="1")())

    def time_regress_fit(self, shape, n, form="clean"):
        program = Path(sys.executable).with_name("regress-fit")
        return self.time_command(program, write_csv_file(self.directory, shape, n, form))

    def describe_size(self, shape):
        return MILLION if shape == "wide" else self.rows

    def measure_edits(self):
        cases = [("cloud", n, "line", "Fit") for n in (100, 1_000, 10_000, MILLION)]
        cases += [(shape, self.describe_size(shape), "line", "Fit") for shape in SHAPES]
        cases += [("wide", MILLION, model, "Fit") for model in VARIANTS]
        cases += [("cloud", self.rows, "line", tab) for tab in ("Predict", "Diagnose", "Explain")]

        def iterate_rows():
            first = None
            for shape, n, model, tab in cases:
                times = self.run_session("edits", shape, n, model, tab)
                first = first or times
                name = ", ".join([shape, *[model] * (model != "line"), *[tab] * (tab != "Fit")])
                ratio = max(times[act] / first[act] for act in times)
                cells = (f"{times[act]:.1f}" if act in times else "" for act in ACTIONS)
                yield [name, f"{n:,}", *cells, f"{ratio:.1f}×"]

        print_table(
            "Input to painted frame, ms",
            ["Data", "Rows", *ACTIONS, "Worst against 100 rows"],
            iterate_rows(),
        )

    def measure_baseline(self):
        def iterate_rows():
            for n in (100, 10_000, MILLION):
                actual_result = self.run_session("edits", "cloud", n)["click"]
                peer_result = float(self.run_module("baseline", n)())
                yield [
                    f"{n:,}",
                    f"{actual_result:.1f}",
                    f"{peer_result:,.1f}",
                    f"{peer_result / actual_result:.2f}×",
                ]

        print_table(
            "An edit against bare pyqtgraph, ms",
            ["Rows", "Ours", "Bare", "Bare ÷ ours"],
            iterate_rows(),
        )

    def measure_lags(self):
        actual = ((n, self.run_session("lags", "cloud", n)) for n in (100, self.rows))
        rows = ([f"{n:,}", *(f"{ms:,.0f}" for ms in times)] for n, times in actual)
        header = ["Rows", "First recovery copy", "Later ones", "Explain's numbers"]
        print_table("From a click to the end of what follows it, ms", header, rows)

    def measure_view(self):
        actual = (
            (shape, self.run_session("view", shape, self.describe_size(shape))) for shape in SHAPES
        )
        rows = ([shape, *(f"{ms:.0f}" for ms in times)] for shape, times in actual)
        print_table(
            "Pan and zoom, ms",
            [
                "Data",
                "Pan frame",
                "Zoom frame",
                "Sharp after a pan",
                "at 2× zoom",
                "at 10× zoom",
                "Sharp after a zoom",
            ],
            rows,
        )

    def measure_bulk(self):
        actual = {
            shape: self.run_session("bulk", shape, self.describe_size(shape)) for shape in SHAPES
        }
        rows = [
            [job, *(f"{f[job]['elapsed']:,.0f} ({f[job]['freeze']:.0f})" for f in actual.values())]
            for job in actual["cloud"]
        ]
        rows.append(["report, kB", *(f"{f['report']['bytes'] / 1e3:.0f}" for f in actual.values())])
        print_table("Long work, ms until drawn (longest freeze)", ["Work", *actual], rows)

    def measure_memory(self):
        peak = self.run_session("memory", "cloud", self.rows)["peak"]
        print_table(
            "Memory after 1,000 edits", ["Rows", "Peak, MB"], [[f"{self.rows:,}", f"{peak:,.0f}"]]
        )

    def measure_peers(self):
        print_table(
            "Against peers, ms", ["Work", "Ours", "Peer", "Peer ÷ ours"], self._time_peers()
        )

    def _time_peers(self):
        script, clean = (
            self.directory / "fit.inp",
            write_csv_file(self.directory, "cloud", self.rows),
        )
        for shape, n in (
            ("cloud", 100),
            ("cloud", MILLION),
            ("wide", MILLION),
            ("cloud", self.rows),
            ("series", self.rows),
        ):
            script.write_text(
                f'open "{write_csv_file(self.directory, shape, n)}" --quiet\nols y const x\n'
            )
            gretl = self.time_command("gretlcli", "-b", script, HOME=str(self.directory))
            yield format_ratio(
                f"regress-fit, {shape}, {n:,}", self.time_regress_fit(shape, n), "gretl", gretl, 3
            )
        query = f"SELECT regr_slope(y, x), regr_intercept(y, x) FROM '{clean}'"
        duckdb = self.time_command(
            sys.executable, "-c", f"import duckdb; duckdb.sql({query!r}).fetchall()"
        )
        yield format_ratio(
            f"regress-fit, cloud, {self.rows:,}",
            self.time_regress_fit("cloud", self.rows),
            "DuckDB",
            duckdb,
            3,
        )
        with_ids, without_ids = (
            self.time_regress_fit("cloud", 500_000, form) for form in ("uuids", "clean")
        )
        yield format_ratio("regress-fit, UUIDs, 500,000", with_ids, "clean file", without_ids, 3)
        for form in ("semicolons", "dates"):
            other, plain = (self.time_regress_fit("cloud", self.rows, f) for f in (form, "clean"))
            yield format_ratio(f"regress-fit, {form}", other, "clean file", plain, 3)
        plot = (
            f"set terminal png; set output '{self.directory}/a.png'; set datafile separator ',';"
            f"stats '{clean}' using 1:2 nooutput; plot '{clean}' using 1:2 with dots,"
            "STATS_slope * x + STATS_intercept"
        )
        launch, gnuplot = (
            self.run_module("launch", "ours", clean),
            self.time_command("gnuplot", "-e", plot),
        )
        yield format_ratio(f"Launch to picture, {self.rows:,}", launch, "gnuplot", gnuplot, 1)
        empty, bare = self.run_module("launch", "ours"), self.run_module("launch", "bare")
        yield format_ratio("Launch to empty window", empty, "bare pyqtgraph", bare)
        for shape, n in (
            ("cloud", 100),
            ("cloud", MILLION),
            ("tails", MILLION),
            ("cloud", self.rows),
            ("series", self.rows),
        ):
            x, y = generate_columns(shape, n).values()
            actual_result, peer = (
                lambda f=f, x=x, y=y: f(x, y) for f in (regress_gui.fit, _time_polyfit)
            )
            yield format_ratio(f"fit, {shape}, {n:,}", actual_result, "polyfit", peer, 9)
        sizes = (MILLION, 20), (100_000, 100), (1_000, 100), (1_000, 200), (1_000, 400)
        for n, p, common_sd in [*((*size, 0) for size in sizes), (1_000, 400, 1_000)]:
            random = np.random.default_rng(0)
            x = random.normal(size=(n, p + 1)) + common_sd * random.normal(size=(n, 1))
            x, y = x[:, 1:].copy(), x.sum(axis=1)
            actual_result, peer = (
                lambda f=f, x=x, y=y: f(x, y) for f in (regress_gui.fit, _time_ols)
            )
            yield format_ratio(
                f"fit, {n:,} × {p}" + ", correlated" * bool(common_sd),
                actual_result,
                "statsmodels",
                peer,
                3,
            )
        x = np.arange(120.0)
        wells = {str(k): x + np.random.default_rng(k).normal(size=120) for k in range(384)}
        yield format_ratio(
            "fit_many, 384 × 120",
            lambda: regress_gui.fit_many(x, wells),
            "statsmodels",
            lambda: [_time_ols(x, y) for y in wells.values()],
        )
        x, y = generate_columns("tails", 100_000).values()
        yield format_ratio(
            "Huber, 100,000",
            lambda: regress_gui.fit(x, y, method="huber"),
            "statsmodels",
            lambda: sm.RLM(y, sm.add_constant(x)).fit().bse,
        )
        x, y = generate_columns("tails", MILLION).values()
        yield format_ratio(
            "Theil-Sen, 1,000,000",
            lambda: regress_gui.fit(x, y, method="theil-sen"),
            "scipy on 5,000",
            lambda: stats.theilslopes(y[:5_000], x[:5_000]),
            3,
        )

    def measure_workbooks(self):
        source, target = self.directory / "cloud.xlsx", self.directory / "exported.xlsx"
        frame = pd.DataFrame(generate_columns("wide", 200_000)).iloc[:, :4].round(6)
        if not source.exists():
            frame.to_excel(source, index=False)
        frame.to_csv(csv_path := self.directory / "cloud.csv", index=False)
        program = Path(sys.executable).with_name("regress-fit")
        read = f"import pandas; pandas.read_excel({str(source)!r})"
        write = f"import pandas; pandas.read_csv({str(csv_path)!r}).to_excel({str(target)!r})"
        jobs = (
            ("xlsx to fit", [source], read),
            ("CSV to xlsx", [csv_path, "--report", target], write),
        )
        rows = (
            format_ratio(
                name,
                self.time_command(program, *words),
                "pandas",
                self.time_command(sys.executable, "-c", code),
                1,
            )
            for name, words, code in jobs
        )
        print_table("Workbooks of 200,000 × 4, ms", ["Work", "Ours", "Peer", "Peer ÷ ours"], rows)

    def measure_scaling(self):
        def iterate_rows():
            for n in (self.rows, 5 * self.rows):
                (fit,) = print_comparison(self.time_regress_fit("cloud", n), rounds=1)
                opened = self.run_session("opening", "cloud", n)
                click = self.run_session("edits", "cloud", n)["click"]
                yield [
                    f"{n:,}",
                    *(f"{v:,.0f}" for v in (1e3 * fit, opened["elapsed"], opened["peak"])),
                    f"{click:.1f}",
                ]

        print_table(
            "Growth with size",
            ["Rows", "regress-fit, ms", "Open, ms", "Peak, MB", "Click, ms"],
            iterate_rows(),
        )


def _time_polyfit(x, y):
    return np.polyfit(x, y, 1)


def _time_ols(x, y):
    return sm.OLS(y, sm.add_constant(x)).fit().bse


def main():
    parts = ["edits", "baseline", "lags", "view", "bulk", "memory", "peers", "workbooks", "scaling"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {parts}; by default, all")
    parser.add_argument("--rows", type=int, default=10 * MILLION, help="the size of the large data")
    parser.add_argument("--directory", type=Path, help="keep the data files here, for the next run")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(arguments.directory or Path(scratch), Path(scratch), arguments.rows)
        for part in arguments.parts or parts:
            getattr(benchmark, f"measure_{part}")()


if __name__ == "__main__":
    main()
