"""The output of several files that are fitted alike: a report each, and one table of results."""

import os
from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path
from unicodedata import normalize

from regress_gui.core.analysis.snapshot import Snapshot
from regress_gui.core.data.block import Cell
from regress_gui.core.data.progress import Progress, ignore_progress, scale_progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.data.table import Table
from regress_gui.core.document.document import Document
from regress_gui.i18n.conventions import use_conventions
from regress_gui.i18n.messages import tr
from regress_gui.present.results.tables import build_value_table, list_heading_keys
from regress_gui.report.export import (
    check_source_name,
    export_snapshot,
    get_table_conventions,
    write_table,
)
from regress_gui.report.formats import get_export_format
from regress_gui.report.settings import ExportSettings
lazy from regress_gui.present.results.series_table import compute_series_values

NAME_PLACEHOLDER = "{name}"

type _Heading = tuple[str, int]  # a name, and how many earlier columns have it


class BatchOutput:
    """Writes a report of each of `inputs` for each of `report_patterns`, and their `results`.

    In a pattern's file name or directories, {name} stands for an input's name without its suffix.
    """

    def __init__(
        self, inputs: Sequence[Path], report_patterns: Sequence[str], results: Path | None
    ) -> None:
        self._inputs, self._patterns, self.results = inputs, report_patterns, results
        self._has_distinct_names = len({path.name for path in inputs}) == len(inputs)
        self._headings: list[_Heading] = []
        self._rows: list[tuple[str, dict[_Heading, Cell]]] = []

    def list_reports(self, path: Path) -> list[Path]:
        return [Path(pattern.replace(NAME_PLACEHOLDER, path.stem)) for pattern in self._patterns]

    def list_outputs(self) -> list[Path]:
        reports = (report for path in self._inputs for report in self.list_reports(path))
        return [*reports, *filter(None, [self.results])]

    def validate_outputs(self, other_inputs: Iterable[Path]) -> None:
        """Raise Refusal if two outputs coincide, or one is an input or has an unknown suffix."""
        if self.results is not None:
            get_table_conventions(self.results)
        input_keys, output_keys = set(map(_identify_file, [*self._inputs, *other_inputs])), set()
        for path in self.list_outputs():
            get_export_format(path)
            if (key := _identify_file(path)) in input_keys:
                raise Refusal(
                    tr(
                        "{file} is the input data file. Choose a different output file name.",
                        file=path.name,
                    )
                )
            if key in output_keys:
                raise Refusal(
                    tr(
                        "{file} would be written twice. Give each output its own name: in that "
                        "of a report, {placeholder} stands for the name of its data file.",
                        file=path.name,
                        placeholder=NAME_PLACEHOLDER,
                    )
                )
            output_keys.add(key)

    def check_source_names(self, template: Document) -> None:
        """Raise Refusal if an output may be a data file of `template`."""
        for path in self.list_outputs():
            check_source_name(path, template)

    def add_file(
        self, path: Path, snapshot: Snapshot, settings: ExportSettings, progress: Progress
    ) -> None:
        """Write the reports of the input `path`, and keep its rows of the results."""
        reports = self.list_reports(path)
        step = 1 / (len(reports) + 1)
        if self.results is not None:
            with use_conventions(get_table_conventions(self.results)):
                table = compute_series_values(snapshot, scale_progress(progress, 0, step))
            self._add_rows(path.name if self._has_distinct_names else str(path), table)
        for index, report in enumerate(reports, 1):
            report_progress = scale_progress(progress, index * step, (index + 1) * step)
            export_snapshot(snapshot, report, settings, report_progress)

    def write_results(self) -> None:
        """Write one row for each file and series, unless no file was added."""
        if self.results is None or not self._rows:
            return
        with use_conventions(get_table_conventions(self.results)):
            names = [str(tr("File")), *(name for name, _ in self._headings)]
        rows = [[label, *map(row.get, self._headings)] for label, row in self._rows]
        table = build_value_table(names, rows)
        write_table(table, self.results, tr("Series"), ignore_progress)

    def _add_rows(self, label: str, table: Table) -> None:
        """Keep the rows of `table`. A heading that is new goes after the one before it."""
        position, headings = 0, list_heading_keys(column.name for column in table.columns)
        for heading in headings:
            if heading not in self._headings:
                self._headings.insert(position, heading)
            position = self._headings.index(heading) + 1
        self._rows += (
            (label, {heading: table.get_cell(row, k) for k, heading in enumerate(headings)})
            for row in range(len(table))
        )


def _identify_file(path: Path) -> Hashable:
    """Return a key that is equal for two paths of one file, also where case is ignored."""
    try:
        status = path.stat()
    except OSError:
        return normalize("NFC", os.path.realpath(path)).casefold()
    return status.st_dev, status.st_ino
