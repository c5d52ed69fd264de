"""Sum the blocks of a table while the rest of it is still being read."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from regress_gui.core.analysis.resolution import needs_resolving
from regress_gui.core.data.block import Block
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.document import Document
from regress_gui.core.regression.design import validate_model
from regress_gui.core.regression.statistics import (
    GroupCountError,
    get_block_statistics,
    is_cacheable,
)


class EarlySums:
    """Fills the cache of block statistics for the fit that `configure` sets up on the first rows.

    If the whole table gives another fit, the work is lost, and no result changes.
    """

    def __init__(
        self, configure: Callable[[Document], Document] = lambda document: document
    ) -> None:
        self._configure = configure
        self._document: Document | None = None
        self._is_started = False

    def add_blocks(self, blocks: Sequence[Block], build_document: Callable[[], Document]) -> None:
        """Sum `blocks`; `build_document` gives a document of them.

        Raises GroupCountError only for the first block, as later ones may be of another table.
        """
        if not self._is_started:
            self._is_started, self._document = True, self._predict_fit(blocks, build_document)
        if (document := self._document) is not None:
            with suppress(GroupCountError):
                for block in blocks:
                    get_block_statistics(block, document.table.columns, document.model)

    def _predict_fit(
        self, blocks: Sequence[Block], build_document: Callable[[], Document]
    ) -> Document | None:
        try:
            document = self._configure(build_document())
            validate_model(document.table.columns, document.model)
        except Refusal:  # the whole table may be valid
            return None
        keeps_blocks = document.table.blocks[:1] == tuple(blocks[:1])
        if not keeps_blocks or document.other_fits or needs_resolving(document):
            return None
        statistics = get_block_statistics(blocks[0], document.table.columns, document.model)
        return document if is_cacheable(statistics, document.model) else None
