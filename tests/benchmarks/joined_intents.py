"""joined_intents.py DATA RASA: a real Rasa behind a fitted tachy, beside Rasa's own way of finding several intents.

RASA is the `rasa` command of a Rasa 3.6 in its own environment. Both Rasas learn the phones bot. The second also
gets as many `a+b` examples again, joined as `tachy fit` joins them. A message is right if its intents are found, in any
order.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from common import TACHY, scorer, table
from servers import call, free_port, is_listening, wait_until

from tachy import Config, Pipeline
from tachy_fit.language import JOINS

DIET = [
    {"name": "WhitespaceTokenizer", "intent_tokenization_flag": True, "intent_split_symbol": "+"},
    {"name": "CountVectorsFeaturizer"},
    {"name": "CountVectorsFeaturizer", "analyzer": "char_wb", "min_ngram": 1, "max_ngram": 4},
    {"name": "DIETClassifier", "epochs": 50, "entity_recognition": False, "random_seed": 0},
]
ENVIRONMENT = os.environ | {"RASA_TELEMETRY_ENABLED": "false"}
MESSAGES = 200  # of each kind
score = scorer()


def joined(rows, size, joins, rng):
    """One row from several with different intents."""
    requests = [row for row in rows if len(row["text"].split()) >= 3 and not row.get("small_talk")]
    parts = rng.sample(requests, size)
    intents = sorted({part["intent"] for part in parts})
    if len(intents) < size:
        return joined(rows, size, joins, rng)
    text = parts[0]["text"] + "".join(rng.choice(joins) + part["text"] for part in parts[1:])
    return {"text": text, "intent": "+".join(intents)}


@contextmanager
def rasa_trained_on(rows):
    rasa = Path(sys.argv[2]).absolute()
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        examples = [{"text": row["text"], "intent": row["intent"]} for row in rows]
        Path(folder, "nlu.json").write_text(json.dumps({"rasa_nlu_data": {"common_examples": examples}}))
        Path(folder, "config.yml").write_text(json.dumps({"recipe": "default.v1", "language": "vi", "pipeline": DIET}))
        quietly = {"cwd": folder, "env": ENVIRONMENT, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        subprocess.run([rasa, "train", "nlu", "--nlu", "nlu.json"], check=True, **quietly)
        server = subprocess.Popen([rasa, "run", "--enable-api", "-i", "127.0.0.1", "-p", str(port)], **quietly)
        try:
            wait_until(lambda: is_listening(port), 600)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def asked_directly(url):
    return lambda text: call(f"{url}/model/parse", {"text": text}).json["intent"]["name"].split("+")


def asked_through(config, url):
    pipeline = Pipeline(config.with_settings("upstream", url=url))
    return lambda text: [query.intent and query.intent.name for query in pipeline.parse(text).queries]


def accuracies(intents_of, tests):
    return [
        score.share(set(intents_of(row["text"])) == set(row["intent"].split("+")) for row in rows) for rows in tests
    ]


def compared(bot, folder):
    rng = random.Random(0)
    train = score.read(bot / "train.jsonl")
    test = score.read(bot / "test.jsonl")
    tests = [test, *([joined(test, size, score.JOINERS, rng) for _ in range(MESSAGES)] for size in (2, 3))]
    subprocess.run([*TACHY, "fit", bot / "train.jsonl", "-o", folder], check=True, capture_output=True)
    with rasa_trained_on(train) as url:
        yield "Rasa alone", *accuracies(asked_directly(url), tests)
        yield "Rasa behind tachy", *accuracies(asked_through(Config(), url), tests)
        yield "Rasa behind a fitted tachy", *accuracies(asked_through(Config.read(folder / "tachy.toml"), url), tests)
    with rasa_trained_on(train + [joined(train, 2, JOINS, rng) for _ in train]) as url:
        yield "Rasa with `a+b` examples", *accuracies(asked_directly(url), tests)


if len(sys.argv) < 3:
    sys.exit(__doc__)
with tempfile.TemporaryDirectory() as scratch:
    results = compared(Path(sys.argv[1], "eval/bots/phones"), Path(scratch, "bot"))
    table(["", "one request", "two requests", "three requests"], results)
