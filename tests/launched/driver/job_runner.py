"""Run the coroutine that WINDOW_JOB names, as `module:function`, in the program's event loop.

A timer resumes it, so it continues while a modal dialog blocks the handler that opened it.
"""

import json
import os
import sys
import traceback
from pathlib import Path
from pkgutil import resolve_name

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QMainWindow
from window_user import WindowUser


def schedule_job():
    app = QApplication.instance()
    (window,) = (w for w in app.topLevelWidgets() if isinstance(w, QMainWindow))
    window.resize(1280, 720)
    coroutine = run_job(WindowUser(window))
    timer = QTimer(app, interval=2, timerType=Qt.TimerType.PreciseTimer)

    def resume_job():
        try:
            coroutine.send(None)
        except StopIteration:
            timer.stop()
        except Exception as error:
            report = traceback.TracebackException.from_exception(error, capture_locals=True)
            print(*report.format(), sep="", file=sys.stderr, flush=True)
            window.grab().save("failure.png")
            os._exit(1)

    timer.timeout.connect(resume_job)
    timer.start()


async def run_job(user):
    """Run the job, write what it returns to result.json, and quit by the menu."""
    await user.wait_until_idle()
    result = await resolve_name(os.environ["WINDOW_JOB"])(user)
    Path("result.json").write_text(json.dumps(result))
    await user.quit_program()
