"""Readers for the training part of the data folder and for the rows kept in this folder."""

import csv
import json
import lzma
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from training.markup import read_marked

OWN_DATA = Path(__file__).parent / "data"
# The splitter never trains on these, so that it can be judged on domains that it has not seen.
HELD_OUT_DOMAINS = (
    "hospital_and_lab",
    "marketplace_sellers",
    "super_app",
    "visa_and_study_abroad",
    "e_wallet_support",
    "language_centre",
    "home_appliance_service",
    "office_chat_bot",
)
Row = dict[str, Any]


def read_jsonl(path: Path) -> list[Row]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def own_lines(name: str) -> list[str]:
    """The entries of a list in `data/`, without its comments."""
    lines = (OWN_DATA / name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def massive(data: Path) -> list[Row]:
    return read_jsonl(data / "massive" / "train.jsonl")


def written_commands() -> list[Row]:
    """Model-written single requests, with MASSIVE's intents and no slots."""
    rows: list[Row] = []
    for line in _lines_in("commands", "*.tsv"):
        intent, text = line.split("\t")
        rows.append({"text": text, "intent": intent, "entities": []})
    return rows


def written_rows() -> list[Row]:
    """The model-written customer messages, with their queries."""
    paths = sorted((OWN_DATA / "split").glob("*.jsonl"))
    return [row for path in paths for row in read_jsonl(path)]


def written_messages() -> list[Row]:
    """The long and untidy model-written messages. Besides a split row's keys, each has `asks` and its `kind`."""
    rows = []
    for path in sorted((OWN_DATA / "messages").glob("*.txt")):
        kind = ""
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("# "):
                kind = line.removeprefix("# ")
            else:
                rows.append(read_marked(line) | {"domain": path.stem, "kind": kind})
    return rows


def held_out(rows: list[Row]) -> list[Row]:
    return [row for row in rows if row["domain"] in HELD_OUT_DOMAINS]


def not_held_out(rows: list[Row]) -> list[Row]:
    return [row for row in rows if row["domain"] not in HELD_OUT_DOMAINS]


def sentences(folder: str) -> list[str]:
    """Model-written sentences in standard spelling: `casual` ones, or those of `reports`."""
    return _lines_in(folder, "*.txt")


def _lines_in(folder: str, pattern: str) -> list[str]:
    paths = sorted((OWN_DATA / folder).glob(pattern))
    return [line for path in paths for line in own_lines(f"{folder}/{path.name}")]


def corpus(data: Path, *names: str) -> Iterator[str]:
    for name in names:
        with lzma.open(data / "corpus" / f"{name}.txt.xz", "rt", encoding="utf-8") as lines:
            yield from (line.rstrip("\n") for line in lines)


def lexicon(data: Path, name: str) -> list[list[str]]:
    """The rows of a table in `lexicon/`, without its header."""
    with (data / "lexicon" / f"{name}.tsv").open(encoding="utf-8", newline="") as table:
        return list(csv.reader(table, delimiter="\t", quoting=csv.QUOTE_NONE))[1:]


def place_names(data: Path, levels: int) -> list[str]:
    """Provinces, then districts, then wards, down to `levels`, without the title of the unit."""
    title = re.compile(rf"^(?:{'|'.join(own_lines('place_titles.txt'))}) ", re.IGNORECASE)
    names = {title.sub("", name) for row in lexicon(data, "places_2024") for name in row[:levels]}
    return sorted(name for name in names if not name.isdigit())
