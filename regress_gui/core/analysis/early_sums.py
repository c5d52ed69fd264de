"""Sum the blocks of a table while the rest of it is still being read."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from regress_gui.core.analysis.resolution import needs_resolving
from regress_gui.core.data.block import Block
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.document import Document
from regress_gui.core.document.formula_columns import Columns
from regress_gui.core.regression.cache import AnalysisCache
from regress_gui.core.regression.resolved_model import ResolvedModel
from regress_gui.core.regression.statistics import (
    GroupCountError,
    get_block_statistics,
    is_cacheable,
)
from regress_gui.core.regression.validation import validate_model


class EarlySums:
    """Fills `cache` with block statistics for the fit that `configure` sets up on the first rows.

    If the whole table gives another fit, the work is lost, and no result changes.
    """

    def __init__(
        self,
        cache: AnalysisCache,
        configure: Callable[[Document], Document] = lambda document: document,
    ) -> None:
        self._cache, self._configure = cache, configure
        self._fit: tuple[Columns, ResolvedModel] | None = None
        self._is_started = False

    def add_blocks(self, blocks: Sequence[Block], build_document: Callable[[], Document]) -> None:
        """Sum `blocks`; `build_document` gives a document of them.

        Raises GroupCountError only for the first block, as later ones may be of another table.
        """
        if not self._is_started:
            self._is_started, self._fit = True, self._predict_fit(blocks, build_document)
        if self._fit is not None:
            with suppress(GroupCountError):
                for block in blocks:
                    get_block_statistics(block, *self._fit, self._cache)

    def _predict_fit(
        self, blocks: Sequence[Block], build_document: Callable[[], Document]
    ) -> tuple[Columns, ResolvedModel] | None:
        try:
            document = self._configure(build_document())
            table, model = document.table, ResolvedModel.from_spec(document.models[0])
            validate_model(table.columns, model)
        except Refusal:  # the whole table may be valid
            return None
        keeps_blocks = table.blocks[:1] == tuple(blocks[:1])
        if not keeps_blocks or len(document.fits) > 1 or needs_resolving(table, model):
            return None
        statistics = get_block_statistics(blocks[0], table.columns, model, self._cache)
        return (table.columns, model) if is_cacheable(statistics, model) else None
