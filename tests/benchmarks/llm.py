"""llm.py DATA [MODELS]: what the `llm` plugin sends on, and what its prompts offer. No LLM takes part.

A stand-in server records each prompt and gives no answer, so every result is the local one. Each bot's NLU is trained
into MODELS, or taken from there if it has been.
"""

import random
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import NamedTuple

from aiohttp import web
from common import TACHY, scorer, table
from servers import Upstream

from tachy import Config, Message, Pipeline
from tachy_split.proposals import ProposalError, Proposals
from tachy_split.settings import SplitSettings

score = scorer()
DATA = Path(sys.argv[1]).absolute()
MASSIVE = DATA / "massive/train.jsonl"
JOINED = 300  # messages made of two requests
scratch = tempfile.TemporaryDirectory()
MODELS = Path(sys.argv[2] if len(sys.argv) > 2 else scratch.name).absolute()
prompts = []


class Seen(NamedTuple):
    is_wrong: bool
    is_sent: bool
    is_offered: bool = False  # the prompt has the intent of each of its requests


async def record(request):
    prompts.append(await request.json())
    return web.json_response({"choices": [{"message": {"content": ""}}]})


server = Upstream(record)


def loaded(examples=None, model=None, **settings):
    llm = {"url": f"{server.url}/v1", "model": "none", "timeout": 60, "calls_per_minute": 10**6, "cache_size": 0}
    return Pipeline(Config(settings={"nlu": {"model": model}, "llm": llm | {"examples": examples} | settings}))


def trained(name, examples):
    if not (MODELS / name).exists():
        subprocess.run([*TACHY, "train", "nlu", examples, "-o", MODELS / name], capture_output=True, check=True)
    return MODELS / name


def offered_intents():
    request = prompts[-1]["response_format"]["json_schema"]["schema"]["properties"]["requests"]["items"]
    return request["properties"]["intent"]["anyOf"][0]["enum"]


def seen(pipeline, text, intents):
    prompts.clear()
    got = [query.intent and query.intent.name for query in pipeline.parse(text).queries]
    return Seen(got != intents, bool(prompts), bool(prompts) and set(intents) <= set(offered_intents()))


def joined(rows):
    rng = random.Random(0)
    requests = [row for row in rows if not row.get("small_talk") and len(row["text"].split()) >= 3]
    pairs = (rng.sample(requests, 2) for _ in range(JOINED))
    return [(a["text"] + rng.choice(score.JOINERS) + b["text"], [a["intent"], b["intent"]]) for a, b in pairs]


def share(flags):
    flags = list(flags)
    return score.share(flags) if flags else "–"


def routing(cases):
    return (
        len(cases),
        share(case.is_wrong for case in cases),
        share(case.is_sent for case in cases),
        share(case.is_sent for case in cases if case.is_wrong),
        share(case.is_wrong for case in cases if case.is_sent),
    )


def intent_rows(name, examples, rows, model):
    singles = [(row["text"], [row["intent"]]) for row in rows if not row.get("two_actions")]
    intents = len({row["intent"] for row in score.read(examples)})
    # Demonstrations take most of the time, and change none of these figures.
    load = partial(loaded, examples, model, show_examples=False)
    with load() as usual, load(sure_intent=1) as eager:
        for kind, cases in (("one request", singles), ("two joined", joined(rows))):
            usual_cases = [seen(usual, *case) for case in cases]
            eager_cases = [seen(eager, *case) for case in cases]
            offered = [share(case.is_offered for case in own if case.is_sent) for own in (usual_cases, eager_cases)]
            yield name, intents, kind, *routing(usual_cases), *offered


def all_intent_rows():
    dev = score.read(DATA / "eval/massive.jsonl")
    yield from intent_rows("MASSIVE, shipped", MASSIVE, dev, None)
    yield from intent_rows("MASSIVE, trained", MASSIVE, dev, trained("massive", MASSIVE))
    for bot in sorted((DATA / "eval/bots").iterdir()):
        examples = bot / "train.jsonl"
        yield from intent_rows(bot.name, examples, score.read(bot / "test.jsonl"), trained(bot.name, examples))


def split_row(name, rows, is_right):
    cases = []
    with loaded() as pipeline:
        for row in rows:
            prompts.clear()
            got = pipeline.split(row["text"], row.get("context", []))
            cases.append(Seen(not is_right(row, got), bool(prompts)))
    return name, *routing(cases)


def has_its_queries(row, got):
    return len(got) == len(row["queries"]) and all(map(score.same_query, got, row["queries"]))


def has_its_count(row, got):
    return len(row["cuts"]) < len(got) <= len(row["cuts"]) + len(row["maybe"]) + 1


def passes(proposals, row):
    try:
        proposals.queries(Message(row["text"], row.get("context", [])), row["queries"], 1.0)
    except ProposalError:
        return False
    return True


def cpu_rows():
    """The stand-in server's own time is counted too."""
    texts = [row["text"] for row in score.read(DATA / "eval/massive.jsonl")][:500]
    with Pipeline() as without, loaded(MASSIVE) as reviewed:
        milliseconds = {False: [], True: []}
        for text in texts:
            prompts.clear()
            times = []
            for pipeline in (without, reviewed):
                started = time.process_time()
                pipeline.parse(text)
                times.append(1000 * (time.process_time() - started))
            milliseconds[bool(prompts)].append(times)
    for is_sent, times in milliseconds.items():
        yield "sent on" if is_sent else "sure", *map(statistics.median, zip(*times, strict=True))


ROUTING = ["messages", "wrong locally", "sent on", "of the wrong, sent on", "of the sent, wrong"]
OFFERED = ["of the sent, right intents offered", "the same, at `sure_intent = 1`"]
table(["NLU", "intents", "messages with", *ROUTING, *OFFERED], all_intent_rows())
written = score.read(DATA / "eval/split.jsonl")
real = score.read(DATA / "eval/real.jsonl")
splits = [("written", written, has_its_queries), ("real, by the number of queries", real, has_its_count)]
table(["`split` alone", *ROUTING], (split_row(*split) for split in splits))
checks = Proposals(SplitSettings())
print(f"\n{share(passes(checks, row) for row in written):.1f}% of the written rows' right answers pass the checks.")
table(["message", "median ms of CPU without `[llm]`", "with it"], cpu_rows())
