"""`tachy train split`."""

import json
import tempfile
from importlib.util import find_spec
from pathlib import Path

import click

from tachy_toolkit.files import refuse_overwrite

SHOWN = 5
_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("-o", "--output", type=_FOLDER, required=True, metavar="DIR", help="The model folder to write.")
@click.option("--base", type=_FOLDER, metavar="DIR", help="The model to adapt.  [default: the shipped one]")
@click.option("--fresh", is_flag=True, help="Distil a new model from a multilingual encoder, which is downloaded.")
@click.option("--epochs", type=click.IntRange(min=1), help="Passes over the rows.  [default: 8, or 24 with --fresh]")
@click.option("--threads", type=click.IntRange(min=1), default=1, show_default=True)
@click.option("--seed", default=0, show_default=True)
def split(
    data: Path, output: Path, base: Path | None, fresh: bool, epochs: int | None, threads: int, seed: int
) -> None:
    """Adapt the splitter to DATA, or train a new one.

    DATA is a JSON Lines file, or a folder of them. Each row has `text`, `queries` and perhaps `context`.
    """
    from tachy_models import check_destination, recording
    from tachy_split.training.tags import derive
    from tachy_toolkit.labelled.split_rows import read_rows

    if fresh and base:
        raise click.UsageError("--fresh starts from no model, so it cannot have a --base")
    refuse_overwrite(output, data)
    check_destination(output, "split")
    derived = {place: derive(row) for place, row in read_rows(data).items()}
    examples = [tagged for tagged in derived.values() if tagged]
    skipped = [place for place, tagged in derived.items() if not tagged]
    click.echo(
        f"{len(derived):,} rows; {len(skipped):,} cannot be expressed by cutting, dropping and copying", err=True
    )
    for place in skipped[:SHOWN]:
        click.echo(f"  {place}", err=True)
    if len(skipped) > SHOWN:
        click.echo("  …", err=True)
    if not examples:
        raise click.ClickException("no row is left to train on; a query may hold only words of its text or context")
    if not all(map(find_spec, ("torch", "transformers"))):
        raise click.ClickException('training a splitter needs torch; run: pip install "tachy[train]"')

    import torch

    from tachy_split.training.custom import adapt, train_fresh
    from tachy_split.training.model import write_model

    torch.set_num_threads(threads)
    with tempfile.TemporaryDirectory(prefix="tachy-") as work, recording(seed, [data]):
        if fresh:
            model = train_fresh(examples, epochs, Path(work), seed)
        else:
            model = adapt(examples, base, epochs, Path(work), seed)
        write_model(output, model)
    setting = json.dumps(str(output.absolute()), ensure_ascii=False)
    click.echo(f"Wrote {output}. To use it, put this in tachy.toml:\n\n[split]\nmodel = {setting}", err=True)
