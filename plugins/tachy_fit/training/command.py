"""`tachy fit`."""

import dataclasses
import tempfile
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tachy import MAX_PARSE_LENGTH, Config
from tachy_toolkit.files import FileError, Layout, open_document, refuse_overwrite
from tachy_toolkit.labelled.options import dataset_options
from tachy_toolkit.terminal import show, warn

if TYPE_CHECKING:
    from tachy_dialogue.training.project import Project
    from tachy_toolkit.labelled.datasets import Dataset

MOST_MESSAGES = 100_000
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command(short_help="Learn your bot from its own examples.")
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("-o", "--output", type=click.Path(file_okay=False, path_type=Path), required=True, metavar="DIR")
@click.option("--messages", type=_FILE, metavar="FILE", help="Customers' own messages, with no labels.")
@click.option("--seed", default=0, show_default=True)
@dataset_options
def fit(data: Path, output: Path, messages: Path | None, seed: int, layout: Layout, skip_bad: bool) -> None:
    """Learn a bot's words, its requests and its intents from DATA, and write them to DIR.

    DATA is a Rasa project's folder, or single requests with their intents in any form that `tachy train nlu` reads.
    Use the result with --config DIR/tachy.toml.
    """
    from tachy_dialogue.training.project import read_project
    from tachy_fit.bot import KIND
    from tachy_fit.training.configuration import CONFIGURATION
    from tachy_fit.training.learning import single_requests
    from tachy_models import check_destination
    from tachy_toolkit.labelled.datasets import read_dataset

    check_destination(output, KIND)
    dataset = single_requests(read_dataset(data, layout, skip_bad=skip_bad))
    project = read_project(data)
    sources = [*dataset.files, *project.files, *filter(None, [messages])]
    refuse_overwrite(output, *sources)
    sizes = Counter(example.intent for example in dataset.examples)
    if len(sizes) < 2:
        raise click.ClickException(f"{data} has one intent, and it takes two to tell requests apart")
    traffic = _read_messages(messages, layout, skip_bad) if messages else []
    warn(f"Examples: {sizes.total():,}; intents: {len(sizes):,}; other messages: {len(traffic):,}")
    report = _fit(dataset, project, traffic, output, seed, sources)
    warn(f"Wrote {output}, which holds the text of your examples. Use it with --config {output / CONFIGURATION}")
    show("".join(f"{line}\n" for line in report))


def _fit(
    dataset: "Dataset", project: "Project", traffic: list[str], output: Path, seed: int, sources: list[Path]
) -> list[str]:
    """Score a trial that has not seen some of the examples, and then learn from them all."""
    from tachy_dialogue.training.learning import learn_dialogue
    from tachy_eval.intents import evaluate_intents
    from tachy_eval.rendering import summary_lines
    from tachy_fit.training.configuration import CONFIGURATION, turn_on_conversations
    from tachy_fit.training.drafts import drafting
    from tachy_fit.training.learning import hold_out, learn
    from tachy_models import recording

    seen, held_out = hold_out(dataset, seed)
    report = ["There are too few examples to hold some out; five an intent are enough."]
    cutting = None
    with drafting(output) as draft, recording(seed, sources):
        if held_out:
            with tempfile.TemporaryDirectory(prefix="tachy-") as scratch:
                trial = Path(scratch, "trial")
                cutting = learn(seen, traffic, trial, seed)
                scores = evaluate_intents(held_out, Config.read(trial / CONFIGURATION), seed, quiet=True)
            scores = dataclasses.replace(scores, nlu="a model of your intents, from the other examples")
            report = [f"A trial without {len(held_out):,} of the examples, scored on those:", *summary_lines(scores)]
        is_first_fit = not (draft / CONFIGURATION).exists()
        learn(dataset, traffic, draft, seed, cutting)
        learn_dialogue([(one.text, one.intent, one.slots) for one in dataset.examples], project, draft, seed)
        if is_first_fit and project.stories:
            turn_on_conversations(draft)
    return report


def _read_messages(path: Path, layout: Layout, skip_bad: bool) -> list[str]:
    """The first MOST_MESSAGES that a pipeline would take."""
    texts: list[str] = []
    with open_document(path, Layout(encoding=layout.encoding, advice="name its column `text`")) as document:
        for record in document.records():
            if record.problem and not skip_bad:
                raise FileError(f"{path}:{record.line}: {record.problem}; fix it, or give --skip-bad-rows")
            if record.problem:
                warn(f"Skipped {path}:{record.line}: {record.problem}")
            texts += [text for text in record.texts if text.strip() and len(text) <= MAX_PARSE_LENGTH]
            if len(texts) >= MOST_MESSAGES:
                warn(f"Only the first {MOST_MESSAGES:,} messages of {path} are read.")
                break
    return texts
