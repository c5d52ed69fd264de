"""Partial results, which outlive the analysis that computed them."""

from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

from regress_gui.core.data.block import Block


@dataclass(frozen=True, eq=False)
class AnalysisCache:
    """For each block that still exists, the last result of each kind, after its key.

    An unchanged block keeps its coded block, so that the sums are updated and not recomputed.
    `series_terms` has those of the last series that a covariance was selected for, after their key.
    """

    statistics: WeakKeyDictionary[Block, tuple[object, Any]] = field(
        default_factory=WeakKeyDictionary
    )
    coded_blocks: WeakKeyDictionary[Block, tuple[object, Block]] = field(
        default_factory=WeakKeyDictionary
    )
    series_terms: list[tuple[object, Any]] = field(default_factory=list)
