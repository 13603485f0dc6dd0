"""fit.py DATA: what `tachy fit` costs on each bot in DATA/eval/bots, and what it does to other people's messages.

Times are processor time. Speed is that of `pipe` on the bot's test rows, a third of them joined in pairs, as a share
of the speed of an unfitted pipeline with the same trained NLU.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import TACHY, scorer, table

from tachy import Config, Pipeline

score = scorer()
traffic = scorer("traffic")


def seconds_to_fit(bot, folder):
    before = os.times()
    subprocess.run([*TACHY, "fit", bot / "train.jsonl", "-o", folder], check=True, capture_output=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def seconds_to_parse(pipeline, texts):
    list(pipeline.pipe(texts[:40]))
    started = time.process_time()
    list(pipeline.pipe(texts[40:]))
    return time.process_time() - started


def left_whole(pipeline):
    judge = traffic.Traffic(pipeline)
    return judge.real()["real.single_whole"], judge.harm()["harm.whole"]


def costs(bot):
    texts = [row["text"] for row in score.read(bot / "test.jsonl")]
    texts = [f"{text}, {texts[at - 1]}" if at % 3 == 0 else text for at, text in enumerate(texts)]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "bot")
        fitting = seconds_to_fit(bot, folder)
        fitted = Pipeline.load(folder / "tachy.toml")
        unfitted = Pipeline(Config(None, {"nlu": {"model": folder / "nlu"}}))
        speed = 100 * seconds_to_parse(unfitted, texts) / seconds_to_parse(fitted, texts)
        return bot.name, len(score.read(bot / "train.jsonl")), fitting, speed, *left_whole(fitted)


header = ["fitted to", "examples", "seconds to fit", "% of the speed", "`real.single_whole`", "`harm.whole`"]
unfitted_row = ("nothing", "", "", 100, *left_whole(Pipeline()))
table(header, [unfitted_row, *map(costs, sorted(Path(sys.argv[1], "eval/bots").iterdir()))])
