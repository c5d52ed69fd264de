"""A report's sections for two or more series: the results table and the comparisons."""

from regress_gui.core.analysis.snapshot import Snapshot
from regress_gui.core.data.progress import Progress, scale_progress
from regress_gui.i18n.messages import tr
from regress_gui.present.formatting.units import describe_time_origins, get_slope_units
from regress_gui.present.results.comparisons import build_comparison_tables
from regress_gui.present.results.series_table import build_series_table, compute_series_details
from regress_gui.report.content.parts import Paragraph, Section, TablePart


def build_series_sections(snapshot: Snapshot, progress: Progress) -> list[Section]:
    table = build_series_table(
        snapshot, compute_series_details(snapshot, scale_progress(progress, 0, 0.8))
    )
    designs = [
        analysis.design
        for analysis in snapshot.analyses.values()
        if analysis.design and analysis.design.model.is_line
    ]
    units = {get_slope_units(design)[0] for design in designs}
    notes = [tr("± is one standard error (SE).")]
    notes += [
        tr("The unit of the slopes is {unit}.", unit=unit)
        for unit in units
        if unit and len(units) == 1
    ]
    notes += [f"{origin}." for design in designs[:1] for origin in describe_time_origins(design)]
    return [
        Section(
            tr("Results"),
            [TablePart.from_table(table), Paragraph(" ".join(notes), "note")],
        ),
        *(
            Section(
                item.title,
                [TablePart.from_table(item.table), Paragraph(item.note, "note")],
            )
            for item in build_comparison_tables(snapshot, scale_progress(progress, 0.8, 1))
        ),
    ]
