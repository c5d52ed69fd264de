"""A series: a fit without groups, or one group of a fit."""

from dataclasses import dataclass

from regress_gui.core.analysis.fit_analysis import FitAnalysis
from regress_gui.core.document.figure import SeriesStyle
from regress_gui.core.document.ids import SeriesId
from regress_gui.core.document.markup import to_plain_text
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.resolved_model import ResolvedModel
from regress_gui.core.regression.result import FitResult


@dataclass(frozen=True, eq=False, slots=True)
class Series:
    """Has a `fit`, or else an `error_message`, which is empty while the fit is being updated."""

    name: str
    analysis: FitAnalysis
    style: SeriesStyle
    fit: FitResult | None
    error_message: str = ""

    @staticmethod
    def from_analysis(analysis: FitAnalysis, group: str = "", fit_name: str = "") -> Series:
        style = analysis.spec.get_style(group)
        name = to_plain_text(style.label) or (
            fit_name + f": {group}" if fit_name and group else fit_name or group
        )
        return Series(name, analysis, style, *analysis.get_fit(group))

    @property
    def id(self) -> SeriesId:
        return SeriesId(self.analysis.spec.id, self.style.group)

    @property
    def label(self) -> str:
        """The `name`, with any markup that the user gave it."""
        markup = self.style.label or self.analysis.spec.name
        return str(self.name).replace(to_plain_text(markup), markup, 1)

    @property
    def group(self) -> str:
        return self.style.group

    @property
    def model(self) -> ResolvedModel:
        return self.analysis.model

    @property
    def x_range(self) -> tuple[float, float] | None:
        return self.model.get_group_range(self.group)

    @property
    def design(self) -> Design | None:
        return self.analysis.design
