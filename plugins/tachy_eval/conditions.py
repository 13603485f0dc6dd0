"""Make a bot's labelled messages harder, in the ways that customers do."""

import random
import re
import tomllib
import unicodedata
from collections.abc import Sequence
from importlib.resources import files
from typing import NamedTuple

from tachy import MAX_PARSE_LENGTH, AlignedText, Edit
from tachy_models import ModelFolder
from tachy_models.words import unaccent
from tachy_spelling.readings import Reader
from tachy_spelling.typist import Typist
from tachy_toolkit.labelled.datasets import Example

AS_GIVEN = "as given"
NO_DIACRITICS = "no diacritics"
TYPING_NOISE = "typing noise"
MULTI_INTENT = "multi-intent"
EXPLANATIONS = {
    AS_GIVEN: "your messages unchanged; a loss here is harm that tachy does",
    NO_DIACRITICS: "the same messages with every accent removed",
    TYPING_NOISE: "with slips, teencode and Telex from tachy's own error model, which flatters it",
    MULTI_INTENT: "two or three joined into one; an NLU that gives one intent gets none right",
}

JOINS = tomllib.loads(files(__package__).joinpath("language.toml").read_text(encoding="utf-8"))["joins"]
JOINED_SIZES = (2, 2, 3)  # pairs are twice as common as triples
NOISY_STYLES = ("hurried", "teen", "partial", "telex", "vni")
MISTYPING_TRIES = 10  # one try often leaves a short message as it was
_WORD = re.compile(r"[\w\u0300-\u036f]+")


class Case(NamedTuple):
    typed: AlignedText  # its `original` is the owner's text
    labels: list[str]  # one for each message that it was made from


def make_conditions(examples: Sequence[Example], seed: int) -> dict[str, list[Case]]:
    """Each condition's cases, `as given` first."""
    rng = random.Random(seed)
    typist = Typist(Reader.open(ModelFolder("spelling")), rng)
    given = [Case(AlignedText(unicodedata.normalize("NFC", example.text)), [example.intent]) for example in examples]
    conditions = {
        AS_GIVEN: given,
        NO_DIACRITICS: [_stripped(case) for case in given],
        TYPING_NOISE: [_mistyped(case, typist) for case in given],
    }
    if len(given) > 1:
        conditions[MULTI_INTENT] = [_joined(given, rng) for _ in given]
    return {name: list(filter(_fits, cases)) for name, cases in conditions.items()}


def _fits(case: Case) -> bool:
    return len(case.typed.text) <= MAX_PARSE_LENGTH


def _stripped(case: Case) -> Case:
    edits = [Edit(word.start(), word.end(), unaccent(word[0])) for word in _WORD.finditer(case.typed.text)]
    return Case(case.typed.apply(edits), case.labels)


def _mistyped(case: Case, typist: Typist) -> Case:
    for _ in range(MISTYPING_TRIES):
        noisy = case.typed.apply(typist.mistype(case.typed.text, chat=True, styles=NOISY_STYLES))
        if noisy.changes:
            return Case(noisy, case.labels)
    return case


def _joined(cases: Sequence[Case], rng: random.Random) -> Case:
    size = min(rng.choice(JOINED_SIZES), len(cases))
    parts = rng.sample(cases, size)
    text = parts[0].typed.text
    for part in parts[1:]:
        text = text.rstrip(".?! ") + rng.choice(JOINS) + part.typed.text
    return Case(AlignedText(text), [label for part in parts for label in part.labels])
