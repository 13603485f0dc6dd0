"""Clean files on Ray Data. Each worker loads the models once, and cleans whole files with the local code."""

import dataclasses
import logging
import os
import pickle
import secrets
import shutil
from collections.abc import Iterator
from typing import Any

from tachy import Config, Pipeline, TachyError
from tachy_batch.cleaning import Cleaner, Job, Tally
from tachy_toolkit.engine import Engine

# Ray reads these as it is imported. Without a cluster's address, it stays on loopback.
os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
if "RAY_ADDRESS" not in os.environ:
    os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")

import ray
import ray.data


class _Worker:
    def __init__(self, cleaner: Cleaner, jobs: list[Job], config: Config) -> None:
        self._cleaner, self._jobs, self._engine = cleaner, jobs, Engine(config, "correct")

    def __call__(self, row: dict[str, Any]) -> dict[str, Any]:
        try:
            outcome: Tally | TachyError = self._cleaner(self._engine, self._jobs[row["id"]])
        except TachyError as error:
            outcome = error
        return {"id": row["id"], "outcome": pickle.dumps(outcome)}


def clean_on_ray(cleaner: Cleaner, jobs: list[Job], config: Config, workers: int | None) -> Iterator[Tally]:
    """A tally for each job, in order. Output files appear atomically, so Ray may safely run a job twice."""
    Pipeline(config, until="protect")  # a bad configuration stops here, before any worker starts
    cleaner = dataclasses.replace(cleaner, draft_prefix=f".tachy-{secrets.token_hex(4)}-")
    jobs = [job._replace(source=job.source.absolute(), target=job.target and job.target.absolute()) for job in jobs]
    local: dict[str, Any] = {"address": "local", "include_dashboard": False, "_node_ip_address": "127.0.0.1"}
    ray.init(logging_level=logging.ERROR, **({} if "RAY_ADDRESS" in os.environ else local))
    try:
        logging.getLogger("ray.data").setLevel(logging.ERROR)
        context = ray.data.DataContext.get_current()
        context.enable_progress_bars, context.execution_options.preserve_order = False, True
        most = min(workers or int(ray.cluster_resources().get("CPU", 1)), len(jobs))
        rows = ray.data.from_items([{"id": number} for number in range(len(jobs))], override_num_blocks=len(jobs)).map(
            _Worker,
            fn_constructor_args=(cleaner, jobs, config),
            compute=ray.data.ActorPoolStrategy(min_size=1, max_size=most, initial_size=most),
            num_cpus=1,
            max_restarts=3,
            max_task_retries=3,
        )
        for row in rows.iter_rows():
            outcome = pickle.loads(row["outcome"])
            if isinstance(outcome, TachyError):
                raise outcome
            yield outcome
    except ray.exceptions.RayError as error:
        raise TachyError(f"Ray failed: {error}") from error
    finally:
        ray.shutdown()
        for folder in {job.target.resolve().parent for job in jobs if job.target}:
            for draft in folder.glob(f"{cleaner.draft_prefix}*"):  # of a worker that was killed
                shutil.rmtree(draft, ignore_errors=True)
