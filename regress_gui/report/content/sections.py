"""Build the sections of a report, in order, for the PDF, HTML and terminal renderers."""

import math
from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from regress_gui.core.analysis.fit_analysis import FitAnalysis
from regress_gui.core.analysis.groups import get_group_fits
from regress_gui.core.analysis.snapshot import Snapshot
from regress_gui.core.data.progress import Progress, ignore_progress, scale_progress
from regress_gui.core.diagnostics.checks import run_checks
from regress_gui.core.document.model import Weighting
from regress_gui.core.estimators.registry import get_estimator
from regress_gui.core.inference.queries import QueryResults, evaluate_queries
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.result import FitResult
from regress_gui.i18n.messages import tr, tr_plural
from regress_gui.present.formatting.numbers import format_local_cell
from regress_gui.present.formatting.text import truncate_text
from regress_gui.present.results import descriptions, summary
from regress_gui.present.results.checks import (
    describe_passed_checks,
    run_residual_tests,
)
from regress_gui.present.results.covariance import append_error_label
from regress_gui.present.results.equation import format_equation
from regress_gui.present.results.names import format_title
from regress_gui.present.results.query_tables import build_query_tables
from regress_gui.present.results.tables import (
    Heading,
    TextTable,
    build_anova_table,
    build_coefficient_table,
)
from regress_gui.report.content.columns import list_used_sigmas
from regress_gui.report.content.command import build_reproducing_command, quote_argument
from regress_gui.report.content.parts import (
    CommandPart,
    Paragraph,
    Part,
    Report,
    Section,
    StatisticList,
    TablePart,
)
from regress_gui.report.content.row_tables import (
    build_data_sections,
    build_excluded_parts,
    build_unusable_parts,
)
from regress_gui.report.settings import ExportSettings, ReportSection, select_fitted_series
from regress_gui.version import VERSION
lazy from regress_gui.report.content.derivation import build_derivation_sections
lazy from regress_gui.report.content.figures import build_diagnostic_section, build_figure_section
lazy from regress_gui.report.content.series import build_series_sections

_MAX_DETAILED_FITS = 6


def build_report(
    snapshot: Snapshot, settings: ExportSettings, progress: Progress = ignore_progress
) -> Report:
    """Build a report, computing only the sections that `settings` enables."""
    settings = replace(settings, figure=select_fitted_series(snapshot, settings.figure))
    analysis = snapshot.get_analysis(settings.figure.active_series)
    design, fit = analysis.require_fit()
    query_results, sections = (
        _evaluate_if_enabled(analysis, settings, scale_progress(progress, 0, 0.1)),
        [],
    )
    if ReportSection.FIGURE in settings.sections:
        figure_progress = scale_progress(progress, 0.1, 0.5)
        sections.append(
            build_figure_section(snapshot, query_results, settings.figure, figure_progress)
        )
    if len(snapshot.series) > 1:
        sections += build_series_sections(snapshot, scale_progress(progress, 0.5, 0.7))
    if snapshot.has_several_fits:
        sections += _build_named_sections(snapshot, settings, progress)
    else:
        sections += _build_fit_sections(
            analysis, settings, query_results, scale_progress(progress, 0.7, 0.9)
        )
    if len(snapshot.analyses) <= _MAX_DETAILED_FITS:
        sections += _build_appendices(snapshot, settings, scale_progress(progress, 0.9, 1))
    if ReportSection.METHOD in settings.sections:
        sections.append(Section(tr("Method"), _build_method_parts(snapshot, settings)))
    is_single = not snapshot.has_several_fits and design.model.group_column is None
    return Report(
        truncate_text(
            settings.title.strip() or format_title(snapshot.document, analysis.spec), 200
        ),
        settings.author.strip(),
        date.today().isoformat(),
        describe_provenance(snapshot),
        [line for line in settings.notes.splitlines() if line.strip()],
        format_equation(fit, design, analysis.table) if is_single else "",
        summary.build_headline(analysis) if is_single else [],
        [section for section in sections if section.parts],
    )


def _evaluate_if_enabled(
    analysis: FitAnalysis, settings: ExportSettings, progress: Progress
) -> QueryResults:
    return (
        evaluate_queries(analysis, progress)
        if ReportSection.QUERIES in settings.sections
        else QueryResults()
    )


def _build_named_sections(
    snapshot: Snapshot, settings: ExportSettings, progress: Progress
) -> Iterator[Section]:
    """Yield the sections of each of several fits, with its name in their titles."""
    for name, analysis in snapshot.list_fitted():
        progress(0.9)
        if len(snapshot.analyses) <= _MAX_DETAILED_FITS:
            results = _evaluate_if_enabled(analysis, settings, ignore_progress)
            for section in _build_fit_sections(analysis, settings, results, ignore_progress):
                yield _append_name(section, name)
        elif ReportSection.UNUSED in settings.sections:  # the results table says the rest
            yield Section(tr("Excluded rows: {name}", name=name), build_excluded_parts(analysis))


def _build_appendices(
    snapshot: Snapshot, settings: ExportSettings, progress: Progress
) -> Iterator[Section]:
    """Yield the data, and the worked solution of each fit."""
    fits = snapshot.list_fitted()
    if ReportSection.DATA in settings.sections:
        yield from build_data_sections(fits, progress)
    if ReportSection.WORKING in settings.sections:
        for name, analysis in fits:
            yield from (_append_name(item, name) for item in build_derivation_sections(analysis))


def _append_name(section: Section, name: str) -> Section:
    if not (name and section.title):
        return section
    return replace(section, title=tr("{section}: {name}", section=section.title, name=name))


def _build_fit_sections(
    analysis: FitAnalysis, settings: ExportSettings, query_results: QueryResults, progress: Progress
) -> list[Section]:
    design, fit = analysis.require_fit()
    enabled = settings.sections
    sections = [
        Section(
            tr("Coefficients") if fit.groups else tr("Result"),
            _build_result_parts(analysis, include_statistics=ReportSection.STATISTICS in enabled),
        )
    ]
    if (
        ReportSection.STATISTICS in enabled
        and fit.anova
        and design.model.group_column is None
        and not design.model.is_line
    ):
        note = Paragraph(tr("Sums of squares are sequential (Type I)."), "note")
        sections.append(
            Section(
                tr("Analysis of variance"), [TablePart.from_table(build_anova_table(fit)), note]
            )
        )
    if ReportSection.CHECKS in enabled:
        sections.append(Section(tr("Checks"), _build_diagnostic_parts(analysis, progress)))
    if ReportSection.DIAGNOSTIC_PLOTS in enabled:
        sections.append(build_diagnostic_section(analysis, progress))
    sections += build_query_sections(design, query_results)
    if ReportSection.UNUSED in enabled:
        sections += [
            Section(tr("Excluded rows"), build_excluded_parts(analysis)),
            Section(tr("Unusable rows"), build_unusable_parts(analysis)),
        ]
    return sections


def describe_provenance(snapshot: Snapshot) -> list[str]:
    """Describe the data source, and count the rows that are skipped, unused or mouse-edited."""
    source, phrases = snapshot.document.source, []
    if source is not None:
        name = source.name or tr("pasted or piped data")
        phrases.append(f"{name} ({source.description})" if source.description else name)
        if source.skipped:
            phrases.append(
                tr_plural("{count:,} line skipped", "{count:,} lines skipped", len(source.skipped))
            )
    if not snapshot.has_several_fits:
        phrases += descriptions.describe_row_counts(snapshot.get_analysis())
    return phrases


def build_query_sections(design: Design, query_results: QueryResults) -> list[Section]:
    results_by_suffix = {
        f": {name}": results for name, results in query_results.groups.items()
    } or {"": query_results}
    return [
        Section(
            result_table.title + title_suffix,
            [
                *([TablePart.from_table(result_table.table)] if result_table.table.rows else []),
                *(
                    Paragraph(note, "note" if result_table.table.rows else "plain")
                    for note in result_table.notes
                ),
            ],
        )
        for title_suffix, results in results_by_suffix.items()
        for result_table in build_query_tables(design, results)
    ]


def _build_result_parts(analysis: FitAnalysis, *, include_statistics: bool) -> list[Part]:
    design, fit = analysis.require_fit()
    table, parts = analysis.table, list[Part]()
    if design.model.group_column is None:
        parts.append(TablePart.from_table(build_coefficient_table(design, fit)))
        # The coefficient table already has the intervals and scaled errors of m and b.
        statistics = [
            s for s in summary.build_statistics(design, fit) if not s.is_coefficient_detail
        ]
        if include_statistics and statistics:
            parts.append(StatisticList(statistics))
        remarks = descriptions.list_remarks(design, fit)
        if fit.least_squares is not None:
            equation = format_equation(fit.least_squares, design, table)
            remarks.append(tr("By least squares: {least_squares}.", least_squares=equation))
    else:
        if fit.groups and include_statistics:
            coefficients = _build_group_coefficient_table(design, fit)
            parts.append(TablePart.from_table(coefficients))
        remarks = descriptions.list_remarks(design, fit.classical or fit)
        for name, group_fit in fit.groups.items():
            group_remarks = (
                text for text in descriptions.list_remarks(design, group_fit) if text not in remarks
            )
            remarks += [tr("In “{name}”: {text}", name=name, text=text) for text in group_remarks]
        remarks.append(
            tr("Pooled fit of all groups: {fit}.", fit=format_equation(fit, design, table))
        )
    sentences = [
        tr("{method}.", method=descriptions.describe_method(design)),
        *_describe_sigmas(design),
    ]
    if any(series_fit.curve.error_scale is not None for series_fit in get_group_fits(fit).values()):
        sentences.append(tr("± is one standard error (SE)."))
    return [*parts, *map(Paragraph, remarks), Paragraph(" ".join(sentences), "note")]


def _describe_sigmas(design: Design) -> Iterator[str]:
    columns = design.columns
    for sigma in list_used_sigmas(columns, design.model):
        name = columns[sigma.target_column].name
        if sigma.column is None:
            value = format_local_cell(sigma.value) + ("%" if sigma.is_percent else "")
            yield tr("The σ of “{column}” is {value}.", column=name, value=value)
        else:
            yield tr(
                "The σ of “{column}” is the column “{source}”.",
                column=name,
                source=columns[sigma.column].name,
            )


def _build_group_coefficient_table(design: Design, fit: FitResult) -> TextTable:
    """Combine the coefficient tables of all groups into one table."""
    rows, text_headings = [], set[str]()
    for name, group_fit in fit.groups.items():
        table = build_coefficient_table(design, group_fit)
        # The groups share one column of estimates, so each cell names its own errors.
        headings = (table.header[0], tr("Estimate ± SE"), *table.header[2:])
        text_headings.update(headings[index] for index in table.text_columns)
        for term, (label, estimate, *others) in zip(
            group_fit.coefficients, table.rows, strict=True
        ):
            cells = label, append_error_label(estimate, group_fit, term), *others
            rows.append({tr("Group"): name} | dict(zip(headings, cells, strict=True)))
    header = list(dict.fromkeys(key for row in sorted(rows, key=len, reverse=True) for key in row))
    return TextTable.from_rows(
        [Heading(key, is_text=key in text_headings) for key in header],
        [[row.get(key, "") for key in header] for row in rows],
    )


def _build_diagnostic_parts(analysis: FitAnalysis, progress: Progress) -> list[Part]:
    fit = analysis.require_fit()[1]
    parts: list[Part] = [
        Paragraph(finding.message, "warning")
        for finding in run_checks(analysis, scale_progress(progress, 0, 0.7))
    ]
    if not parts and (no_findings_message := describe_passed_checks(fit)):
        parts.append(Paragraph(no_findings_message))
    statistics = run_residual_tests(analysis, scale_progress(progress, 0.7, 1))
    return [*parts, StatisticList(statistics)] if statistics else parts


def _describe_distribution(design: Design, fit: FitResult) -> str:
    df = max(series_fit.curve.df for series_fit in (fit, *fit.groups.values()))
    if math.isinf(df):
        return tr("Intervals use the normal distribution.")
    if design.model.group_column is not None:
        return tr("Intervals use Student's t.")
    if df == 1:
        return tr("Intervals use Student's t with 1 degree of freedom.")
    return tr("Intervals use Student's t with {df:,.10g} degrees of freedom.", df=df)


def _build_method_parts(snapshot: Snapshot, settings: ExportSettings) -> list[Part]:
    design, fit = snapshot.get_analysis(settings.figure.active_series).require_fit()
    objective = get_estimator(design.model).objective
    if snapshot.has_several_fits:
        methods = dict.fromkeys(
            descriptions.describe_method(replace(s.design, model=s.design.model.without_range()))
            for s in snapshot.analyses.values()
            if s.design
        )
        text = tr("regress-gui {version}. {items}.", version=VERSION, items=". ".join(methods))
    elif design.model.weighting in (Weighting.NONE, Weighting.SIGMA_XY):
        text = tr(
            "regress-gui {version} minimised {objective}.", version=VERSION, objective=objective
        )
    else:
        text = tr(
            "regress-gui {version} minimised {objective}, each with its row's weight.",
            version=VERSION,
            objective=objective,
        )
    sentences = [text]
    has_intervals = fit.curve.error_scale is not None and not fit.no_interval_reason
    if has_intervals and not snapshot.has_several_fits:
        sentences.append(_describe_distribution(design, fit))
    command = build_reproducing_command(snapshot.document, settings.origin)
    if command is None:
        return [Paragraph(" ".join(sentences), "note")]
    return [
        Paragraph(" ".join([*sentences, tr("To reproduce the fit:")]), "note"),
        CommandPart(list(map(quote_argument, command))),
    ]
