"""Prometheus metrics. No label holds a sender or a message."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from prometheus_client import (
    REGISTRY,
    CollectorRegistry,
    Counter,
    Histogram,
    ProcessCollector,
    generate_latest,
    multiprocess,
)
from prometheus_client.metrics_core import Metric
from prometheus_client.registry import Collector

from tachy import Failure, Result

SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"  # the variable that is set when there are several workers
_WORKER_SUFFIX = ".worker"  # each worker leaves an empty file there, named after its process id
_SECONDS = (0.0005, 0.001, 0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30)


class Metrics:
    def __init__(self) -> None:
        registry = CollectorRegistry()

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(f"tachy_{name}", meaning, labels, registry=registry)

        self.requests = counter("requests", "Requests answered.", "route", "status")
        self.messages = counter("messages", "Messages preprocessed.")
        self.corrected = counter("corrected_messages", "Messages that were corrected, or in shadow mode would be.")
        self.split = counter("split_messages", "Messages that were split, or in shadow mode would be.")
        self.held = counter("held_queries", "Queries not sent because a turn opened a form or offered buttons.")
        self.untouched = counter("untouched_messages", "Messages forwarded as they came.", "reason")
        self.repeats = counter("repeated_messages", "Deliveries of a message id that had run already.")
        self.plugin_failures = counter("plugin_failures", "Messages on which a plugin failed.", "plugin")
        self.seconds = Histogram(
            "tachy_request_seconds", "Time to answer.", ["route"], buckets=_SECONDS, registry=registry
        )
        self._own_file: Path | None = None
        if SHARED_FOLDER in os.environ:
            folder = Path(os.environ[SHARED_FOLDER])
            self._own_file = folder / f"{os.getpid()}{_WORKER_SUFFIX}"
            self._own_file.touch()
            self._shown = CollectorRegistry()
            self._shown.register(_EveryWorker(folder))
            multiprocess.MultiProcessCollector(self._shown)  # type: ignore[no-untyped-call]
        else:
            self._shown = registry
            registry.register(REGISTRY)  # the process's own figures, and those that plugins count

    def count(self, result: Result) -> None:
        self.messages.inc()
        if result.corrections:
            self.corrected.inc()
        if len(result.queries) > 1:
            self.split.inc()

    def count_failures(self, failures: Iterable[Failure]) -> None:
        for plugin in {failure.plugin for failure in failures}:
            self.plugin_failures.labels(plugin).inc()

    def page(self) -> bytes:
        return generate_latest(self._shown)

    def close(self) -> None:
        if self._own_file:
            self._own_file.unlink(missing_ok=True)


class _EveryWorker(Collector):
    """The CPU, memory and files of each worker, labelled `pid`. One that has died gives nothing."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def collect(self) -> Iterator[Metric]:
        merged: dict[str, Metric] = {}
        for path in sorted(self._folder.glob(f"*{_WORKER_SUFFIX}")):
            for metric in _process_metrics(path.stem):
                samples = [sample._replace(labels={"pid": path.stem}) for sample in metric.samples]
                metric.samples = []
                merged.setdefault(metric.name, metric).samples += samples
        yield from merged.values()


def _process_metrics(pid: str) -> Iterable[Metric]:
    return ProcessCollector(pid=lambda: pid, registry=None).collect()
