"""speed.py DATA: time each feature through Python, HTTP and the command line, beside the peers.

The messages are evaluation rows, which no model was trained on. Each way of calling gets a new pipeline or server,
and sees each message once.
"""

import http.client
import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path

from common import TACHY, messages, scorer, symspell, table
from servers import Proxy
from underthesea import pos_tag, word_tokenize

from tachy import Config, Pipeline
from tachy_models.words import unaccent

CHUNKS = 3  # a figure is the median of this many, so that one garbage collection does not decide it
evaluation = scorer().Scorer(None).rows
plain = list(dict.fromkeys(row["text"] for name in ("massive", "tatoeba") for row in evaluation(name)))
random.Random(1).shuffle(plain)
WARM_UP = [*plain[:150], *map(unaccent, plain[150:200]), "khoi dong va kiem trra"]
SHAPES = {
    "short": plain[200:650],
    "unaccented": list(map(unaccent, plain[650:1100])),
    "noisy": [row["text"] for row in evaluation("vilexnorm")][:450],
    "multi-intent": [row["text"] for row in evaluation("split") if len(row["queries"]) > 1],
    "ten times as long": [". ".join(plain[at : at + 10]) for at in range(1100, 2300, 10)],
    "long and real": [row["text"] for row in evaluation("real")][:150],
}


def each(function):
    return lambda texts: [function(text) for text in texts]


def in_pipe(until, config=None):
    pipeline = Pipeline(config)
    return nullcontext(lambda texts: list(pipeline.pipe(texts, until)))


@contextmanager
def over_http(*, is_batched):
    def post(given):
        connection.request("POST", "/v1/parse", json.dumps({"text": given}).encode())
        response = connection.getresponse()
        assert (response.status, bool(response.read())) == (200, True)

    with Proxy() as proxy:
        connection = http.client.HTTPConnection("127.0.0.1", proxy.port)
        yield post if is_batched else each(post)


def seconds(job, *arguments, **options):
    started = time.perf_counter()
    job(*arguments, **options)
    return time.perf_counter() - started


def per_syllable(way, texts):
    chunks = (texts[at::CHUNKS] for at in range(CHUNKS))
    return round(1e6 * statistics.median(seconds(way, chunk) / len(" ".join(chunk).split()) for chunk in chunks))


def ways(model):
    lookup, trained = symspell(Path(sys.argv[1])), Config(None, {"nlu": {"model": model}})
    yield "clean, one", nullcontext(each(Pipeline().clean))
    yield "clean, pipe", in_pipe("correct")
    yield "split, one", nullcontext(each(Pipeline().split))
    yield "split, pipe", in_pipe("rewrite")
    yield "parse, one", nullcontext(each(Pipeline().parse))
    yield "parse, pipe", in_pipe("understand")
    yield "parse, HTTP, one", over_http(is_batched=False)
    yield "parse, HTTP, a list", over_http(is_batched=True)
    yield "parse, one, with a trained NLU", nullcontext(each(Pipeline(trained).parse))
    yield "parse, pipe, with a trained NLU", in_pipe("understand", trained)
    yield "underthesea word_tokenize", nullcontext(each(word_tokenize))
    yield "underthesea pos_tag", nullcontext(each(pos_tag))
    yield "symspellpy lookup", nullcontext(each(partial(re.sub, r"[^\W\d]+", lambda word: lookup(word[0]))))


def timings(name, opened):
    with opened as way:
        way(WARM_UP)
        return name, *(per_syllable(way, texts) for texts in SHAPES.values())


def command(*arguments):
    return seconds(subprocess.run, [*TACHY, *map(str, arguments)], capture_output=True, check=True)


def labelled(row):
    """A written message, with its domain as the intent and its first name as a slot."""
    name = re.search(r"(?<= )[A-Z]\w+", row["text"])
    entities = [{"entity": "name", "start": name.start(), "end": name.end()}] if name else []
    return json.dumps({"text": row["text"], "intent": row["domain"], "entities": entities})


def jobs(folder, texts):
    (examples := folder / "examples.jsonl").write_text("\n".join(map(labelled, messages()[:500])))
    (lines := folder / "lines.txt").write_text("\n".join(texts), "utf-8")
    yield "`tachy --help`", statistics.median(command("--help") for _ in range(5))
    yield "`tachy parse TEXT`, cold", statistics.median(command("parse", text) for text in SHAPES["noisy"][:5])
    yield f"`tachy clean`, {len(texts):,} lines", command("clean", lines)
    for name in ("split", "parse"):
        yield f"`tachy {name} --json`, {len(texts):,} lines", command(name, "--json", "--input", lines)
    yield "`tachy train nlu`, 500 examples of 66 intents", command("train", "nlu", examples, "-o", folder / "nlu")
    yield "`tachy eval` on those, with the shipped NLU", command("eval", examples)


def resident_memory(texts):
    script = "import sys, tachy; list(tachy.Pipeline().pipe(sys.stdin)); print(open('/proc/self/status').read())"
    status = subprocess.check_output([sys.executable, "-c", script], input="\n".join(texts), text=True)
    return int(re.search(r"VmRSS:(.*)kB", status)[1]) / 1024


everything = [text for texts in SHAPES.values() for text in texts]
with tempfile.TemporaryDirectory() as scratch:
    table(["job", "seconds"], jobs(Path(scratch), everything))
    table(["µs for each syllable", *SHAPES], (timings(*way) for way in ways(Path(scratch, "nlu"))))
everything += (row["text"] for row in messages()[:8000])
print(f"\nResident memory after {len(everything):,} messages: {resident_memory(everything):.0f} MB")
