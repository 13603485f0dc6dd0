import os
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

pytest.importorskip("ray", reason="needs Ray; run `make test-full`")
# It notes each start, and what listens on the machine. It kills its worker the first time that it meets a marked line,
# and at a line marked MEET it waits until a second worker has met one too.
SPY = """
import os, pathlib, signal, time
from tachy import hookimpl

NOTES = pathlib.Path(__file__).parent

@hookimpl
def setup():
    with (NOTES / "starts").open("a") as log:
        print(os.getpid(), file=log)

@hookimpl
def correct(message):
    if "KILL" in message.text and not (NOTES / "killed").exists():
        (NOTES / "killed").write_text("".join(path.read_text() for path in pathlib.Path("/proc/net").glob("tcp*")))
        os.kill(os.getpid(), signal.SIGKILL)
    if "MEET" in message.text:
        (NOTES / f"met-{os.getpid()}").touch()
        while len(list(NOTES.glob("met-*"))) < 2:
            time.sleep(0.1)
    return message.replace("zzz", "spy")
"""


def listening(table):
    """The local addresses that listen, in the text of /proc/net/tcp."""
    return {fields[1] for fields in map(str.split, table.splitlines()) if fields[3] == "0A"}


@pytest.fixture
def clean(write, tmp_path):
    write("spy/spy.py", SPY)
    write("vocabulary.txt", "áo thun cotton")
    environment = {key: value for key, value in os.environ.items() if key != "RAY_ADDRESS"}

    def run(source, engine, jobs=2):
        """The exit status and messages, the files that were written, and the report."""
        options = f"{source} -o {engine}/ --engine {engine} -j {jobs} --report {engine}.csv -q"
        options += " --plugins-dir spy --vocabulary vocabulary.txt"
        command = [sys.executable, "-m", "tachy", "clean", *options.split()]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=280)
        assert done.returncode in (0, 3), done.stderr
        folder = tmp_path / engine
        files = {path.relative_to(folder): path.is_file() and path.read_bytes() for path in folder.rglob("*")}
        messages = [line for line in done.stderr.splitlines() if "left unchanged" in line]
        return done.returncode, messages, files, (tmp_path / f"{engine}.csv").read_bytes()

    return run


def test_ray_gives_the_local_records_even_when_a_worker_is_killed(clean, write, tmp_path):
    for number in range(6):
        write(f"in/{number}.txt", f"ao thun cotom {number} zzz\n" * 1500)
    write("in/3b.txt", "ko co KILL\n")
    write("in/deep/a.jsonl", '{"text": "toi muon dat ve", "n": 1.0}\nbroken\n')
    pq.write_table(pa.table({"text": ["ko co", None]}), tmp_path / "in/a.parquet")
    before = listening("".join(path.read_text() for path in Path("/proc/net").glob("tcp*")))

    on_ray = clean("in", "ray")
    starts = (tmp_path / "spy/starts").read_text().split()
    assert on_ray == clean("in", "local")
    assert on_ray[:2] == (3, ["in/deep/a.jsonl:2: left unchanged: it is not a JSON object"])
    assert (tmp_path / "ray/0.txt").read_text("utf-8").startswith("áo thun cotton 0 spy\n")
    assert len(starts) == len(set(starts)) <= 4
    opened = listening((tmp_path / "spy/killed").read_text()) - before
    assert opened
    assert [address for address in opened if "0100007F:" not in address] == []


@pytest.mark.parametrize("name", ["a.csv", "a.parquet"])
def test_one_large_file_is_shared_between_workers(clean, write, tmp_path, name):
    texts = [f"ko co {number}\nzzz MEET" for number in range(5000)]
    if name == "a.csv":
        write(name, "text\n" + "".join(f'"{text}"\n' for text in texts))
    else:
        pq.write_table(pa.table({"text": texts}), tmp_path / name, row_group_size=3000)
    on_ray = clean(name, "ray")
    assert len(list(tmp_path.glob("spy/met-*"))) == 2
    assert on_ray == clean(name, "local", jobs=1)
