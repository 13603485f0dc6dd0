"""An engine whose workers are Ray's. Each loads the models once, and runs the same code as a local one."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any

from tachy import Config, Pipeline, TachyError
from tachy_toolkit.engine import Answer, Engine, Task
from tachy_toolkit.files import use_formats_of

# Ray reads these as it is imported. Without a cluster's address, it stays on loopback.
os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
if "RAY_ADDRESS" not in os.environ:
    os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")

import ray

_RETRIES = 3  # of a task whose worker died
_worker: list[Engine] = []  # in a worker process, its one engine


class RayEngine(Engine):
    """`workers` bounds how many tasks run at once. By default every processor of the cluster has one."""

    def __init__(self, config: Config, workers: int | None) -> None:
        Pipeline(config, until="protect").close()  # a bad configuration stops here, before any worker starts
        self._is_bounded_here = workers is not None and "RAY_ADDRESS" in os.environ
        _connect(workers)
        if not workers:
            processors = ray.cluster_resources().get("CPU", 1)
            workers = max(int(processors), 1)
        super().__init__(config, "correct", workers)
        self._shared = ray.put((config, Path.cwd()))
        self._remote = ray.remote(num_cpus=1, max_retries=_RETRIES)(_in_worker)

    def __exit__(self, *_: object) -> None:
        ray.shutdown()

    @property
    def is_parallel(self) -> bool:
        return True

    @property
    def most_pending(self) -> int:
        """A cluster starts whatever it is given, so only holding tasks back keeps to a number of workers."""
        return self.jobs - 1 if self._is_bounded_here else super().most_pending

    def submit(self, work: Callable[[Engine, Task], Answer], task: Task) -> Future[Answer]:
        future: Future[Answer] = self._remote.remote(self._shared, work, task).future()
        return future

    def map(self, work: Callable[[Engine, Task], Answer], tasks: Iterable[tuple[Task, bool]]) -> Iterator[Answer]:
        try:
            yield from super().map(work, tasks)
        except ray.exceptions.RayError as error:
            cause = getattr(error, "cause", None)
            raise TachyError(str(cause) if isinstance(cause, TachyError) else f"Ray failed: {error}") from error


def _connect(workers: int | None) -> None:
    local: dict[str, Any] = {}
    if "RAY_ADDRESS" not in os.environ:
        local = {"address": "local", "num_cpus": workers, "include_dashboard": False, "_node_ip_address": "127.0.0.1"}
    try:
        ray.init(logging_level=logging.ERROR, **local)
    except (ConnectionError, ValueError) as error:
        raise TachyError(f"cannot start or reach Ray: {error}") from error


def _in_worker(shared: tuple[Config, Path], work: Callable[[Engine, Task], Answer], task: Task) -> Answer:
    if not _worker:
        config, folder = shared
        with suppress(OSError):  # a node needs that folder only if a path is relative
            os.chdir(folder)
        use_formats_of(config)
        _worker.append(Engine(config, "correct"))
    return work(_worker[0], task)
