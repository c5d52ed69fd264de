"""Bring the outline of an earlier project format to the current one."""

from typing import Any


def migrate_outline(outline: Any, version: int) -> Any:
    """Return the decoded JSON `outline` of format `version` in the current format."""
    if version < 2:
        outline = outline | {"fits": [{"model": outline["model"], "queries": outline["questions"]}]}
    if version < 3:
        outline = outline | {"sources": _link_source(outline)}
    return outline


def _link_source(outline: Any) -> list[dict[str, object]]:
    """Format 2 has at most one source. A picture fills the first two columns, and the labels of
    combined files are in a group column named File.
    """
    group_columns = [fit["model"].get("group") for fit in outline["fits"]]
    label_columns = (
        index
        for index, column in enumerate(outline["columns"])
        if index in group_columns
        and (column["name"].replace(" name", ""), column.get("kind")) == ("File", "text")
    )
    link = {"x_column": 0, "y_column": 1, "label_column": next(label_columns, None)}
    return [] if outline["source"] is None else [{"piece": outline["source"], **link}]
