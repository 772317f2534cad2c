"""`rulespec ui` in a process of its own, as a user starts it. The benchmark uses it too."""

import contextlib
import signal
import subprocess
import sys

COMMAND = (sys.executable, "-m", "rulespec")


@contextlib.contextmanager
def workbench(folder, *words, command=COMMAND, env=None):
    """The process, and the address that it prints."""
    asked = [*command, "ui", "--no-browser", "--port", "0", *words]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    # A test runner may ignore Ctrl-C, and its children would too.
    heed = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(asked, cwd=folder, env=env, text=True, preexec_fn=heed, **pipes) as process:
        try:
            line = process.stdout.readline()
            assert line, process.stderr.read()
            yield process, line.split()[-1]
        finally:
            process.send_signal(signal.SIGINT)
            process.wait(30)
