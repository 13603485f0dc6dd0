"""Time each feature through Python, the command line and training, beside the peers."""

import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import TACHY, messages, symspell, table
from underthesea import pos_tag, word_tokenize

from tachy import AlignedText, Config, Pipeline
from tachy_models import ModelFolder
from tachy_models.words import unaccent
from tachy_spelling.readings import Reader
from tachy_spelling.typist import Typist

EACH = 300  # messages for each figure
rows, pipeline, lookup = messages(), Pipeline(), symspell()
typist = Typist(Reader.open(ModelFolder("spelling")), random.Random(0))
singles, multiples = ([row["text"] for row in rows if (len(row["queries"]) > 1) == multi] for multi in (False, True))
short = iter(dict.fromkeys(query for row in rows for query in row["queries"]))
SHAPES = {
    "short": lambda: next(short),
    "unaccented": lambda: unaccent(next(short)),
    "noisy": lambda: (
        AlignedText(text := next(short))
        .apply(typist.mistype(text, chat=True, styles=["hurried", "teen", "telex"]))
        .text
    ),
    "multi-intent": multiples.pop,
    "ten times as long": lambda: ". ".join(next(short) for _ in range(10)),
}
WAYS = {
    "clean, one": lambda texts: [pipeline.clean(text) for text in texts],
    "clean, pipe": lambda texts: list(pipeline.pipe(texts, until="correct")),
    "split, one": lambda texts: [pipeline.split(text) for text in texts],
    "parse, one": lambda texts: [pipeline.parse(text) for text in texts],
    "parse, pipe": lambda texts: list(pipeline.pipe(texts)),
    "underthesea word_tokenize": lambda texts: [word_tokenize(text) for text in texts],
    "underthesea pos_tag": lambda texts: [pos_tag(text) for text in texts],
    "symspellpy lookup": lambda texts: [re.sub(r"[^\W\d]+", lambda word: lookup(word[0]), text) for text in texts],
}


def seconds(job, *arguments, **options):
    started = time.perf_counter()
    job(*arguments, **options)
    return time.perf_counter() - started


def per_syllable(way, shape):
    texts = [SHAPES[shape]() for _ in range(EACH // 3 if "long" in shape else EACH)]
    return 1e6 * seconds(way, texts) / sum(len(text.split()) for text in texts)


def command(*arguments):
    return seconds(subprocess.run, [*TACHY, *map(str, arguments)], capture_output=True, check=True)


for way in WAYS.values():
    way([shape() for shape in SHAPES.values() for _ in range(40)])
table(
    ["µs for each syllable", *SHAPES],
    ([name, *(round(per_syllable(way, s)) for s in SHAPES)] for name, way in WAYS.items()),
)

with tempfile.TemporaryDirectory() as folder:
    examples, model = Path(folder, "examples.jsonl"), Path(folder, "nlu")
    marked = [(row, re.search(r"(?<= )[A-Z]\w+", row["text"])) for row in rows[:500]]
    labelled = [
        {
            "text": row["text"],
            "intent": row["domain"],
            "entities": [{"entity": "name", "start": m.start(), "end": m.end()}] if m else [],
        }
        for row, m in marked
    ]
    examples.write_text("\n".join(map(json.dumps, labelled)))
    Path(folder, "lines.txt").write_text("\n".join(next(short) for _ in range(5000)), "utf-8")
    figures = {
        "`tachy --help`": statistics.median(command("--help") for _ in range(5)),
        "`tachy parse TEXT`, cold": statistics.median(command("parse", unaccent(multiples.pop())) for _ in range(5)),
        "`tachy parse --json`, 5,000 lines": command("parse", "--json", "-j", 1, "--input", Path(folder, "lines.txt")),
        "`tachy train nlu`, 500 examples of 66 intents": command("train", "nlu", examples, "-o", model),
    }
    trained = Pipeline(Config(None, {"nlu": {"model": model}}))
    figures["1,000 `parse` calls with that model"] = seconds(lambda: [trained.parse(next(short)) for _ in range(1000)])
    table(["job", "seconds"], figures.items())

WARM = "import sys, tachy; list(tachy.Pipeline().pipe(sys.stdin)); print(open('/proc/self/status').read())"
status = subprocess.run(
    [sys.executable, "-c", WARM], input="\n".join(singles), capture_output=True, text=True, check=True
).stdout
print(f"\nResident memory after {len(singles):,} messages: {int(re.search(r'VmRSS:(.*)kB', status)[1]) / 1024:.0f} MB")
