"""One run of `regress-fit`: read, fit, write and print."""

import json
import os
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from regress_gui.api.results import create_file_result
from regress_gui.cli import values
from regress_gui.cli.comparison import build_comparison_rows, format_comparison_table
from regress_gui.cli.fitting import STANDARD_INPUT, FileFitter, FittedFiles
from regress_gui.cli.terminal import show_progress, write_error, write_output
from regress_gui.core.analysis.snapshot import Snapshot
from regress_gui.core.data.column import ColumnType
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.figure import STYLES, FigureStyle
from regress_gui.i18n.conventions import NEUTRAL, use_conventions
from regress_gui.i18n.messages import render_neutral, tr
from regress_gui.report.batch import BatchOutput
from regress_gui.report.content.sections import build_report
from regress_gui.report.export import (
    check_target,
    export_results,
    export_snapshot,
)
from regress_gui.report.settings import (
    ExportSettings,
    FigureSettings,
    Paper,
    ReportSection,
)
from regress_gui.report.writers.text import render_text
from regress_gui.system import expand_patterns

_NOT_IN_TERMINAL = {
    ReportSection.FIGURE,
    ReportSection.DIAGNOSTIC_PLOTS,
    ReportSection.DATA,
    ReportSection.METHOD,
}


def run_command(arguments: Namespace) -> bool:
    """Run the command; return whether every file gave a fit."""
    names = arguments.files = expand_patterns(arguments.files)
    if names.count(STANDARD_INPUT) > 1:
        raise Refusal(tr("Standard input can be read only once."))
    is_one_document = len(names) == 1 or arguments.combine
    if arguments.explain and not arguments.report and (arguments.json or not is_one_document):
        raise Refusal(
            tr("--explain prints text. Drop --json, or add --report to put it in a file.")
            if arguments.json
            else tr("--{option} takes one file of data at a time, or --combine.", option="explain")
        )
    paths = list(map(Path, names))
    batch = BatchOutput(
        paths[:1] if is_one_document else paths,
        arguments.report,
        Path(arguments.results) if arguments.results else None,
    )
    other_inputs = map(Path, filter(None, [arguments.samples, arguments.template]))
    batch.validate_outputs([*paths, *other_inputs])
    if STANDARD_INPUT in names:
        for target in batch.list_outputs():
            _check_redirected_input(target)
    _build_settings(arguments, STYLES[0])  # an invalid option fails before any file is read
    fitter = FileFitter(arguments)
    if fitter.template is not None:
        batch.check_source_names(fitter.template)
    if is_one_document:
        _run_document(fitter.fit_files(names), batch, arguments)
        return True
    return _run_batch(fitter, batch, arguments)


def _run_batch(fitter: FileFitter, batch: BatchOutput, arguments: Namespace) -> bool:
    rows: list[dict[str, object]] = []
    for name in arguments.files:
        try:
            snapshot, _, _ = fitted = fitter.fit_files([name])
            with show_progress(tr("writing {file}", file=name)) as progress:
                batch.add_file(Path(name), snapshot, _get_settings(fitted, arguments), progress)
            entries = [_build_json(snapshot)] if arguments.json else build_comparison_rows(snapshot)
        except Refusal as refusal:
            write_error(f"{name}: {refusal}")
            entries = [
                {"error": render_neutral(refusal.args[0]) if arguments.json else str(refusal)}
            ]
        rows += ({"file": name} | entry for entry in entries)
    batch.write_results()
    write_output(_dump_json(rows) if arguments.json else format_comparison_table(rows))
    return not any("error" in row for row in rows)


def _run_document(fitted: FittedFiles, batch: BatchOutput, arguments: Namespace) -> None:
    snapshot, settings = fitted.snapshot, _get_settings(fitted, arguments)
    batch.check_source_names(snapshot.document)
    if batch.results is not None:
        export_results(snapshot, batch.results)
    for target in batch.list_reports(Path(arguments.files[0])):
        with show_progress(tr("writing {file}", file=target.name)) as progress:
            export_snapshot(snapshot, target, settings, progress)
    with show_progress(tr("checking the fit")) as progress:
        if arguments.json:
            text = _dump_json(_build_json(snapshot))
        else:
            sections = settings.sections - _NOT_IN_TERMINAL
            terminal = replace(settings, sections=sections, origin=None)
            text = render_text(build_report(snapshot, terminal, progress))
    write_output(text)


def _get_settings(fitted: FittedFiles, arguments: Namespace) -> ExportSettings:
    settings = _build_settings(arguments, fitted.snapshot.document.figure.style)
    figure = replace(settings.figure, active_series=fitted.active_series)
    return replace(settings, figure=figure, origin=fitted.origin)


def _check_redirected_input(target: Path) -> None:
    try:
        same = os.path.samestat(os.fstat(0), target.stat())
    except OSError:
        return
    if same:
        check_target(target, target)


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
    return create_file_result(snapshot).to_dict()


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
