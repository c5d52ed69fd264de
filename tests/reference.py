"""The simulated files of the shared directory, with R's answers."""

import json


def load_reference(shared, name):
    """Return the path of the data of the case `name`, and R's values."""
    directory = shared / "reference" / "extended"
    case = json.loads((directory / "answers.json").read_text())[name]
    return directory / case["file"], case["expected"]
