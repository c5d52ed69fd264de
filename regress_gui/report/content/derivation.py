"""Build the report sections of the worked solution."""

from regress_gui.core.analysis.fit_analysis import FitAnalysis
from regress_gui.core.analysis.series import Series
from regress_gui.i18n.messages import tr
from regress_gui.present.explain.derivation import build_derivation, build_matrix_derivation
from regress_gui.present.explain.notation import Step, to_plain_text
from regress_gui.report.content.parts import FormulaPart, Paragraph, Part, Section, Subheading

_MAX_GROUPS = 6


def build_derivation_sections(analysis: FitAnalysis) -> list[Section]:
    """Build a step-by-step section per group, and a matrix-form section where that differs."""
    groups = list(analysis.fit.groups) if analysis.fit else []
    sections = []
    for group in groups[:_MAX_GROUPS] or [""]:
        series = Series.from_analysis(analysis, group)
        steps, matrix_steps = build_derivation(series), build_matrix_derivation(series)
        title = tr("Worked solution: {group}", group=group) if groups else tr("Worked solution")
        sections.append(Section(title, _convert_steps(steps)))
        if matrix_steps != steps:
            titled_steps = [step for step in matrix_steps if step.title]
            sections.append(
                Section(tr("{title}, in matrix form", title=title), _convert_steps(titled_steps))
            )
    if len(groups) > _MAX_GROUPS:
        note = tr(
            "Only the first {max_groups} of the {count} groups are shown.",
            max_groups=_MAX_GROUPS,
            count=len(groups),
        )
        sections.append(Section("", [Paragraph(note, "note")]))
    return sections


def _convert_steps(steps: list[Step]) -> list[Part]:
    parts: list[Part] = []
    for step in steps:
        if step.title:
            parts.append(Subheading(step.title))
        parts += (
            Paragraph(part) if isinstance(part, str) else FormulaPart(part, to_plain_text(part))
            for part in step.parts
            if part
        )
    return parts
