"""The parts of the figure that can be formatted."""

from enum import IntEnum


class FormatTarget(IntEnum):
    """Each value is the index of a page of the Format dialog."""

    X_AXIS = 0
    Y_AXIS = 1
    SERIES = 2
    TEXT = 3
    STYLE = 4
