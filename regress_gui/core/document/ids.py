"""The identities of fits and series. They last for one session; a project stores indices."""

from typing import NamedTuple


class FitId:
    """Identifies a fit through edits and undo. No two fits ever get the same one."""

    __slots__ = ()


class SeriesId(NamedTuple):
    """One group of a fit; `group` is "" for a fit without groups."""

    fit_id: FitId
    group: str = ""
