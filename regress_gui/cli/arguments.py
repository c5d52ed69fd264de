"""The options and help text of `regress-fit`."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace, RawDescriptionHelpFormatter
from collections.abc import Sequence
from typing import Any, NoReturn

from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.options import MODEL_OPTIONS, ModelOption, format_flag
from regress_gui.core.estimators.registry import ESTIMATORS
from regress_gui.i18n.messages import capitalize_text, join_text, tr
from regress_gui.i18n.selection import add_language_option
from regress_gui.report.formats import EXPORT_FORMATS
from regress_gui.version import VERSION

_DESCRIPTION = tr("""\
Fit a line to the data in a CSV or text file, a workbook or a project.
A column (COL) is a name, a position from 1, or a formula such as "T^2" or "ln(k)".""")
_EXAMPLES = """\
examples:
  regress-fit spring.csv --report spring.pdf
  regress-fit pendulum.csv --x L --y "T^2" --sigma T=0.02 --formula "4*pi^2/m"
  regress-fit standards.csv --weights 1/x --inverse well=0.412,0.418 --limits
  regress-fit run*.csv --json"""

_Option = tuple[str, str, str, dict[str, Any]]
"""The name, metavar (empty for a flag), help text and extra `add_argument` keywords."""

_REPEATABLE: dict[str, Any] = {"action": "append", "default": []}
_NEGATABLE: dict[str, Any] = {"action": BooleanOptionalAction}
_INT: dict[str, Any] = {"type": int}


def _describe_model_option(option: ModelOption) -> _Option:
    help_text = option.help
    if option.name == "method":
        help_text = join_text(": ", [help_text, ", ".join(ESTIMATORS)])
    keywords = _REPEATABLE if option.name in ("degree", "x_range") else {"default": None}
    return format_flag(option.name), option.metavar, help_text, keywords | {"dest": option.name}


_OPTIONS: dict[str, list[_Option]] = {
    tr("columns"): [
        ("--x", "COL", tr("the x column; repeat it for multiple regression"), _REPEATABLE),
        (
            "--y",
            "COL",
            tr("the y column; repeat it, or give a span such as A1..H12, for one fit each"),
            _REPEATABLE,
        ),
        (
            "--template",
            "PROJECT",
            tr("apply this project's fits to the columns of the same names"),
            {},
        ),
        ("--replicates", "", tr("the y columns are readings of one response"), {}),
        ("--combine", "", tr("fit the files as the groups of one table"), {}),
        (
            "--categorical",
            "COL[=LEVEL]",
            tr("take this x as categories, with LEVEL as the reference"),
            _REPEATABLE,
        ),
        ("--group", "COL", tr("one line for each value of this column"), {}),
        ("--column", "NAME=FORMULA", tr("add a named formula column"), _REPEATABLE),
        (
            "--leave-out",
            "ROWS[=REASON]",
            tr("exclude data rows, numbered from 1, such as 7,10-12"),
            _REPEATABLE,
        ),
    ],
    tr("model"): [
        *map(_describe_model_option, MODEL_OPTIONS.values()),
        ("--through-origin", "", tr("constrain the line through (0, 0)"), {}),
        ("--weights", "COL", tr("a column of weights, or 1/x or 1/x^2"), {}),
        ("--sigma-y", "SIGMA", tr("uncertainty of y: a column, a value (0.5, 2.0) or 5%%"), {}),
        ("--sigma-x", "SIGMA", tr("uncertainty of x, for York's method"), {}),
        ("--sigma", "COL=SIGMA", tr("uncertainty of a column used in a formula"), _REPEATABLE),
    ],
    tr("queries"): [
        ("--predict", "X", tr("y at this x; with several x columns, X1,X2,..."), _REPEATABLE),
        (
            "--inverse",
            "[NAME=]Y[,Y...][@S][*D]",
            tr("x from readings of y, each with sigma or weight S, diluted D times"),
            _REPEATABLE,
        ),
        (
            "--samples",
            "FILE",
            tr("samples with a name, readings and an optional Dilution column"),
            {},
        ),
        (
            "--raw-readings",
            "",
            tr("the samples are readings of the column that y is a formula of"),
            {},
        ),
        ("--compare-weights", "", tr("no weights, 1/x and 1/x^2, by back-calculated error"), {}),
        (
            "--agreement",
            "",
            tr("Bland-Altman analysis and plot, and tests against the identity"),
            {},
        ),
        ("--percent-differences", "", tr("like --agreement, in percent of the mean"), {}),
        ("--limits", "", tr("limits of detection, and back-calculated standards"), {}),
        ("--extreme-lines", "", tr("max/min slope lines through the error bars"), {}),
        ("--x-intercept", "", tr("where the line crosses y = 0"), {}),
        ("--formula", "F", tr('a formula of m and b, such as "4*pi^2/m"'), _REPEATABLE),
    ],
    tr("import"): [
        ("--separator", "CHAR", tr("one character, or tab or space"), {}),
        ("--decimal", "MARK", tr("the decimal mark: . or ,"), {}),
        ("--encoding", "NAME", tr("such as utf-8 or cp1252"), {}),
        ("--header-row", "N", tr("the line number of the header; 0 for none"), _INT),
        ("--date-order", "ORDER", tr("dmy, mdy or ymd"), {}),
        ("--time-format", "FORMAT", tr("of times such as 12:30: hh:mm or mm:ss"), {}),
        (
            "--missing",
            "VALUE",
            tr("a value that stands for a missing one, such as -999"),
            _REPEATABLE,
        ),
        ("--transpose", "", tr("each variable is a row, not a column"), _NEGATABLE),
        ("--row-names", "", tr("a header that is one name short omits the first"), _NEGATABLE),
        ("--skip-columns", "", tr("counters and flags are no default x or y"), _NEGATABLE),
        ("--skip-summaries", "", tr("rows such as Total are no data"), _NEGATABLE),
        ("--skip-codes", "", tr("the codes that a file declares are missing values"), _NEGATABLE),
        ("--skip-hidden", "", tr("a workbook's hidden rows are excluded"), _NEGATABLE),
        ("--sheet", "NAME", tr("a workbook's sheet, by name or position"), {}),
        ("--data-only", "", tr("ignore a project's model, queries and row exclusions"), {}),
    ],
    tr("output"): [
        ("--json", "", tr("print JSON at full precision"), {}),
        ("--explain", "", tr("add a step-by-step solution to the output and any report"), {}),
        (
            "--report",
            "PATH",
            tr(
                "also write a file: {items}; {placeholder} stands for the data file's name",
                items=", ".join(EXPORT_FORMATS),
                placeholder="{name}",
            ),
            _REPEATABLE,
        ),
        ("--results", "PATH", tr("write one row for each series, as .csv or .xlsx"), {}),
        ("--diagnostic-plots", "", tr("add the diagnostic plots to a report"), {}),
        ("--title", "TEXT", tr("the title of the report or figure"), {}),
        ("--author", "TEXT", tr("the report's author; none by default"), {"default": ""}),
        ("--notes", "TEXT", tr("a paragraph under the report's title"), {"default": ""}),
        (
            "--paper",
            "SIZE",
            tr("a4 (default) or letter"),
            {"choices": ["a4", "letter"], "default": "a4"},
        ),
    ],
    tr("figure"): [
        ("--style", "NAME", tr("screen (default), journal or slide"), {}),
        ("--x-limits", "LOW,HIGH", tr("the ends of the x axis; an empty one follows the data"), {}),
        ("--y-limits", "LOW,HIGH", tr("the ends of the y axis"), {}),
        ("--x-title", "TEXT", tr("the title of the x axis, such as 1/T (K^{-1})"), {}),
        ("--y-title", "TEXT", tr("the title of the y axis, such as k_{obs}"), {}),
        ("--figure-only", "", tr("write only the figure to a PDF"), {}),
        ("--figure-size", "W,H", tr("in millimetres; by default that of the style"), {}),
        ("--dpi", "N", tr("the resolution of a PNG or TIFF (300)"), _INT),
        ("--residuals", "", tr("draw the residuals below a standalone figure"), {}),
        ("--log-x", "", tr("draw x on a log axis"), {}),
        ("--log-y", "", tr("draw y on a log axis"), {}),
        ("--prediction-band", "", tr("draw the prediction band too"), {}),
    ],
}


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Refusal(tr("{message}. See regress-fit --help.", message=capitalize_text(message)))


def parse_arguments(argv: Sequence[str]) -> Namespace:
    parser = _Parser(
        "regress-fit",
        "%(prog)s FILE... [options]",
        str(_DESCRIPTION),
        _EXAMPLES,
        formatter_class=lambda prog: RawDescriptionHelpFormatter(prog, max_help_position=32),
        allow_abbrev=False,
    )
    parser.add_argument("files", nargs="+", metavar="FILE", help=tr("or - for standard input"))
    parser.add_argument("--version", action="version", version=f"%(prog)s {VERSION}")
    add_language_option(parser)
    for title, options in _OPTIONS.items():
        group = parser.add_argument_group(str(title))
        for name, metavar, help_text, extra_keywords in options:
            value_keywords: dict[str, Any] = (
                {"metavar": metavar} if metavar else {"action": "store_true"}
            )
            group.add_argument(name, help=str(help_text), **value_keywords | extra_keywords)
    arguments = parser.parse_intermixed_args(_attach_option_values(argv))
    arguments.agreement |= arguments.percent_differences
    return arguments


def _attach_option_values(argv: Sequence[str]) -> list[str]:
    """Join each option to its value with "=", or argparse reads -1e3 or -b/m as an option."""
    takes_value = {
        name: bool(metavar) for options in _OPTIONS.values() for name, metavar, _, _ in options
    }
    arguments: list[str] = []
    for argument in argv:
        if arguments and takes_value.get(arguments[-1]) and argument not in takes_value:
            arguments[-1] += f"={argument}"
        else:
            arguments.append(argument)
    return arguments
