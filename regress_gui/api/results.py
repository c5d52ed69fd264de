"""The result of several fits, whose attributes are the keys of its JSON."""

from functools import cached_property
from typing import Any

from regress_gui.api.record import Record, serialize, to_json
from regress_gui.api.result import Result
from regress_gui.core.analysis.series import list_series
from regress_gui.core.analysis.snapshot import Snapshot, select_fitted
from regress_gui.core.document.fit_names import list_fit_names
from regress_gui.core.inference.fit_comparisons import (
    compare_models,
    compare_series_slopes,
    find_intersections,
)


class Results:
    """`fits` holds a Result with a `name` for each fit, and `unfitted` the reason for any other."""

    def __init__(self, snapshot: Snapshot) -> None:
        """Wrap `snapshot`; raise Refusal if none of its fits has a line."""
        self.snapshot = select_fitted(snapshot)
        named = list(zip(list_fit_names(snapshot.requested), snapshot.fit_snapshots, strict=True))
        self.fits = [Result(member, name) for name, member in named if member.fit]
        self.unfitted = {name: member.error_message for name, member in named if not member.fit}

    def __repr__(self) -> str:
        return f"<Results | {len(self.fits)} fits, {len(self.unfitted)} unfitted>"

    @cached_property
    def intersections(self) -> list[Record]:
        return list(serialize(find_intersections(list_series(self.snapshot))))

    @cached_property
    def model_comparisons(self) -> list[Record]:
        return list(serialize(compare_models(list_series(self.snapshot))))

    @cached_property
    def slope_comparisons(self) -> list[Record]:
        return list(serialize(compare_series_slopes(list_series(self.snapshot))))

    def to_dict(self) -> dict[str, Any]:
        """Return all results as strict JSON data, as `regress-fit --json` prints them."""
        return {
            "fits": [result.to_dict() for result in self.fits],
            "unfitted": self.unfitted,
            "intersections": to_json(self.intersections),
            "model_comparisons": to_json(self.model_comparisons),
            "slope_comparisons": to_json(self.slope_comparisons),
        }
