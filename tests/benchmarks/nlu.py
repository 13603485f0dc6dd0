"""nlu.py DATA [few|refusal|massive|speed]...: accuracy, calibration, out-of-scope text, speed and size.

The splitter is off unless a row says otherwise, so that one NLU is compared with another. diet.py compares with Rasa.
"""

import random
import resource
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from common import TACHY, calibration_error, scorer, table

from tachy import Config, Pipeline, Slot
from tachy_nlu.training.building import train_nlu
from tachy_toolkit.labelled.datasets import Dataset

score = scorer()
DATA = Path(sys.argv[1]).absolute()
SETS = {"MASSIVE": (score.read(DATA / "massive/train.jsonl"), score.read(DATA / "eval/massive.jsonl"))}
for bot in sorted((DATA / "eval/bots").iterdir()):
    SETS[bot.name] = (score.read(bot / "train.jsonl"), score.read(bot / "test.jsonl"))
SEEDS = 3
scratch = tempfile.TemporaryDirectory()
MODEL = Path(scratch.name, "model")


def loaded(plugins, **settings):
    return Pipeline(Config(plugins, {"nlu": settings}))


def trained(rows, *, with_slots=False):
    dataset = Dataset()
    for row in rows:
        entities = row["entities"] if with_slots else []
        dataset.add("", row["text"], row["intent"], [Slot(e["entity"], e["start"], e["end"]) for e in entities])
    train_nlu(dataset, Config(["spelling"]), MODEL, score=False)
    return loaded(["spelling", "nlu"], model=MODEL)


def sample(rows, size, seed=0):
    """`size` rows of each intent."""
    rng = random.Random(seed)
    by_intent = defaultdict(list)
    for row in rows:
        by_intent[row["intent"]].append(row)
    return [row for own in by_intent.values() for row in rng.sample(own, min(size, len(own)))]


def queries(pipeline, rows):
    return [result.queries for result in pipeline.pipe(row["text"] for row in rows)]


def judged(pipeline, rows):
    """For each row that gets one intent: its confidence, and whether it is right."""
    return [
        (own[0].intent.confidence, own[0].intent.name == row["intent"])
        for row, own in zip(rows, queries(pipeline, rows), strict=True)
        if len(own) == 1 and own[0].intent
    ]


def few_shot(name, size):
    train, test = SETS[name]
    baseline = []
    ours = []
    for seed in range(SEEDS):
        rows = sample(train, size, seed)
        guesses = score.frozen_nlu(rows)([[row["text"]] for row in test])
        baseline.append(score.share(guess == [row["intent"]] for guess, row in zip(guesses, test, strict=True)))
        ours += judged(trained(rows), test)
    accuracy = 100 * sum(is_right for _, is_right in ours) / (SEEDS * len(test))
    return name, size, statistics.mean(baseline), accuracy, calibration_error(ours)


def few():
    header = ["set", "examples an intent", "TF-IDF", "tachy", "calibration error"]
    table(header, (few_shot(name, size) for name in SETS for size in (5, 10)))


def refused(name, size):
    """Every third topic is left out of training. Its requests are near misses; other bots' are further off."""

    def topic(row):
        return row["intent"].split("_")[0] if name == "MASSIVE" else row["intent"]

    train, test = SETS[name]
    left_out = sorted(set(map(topic, train)))[::3]
    pipeline = trained(sample([row for row in train if topic(row) not in left_out], size))
    inside = [row for row in test if topic(row) not in left_out]
    near = [row for row in test if topic(row) in left_out]
    far = SETS["phones" if name == "medical" else "medical"][1]
    far = [row for row in far if not row["small_talk"]]
    answers = list(zip(inside, queries(pipeline, inside), strict=True))
    right = score.share(bool(own[0].intent) and own[0].intent.name == row["intent"] for row, own in answers)
    ranked_first = score.share(own[0].ranking[0].name == row["intent"] for row, own in answers if own[0].ranking)
    refusals = [score.share(own[0].intent is None for own in queries(pipeline, rows)) for rows in (near, far)]
    return name, size, right, ranked_first - right, *refusals


def refusal():
    header = ["set", "examples an intent", "in scope, right", "points lost", "near misses refused", "others refused"]
    table(header, (refused(name, size) for name in SETS for size in (10, 50)))


def massive():
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([*TACHY, "train", "nlu", DATA / "massive/train.jsonl", "-o", MODEL], capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    print(f"\n`tachy train nlu` took {seconds:.0f} s of processor time on all of MASSIVE.")
    pipelines = {
        "shipped": loaded(["spelling", "nlu"]),
        "shipped, with the splitter": loaded(None),
        "`tachy train nlu`": loaded(["spelling", "nlu"], model=MODEL),
        "`tachy train nlu`, with the splitter": loaded(None, model=MODEL),
    }
    rows = (
        (name, *score.Scorer(pipeline).nlu().values(), calibration_error(judged(pipeline, SETS["MASSIVE"][1])))
        for name, pipeline in pipelines.items()
    )
    table(["model", "intent", "slot F1", "exact", "calibration error"], rows)


def speed():
    trained(random.Random(0).sample(SETS["MASSIVE"][0], 1000), with_slots=True)
    megabytes = sum(file.stat().st_size for file in MODEL.iterdir()) / 1e6
    print(f"\nA model from 1,000 of MASSIVE's examples takes {megabytes:.1f} MB. The whole pipeline with it:")
    table(["figure", "value"], score.Scorer(loaded(None, model=MODEL)).speed().items())


PARTS = {part.__name__: part for part in (few, refusal, massive, speed)}
for part in sys.argv[2:] or PARTS:
    PARTS[part]()
