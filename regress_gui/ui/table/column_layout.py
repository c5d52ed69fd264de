"""Choose the columns that are on screen. None is ever shown in part.

The columns of the active fit are pinned, and the others scroll past them, a column at a time.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate

type Spans = dict[int, tuple[int, int]]
"""The left edge and width of each visible section, from left to right."""


class ColumnLayout:
    def __init__(
        self,
        widths: Sequence[int],
        viewport_width: int,
        fit_sections: Sequence[Sequence[int]],
        residual_section: int,
    ) -> None:
        """Pin each group of `fit_sections` that fits, in order of priority.

        `residual_section` is pinned if that leaves the width for any one of the other columns.
        """
        self._widths, self._viewport_width = widths, viewport_width
        self._pinned: list[int] = []
        for group in fit_sections:
            self._pin_sections(group, 0)
        taken = {*self._pinned, residual_section}
        widest = max((w for s, w in enumerate(widths) if s not in taken), default=0)
        self._pin_sections([residual_section], widest)
        self._scrolled = sorted(set(range(len(widths))).difference(self._pinned))
        self._starts = [0, *accumulate(widths[section] for section in self._scrolled)]
        self.max_offset = max(sum(widths) - viewport_width, 0)

    def compute_spans(self, offset: int) -> Spans:
        """Return the columns that are visible when the scroll bar is at `offset` pixels."""
        sections, scrolled = list(self._pinned), self._scrolled[self._find_first(offset) :]
        if scrolled and (offset or not sections):  # in a narrow table, it displaces pinned ones
            while sections and self._sum_widths([*sections, scrolled[0]]) > self._viewport_width:
                sections.pop()
            sections.append(scrolled.pop(0))
        free_width = self._viewport_width - self._sum_widths(sections)
        for section in scrolled:
            if (free_width := free_width - self._widths[section]) < 0:
                break
            sections.append(section)
        sections.sort()
        lefts = accumulate((self._widths[section] for section in sections), initial=0)
        return {s: (left, self._widths[s]) for s, left in zip(sections, lefts, strict=False)}

    def find_offset(self, section: int, offset: int) -> int:
        """Return the offset near `offset` that shows `section`; if it is pinned, its neighbour."""
        if section in self._pinned and section not in self.compute_spans(offset):
            return 0
        index = max(bisect_right(self._scrolled, section) - 1, 0)
        if not self._scrolled or self._scrolled[index] in self.compute_spans(offset):
            return offset
        free_width = self._viewport_width - self._sum_widths(self._pinned)
        first = bisect_left(self._starts, self._starts[index + 1] - free_width)
        if first > index:  # it must displace a pinned column
            return offset if section in self._pinned else max(self._starts[index], 1)
        return self._starts[index if index < self._find_first(offset) else first]

    def _find_first(self, offset: int) -> int:
        """Return the index of the first visible one among the scrolled sections."""
        if offset < self.max_offset:
            return bisect_right(self._starts, offset) - 1
        return max(min(bisect_left(self._starts, self.max_offset), len(self._scrolled) - 1), 0)

    def _pin_sections(self, sections: Sequence[int], reserved_width: int) -> None:
        pinned = list(dict.fromkeys([*self._pinned, *sections]))
        if self._sum_widths(pinned) + reserved_width <= self._viewport_width:
            self._pinned = pinned

    def _sum_widths(self, sections: Sequence[int]) -> int:
        return sum(self._widths[section] for section in sections)
