"""The Examples menu: sample files, each with the model that suits it."""

from dataclasses import dataclass, field, replace
from importlib.resources import files

from regress_gui.core.data.progress import Progress
from regress_gui.core.document.column_edits import add_column
from regress_gui.core.document.document import Document, FitSpec, Queries, UnknownSample, ViewState
from regress_gui.core.document.model import (
    DEFAULT_MODEL,
    ModelSpec,
    Sigma,
    Transform,
    Transformed,
    Weighting,
    map_columns,
)
from regress_gui.core.document.sources import Source
from regress_gui.files.loader import open_document
from regress_gui.i18n.messages import tr

_GRAVITY = "g = 4*pi^2/m"


@dataclass(frozen=True)
class Example:
    title: str
    file: str
    model: ModelSpec = DEFAULT_MODEL
    queries: Queries = field(default_factory=Queries)
    formula: str = ""
    decimals: int | None = None  # shown in the table, where the file has many more

    def load_document(self, progress: Progress) -> tuple[Document, ViewState]:
        data = files("regress_gui.resources").joinpath("samples", self.file).read_bytes()
        document, view, _ = open_document(data, progress=progress)
        if self.formula:
            document = add_column(document, formula=self.formula)
        columns = tuple(replace(c, decimals=self.decimals) for c in document.table.columns)
        # The two-point example is meant to be extended, so its clicks are not flagged.
        sources = (Source(self.title),) if len(document.table) > 2 else ()
        fit = FitSpec(map_columns(self.model, document.table.column_ids), self.queries)
        return Document(replace(document.table, columns=columns), (fit,), sources), view


EXAMPLES = (
    Example(tr("Two points"), "two_points.csv", queries=Queries(predict_at=((3.0,),))),
    Example(tr("A cloud of 100 points (simulated)"), "cloud.csv", decimals=3),
    Example(tr("A spring under load (simulated)"), "spring.csv"),
    Example(
        tr("g from a pendulum (simulated)"),
        "pendulum.csv",
        ModelSpec((0,), 3, weighting=Weighting.SIGMA_Y, sigmas=(Sigma(target_column=1, column=2),)),
        Queries(formulas=(_GRAVITY,), formula_units=((_GRAVITY, "m/s²"),)),
        formula="T^2",
    ),
    Example(
        tr("A calibration with unknowns (simulated)"),
        "calibration.csv",
        ModelSpec((0,), 1, weighting=Weighting.INVERSE_X),
        Queries(
            unknowns=(
                UnknownSample((412.0, 418.5), tr("River")),
                UnknownSample((96.2, 93.8), tr("Tap")),
            )
        ),
    ),
    Example(
        tr("Radioactive decay (simulated)"),
        "decay.csv",
        ModelSpec((0,), 1, shape=Transformed(Transform.EXPONENTIAL)),
    ),
    Example(
        tr("A drifting sensor, by date (simulated)"),
        "drift.csv",
        ModelSpec((0,), 1, time_unit="hour"),
    ),
    Example(
        tr("Three fertilisers, as groups (simulated)"),
        "growth.csv",
        ModelSpec((0,), 1, group_column=2),
    ),
    Example(
        tr("A standard curve with a blank and dilutions (simulated)"),
        "standard_curve.csv",
        ModelSpec((0,), 1, replicates=(2,), weighting=Weighting.INVERSE_X, blank="standards"),
        Queries(
            unknowns=(
                UnknownSample((0.412, 0.419), tr("Serum"), dilution=10),
                UnknownSample((0.236, 0.231), tr("Lysate"), dilution=2),
                UnknownSample((0.093, 0.095), tr("Wash")),
            ),
            limits=True,
            compare_weights=True,
        ),
    ),
    Example(
        tr("Two methods compared (simulated)"),
        "methods.csv",
        ModelSpec((0,), 1, method="passing-bablok"),
        Queries(agreement=True),
    ),
    Example(
        tr("Fertiliser as a categorical x (simulated)"),
        "growth.csv",
        ModelSpec((0, 2), 1, interaction=True),
    ),
    Example(tr("Reaction yield, on three x (simulated)"), "yield.csv", ModelSpec((0, 1, 2), 3)),
)
