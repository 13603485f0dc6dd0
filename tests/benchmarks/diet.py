"""diet.py DATA RASA [BOT...]: `tachy train nlu` against Rasa's DIET, on the bots in DATA/eval/bots.

RASA is the `rasa` command of a Rasa 3.6 in its own environment. DIET has Rasa's default pipeline, less the response
selector and the fallback, so it never refuses. Both parse one message at a time in their own process, on one thread.
Times are processor time, and training includes start-up.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import TACHY, scorer, table

from tachy import Config, Pipeline

DIET = [
    {"name": "WhitespaceTokenizer"},
    {"name": "RegexFeaturizer"},
    {"name": "LexicalSyntacticFeaturizer"},
    {"name": "CountVectorsFeaturizer"},
    {"name": "CountVectorsFeaturizer", "analyzer": "char_wb", "min_ngram": 1, "max_ngram": 4},
    {"name": "DIETClassifier", "epochs": 100, "constrain_similarities": True, "random_seed": 0},
    {"name": "EntitySynonymMapper"},
]
ASK_RASA = """
import asyncio, json, time
from rasa.core.agent import Agent

async def main():
    agent = Agent.load("diet/model.tar.gz")
    texts = json.load(open("texts.json"))
    await agent.parse_message("xin chào")
    started = time.process_time()
    answers = [await agent.parse_message(text) for text in texts]
    seconds = time.process_time() - started
    json.dump([[{key: one[key] for key in ("intent", "entities")} for one in answers], seconds], open("out.json", "w"))

asyncio.run(main())
"""
THREADS = ("OMP_NUM_THREADS", "TF_INTRA_OP_PARALLELISM_THREADS", "TF_INTER_OP_PARALLELISM_THREADS")
ENVIRONMENT = os.environ | dict.fromkeys(THREADS, "1") | {"RASA_TELEMETRY_ENABLED": "false"}
score = scorer()


def run(command, folder):
    """The processor time that it took."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def with_tachy(bot, texts, folder):
    training = run([*TACHY, "train", "nlu", bot / "train.jsonl", "-o", "tachy"], folder)
    pipeline = Pipeline(Config(["spelling", "nlu"], {"nlu": {"model": folder / "tachy"}}))
    pipeline.parse("xin chào")
    started = time.process_time()
    answers = [pipeline.parse(text).queries[0].to_dict() for text in texts]
    return answers, training, time.process_time() - started, folder / "tachy"


def with_diet(bot, texts, folder):
    rasa = Path(sys.argv[2]).absolute()
    rows = score.read(bot / "train.jsonl")
    for row in rows:
        for entity in row.get("entities", ()):
            entity["value"] = row["text"][entity["start"] : entity["end"]]
    (folder / "nlu.json").write_text(json.dumps({"rasa_nlu_data": {"common_examples": rows}}))
    (folder / "config.yml").write_text(json.dumps({"recipe": "default.v1", "language": "vi", "pipeline": DIET}))
    (folder / "texts.json").write_text(json.dumps(texts))
    training = run([rasa, "train", "nlu", "--nlu", "nlu.json", "--out", "diet", "--fixed-model-name", "model"], folder)
    run([rasa.with_name("python"), "-c", ASK_RASA], folder)
    answers, parsing = json.loads((folder / "out.json").read_text())
    return answers, training, parsing, folder / "diet"


def slots_of(rows):
    return {(at, e["entity"], e["start"], e["end"]) for at, row in enumerate(rows) for e in row.get("entities", ())}


def compared(bot):
    rows = score.read(bot / "test.jsonl")
    wanted = slots_of(rows)
    for name, system in [("tachy", with_tachy), ("DIET", with_diet)]:
        with tempfile.TemporaryDirectory() as folder:
            answers, training, parsing, model = system(bot, [row["text"] for row in rows], Path(folder))
            megabytes = sum(file.stat().st_size for file in model.iterdir()) / 1e6
        names = [answer["intent"] and answer["intent"]["name"] for answer in answers]
        accuracy = score.share(found == row["intent"] for found, row in zip(names, rows, strict=True))
        found = slots_of(answers)
        slot_f1 = score.f1(len(found & wanted), len(found), len(wanted)) if wanted else ""
        yield bot.name, name, accuracy, slot_f1, training, len(rows) / parsing, megabytes


if len(sys.argv) < 3:
    sys.exit(__doc__)
bots = Path(sys.argv[1], "eval/bots").absolute()
chosen = [bots / name for name in sys.argv[3:]] or sorted(bots.iterdir())
header = ["bot", "NLU", "intent", "slot F1", "training, s", "messages a second", "size, MB"]
table(header, (row for bot in chosen for row in compared(bot)))
