"""Runs jobs on all cores. Each worker has one job at a time, so a death is traced to the job that caused it."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from multiprocessing.connection import Connection, wait
from typing import Any, Generic, TypeVar

from agentscope_site.archive.loading import crash_cause

Job = TypeVar("Job")
Result = TypeVar("Result")

MOST_WORKERS = 8


@dataclass(frozen=True)
class Crash:
    cause: str


def run_jobs(work: Callable[[Job], Result], jobs: Iterable[Job], *, here: bool) -> Iterator[tuple[Job, Result | Crash]]:
    """Yields each job with its result, as they finish. `here` spares small batches the start of a worker.

    An OSError, such as a full disk, is no fault of one job, and is raised.
    """
    if here:
        yield from ((job, _attempt(work, job)) for job in jobs)
        return
    workers = Workers(work)
    try:
        yield from workers.run(jobs)
    finally:
        workers.stop()


class Workers(Generic[Job, Result]):
    """They start when there is work, and wait for more until they are stopped."""

    def __init__(self, work: Callable[[Job], Result]) -> None:
        self._work = work
        self._idle: list[_Worker] = []

    def run(self, jobs: Iterable[Job]) -> Iterator[tuple[Job, Result | Crash]]:
        """Takes each job only when a worker is free for it."""
        waiting = iter(jobs)
        busy: dict[Any, tuple[_Worker, Job]] = {}
        try:
            while True:
                for job in islice(waiting, min(_cores(), MOST_WORKERS) - len(busy)):
                    worker = self._free_worker()
                    busy[worker.pipe] = worker, job
                    worker.pipe.send(job)
                if not busy:
                    return
                for pipe in wait(list(busy)):
                    worker, job = busy.pop(pipe)
                    self._idle.append(worker)
                    yield job, worker.result()
        finally:
            for worker, _ in busy.values():
                worker.stop()

    def stop(self) -> None:
        while self._idle:
            self._idle.pop().stop()

    def _free_worker(self) -> "_Worker":
        while self._idle:
            worker = self._idle.pop()
            if worker.process.is_alive():
                return worker
            worker.stop()
        return _Worker(self._work)


class _Worker:
    def __init__(self, work: Callable[[Any], object]) -> None:
        # A fork starts at once, but is safe only without threads, and `mkdocs serve` has some.
        can_fork = sys.platform == "linux" and threading.active_count() == 1
        context: Any = multiprocessing.get_context("fork" if can_fork else "spawn")
        self.pipe, far_end = context.Pipe()
        self.process = context.Process(target=_serve, args=(work, far_end), daemon=True)
        self.process.start()
        far_end.close()

    def result(self) -> Any:
        try:
            result = self.pipe.recv()
        except (EOFError, OSError):
            self.process.join()
            return Crash(f"its worker died with exit code {self.process.exitcode}, perhaps out of memory")
        if isinstance(result, OSError):
            raise result
        return result

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


def _serve(work: Callable[[Any], object], pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    # Parsing makes many objects and few cycles, so the default collections would mostly be wasted.
    gc.freeze()
    gc.set_threshold(100_000)
    parent = os.getppid()
    with suppress(EOFError, ConnectionError):  # a killed build leaves no worker behind, and no noise
        while os.getppid() == parent:
            if pipe.poll(1):
                pipe.send(_answer(work, pipe.recv()))


def _answer(work: Callable[[Any], object], job: object) -> object:
    try:
        return _attempt(work, job)
    except OSError as error:
        return error


def _attempt(work: Callable[[Job], Result], job: Job) -> Result | Crash:
    try:
        return work(job)
    except OSError:
        raise
    except Exception as error:  # one file must never stop the rest
        return Crash(crash_cause(error))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
