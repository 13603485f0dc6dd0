"""Each shape ends with a result under a memory cap. A quadratic step would run into the time-out."""

import random
import string
import subprocess
import sys

import pytest

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (1 << 30,) * 2)
from tachy.cli import main
main()
"""
SHAPES = ["a", "ư", "a\u0301", "\u0301", "a.", "1 ", "a@", "<", "rồi ", "và ", "A ", "😀", "www.", "kh ông "]


def capped(*arguments, stdin):
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, *arguments],
        input=stdin.encode(),
        capture_output=True,
        timeout=120,
        env={"OPENBLAS_NUM_THREADS": "1"},
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.decode().splitlines()


@pytest.mark.parametrize(("command", "length"), [(["clean"], 100_000), (["parse", "--json"], 2000)])
def test_hostile_shapes(command, length):
    lines = [unit * (length // len(unit)) for unit in SHAPES] + ["a" + "\u0301\u0323" * (length // 3)]
    assert len(capped(*command, "-j", "1", stdin="\n".join(lines))) == len(lines)


def test_a_vocabulary_of_100000_words(write):
    rng = random.Random(0)
    words = ["".join(rng.choices(string.ascii_lowercase, k=9)) for _ in range(100_000)]
    path = write("words.txt", "\n".join(words))
    assert capped("clean", "--vocabulary", path, stdin=f"toi muon mua {words[0][:-1]}") == [f"tôi muốn mua {words[0]}"]
