"""nlu.py DATA: few examples against TF-IDF, calibration, and out-of-scope text.

The splitter is off unless a row says otherwise, so that one NLU is compared with another.
"""

import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from common import TACHY, calibration_error, scorer, table

from tachy import Config, Pipeline

score, scratch = scorer(), tempfile.TemporaryDirectory()
train, dev = (score.read(Path(sys.argv[1], name)) for name in ("massive/train.jsonl", "eval/massive.jsonl"))
THRESHOLDS = (0, 0.15, 0.3, 0.5, 0.7)


def loaded(plugins, **settings):
    return Pipeline(Config(plugins, {"nlu": settings}))


def trained(rows):
    Path(scratch.name, "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    subprocess.run(
        [*TACHY, "train", "nlu", "rows.jsonl", "-o", "model"], cwd=scratch.name, capture_output=True, check=True
    )
    return loaded(["spelling", "nlu"], model=Path(scratch.name, "model"))


def sample(size, seed, rows=train):
    by_intent, rng = defaultdict(list), random.Random(seed)
    for row in rows:
        by_intent[row["intent"]].append(row)
    return [row for own in by_intent.values() for row in rng.sample(own, min(size, len(own)))]


def judged(pipeline, rows):
    """Each row's confidence and whether it is right. A row that gets no single intent has confidence 0."""
    intents = [[query.intent for query in result.queries] for result in pipeline.pipe(row["text"] for row in rows)]
    return [
        (own[0].confidence, own[0].name == row["intent"]) if len(own) == 1 and own[0] else (0, False)
        for row, own in zip(rows, intents, strict=True)
    ]


def few_shot(size):
    baseline, ours = [], []
    for seed in range(3):
        guesses = score.frozen_nlu(rows := sample(size, seed))([[row["text"]] for row in dev])
        baseline.append(score.share(guess == [row["intent"]] for guess, row in zip(guesses, dev, strict=True)))
        ours += judged(trained(rows), dev)
    return (
        size,
        statistics.mean(baseline),
        score.share(right for _, right in ours),
        calibration_error([p for p in ours if p[0]]),
    )


def out_of_scope(size):
    """Every third scenario is held out, and its requests should get no intent."""
    unseen = sorted({row["intent"].split("_")[0] for row in train})[::3]
    known, inside, outside = (
        [row for row in rows if (row["intent"].split("_")[0] in unseen) == flag]
        for rows, flag in [(train, False), (dev, False), (dev, True)]
    )
    pipeline = trained(sample(size, 0, known))
    inside, outside = judged(pipeline, inside), judged(pipeline, outside)
    for least in THRESHOLDS:
        yield (
            size,
            str(least),
            score.share(right and c >= least for c, right in inside),
            score.share(c <= 0 or c < least for c, _ in outside),
        )


def whole(name, pipeline):
    return (
        name,
        *score.Scorer(pipeline).nlu().values(),
        calibration_error([pair for pair in judged(pipeline, dev) if pair[0]]),
    )


table(["examples an intent", "TF-IDF", "tachy", "calibration error"], map(few_shot, (5, 10)))
table(
    ["examples an intent", "`min_confidence`", "in scope, right", "out of scope, refused"],
    [*out_of_scope(10), *out_of_scope(50)],
)
started = time.perf_counter()
alone = trained(train)
print(f"\n`tachy train nlu` took {time.perf_counter() - started:.0f} s on all of MASSIVE.")
pipelines = {
    "shipped": loaded(["spelling", "nlu"]),
    "shipped, with the splitter": loaded(None),
    "`tachy train nlu`": alone,
    "`tachy train nlu`, with the splitter": loaded(None, model=Path(scratch.name, "model")),
}
table(["model", "intent", "slot F1", "exact", "calibration error"], map(whole, pipelines, pipelines.values()))
