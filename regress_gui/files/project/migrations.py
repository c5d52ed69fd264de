"""Bring the outline of an earlier project format to the current one."""

from typing import Any


def migrate_outline(outline: Any, version: int) -> Any:
    """Return the decoded JSON `outline` of format `version` in the current format."""
    if version < 2 and isinstance(outline, dict):
        fit = {"model": outline.get("model"), "queries": outline.get("questions")}
        return outline | {"fits": [fit], "active_fit": 0}
    return outline
