"""Load the Jinja templates. HTML templates escape every value."""

from functools import cache
from importlib.resources import files

from jinja2 import Environment, FunctionLoader, StrictUndefined, Template


@cache
def load_template(name: str) -> Template:
    environment = Environment(
        loader=FunctionLoader(_read_template_source),
        autoescape=name.endswith(".html"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["literal"] = repr
    return environment.get_template(name)


def compile_fragment(parent: Template, source: str) -> Template:
    """Compile `source` with the settings of `parent`, which may then include it."""
    return parent.environment.from_string(source)


def _read_template_source(name: str) -> str:
    return files("regress_gui.resources").joinpath("templates", name).read_text("utf-8")
