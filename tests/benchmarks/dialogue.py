"""dialogue.py DATA [PART...]: state tracking, the next-action model, scripted customers, and speed.

The parts are `state`, `camrest`, `actions`, `customers` and `speed`; all of them by default.
With RASA set to its executable, `actions` also trains TEDPolicy.
`customers` needs examples/rasa-shop running at SHOP_URL. It compares with the `tachy` executable that BASELINE names,
or else with this one, with nothing fitted or turned on.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import camrest
import next_action
from common import ROOT, TACHY, table

sys.path.append(str(ROOT / "tests/dialogue"))

import customers
import labelled_dialogues
from servers import free_port, is_listening, wait_until

from tachy import Config, Pipeline, Session, hookimpl
from tachy_nlu.model import open_model

CUSTOMERS = 60
STORIES = 30
scratch = tempfile.TemporaryDirectory()


def tachy(*arguments):
    subprocess.run([*TACHY, *map(str, arguments)], check=True, capture_output=True)


def nlu_of(bot):
    folder = Path(scratch.name, bot)
    if not folder.exists():
        tachy("train", "nlu", labelled_dialogues.DATA / f"{bot}.yml", "-o", folder)
    return {"nlu": {"model": str(folder)}}


def unknown_nlu(settings):
    """The same model as a plugin from elsewhere, so that its examples cannot be read."""

    class Unknown:
        replaces = "nlu"
        model = open_model(Path(settings["nlu"]["model"]))

        @hookimpl
        def understand(self, queries):
            return self.model.understand([query.text for query in queries])

    return Pipeline(Config(settings={"dialogue": {}}), plugins=[Unknown])


def state():
    totals = {}
    for bot in labelled_dialogues.BOTS:
        trained = Pipeline(Config(settings=nlu_of(bot) | {"dialogue": {}}))
        for nlu, pipeline in [("train nlu", trained), ("the same, as a black box", unknown_nlu(nlu_of(bot)))]:
            for part, set_aside in [("two thirds", False), ("set aside", True)]:
                dialogues = labelled_dialogues.read_dialogues(bot, set_aside=set_aside)
                totals.setdefault((nlu, part), Counter()).update(labelled_dialogues.score(pipeline, dialogues))
    rows = []
    for names, counts in totals.items():
        right = [100 * counts[name] / counts["turns"] for name in ("state_right", "slots_right")]
        leaks = f"{counts['leaked']} of {counts['unrelated']}"
        rows.append([*names, counts["turns"], *right, leaks, 100 * counts["completed"] / counts["follow_ups"]])
    table(["NLU", "dialogues", "turns", "whole state", "slots alone", "leaks", "follow-ups completed"], rows)


def camrest_f1():
    data = Path(sys.argv[1], "dialogues")
    examples = Path(scratch.name, "camrest.jsonl")
    examples.write_text("\n".join(map(json.dumps, camrest.nlu_examples(camrest.read(data / "camrest_train.jsonl")))))
    config = Path(scratch.name, "english.toml")
    config.write_text('plugins = ["nlu", "dialogue"]\n[nlu]\nmodel = "camrest"')
    tachy("train", "nlu", examples, "-o", Path(scratch.name, "camrest"), "--config", config)
    pipeline = Pipeline.load(config)
    rows = []
    for part in ("dev", "test"):
        for hears_bot in (True, False):
            scores = camrest.score(pipeline, camrest.read(data / f"camrest_{part}.jsonl"), hears_bot=hears_bot)
            rows.append([part, "yes" if hears_bot else "no", *scores])
    table(["CamRest676", "hears the bot", "informed F1", "requested F1"], rows)


def actions():
    rows = next_action.compare(Path(scratch.name, "stories"), STORIES, os.getenv("RASA"))
    table(["model", "stories", "decisions", "accuracy", "CPU seconds to train"], rows)


def visits_through(command, *options):
    port = free_port()
    upstream = os.environ["SHOP_URL"]
    process = subprocess.Popen([*command, "serve", "--port", str(port), "--upstream", upstream, *map(str, options)])
    try:
        wait_until(lambda: is_listening(port))
        visits = [customers.visit(f"http://127.0.0.1:{port}", script) for script in customers.scripts(CUSTOMERS)]
    finally:
        process.terminate()
        process.wait()
    return [sum(column) for column in zip(*visits, strict=True)]


def scripted_customers():
    if "SHOP_URL" not in os.environ:
        return
    fitted = Path(scratch.name, "fitted")
    tachy("fit", ROOT / "examples/rasa-shop", "-o", fitted)
    before = visits_through([os.environ["BASELINE"]] if "BASELINE" in os.environ else TACHY)
    after = visits_through(TACHY, "--config", fitted / "tachy.toml")
    header = [f"{CUSTOMERS} customers", "messages", "of them, to mend a form", "goals missed", "unasked changes"]
    table(header, [["baseline", *before], ["fitted", *after]])


def speed():
    dialogues = labelled_dialogues.read_dialogues("shop", set_aside=False)
    turns = sum(map(len, dialogues))
    rows = []
    for name, tables in [("off", {}), ("dialogue", {"dialogue": {}}), ("all", {"dialogue": {}, "turns": {}})]:
        pipeline = Pipeline(Config(settings=nlu_of("shop") | tables))
        seconds = []
        for _ in range(3):
            started = time.process_time()
            for dialogue in dialogues:
                session = Session()
                for turn in dialogue:
                    pipeline.parse(turn.text, session=session)
            seconds.append(time.process_time() - started)
        rows.append([name, 1000 * min(seconds) / turns])
    table(["plugins", "CPU ms a message"], rows)


PARTS = {"state": state, "camrest": camrest_f1, "actions": actions, "customers": scripted_customers, "speed": speed}
if len(sys.argv) < 2:
    sys.exit(__doc__)
for part in sys.argv[2:] or PARTS:
    PARTS[part]()
