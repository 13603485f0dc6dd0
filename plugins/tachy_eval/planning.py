"""Read the user's data, and choose the evaluation that fits it."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tachy import Config
from tachy_eval.changes import evaluate_messages
from tachy_eval.intents import evaluate_intents
from tachy_eval.pairs import evaluate_spelling
from tachy_eval.reading import kind_of, names_intent_column, read_messages, read_pairs
from tachy_eval.report import Report
from tachy_eval.shadow import evaluate_log, read_log
from tachy_eval.splits import evaluate_splits
from tachy_toolkit.files import STANDARD, FileError, Layout, NoColumnError, format_of
from tachy_toolkit.labelled.datasets import UnlabelledError, read_dataset
from tachy_toolkit.labelled.split_rows import read_rows

_NO_LABELS = "No labels were found, so nothing is scored. If the data has them, give --intent-column."


class Plan(NamedTuple):
    kind: str
    run: Callable[[], Report]


def plan_evaluation(data: Path, kind: str | None, layout: Layout, config: Config, seed: int, *, skip_bad: bool) -> Plan:
    def unlabelled(notes: Sequence[str] = ()) -> Plan:
        texts = read_messages(data, layout, skip_bad=skip_bad)
        return Plan("messages", partial(evaluate_messages, texts, config, notes))

    if data.is_file() and data.stat().st_size == 0:
        raise FileError(f"{data} is empty; if it is a shadow log, tachy has had nothing to change yet")
    kind = kind or kind_of(data, layout)
    if kind == "messages":
        return unlabelled()
    if kind == "shadow":
        return Plan(kind, partial(evaluate_log, read_log(data, layout), config))
    if kind == "split":
        return Plan(kind, partial(evaluate_splits, list(read_rows(data).values()), config))
    if kind == "spelling":
        return Plan(kind, partial(evaluate_spelling, read_pairs(data, layout, skip_bad=skip_bad), config))
    if data == STANDARD:
        raise FileError("labelled messages cannot come from standard input; name their file")
    try:
        dataset = read_dataset(data, layout, skip_bad=skip_bad)
    except (UnlabelledError, NoColumnError):
        if kind == "intents" or names_intent_column(layout):
            raise
        return unlabelled([] if format_of(data) == "text" else [_NO_LABELS])
    return Plan("intents", partial(evaluate_intents, dataset.examples, config, seed))
