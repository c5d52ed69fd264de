"""Python imports this at the start of the launched program, as its directory is on PYTHONPATH.

It imports nothing until the program enters Qt's event loop, so the process starts as a user's does.
"""

import builtins
import sys
from types import BuiltinFunctionType

lazy from job_runner import schedule_job

_TOOL_ID = 4
_CALL = sys.monitoring.events.CALL


def detect_event_loop(_code, _offset, function, _first_argument):
    is_builtin = type(function) is BuiltinFunctionType
    if is_builtin and function.__name__ == "exec" and function is not builtins.exec:
        sys.monitoring.set_events(_TOOL_ID, 0)
        schedule_job()
    return sys.monitoring.DISABLE


sys.monitoring.use_tool_id(_TOOL_ID, "launched tests")
sys.monitoring.register_callback(_TOOL_ID, _CALL, detect_event_loop)
sys.monitoring.set_events(_TOOL_ID, _CALL)
