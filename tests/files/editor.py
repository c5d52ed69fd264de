"""A process for tests to kill: it edits, stores and saves, and reports each edit that is stored.

For each line of its input it forks a fresh editor, so that a hundred kills cost one start-up.
"""

import os
import sys
from itertools import count
from pathlib import Path

from regress_gui.core.document.document import ViewState
from regress_gui.files.project.project_file import save_project
from regress_gui.files.project.recovery import RecoveryCopy, find_abandoned_copies
from tests.files.documents import apply_numbered_edit, make_large_document


def edit_forever(directory):
    actual = find_abandoned_copies(directory / "recovery")
    copy = actual[0] if actual else RecoveryCopy(directory / "recovery")
    document = copy.load_document()[0] if actual else make_large_document()
    for number in count(int(document.figure.title or 0) + 1):
        document = apply_numbered_edit(document, number)
        copy.store_document(document, ViewState(), None)
        os.write(1, b"%d %d\n" % (os.getpid(), number))
        if number % 3 == 0:
            save_project(directory / "work.regress", document, ViewState())


if __name__ == "__main__":
    for _ in sys.stdin:
        if not os.fork():
            edit_forever(Path(sys.argv[1]))
        os.wait()
        os.write(1, b"dead\n")
