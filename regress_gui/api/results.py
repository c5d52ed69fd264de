"""The result of several fits, whose attributes are the keys of its JSON."""

from functools import cached_property
from typing import Any

from regress_gui.api.record import Record, serialize, to_json
from regress_gui.api.result import Result
from regress_gui.core.analysis.snapshot import Snapshot
from regress_gui.core.document.fit_names import list_fit_names
from regress_gui.core.inference.fit_comparisons import (
    compare_models,
    compare_series_slopes,
    find_intersections,
)


class Results:
    """`fits` holds a Result with a `name` for each fit, and `unfitted` the reason for any other."""

    def __init__(self, snapshot: Snapshot, *, is_file: bool = False) -> None:
        """Wrap `snapshot`; raise Refusal if none of its fits has a line."""
        snapshot.require_fitted()
        self.snapshot = snapshot
        named = list(
            zip(list_fit_names(snapshot.document), snapshot.analyses.values(), strict=True)
        )
        self.fits = [
            Result(analysis, name, is_file=is_file) for name, analysis in named if analysis.fit
        ]
        self.unfitted = {name: a.error_message for name, a in named if not a.fit}
        self.reading: str | None = self.fits[0].reading if is_file else None

    def __repr__(self) -> str:
        return f"<Results | {len(self.fits)} fits, {len(self.unfitted)} unfitted>"

    @cached_property
    def intersections(self) -> list[Record]:
        return list(serialize(find_intersections(self.snapshot.series)))

    @cached_property
    def model_comparisons(self) -> list[Record]:
        return list(serialize(compare_models(self.snapshot.series)))

    @cached_property
    def slope_comparisons(self) -> list[Record]:
        return list(serialize(compare_series_slopes(self.snapshot.series)))

    def to_dict(self) -> dict[str, Any]:
        """Return all results as strict JSON data, as `regress-fit --json` prints them."""
        data: dict[str, Any] = {
            "fits": [result.to_dict() for result in self.fits],
            "unfitted": self.unfitted,
            "intersections": to_json(self.intersections),
            "model_comparisons": to_json(self.model_comparisons),
            "slope_comparisons": to_json(self.slope_comparisons),
        }
        return data if self.reading is None else data | {"reading": self.reading}


def create_file_result(snapshot: Snapshot) -> Result | Results:
    """Return what `regress-fit --json` prints of `snapshot`."""
    if snapshot.has_several_fits:
        return Results(snapshot, is_file=True)
    return Result(snapshot.get_analysis(), is_file=True)
