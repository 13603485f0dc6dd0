"""Score an NLU with and without tachy, on labelled messages as they are and made harder."""

import dataclasses
import random
import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import NamedTuple

from tachy import MAX_PARSE_LENGTH, AlignedText, Config, Edit, Pipeline, Result
from tachy_eval.report import Report, Row, checked, score
from tachy_models import ModelFolder
from tachy_models.words import fold, unaccent
from tachy_spelling.readings import Reader
from tachy_spelling.typist import Typist
from tachy_toolkit.labelled.datasets import Example
from tachy_toolkit.terminal import with_progress

JOINS = tomllib.loads(files(__package__).joinpath("language.toml").read_text(encoding="utf-8"))["joins"]
NOISY_STYLES = ("hurried", "teen", "partial", "telex", "vni")
_WORD = re.compile(r"[\w\u0300-\u036f]+")
NO_INTENT, FALLBACK = "(none)", "nlu_fallback"


class _Case(NamedTuple):
    typed: AlignedText  # its `original` is the correct text
    intents: list[str]


def _conditions(examples: Sequence[Example], seed: int) -> dict[str, list[_Case]]:
    rng = random.Random(seed)
    typist = Typist(Reader.open(ModelFolder("spelling")), rng)
    cases = [_Case(AlignedText(text), [NO_INTENT if intent == FALLBACK else intent]) for text, intent, _ in examples]

    def mistyped(text: AlignedText) -> AlignedText:
        tries = (text.apply(typist.mistype(text.text, chat=True, styles=NOISY_STYLES)) for _ in range(10))
        return next((noisy for noisy in tries if noisy.changes), text)

    def stripped(text: AlignedText) -> AlignedText:
        return text.apply(Edit(*word.span(), unaccent(word[0])) for word in _WORD.finditer(text.text))

    def blend() -> _Case:
        first, *rest = parts = rng.sample(cases, min(rng.choice([2, 2, 3]), len(cases)))
        text = first.typed.text
        for part in rest:
            text = text.rstrip(".?! ") + rng.choice(JOINS) + part.typed.text
        return _Case(AlignedText(text), [part.intents[0] for part in parts])

    conditions = {
        "as given": cases,
        "no diacritics": [case._replace(typed=stripped(case.typed)) for case in cases],
        "typing noise": [case._replace(typed=mistyped(case.typed)) for case in cases],
        "multi-intent": [blend() for _ in cases] if len(cases) > 1 else [],
    }
    return {
        name: [case for case in made if len(case.typed.text) <= MAX_PARSE_LENGTH] for name, made in conditions.items()
    }


def evaluate_intents(examples: Sequence[Example], config: Config, seed: int) -> Report:
    """A message is right when it gets exactly its intents, in order."""
    whole = Pipeline(config)
    # Without tachy the NLU still gets what it needs to work, and what must not be skipped.
    own = dict.fromkeys([*whole.names("prepare", "understand", "amend"), *whole.required])
    alone = Pipeline(dataclasses.replace(config, plugins=list(own)))
    scores, corrections, splits, confused = [], list[Row](), list[Row](), Counter[tuple[str, str]]()
    for name, cases in _conditions(examples, seed).items():
        texts = [case.typed.text for case in cases]
        pairs = zip(map(checked, alone.pipe(texts)), map(checked, whole.pipe(texts)), strict=True)
        results = list(with_progress(pairs, f"Scoring: {name}", len(texts)))
        right = [
            [_intents(pair[side]) == case.intents for case, pair in zip(cases, results, strict=True)] for side in (0, 1)
        ]
        scores.append(score(name, *right))
        for case, (_, result) in zip(cases, results, strict=True):
            corrections += ({"condition": name, **row} for row in _false_corrections(case.typed, result))
            if len(result.queries) > len(case.intents):
                splits.append({"condition": name, "text": result.text, "queries": [q.text for q in result.queries]})
            if name == "as given" and len(got := _intents(result)) == 1 and got != case.intents:
                confused[case.intents[0], got[0]] += 1
    confusions = [{"wanted": wanted, "got": got, "count": count} for (wanted, got), count in confused.most_common()]
    lists = {"confused_intents": confusions, "false_corrections": corrections, "false_splits": splits}
    return Report("intents", "messages with exactly the right intents", scores, lists)


def _intents(result: Result) -> list[str]:
    return [query.intent.name if query.intent else NO_INTENT for query in result.queries]


def _false_corrections(typed: AlignedText, result: Result) -> Iterator[Row]:
    """Those that give something other than the labelled message, which is taken to be correct."""
    for fix in result.corrections:
        wanted = typed.original[slice(*typed.to_original(fix.start, fix.end))]
        if list(map(fold, fix.replacement.split())) != list(map(fold, wanted.split())):
            yield {
                "text": result.text,
                "typed": fix.original,
                "got": fix.replacement,
                "wanted": wanted,
                "kind": fix.kind,
            }
