"""Prometheus metrics. No label holds a sender or a message."""

import os

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector, generate_latest, multiprocess

from tachy import Result

_SECONDS = (0.0005, 0.001, 0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30)


class Metrics:
    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(f"tachy_{name}", meaning, labels, registry=registry)

        self.requests = counter("requests", "Requests answered.", "route", "status")
        self.messages = counter("messages", "Messages preprocessed.")
        self.corrected = counter("corrected_messages", "Messages that were corrected, or in shadow mode would be.")
        self.split = counter("split_messages", "Messages that were split, or in shadow mode would be.")
        self.held = counter("held_queries", "Queries not sent because a turn opened a form or offered buttons.")
        self.untouched = counter("untouched_messages", "Messages forwarded as they came.", "reason")
        self.plugin_failures = counter("plugin_failures", "Messages on which a plugin failed.", "plugin")
        self.seconds = Histogram(
            "tachy_request_seconds", "Time to answer.", ["route"], buckets=_SECONDS, registry=registry
        )

    def count(self, result: Result) -> None:
        self.messages.inc()
        if result.corrections:
            self.corrected.inc()
        if len(result.queries) > 1:
            self.split.inc()
        for plugin in {failure.plugin for failure in result.errors}:
            self.plugin_failures.labels(plugin).inc()

    def page(self) -> bytes:
        if "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
            return generate_latest(self._registry)
        multiprocess.MultiProcessCollector(every_worker := CollectorRegistry())  # type: ignore[no-untyped-call]
        return generate_latest(every_worker)
