"""What each platform provides in order to list the window among the user's applications."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

lazy from PIL.Image import Image

APPLICATION_NAME = "regress-gui"

type Icon = Image  # a NamedTuple evaluates its annotations, which would import Pillow at launch


class Platform(NamedTuple):
    """`add_entry` takes the program and its icon, and replaces any earlier entry.

    The entry is installed if the path from `get_entry_path` exists.
    """

    get_entry_path: Callable[[], Path]
    add_entry: Callable[[Path, Icon], None]
    remove_entry: Callable[[], None]
