import os
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

pytest.importorskip("ray", reason="needs Ray; run `make test-full`")
# It notes each start and what listens on the machine, and kills its worker the first time that it meets a marked line.
SPY = """
import os, pathlib, signal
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
    return message.replace("zzz", "spy")
"""


def listening(table):
    return {fields[1] for fields in map(str.split, table.splitlines()) if fields[3] == "0A"}


def test_ray_gives_the_local_records_even_when_a_worker_is_killed(write, tmp_path):
    for n in range(6):
        write(f"in/{n}.txt", f"ao thun cotom {n} zzz\n" * 1500 + "ko co KILL\n" * (n == 3))
    write("in/deep/a.jsonl", '{"text": "toi muon dat ve", "n": 1.0}\nbroken\n')
    pq.write_table(pa.table({"text": ["ko co", None]}), tmp_path / "in/a.parquet")
    write("spy/spy.py", SPY)
    write("vocabulary.txt", "áo thun cotton")
    before = listening("".join(path.read_text() for path in type(tmp_path)("/proc/net").glob("tcp*")))

    def clean(engine):
        options = (
            f"in -o {engine} --engine {engine} -j 2 --plugins-dir spy --vocabulary vocabulary.txt --report {engine}.csv"
        )
        environment = {key: value for key, value in os.environ.items() if key != "RAY_ADDRESS"}
        command = [sys.executable, "-m", "tachy", "clean", *options.split()]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=280)
        assert (done.returncode, "a.jsonl:2: left unchanged" in done.stderr) == (3, True), done.stderr
        files = {
            path.relative_to(tmp_path / engine): path.is_file() and path.read_bytes()
            for path in (tmp_path / engine).rglob("*")
        }
        return files, (tmp_path / f"{engine}.csv").read_bytes()

    on_ray, starts = clean("ray"), (tmp_path / "spy/starts").read_text().split()
    assert on_ray == clean("local")
    assert (tmp_path / "ray/0.txt").read_text("utf-8").startswith("áo thun cotton 0 spy\n")
    assert len(starts) == len(set(starts)) <= 4
    opened = listening((tmp_path / "spy/killed").read_text()) - before
    assert opened
    assert [address for address in opened if "0100007F:" not in address] == []
