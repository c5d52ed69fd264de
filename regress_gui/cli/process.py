"""The entry point: standard streams, exit codes, and errors without tracebacks."""

import gc
import io
import os
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress

from regress_gui.core.data.refusal import Refusal
from regress_gui.i18n.conventions import use_conventions
from regress_gui.i18n.messages import tr
from regress_gui.i18n.selection import find_language_option, read_environment_conventions
from regress_gui.system import is_broken_pipe, set_switch_interval
lazy from regress_gui.cli.arguments import parse_arguments
lazy from regress_gui.cli.run import run_command
lazy from regress_gui.cli.terminal import write_error

EXIT_FAILED, EXIT_REFUSED, EXIT_INTERRUPTED, EXIT_PIPE_CLOSED = 1, 2, 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run `regress-fit`, and return the exit code."""
    if argv is None:
        _prepare_process()
    words = sys.argv[1:] if argv is None else argv
    try:
        with use_conventions(read_environment_conventions(find_language_option(words))):
            return _run_and_report_errors(words)
    finally:
        if argv is None:
            gc.freeze()  # skips the garbage collection at interpreter exit


def _run_and_report_errors(argv: Sequence[str]) -> int:
    try:
        arguments = parse_arguments(argv)
        all_fitted = run_command(arguments)
        sys.stdout.flush()
    except Refusal as refusal:
        write_error(str(refusal))
        return EXIT_REFUSED
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    except MemoryError:
        write_error(tr("There is not enough memory for this."))
        return EXIT_REFUSED
    except OSError as error:
        _discard_output()
        if is_broken_pipe(error):
            return EXIT_PIPE_CLOSED
        write_error(tr("I/O error: {strerror}.", strerror=error.strerror or error))
        return EXIT_REFUSED
    except Exception as error:
        write_error(tr("Unexpected error: {name}: {error}", name=type(error).__name__, error=error))
        return EXIT_FAILED
    return 0 if all_fitted else EXIT_REFUSED


def _prepare_process() -> None:
    # The matrices are tiny, so starting a BLAS thread pool would cost more than it saves.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    set_switch_interval(0.0005)  # so that the parser threads need not wait for the GIL
    # An overflow is reported as "undefined" in the result, so numpy's warning is redundant.
    warnings.simplefilter("ignore", RuntimeWarning)
    gc.set_threshold(200_000)  # imports make many objects and no garbage
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, io.StringIO())


def _discard_output() -> None:
    """Redirect stdout to the null device, so that the flush at exit cannot fail again."""
    with suppress(OSError, ValueError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
