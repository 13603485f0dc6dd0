"""Our next-action model beside Rasa's TEDPolicy, on the same made-up stories."""

import json
import os
import random
import resource
import subprocess
import time

from stories import write_domain, write_stories

from tachy_dialogue.training.decisions import decisions_in
from tachy_dialogue.training.learning import learn_policy
from tachy_dialogue.training.project import read_project
from tachy_dialogue.training.stories import paths_through

HELD_OUT = 100
# With no `max_history`, TED attends to the whole conversation, as in its paper.
TED = """
recipe: default.v1
assistant_id: stories
language: en
pipeline: []
policies:
  - {name: TEDPolicy, epochs: 200, constrain_similarities: true, random_seed: 0}
"""


def compare(folder, size, rasa):
    """Rows of a model, the stories that it learned from, the decisions scored, its accuracy, and its CPU seconds."""
    learned = write_stories(folder / "bot/data/stories.yml", size, digressing=0.2, seed=0)
    held_out = write_stories(folder / "held_out/stories.yml", HELD_OUT, digressing=0.45, seed=1, unlike=learned)
    write_domain(folder / "bot/domain.yml", learned + held_out)
    yield ["tachy fit", size, *_ours(folder)]
    if rasa:
        yield ["TEDPolicy", size, *_ted(folder, rasa)]


def _ours(folder):
    """As in `rasa test core`, each action is predicted from the true turns before it, listening included."""
    started = time.process_time()
    policy = learn_policy(read_project(folder / "bot"))
    seconds = time.process_time() - started
    paths = paths_through(read_project(folder / "held_out").stories, random.Random(0))
    decisions = [decision for _, steps in paths for decision in decisions_in(steps)]
    right = sum(policy.next_action(situation) == action for situation, action in decisions)
    return len(decisions), 100 * right / len(decisions), seconds


def _ted(folder, rasa):
    bot = folder / "bot"
    (bot / "config.yml").write_text(TED)
    options = {
        "cwd": bot,
        "env": os.environ | {"RASA_TELEMETRY_ENABLED": "false"},
        "check": True,
        "capture_output": True,
    }
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    subprocess.run([rasa, "train", "core", "--augmentation", "0"], **options)
    seconds = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before
    subprocess.run([rasa, "test", "core", "--stories", folder / "held_out/stories.yml", "--no-plot"], **options)
    report = json.loads((bot / "results/story_report.json").read_text())
    actions = [scores for name, scores in report.items() if name.startswith(("action_", "utter_"))]
    total = sum(scores["support"] for scores in actions)
    return total, 100 * sum(scores["recall"] * scores["support"] for scores in actions) / total, seconds
