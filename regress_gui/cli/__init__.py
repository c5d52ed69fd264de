"""`regress-fit`: the command-line interface."""

from regress_gui.cli.process import main

__all__ = ["main"]
