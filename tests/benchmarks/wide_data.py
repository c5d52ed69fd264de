"""Time wide files, many series and large pictures against another checkout.

`python -m tests.benchmarks.wide_data BASELINE_DIRECTORY [WORD ...]` prints a Markdown table of the
cases whose names have one of the words. Each checkout has a new process, and the two take turns.
All data are simulated. Peak memory needs a POSIX system.
"""

import argparse
import contextlib
import io
import os
import resource
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
lazy import statsmodels.api as sm

import regress_gui
lazy from regress_gui.cli.process import main as run_command
lazy from regress_gui.core.images.markers import find_marker, find_similar_markers
lazy from regress_gui.files.reader import read_table

ROOT = Path(__file__).parents[2]
ROUND_SECONDS = 0.05  # of CPU time; a shorter job is repeated
CASE_SECONDS = 5.0  # of both checkouts; no further round starts after it


def format_plate(well_count, row_count, cell_format="{:.5f}", scale=1, separator=","):
    times = np.arange(row_count)
    noise = np.random.default_rng(0).random((row_count, well_count))
    values = scale * (0.1 + 0.6 * times[:, None] / row_count + 0.02 * noise)
    lines = [["time", *(f"W{index}" for index in range(well_count))]]
    lines += [[str(30 * t), *map(cell_format.format, values[t].tolist())] for t in times]
    text = "".join(separator.join(line) + "\n" for line in lines)
    return (text.replace(".", ",") if separator == ";" else text).encode()


def prepare_reading(*arguments):
    read_table(format_plate(2, 20))
    return partial(read_table, format_plate(*arguments))


def prepare_command(data, *options, is_refused=True):
    def run_with_file():
        with (
            tempfile.TemporaryDirectory() as directory,
            contextlib.chdir(directory),
            contextlib.redirect_stdout(io.StringIO()),
            contextlib.redirect_stderr(io.StringIO()),
        ):
            Path("data.csv").write_bytes(data)
            assert bool(run_command(["data.csv", *options])) == is_refused

    return run_with_file


def generate_wells(well_count, row_count):
    x = np.arange(float(row_count))
    return x, {
        f"W{index}": x + np.random.default_rng(index).normal(size=row_count)
        for index in range(well_count)
    }


def prepare_fits(well_count, row_count, **options):
    x, wells = generate_wells(well_count, row_count)
    regress_gui.fit(x, wells["W0"])
    if well_count == 1:
        return partial(regress_gui.fit, x, wells["W0"], **options)
    return partial(regress_gui.fit_many, x, wells, **options)


def prepare_refusal(*arguments, **options):
    fit_wells = prepare_fits(*arguments, **options)

    def expect_refusal():
        with contextlib.suppress(regress_gui.Refusal):
            fit_wells()
            raise AssertionError("The fits were not refused.")

    return expect_refusal


def prepare_statsmodels(well_count, row_count):
    x, wells = generate_wells(well_count, row_count)
    sm.OLS(x, x).fit()
    return lambda: [sm.OLS(y, sm.add_constant(x)).fit().bse for y in wells.values()]


def draw_graph(width, height, radius, marker_count, *, is_hollow=False, is_photo=False):
    """Return a picture of markers about a line, over a grid, and the centre of the first one."""
    random, image = np.random.default_rng(0), np.full((height, width, 3), 240, np.uint8)
    for start in range(0, width, width // 12):
        image[:, start : start + 3] = image[start : start + 3] = 60 if is_photo else 190
    x = np.linspace(0.06, 0.94, marker_count)
    y = random.uniform(0.06, 0.94, marker_count) if is_photo else x + random.normal(0, 0.01, len(x))
    distances = np.hypot(*(np.indices((2 * radius + 1,) * 2) - radius))
    is_ink = (distances <= radius) & (distances >= (0.75 * radius if is_hollow else 0))
    centres = np.array([x * width, y * height], int).T
    for column, row in centres:
        window = image[row - radius : row + radius + 1, column - radius : column + radius + 1]
        window[is_ink] = 30, 90, 180
    for line in image if is_photo else ():
        line += random.integers(0, 12, line.shape, np.uint8)
    return image, tuple(centres[0] + 0.5)


def prepare_search(*arguments, **options):
    def search_markers(image, click):
        return find_similar_markers(image, find_marker(image, click))

    search_markers(*draw_graph(600, 400, 6, 5))
    return partial(search_markers, *draw_graph(*arguments, **options))


def prepare_long_fit(row_count, *, group_count=0, **options):
    random = np.random.default_rng(0)
    x = np.linspace(0, 100, row_count)
    y = random.normal(size=row_count)
    y += x
    if options.get("segmented"):
        y += np.maximum(x - 60, 0)
    if group_count:
        options["group"] = random.integers(0, group_count, row_count, np.int8)
    return partial(regress_gui.fit, x, y, **options)


CASES = {
    "Read 961 × 60": partial(prepare_reading, 960, 60),
    "Read 385 × 200, integers": partial(prepare_reading, 384, 200, "{:.0f}", 40_000),
    "Read 385 × 30, decimal commas": partial(prepare_reading, 384, 30, "{:.3f}", 3, ";"),
    "Read 97 × 60": partial(prepare_reading, 96, 60),
    "Read 97 × 1,000": partial(prepare_reading, 96, 1_000, "{:.3f}"),
    "Read 2 × 60": partial(prepare_reading, 1, 60),
    "Read 4 × 500,000": partial(prepare_reading, 3, 500_000),
    "Refuse 1,537 series, --y": lambda: prepare_command(format_plate(1537, 60), "--y", "W0..W1536"),
    "Refuse 1,537 series, --group": lambda: prepare_command(
        format_plate(2, 1537), "--x", "W0", "--y", "W1", "--group", "time"
    ),
    "Refuse 1,537 series, fit_many": partial(prepare_refusal, 1537, 60),
    "Refuse 96 columns × 100 groups": partial(prepare_refusal, 96, 500, group=np.arange(500) % 100),
    "Report of 960 series": lambda: prepare_command(
        format_plate(960, 60), "--y", "W0..W959", "--report", "a.pdf", is_refused=False
    ),
    "fit, 100 rows": partial(prepare_fits, 1, 100),
    "fit_many, 384 × 120": partial(prepare_fits, 384, 120),
    "fit_many, 96 × 20": partial(prepare_fits, 96, 20),
    "fit_many, 96 × 1,000, degree 2": partial(prepare_fits, 96, 1_000, degree=2),
    "statsmodels loop, 384 × 120": partial(prepare_statsmodels, 384, 120),
    "Markers, 40 MP, 50 filled": partial(prepare_search, 7680, 5200, 40, 50),
    "Markers, 40 MP, 50 hollow": partial(prepare_search, 7680, 5200, 40, 50, is_hollow=True),
    "Markers, 40 MP, 300 in noise": partial(prepare_search, 7680, 5200, 20, 300, is_photo=True),
    "Markers, 1 MP, 50 filled": partial(prepare_search, 1200, 800, 6, 50),
    "10 million rows, groups": partial(prepare_long_fit, 10_000_000, group_count=8),
    "10 million rows, Huber": partial(prepare_long_fit, 10_000_000, method="huber"),
    "10 million rows, York": partial(prepare_long_fit, 10_000_000, sigma_x=0.5, sigma_y=1.0),
    "10 million rows, segments": partial(prepare_long_fit, 10_000_000, segmented=True),
}


def serve_case(name):
    """For each input line, run case `name`; print its CPU seconds and the peak memory in MB."""
    job = CASES[name]()
    for _ in sys.stdin:
        start, count = time.process_time(), 0
        while (seconds := time.process_time() - start) < ROUND_SECONDS:
            job()
            count += 1
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        print(seconds / count, peak * (1 if sys.platform == "darwin" else 1024) / 1e6, flush=True)


def start_worker(directory, name):
    program = f"import runpy; runpy.run_path({__file__!r})['serve_case']({name!r})"
    return subprocess.Popen(
        [sys.executable, "-P", "-c", program],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": str(directory), "OPENBLAS_NUM_THREADS": "1"},
        text=True,
    )


def run_round(worker):
    print(file=worker.stdin, flush=True)
    return list(map(float, worker.stdout.readline().split()))


def compare_checkouts(baseline, name):
    """Return the median seconds and the peak memory of this checkout, and then of `baseline`."""
    rounds = []
    with start_worker(ROOT, name) as own, start_worker(baseline, name) as other:
        while sum(max(r[0] + r[2], 2 * ROUND_SECONDS) for r in rounds) < CASE_SECONDS:
            rounds.append(run_round(own) + run_round(other))
    return np.median(rounds, axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("baseline", type=Path, help="the directory of the other checkout")
    parser.add_argument("words", nargs="*", metavar="WORD", default=[""])
    arguments = parser.parse_args()
    print("| Work | ms | Baseline, ms | Baseline ÷ ours | MB | Baseline, MB |\n" + "|---" * 6 + "|")
    for name in CASES:
        if any(word in name for word in arguments.words):
            seconds, peak, baseline_seconds, baseline_peak = compare_checkouts(
                arguments.baseline, name
            )
            print(
                f"| {name} | {1e3 * seconds:,.2f} | {1e3 * baseline_seconds:,.2f} "
                f"| {baseline_seconds / seconds:.2f}× | {peak:,.0f} | {baseline_peak:,.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
