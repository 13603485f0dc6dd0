"""`tachy clean` on large files: its speed beside `Pipeline.pipe`, its memory, and what a second job gains."""

import csv
import filecmp
import json
import os
import random
import subprocess
import tempfile
import time
from collections import deque
from pathlib import Path

from common import TACHY, messages, table

from tachy import Pipeline
from tachy_models.words import unaccent

SMALL, LARGE = 100_000, 1_000_000
QUERIES = [query for row in messages() for query in row["queries"]]


def texts(count):
    rng = random.Random(0)
    for number in range(count):
        text = f"{rng.choice(QUERIES)} {number}"
        yield text if number % 3 else unaccent(text)


def make(path, count):
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            csv.writer(file).writerows([("id", "text"), *enumerate(texts(count))])
        else:
            as_line = (
                str if path.suffix == ".txt" else lambda text: json.dumps({"id": 1, "text": text}, ensure_ascii=False)
            )
            file.writelines(f"{as_line(text)}\n" for text in texts(count))
    return path


def clean(source, count, jobs):
    """Lines a second, start-up included, and the peak memory of the main process."""
    started, peak = time.perf_counter(), 0
    process = subprocess.Popen([*TACHY, "clean", source, "-q", "-j", str(jobs), "-o", source.with_stem(f"out{jobs}")])
    while process.poll() is None:
        fields = Path(f"/proc/{process.pid}/statm").read_text().split()
        peak = max(peak, int(fields[1]) * os.sysconf("SC_PAGESIZE") >> 20)
        time.sleep(0.05)
    assert process.returncode == 0
    return count / (time.perf_counter() - started), peak


def rows(folder):
    pipeline, sample = Pipeline(until="correct"), list(texts(SMALL))
    started = time.perf_counter()
    deque(pipeline.pipe(sample), 0)
    base = SMALL / (time.perf_counter() - started)
    yield "`Pipeline.pipe`", f"{SMALL:,}", 1, base, 100, "-"
    alone = [(suffix, count, 1) for suffix in (".txt", ".csv", ".jsonl") for count in (SMALL, LARGE)]
    for suffix, count, jobs in [*alone, (".txt", LARGE, 2)]:
        speed, memory = clean(make(folder / f"in{suffix}", count), count, jobs)
        yield suffix, f"{count:,}", jobs, speed, round(100 * speed / base), memory
    assert filecmp.cmp(folder / "out1.txt", folder / "out2.txt", shallow=False)


with tempfile.TemporaryDirectory() as scratch:
    table(["input", "lines", "jobs", "lines a second", "% of `pipe`", "main process, MB"], rows(Path(scratch)))
