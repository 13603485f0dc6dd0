"""Run a pipeline over a document's texts, in order and in bounded memory, here or in a pool of processes."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from functools import partial
from typing import Any, Self, TypeVar

from tachy import Config, Pipeline, Stage, TachyError
from tachy_toolkit.files import Document, Record, use_formats_of

Answer = TypeVar("Answer")
Task = TypeVar("Task")
Work = Callable[[Pipeline, list[str]], list[Answer]]
CHUNK_RECORDS = 1024
CHUNK_CHARACTERS = 100_000
CHUNK_INPUT = 2_000_000  # characters of the file, since a record holds more than its texts
TASKS_AHEAD = 3  # for each process, so that none runs dry
LARGE = 2_000_000  # characters; below this, starting processes costs more than it saves


class Engine:
    """With `jobs` unset, it turns to every core once it expects, or has seen, a large input."""

    def __init__(self, config: Config, until: Stage, jobs: int | None = 1, expected_size: int = 0) -> None:
        self.jobs = jobs or _cores()
        self._config = config
        self._until = until
        self._wants_processes = jobs is not None or expected_size > LARGE
        self._characters_seen = 0
        self._pipeline: Pipeline | None = None
        self._pool: ProcessPoolExecutor | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
        if self._pipeline:
            self._pipeline.close()

    @property
    def pipeline(self) -> Pipeline:
        """Loaded when first needed, which is never if other processes do all the work."""
        if self._pipeline is None:
            self._pipeline = Pipeline(self._config, until=self._until)
        return self._pipeline

    @property
    def is_parallel(self) -> bool:
        return self.jobs > 1 and (self._wants_processes or self._characters_seen > LARGE)

    @property
    def most_pending(self) -> int:
        return TASKS_AHEAD * self.jobs

    def submit(self, work: Callable[["Engine", Task], Answer], task: Task) -> Future[Answer]:
        """Start a task in a worker. An engine for a cluster replaces this."""
        return self._started().submit(_in_worker, work, task)

    def run(self, document: Document, work: Work[Answer]) -> Iterator[tuple[Record, list[Answer]]]:
        """Each record, with what `work` made of each of its texts. `work` must be picklable."""
        waiting = deque[list[Record]]()

        def tasks() -> Iterator[tuple[list[str], bool]]:
            for chunk in self._chunks(document):
                waiting.append(chunk)
                yield [text for record in chunk for text in record.texts], document.source.is_drained

        for answers in self.map(partial(_with_pipeline, work), tasks()):
            start = 0
            for record in waiting.popleft():
                end = start + len(record.texts)
                yield record, answers[start:end]
                start = end

    def map(self, work: Callable[["Engine", Task], Answer], tasks: Iterable[tuple[Task, bool]]) -> Iterator[Answer]:
        """Answers in order. A task's flag says that the next may be long in coming, so nothing should wait for it."""
        pending = deque[Future[Answer]]()
        try:
            for task, is_urgent in tasks:
                if not self.is_parallel:
                    yield work(self, task)
                    continue
                pending.append(self.submit(work, task))
                most_pending = 0 if is_urgent else self.most_pending
                while len(pending) > most_pending:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        except BrokenExecutor as error:
            raise TachyError("a worker process died, perhaps for lack of memory; try fewer --jobs") from error

    def _chunks(self, document: Document) -> Iterator[list[Record]]:
        source = document.source
        chunk = []
        characters = 0
        read_before = 0
        for record in document.records():
            chunk.append(record)
            characters += sum(map(len, record.texts))
            is_full = len(chunk) >= CHUNK_RECORDS or characters >= CHUNK_CHARACTERS
            if is_full or source.is_drained or source.characters_read - read_before >= CHUNK_INPUT:
                self._characters_seen += characters
                yield chunk
                chunk = []
                characters = 0
                read_before = source.characters_read
        yield chunk

    def _started(self) -> ProcessPoolExecutor:
        if self._pool is None:
            context = multiprocessing.get_context("spawn")  # a fork would copy the libraries' threads and locks
            self._pool = ProcessPoolExecutor(self.jobs, context, _start_worker, (self._config, self._until))
        return self._pool


def _with_pipeline(work: Work[Any], engine: Engine, texts: list[str]) -> list[Any]:
    return work(engine.pipeline, texts)


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


_worker: list[Engine] = []  # in a worker process, its one engine


def _start_worker(config: Config, until: Stage) -> None:
    """The parent handles Ctrl-C, and a worker never outlives it."""

    def follow_parent() -> None:
        parent = multiprocessing.parent_process()
        if parent:
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow_parent, daemon=True).start()
    use_formats_of(config)
    _worker.append(Engine(config, until))


def _in_worker(work: Callable[[Engine, Task], Answer], task: Task) -> Answer:
    return work(_worker[0], task)
