"""The fields of the bands around the line, and of their level."""

from dataclasses import replace

from regress_gui.files.parsing.cell import parse_entry
from regress_gui.i18n.messages import tr
from regress_gui.present.formatting.numbers import format_percent
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.fields import ChoiceField, EntryField


class BandChoice(ChoiceField[tuple[bool, bool]]):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(tr("Band"), tr("The band drawn around the line."), self._set_bands)
        self._workspace = workspace

    def sync_with_workspace(self) -> None:
        document = self._workspace.document
        level, figure = format_percent(self._workspace.model.level), document.figure
        bands = [
            (tr("{level} confidence", level=level), (True, False)),
            (tr("{level} prediction", level=level), (False, True)),
        ]
        bands += [(tr("Both, {level}", level=level), (True, True)), (tr("None"), (False, False))]
        self.set_options(bands, (figure.confidence_band, figure.prediction_band))

    def _set_bands(self, bands: tuple[bool, bool]) -> None:
        figure = self._workspace.document.figure
        figure = replace(figure, confidence_band=bands[0], prediction_band=bands[1])
        self._workspace.set_figure(tr("Change band"), figure)


class LevelEntry(EntryField):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(tr("Confidence level"), "95%", self._set_level)
        self.setToolTip(tr("The level of every interval and band."))
        self._workspace = workspace

    def sync_with_workspace(self) -> None:
        self.set_value(format_percent(self._workspace.model.level))

    def _set_level(self, text: str) -> None:
        workspace, level = self._workspace, parse_entry(text)
        if isinstance(level, str) or not 0 < level < 100:
            workspace.error_reported.emit(
                tr("“{text}” is not a level, such as 95%. Nothing was changed.", text=text)
            )
        else:
            fraction = round(level / 100, 14) if level >= 1 or "%" in text else level
            workspace.set_option(tr("Change level"), "level", fraction)
        self.sync_with_workspace()
