"""`tachy clean` on large files, beside `Pipeline.pipe`, and on small ones that are built to be costly."""

import csv
import filecmp
import gzip
import io
import json
import random
import re
import resource
import subprocess
import tempfile
import time
import zipfile
from collections import deque
from pathlib import Path
from typing import NamedTuple

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
from common import TACHY, messages, table

from tachy import Pipeline
from tachy_models.words import unaccent

SMALL = 50_000  # a page of many more lines would be past its limit
LARGE = 1_000_000
# How each of these formats opens, and how it holds one text.
PAGES = {
    ".txt": ("", "{}\n"),
    ".md": ("", "{}\n\n"),
    ".html": ("", "<p>{}</p>\n"),
    ".yml": ("nlu:\n- intent: a\n  examples: |\n", "    - {}\n"),
}
SUFFIXES = [".csv", ".tsv", ".jsonl", ".json", ".xlsx", ".parquet", *PAGES]
MEGABYTE = 1_000_000
MEMORY_CAP = 2000 * MEGABYTE
QUERIES = [query for row in messages() for query in row["queries"]]


class Run(NamedTuple):
    status: int
    seconds: float  # start-up included
    processor_seconds: float
    megabytes: int  # the main process's peak


def cap_memory():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))


def processor_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def clean(source, jobs):
    command = [*TACHY, "clean", source, "-j", str(jobs), "-o", source.with_name(f"out{jobs}-{source.name}")]
    started = time.perf_counter()
    used_before = processor_seconds()
    process = subprocess.Popen(command, stderr=subprocess.DEVNULL, preexec_fn=cap_memory)
    kilobytes = 0
    while process.poll() is None:
        peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
        kilobytes = int(peak[1]) if peak else kilobytes
        time.sleep(0.02)
    return Run(process.returncode, time.perf_counter() - started, processor_seconds() - used_before, kilobytes // 1000)


def texts(count):
    rng = random.Random(0)
    for number in range(count):
        text = f"{rng.choice(QUERIES)} {number}"
        yield text if number % 3 else unaccent(text)


def make(path, count):
    rows = [("id", "text"), *enumerate(texts(count))]
    objects = ({"id": number, "text": text} for number, text in rows[1:])
    if path.suffix == ".parquet":
        pq.write_table(pa.Table.from_pylist(list(objects)), path)
    elif path.suffix == ".xlsx":
        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        book.save(path)
    elif path.suffix in (".csv", ".tsv"):
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, "excel" if path.suffix == ".csv" else "excel-tab").writerows(rows)
    elif path.suffix == ".json":
        path.write_text(json.dumps(list(objects), ensure_ascii=False), "utf-8")
    elif path.suffix == ".jsonl":
        path.write_text("\n".join(json.dumps(row, ensure_ascii=False) for row in objects), "utf-8")
    else:
        opening, line = PAGES[path.suffix]
        path.write_text(opening + "".join(map(line.format, texts(count))), "utf-8")
    return path


def format_rows(folder):
    """In processor time, so that other work on the machine does not count."""
    pipeline = Pipeline(until="correct")
    sample = list(texts(SMALL))
    started = time.process_time()
    deque(pipeline.pipe(sample), 0)
    base = SMALL / (time.process_time() - started)
    yield "`Pipeline.pipe`", "-", base, 100, "-"
    for suffix in SUFFIXES:
        tiny = clean(make(folder / f"in{suffix}", 3), jobs=1)
        run = clean(make(folder / f"in{suffix}", SMALL), jobs=1)
        assert tiny.status == run.status == 0
        speed = SMALL / run.processor_seconds
        yield suffix, tiny.processor_seconds, speed, round(100 * speed / base), run.megabytes


def large_rows(folder):
    for suffix, jobs in [(".jsonl", 1), (".txt", 1), (".txt", 2)]:
        run = clean(make(folder / f"in{suffix}", LARGE), jobs)
        assert run.status == 0
        yield suffix, f"{LARGE:,}", jobs, LARGE / run.seconds, run.megabytes
    assert filecmp.cmp(folder / "out1-in.txt", folder / "out2-in.txt", shallow=False)


def workbook(*rows):
    """A workbook with a header, and then these pieces of XML."""
    book = openpyxl.Workbook()
    book.active.append(["text"])
    template = io.BytesIO()
    book.save(template)
    file = io.BytesIO()
    with zipfile.ZipFile(template) as old, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            start, closer, end = old.read(name).partition(b"</sheetData>")
            with new.open(name, "w") as part:
                part.writelines([start, *rows, closer, end] if closer else [start])
    return file.getvalue()


def parquet(texts):
    file = io.BytesIO()
    pq.write_table(pa.table({"text": texts}), file, compression="zstd")
    return file.getvalue()


def messages_on_one_line(count):
    return json.dumps({"text": ["xin chao"] * count}).encode()


def unmatched_quotes(count):
    return b"n,text\n" + b'x","y\n' * count


def spaces_in_yaml(count):
    return b"nlu:\n- intent: a\n  examples: |\n    - xin" + b" " * count + b"chao\n"


def costly_files():
    yield "row 2,000,000,000", "a.xlsx", workbook(b'<row r="2000000000"><c><v>1</v></c></row>')
    yield "300 MB of rows", "a.xlsx", workbook(*[b"<row><c><v>1</v></c></row>" * 40_000] * 300)
    yield "one 300 MB line", "a.txt.gz", gzip.compress(b"a" * MEGABYTE) * 300
    yield "one 100 MB cell", "a.parquet", parquet(["a" * 100 * MEGABYTE])
    for count in (50_000, 200_000):
        yield f"{count:,} messages on a line", "a.jsonl", messages_on_one_line(count)
        yield f"{count:,} unmatched quotes", "a.csv", unmatched_quotes(count)
        yield f"{count:,} spaces in an example", "a.yml", spaces_in_yaml(count)


def costly_rows(folder):
    for description, name, content in costly_files():
        (folder / name).write_bytes(content)
        run = clean(folder / name, jobs=1)
        yield f"{name}: {description}", len(content) // 1000, run.status, run.processor_seconds, run.megabytes


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        table(["input", "KB", "exit status", "processor seconds", "MB"], costly_rows(scratch))
        table(["input", "seconds for 3 lines", "lines a second", "% of `pipe`", "MB"], format_rows(scratch))
        table(["input", "lines", "jobs", "lines a second", "main process, MB"], large_rows(scratch))
