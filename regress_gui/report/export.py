"""Export a fit to a file, in the format given by the file's suffix."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from regress_gui.core.analysis.snapshot import Snapshot
from regress_gui.core.data.progress import Progress, ignore_progress, scale_progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.data.table import Table
from regress_gui.core.document.document import Document
from regress_gui.i18n.conventions import (
    NEUTRAL,
    Conventions,
    get_conventions,
    use_conventions,
    use_language,
)
from regress_gui.i18n.messages import tr
from regress_gui.report.formats import get_export_format
from regress_gui.report.settings import ExportSettings
lazy from regress_gui.files.formats.csv_writer import write_csv
lazy from regress_gui.present.results.series_table import compute_series_values
lazy from regress_gui.report.writers.workbook import write_table_workbook


def export_snapshot(
    snapshot: Snapshot, path: Path, settings: ExportSettings, progress: Progress = ignore_progress
) -> None:
    """Write `snapshot` to `path`; on error or cancellation, leave any existing file unchanged."""
    check_target(path, settings.origin.path if settings.origin else None)
    check_source_name(path, snapshot.document)
    snapshot.require_fitted()
    write_file = get_export_format(path).get_writer()
    with use_language(settings.language):
        write_file(snapshot, path, settings, progress)


def export_results(snapshot: Snapshot, path: Path, progress: Progress = ignore_progress) -> None:
    """Write the results table, one row for each series, as CSV or xlsx."""
    export_table(snapshot, path, tr("Series"), compute_series_values, progress)


def export_table(
    snapshot: Snapshot,
    path: Path,
    title: str,
    compute_table: Callable[[Snapshot, Progress], Table],
    progress: Progress,
) -> None:
    """Write the table that `compute_table` gives as CSV, or as an xlsx sheet named `title`."""
    check_source_name(path, snapshot.document)
    with use_conventions(get_table_conventions(path)):
        table = compute_table(snapshot, scale_progress(progress, 0, 0.9))
    write_table(table, path, title, scale_progress(progress, 0.9, 1))


def get_table_conventions(path: Path) -> Conventions:
    """Return those of a table that is written to `path`; raise Refusal for another suffix."""
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise Refusal(
            tr("Could not write {file}: its name must end in .csv or .xlsx.", file=path.name)
        )
    return NEUTRAL if path.suffix.lower() == ".csv" else get_conventions()


def write_table(table: Table, path: Path, title: str, progress: Progress) -> None:
    if not len(table):
        raise Refusal(tr("The table is empty, so {file} was not written.", file=path.name))
    if path.suffix.lower() == ".csv":
        write_csv(table, path, progress)
    else:
        write_table_workbook(table, title, path)


def check_target(path: Path, source_path: Path | None) -> None:
    """Raise Refusal if `path` has an unsupported suffix or is the same file as `source_path`."""
    get_export_format(path)
    with suppress(OSError):  # if either file is missing, they are not the same file
        if source_path is not None and path.samefile(source_path):
            raise Refusal(
                tr(
                    "{file} is the input data file. Choose a different output file name.",
                    file=path.name,
                )
            )


def check_source_name(path: Path, document: Document) -> None:
    """Raise Refusal if `path` is a data file of `document`, or may be: a project has only names."""
    for source in document.file_sources.values():
        check_target(path, source.path)
    if path.exists() and any(s.name.casefold() == path.name.casefold() for s in document.sources):
        raise Refusal(
            tr(
                "{file} has the name of the file that these data came from, so it is "
                "not overwritten. Choose a different output file name.",
                file=path.name,
            )
        )
