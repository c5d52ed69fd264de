"""The undo stack: a list of documents, each with the label of the edit that produced it."""

from collections.abc import Callable

from regress_gui.core.document.document import Document


class History:
    def __init__(self, document: Document) -> None:
        self._steps = [("", document)]
        self._index = 0
        # Changes of every step, and how many of them each step has had.
        self._shared_changes: list[Callable[[Document], Document]] = []
        self._applied_counts = [0]
        self._before_edit = self._steps, self._applied_counts, self._index

    @property
    def document(self) -> Document:
        for change in self._shared_changes[self._applied_counts[self._index] :]:
            self.amend_document(change(self._steps[self._index][1]))
        self._applied_counts[self._index] = len(self._shared_changes)
        return self._steps[self._index][1]

    @property
    def undo_label(self) -> str:
        """The label of the edit that undo would revert; empty if there is none."""
        return self._steps[self._index][0]

    @property
    def redo_label(self) -> str:
        return self._steps[self._index + 1][0] if self._index + 1 < len(self._steps) else ""

    def push_edit(self, label: str, document: Document, *, merge: bool = False) -> None:
        """Append an edit. With `merge`, replace the last one if it has the same `label`."""
        self._before_edit = self._steps, self._applied_counts, self._index
        if not (merge and label == self.undo_label):
            self._index += 1
        self._steps = [*self._steps[: self._index], (label, document)]
        self._applied_counts = [*self._applied_counts[: self._index], len(self._shared_changes)]

    def retract_edit(self) -> None:
        """Revert the last `push_edit`, and restore the redo steps that it discarded."""
        self._steps, self._applied_counts, self._index = self._before_edit

    def apply_to_all_steps(self, change: Callable[[Document], Document]) -> None:
        """Apply `change` to every step, lazily, so that no undo reverts it."""
        if len(self._steps) == 1:
            self.amend_document(change(self.document))
        else:
            self._shared_changes.append(change)

    def amend_document(self, document: Document) -> None:
        """Replace the current document without adding a step."""
        self._steps[self._index] = self.undo_label, document

    def count_steps_since(self, document: Document) -> int:
        """Return how many undos revert the edit that gave `document`; 0 if it is not applied."""
        applied = [step for _, step in self._steps[1 : self._index + 1]]
        return len(applied) - applied.index(document) if document in applied else 0

    def undo(self) -> None:
        self._index = max(self._index - 1, 0)

    def redo(self) -> None:
        self._index = min(self._index + 1, len(self._steps) - 1)
