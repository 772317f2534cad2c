"""Long work, each piece in a worker process that is killed as soon as its text is out of date.

A worker answers each question once. So the work runs on a thread there, and each question collects its news.
"""

from __future__ import annotations

import contextlib
import functools
import os
import queue
import secrets
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rulespec.editor.on_save import STACK_BYTES
from rulespec.errors import Problem, RulesError, unexpected
from rulespec.workers import Pool, WorkerDied

Data = dict[str, Any]
# News may have `files`, which are bytes by name. Those are served, and the rest goes to the page.
Tell = Callable[[Data], None]

_MOST_KEPT = 16
# In seconds: how long a question waits for news, and how long work goes on that nobody asks about.
_WAIT, _ABANDONED = 1.0, 90.0
_NICENESS = 10


@dataclass(frozen=True)
class _Task:
    work: Callable[..., None]
    args: tuple[object, ...]
    scratch: str

    @functools.cached_property
    def news(self) -> queue.SimpleQueue[Data]:
        """Asking for this starts the work."""
        news: queue.SimpleQueue[Data] = queue.SimpleQueue()
        # A worker that is killed cannot clear up, so its temporary files go where the server will.
        tempfile.tempdir = self.scratch
        # The editor's errors come first.
        with contextlib.suppress(AttributeError, OSError):
            os.nice(_NICENESS)
        threading.stack_size(STACK_BYTES)
        threading.Thread(target=self._run, args=(news.put,), daemon=True).start()
        return news

    def _run(self, tell: Tell) -> None:
        try:
            self.work(tell, *self.args)
            tell({"done": True})
        except Exception as failure:
            tell(_failed(*(failure.problems if isinstance(failure, RulesError) else unexpected(failure))))


def _next_news(task: _Task, _: None) -> list[Data]:
    found = []
    with contextlib.suppress(queue.Empty):
        found.append(task.news.get(timeout=_WAIT))
        while True:
            found.append(task.news.get_nowait())
    return found


def _failed(*problems: Problem) -> Data:
    return {"done": True, "errors": [problem.to_json() for problem in problems]}


class Job:
    """`files` and `news` only grow. Its `name` cannot be guessed, and is in the address of its files."""

    def __init__(self, work: Callable[..., None], args: tuple[object, ...]) -> None:
        self.name = secrets.token_hex(8)
        self.args = args
        self.files: dict[str, bytes] = {}
        self._news: list[Data] = []
        self._grown = threading.Condition()
        self._asked_at = time.monotonic()
        self._is_over = False
        self._pool = Pool(1)
        self._thread = threading.Thread(target=self._follow, args=(work,), daemon=True)
        self._thread.start()

    def _follow(self, work: Callable[..., None]) -> None:
        try:
            with (
                tempfile.TemporaryDirectory(prefix="rulespec-", ignore_cleanup_errors=True) as scratch,
                self._pool,
            ):
                task = _Task(work, self.args, scratch)
                while not self._is_over and time.monotonic() < self._asked_at + _ABANDONED:
                    for news in [
                        each for batch in self._pool.map(_next_news, task, [None]) for each in batch
                    ]:
                        self._take(news)
        except WorkerDied as death:
            self._take(_failed(death.problem))
        except Exception as failure:
            self._take(_failed(*unexpected(failure)))
        self._take({"done": True, "stopped": True})

    def _take(self, news: Data) -> None:
        with self._grown:
            if not self._is_over:
                self.files |= news.pop("files", {})
                self._news.append(news)
                self._is_over = "done" in news
                self._grown.notify_all()

    def news(self, known: int) -> list[Data]:
        """What has come after the first so many, waiting a moment for it."""
        self._asked_at = time.monotonic()
        with self._grown:
            self._grown.wait_for(lambda: len(self._news) > known, _WAIT)
            return self._news[known:]

    def stop(self) -> None:
        self._take({"done": True, "stopped": True})
        self._pool.close()

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    def wait(self) -> None:
        self._thread.join()


class Jobs:
    """A page has one slot for each kind of work. Its requests may overtake each other, so it numbers them."""

    def __init__(self) -> None:
        self._slots: dict[str, tuple[int, Job | None]] = {}
        self._started: list[Job] = []
        self._lock = threading.Lock()
        self._is_closed = False

    def put(self, slot: str, turn: int, work: Callable[..., None] | None, *args: object) -> Job | None:
        """Stops what the slot had, and starts any `work`; unless a later turn has come already."""
        with self._lock:
            if self._is_closed or turn < self._slots.get(slot, (0, None))[0]:
                return None
            leaving = [self._slots.pop(slot)] if slot in self._slots else []
            if len(self._slots) == _MOST_KEPT:
                leaving.append(self._slots.pop(next(iter(self._slots))))
            for _, old in leaving:
                if old:
                    old.stop()
            job = Job(work, args) if work else None
            self._slots[slot] = turn, job
            self._started = [each for each in (*self._started, job) if each and each.is_running]
            return job

    def named(self, name: str) -> Job | None:
        with self._lock:
            return next((job for _, job in self._slots.values() if job and job.name == name), None)

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
        for job in self._started:
            job.stop()
        for job in self._started:
            job.wait()
