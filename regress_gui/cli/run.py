"""One run of `regress-fit`: read, fit, write and print."""

import json
import os
import sys
from argparse import Namespace
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path

from regress_gui.api.results import Results
from regress_gui.cli import values
from regress_gui.cli.comparison import build_comparison_row, format_comparison_table
from regress_gui.cli.document_options import apply_arguments
from regress_gui.cli.terminal import show_progress, write_error, write_output
from regress_gui.core.analysis.early_sums import EarlySums
from regress_gui.core.analysis.fit_analysis import FitAnalysis
from regress_gui.core.analysis.snapshot import Snapshot, analyze_document
from regress_gui.core.data.column import ColumnType
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.combine import combine_documents
from regress_gui.core.document.document import FitId, SeriesId
from regress_gui.core.document.figure import STYLES, FigureStyle
from regress_gui.core.inference.queries import require_answers
from regress_gui.core.regression.cache import AnalysisCache
from regress_gui.files.loader import open_document
from regress_gui.files.options import ONE_COLUMN_NOTE, ReadOptions
from regress_gui.i18n.conventions import NEUTRAL, use_conventions
from regress_gui.i18n.messages import render_neutral, tr
from regress_gui.report.content.command import SEPARATOR_NAMES
from regress_gui.report.content.row_tables import list_unusable_rows
from regress_gui.report.content.sections import build_report
from regress_gui.report.export import (
    check_source_name,
    check_target,
    export_results,
    export_snapshot,
)
from regress_gui.report.settings import (
    DocumentOrigin,
    ExportSettings,
    FigureSettings,
    Paper,
    ReportSection,
)
from regress_gui.report.writers.text import render_text
from regress_gui.system import expand_patterns
lazy from regress_gui.api.result import Result
lazy from regress_gui.files.reader import ReadResult

STANDARD_INPUT = "-"
_NOT_IN_TERMINAL = {
    ReportSection.FIGURE,
    ReportSection.DIAGNOSTIC_PLOTS,
    ReportSection.DATA,
    ReportSection.METHOD,
}


def run_command(arguments: Namespace) -> bool:
    """Run the command; return whether every file gave a fit."""
    options = _build_read_options(arguments)
    arguments.files = expand_patterns(arguments.files)
    if arguments.files.count(STANDARD_INPUT) > 1:
        raise Refusal(tr("Standard input can be read only once."))
    if len(arguments.files) == 1 or arguments.combine:
        _run_document(arguments.files, options, arguments)
        return True
    for option in ("report", "results", "explain"):
        if getattr(arguments, option):
            raise Refusal(
                tr("--{option} takes one file of data at a time, or --combine.", option=option)
            )
    rows, all_fitted = [], True
    for name in arguments.files:
        try:
            snapshot, _, _ = _fit_files([name], options, arguments)
            rows.append(
                {"file": name}
                | (_build_json(snapshot) if arguments.json else build_comparison_row(snapshot))
            )
        except Refusal as refusal:
            write_error(f"{name}: {refusal}")
            rows.append(
                {
                    "file": name,
                    "error": render_neutral(refusal.args[0]) if arguments.json else str(refusal),
                }
            )
            all_fitted = False
    write_output(_dump_json(rows) if arguments.json else format_comparison_table(rows))
    return all_fitted


def _run_document(names: list[str], options: ReadOptions, arguments: Namespace) -> None:
    if arguments.explain and arguments.json and not arguments.report:
        raise Refusal(
            tr("--explain prints text. Drop --json, or add --report to put it in a file.")
        )
    reports, results = (
        list(map(Path, arguments.report)),
        [Path(arguments.results)] if arguments.results else [],
    )
    for target, name in product([*reports, *results], [*names, *filter(None, [arguments.samples])]):
        check_target(target, Path(name))
        _check_redirected_input(target, name)
    _build_settings(arguments, STYLES[0])  # an invalid option fails before any file is read
    snapshot, origin, active = _fit_files(names, options, arguments)
    settings = _build_settings(arguments, snapshot.document.figure.style)
    settings = replace(settings, figure=replace(settings.figure, active_series=active))
    for target in (*reports, *results):
        check_source_name(target, snapshot.document)
    for target in results:
        export_results(snapshot, target)
    for target in reports:
        with show_progress(tr("writing {file}", file=target.name)) as progress:
            export_snapshot(snapshot, target, replace(settings, origin=origin), progress)
    with show_progress(tr("checking the fit")) as progress:
        if arguments.json:
            text = _dump_json(_build_json(snapshot))
        else:
            terminal = replace(settings, sections=settings.sections - _NOT_IN_TERMINAL)
            text = render_text(build_report(snapshot, terminal, progress))
    write_output(text)


def _fit_files(
    names: list[str], options: ReadOptions, arguments: Namespace
) -> tuple[Snapshot, DocumentOrigin, SeriesId]:
    """Fit one file, or several as the groups of one table. Also give the active series."""
    # A samples file does not affect the sums, and may be a pipe, which can be read only once.
    configure = partial(apply_arguments, arguments=Namespace(**vars(arguments) | {"samples": None}))
    cache = AnalysisCache()
    early_sums = None if arguments.combine else EarlySums(cache, configure)
    (origin, active_id, result), *others = (_read_file(name, options, early_sums) for name in names)
    ambiguous_columns = result.ambiguous_columns if result else ()
    document = apply_arguments(origin.document, arguments, active_id, ambiguous_columns)
    if result and ONE_COLUMN_NOTE in result.notes and len(document.table.columns) == 2:
        raise Refusal(
            tr(
                "The data have only one column, and a fit needs one each for x and y. "
                "If they have more, give the --separator."
            )
        )
    if arguments.combine:
        if arguments.leave_out or arguments.group:
            raise Refusal(
                tr("--combine groups the rows by file, so it takes no --group or --leave-out.")
            )
        document = combine_documents(document, [other.document for other, _, _ in others])
    with show_progress("fitting") as progress:
        snapshot = analyze_document(document, None, progress, cache)
    active = SeriesId(snapshot.require_fitted(SeriesId(document.get_fit(active_id).id)).spec.id)
    require_answers(
        snapshot, compare_weights=arguments.compare_weights, agreement=arguments.agreement
    )
    return snapshot, origin, active


def _read_file(
    name: str, options: ReadOptions, early_sums: EarlySums | None
) -> tuple[DocumentOrigin, FitId | None, ReadResult | None]:
    """Return the document of `name`, its active fit, and how it was read if it is a data file."""
    path = None if name == STANDARD_INPUT else Path(name)
    if path is None and sys.stdin is None:
        raise Refusal(tr("Standard input is closed."))
    source = sys.stdin.buffer.read() if path is None else path
    with show_progress(tr("reading {name}", name=Path(name).name)) as progress:
        document, view, read_result = open_document(source, options, progress, early_sums)
    origin = DocumentOrigin(path, document, options, is_project=read_result is None)
    return origin, view.active_fit, read_result


def _check_redirected_input(target: Path, name: str) -> None:
    try:
        same = name == STANDARD_INPUT and os.path.samestat(os.fstat(0), target.stat())
    except OSError:
        return
    if same:
        check_target(target, target)


def _build_read_options(arguments: Namespace) -> ReadOptions:
    separators = {name: mark for mark, name in SEPARATOR_NAMES.items()} | {r"\t": "\t"}
    return ReadOptions(
        separators.get(arguments.separator, arguments.separator),
        arguments.decimal,
        arguments.encoding,
        arguments.header_row,
        arguments.date_order,
        arguments.sheet,
        arguments.time_format,
        arguments.transpose,
        arguments.row_names,
        tuple(arguments.missing),
        arguments.skip_columns,
        arguments.skip_summaries,
        arguments.skip_codes,
        arguments.skip_hidden,
    )


def _build_settings(arguments: Namespace, style: FigureStyle) -> ExportSettings:
    sections = set(ExportSettings().sections)
    if arguments.explain:
        sections.add(ReportSection.WORKING)
    if arguments.diagnostic_plots:
        sections.add(ReportSection.DIAGNOSTIC_PLOTS)
    figure = FigureSettings(*style.size, residuals=arguments.residuals)
    if arguments.figure_size is not None:
        size = values.parse_values(
            arguments.figure_size, [ColumnType.NUMBER] * 2, "--figure-size", "W,H"
        )
        figure = replace(figure, width=size[0], height=size[1])
    if arguments.dpi is not None:
        figure = replace(figure, dpi=arguments.dpi)
    figure.validate_size()
    return ExportSettings(
        author=arguments.author,
        notes=arguments.notes,
        sections=frozenset(sections),
        paper=Paper(arguments.paper),
        figure=figure,
        figure_only=arguments.figure_only,
    )


@use_conventions(NEUTRAL)
def _build_json(snapshot: Snapshot) -> dict[str, object]:
    source = snapshot.document.source
    reading = {"reading": source.description if source else ""}
    if not snapshot.has_several_fits:
        analysis = snapshot.get_analysis()
        return Result(analysis).to_dict() | reading | {"unused_rows": _list_unused_rows(analysis)}
    results = Results(snapshot)
    data = results.to_dict()
    for entry, result in zip(data["fits"], results.fits, strict=True):
        entry.update(reading, unused_rows=_list_unused_rows(result.analysis))
    return data | reading


def _list_unused_rows(analysis: FitAnalysis) -> list[dict[str, object]]:
    return [
        {"line": line or None, "row": row or None, "reason": reason}
        for line, row, reason in list_unusable_rows(analysis)
    ]


def _render_messages(value: object) -> object:
    if isinstance(value, dict):
        return {key: _render_messages(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_render_messages, value))
    return render_neutral(value) if isinstance(value, str) else value


def _dump_json(value: object) -> str:
    """Serialize `value` as ASCII without control characters, which every stream accepts."""
    return (
        json.dumps(_render_messages(value), indent=2, allow_nan=False).replace("\x7f", r"\u007f")
        + "\n"
    )
