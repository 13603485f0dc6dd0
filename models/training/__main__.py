"""`python -m training MODEL DATA`: rebuild a shipped model."""

import importlib
import logging
from pathlib import Path

import click
import torch

from tachy_models import SHIPPED, recording
from training.sources import OWN_DATA

FOLDER = click.Path(file_okay=False, path_type=Path)
TRAINING_PARTS = ("corpus", "lexicon", "massive")  # of the data folder


@click.command()
@click.argument("model", type=click.Choice(["spelling", "split", "nlu", "encoder"]))
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("-o", "--output", type=FOLDER, help="The model folder to write.  [default: the shipped one]")
@click.option("--work", type=FOLDER, required=True, help="Where checkpoints go. A run resumes from those it finds.")
@click.option("--seed", default=0, show_default=True)
@click.option("--threads", default=1, show_default=True)
def main(model: str, data: Path, output: Path | None, work: Path, seed: int, threads: int) -> None:
    """Rebuild MODEL from the DATA folder, on the CPU."""
    logging.basicConfig(format="%(asctime)s %(message)s")
    for name in ("training", "tachy_models.training", "tachy_spelling.training"):
        logging.getLogger(name).setLevel(logging.INFO)
    torch.set_num_threads(threads)
    work = work / f"seed-{seed}"
    work.mkdir(parents=True, exist_ok=True)
    recipe = importlib.import_module(f"training.{model}.recipe")
    with recording(seed, [OWN_DATA, *(data / part for part in TRAINING_PARTS)]):
        recipe.build(data, output or SHIPPED / model, work, seed)


if __name__ == "__main__":
    main()
