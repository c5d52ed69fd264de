"""The reference level of each categorical x, and the interaction."""

from functools import partial

from PySide6.QtWidgets import QWidget

from regress_gui.core.document.model import Factor
from regress_gui.core.regression.categories import list_factors
from regress_gui.i18n.messages import tr
from regress_gui.ui.commands.fit_commands import set_factor
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.fields import ChoiceField, create_checkbox
from regress_gui.ui.widgets.layouts import create_column


class FactorFields(QWidget):
    """Contains the reference levels. `interaction` is wider, and gets its own row of the form."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.references: list[ChoiceField[Factor]] = []
        self.interaction = create_checkbox(
            tr("A slope for each level"),
            lambda is_checked: workspace.set_option(
                tr("Change interaction"), "interaction", is_checked
            ),
        )
        self._column = create_column(self)

    def sync_with_workspace(self) -> None:
        document, coding = self._workspace.document, self._workspace.analysis.model.coding
        factors = list_factors(document.table.columns, self._workspace.model)
        levels_by_column = dict(zip(coding.columns, coding.levels, strict=True)) if coding else {}
        while len(self.references) < len(factors):
            self.references.append(
                ChoiceField(
                    tr("Reference level"),
                    tr("The level that the others are compared with."),
                    self._choose_reference,
                )
            )
            self._column.insertWidget(len(self.references) - 1, self.references[-1])
        for index, field in enumerate(self.references):
            field.setVisible(index < len(factors))
        for field, factor in zip(self.references, factors, strict=False):
            levels = levels_by_column.get(factor.column, ())
            options = [(level, Factor(factor.column, level)) for level in levels] or [
                (tr("The first level"), Factor(factor.column))
            ]
            field.set_options(options, options[0][1])
        self.interaction.setChecked(self._workspace.model.interaction)

    def _choose_reference(self, factor: Factor) -> None:
        self._workspace.update_models(
            tr("Change reference level"), partial(set_factor, factor=factor)
        )
