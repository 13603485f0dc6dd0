"""`tachy train nlu`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tachy import Config
from tachy.options import config_options
from tachy_toolkit.files import Layout, refuse_overwrite
from tachy_toolkit.labelled.options import dataset_options
from tachy_toolkit.options import vocabulary_option
from tachy_toolkit.terminal import show, warn

if TYPE_CHECKING:
    from tachy_nlu.training.building import HeldOut
    from tachy_toolkit.labelled.datasets import Dataset

FEW = 5  # examples of an intent
MOST_NAMED = 10  # intents in a warning


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("-o", "--output", type=click.Path(file_okay=False, path_type=Path), required=True, metavar="DIR")
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True)
@dataset_options
@vocabulary_option
@config_options
def nlu(data: Path, output: Path, seed: int, layout: Layout, skip_bad: bool, config: Config) -> None:
    """Learn intents and slots from DATA, and write the model to DIR.

    DATA is a Rasa project or its NLU data, JSON Lines, a table with text and intent columns,
    or a folder with seq.in, seq.out and label.
    """
    from tachy_models import check_destination, recording
    from tachy_toolkit.labelled.datasets import read_dataset

    refuse_overwrite(output, data, config=config)
    check_destination(output, "nlu")
    dataset = read_dataset(data, layout, skip_bad=skip_bad)
    _describe(dataset)

    from tachy_nlu.training.building import train_nlu

    with recording(seed, dataset.files):
        held_out = train_nlu(dataset, config, output, seed=seed)
    _show_scores(held_out)
    warn(f"Wrote {output}. Use it with --nlu {output}, or as `model` under [nlu] in tachy.toml.")


def _describe(dataset: "Dataset") -> None:
    sizes = Counter(example.intent for example in dataset.examples)
    entities = {slot.entity for example in dataset.examples for slot in example.slots}
    warn(f"Examples: {sizes.total():,}; intents: {len(sizes):,}; entities: {len(entities):,}")
    small = sorted(intent for intent, size in sizes.items() if size < FEW)
    if len(small) > MOST_NAMED:
        small[MOST_NAMED:] = ["…"]
    if small:
        warn(f"These intents have fewer than {FEW} examples: {', '.join(small)}")


def _show_scores(held_out: "HeldOut") -> None:
    if held_out.accuracy is None:
        show("There are too few examples for a held-out score.\n")
    else:
        show(f"Held-out intent accuracy: {held_out.accuracy:.1%} on {held_out.examples:,} examples\n")
    if held_out.slot_f1 is not None:
        show(f"Held-out slot F1: {held_out.slot_f1:.1%} after learning from {held_out.slot_examples:,} examples\n")
