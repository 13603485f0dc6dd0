"""The phrases of data/language.toml, and the few questions that several plugins ask about a text."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from tachy_dialogue.words import Phrases, Run, Words


def read_data(name: str) -> dict[str, Any]:
    return tomllib.loads(files("tachy_dialogue").joinpath("data", name).read_text(encoding="utf-8"))


def entries(listed: str) -> list[str]:
    return [entry.strip() for entry in listed.split(",") if entry.strip()]


LANGUAGE = read_data("language.toml")


@cache
def phrases(*names: str) -> Phrases:
    """The entries of some lists, each named as `table.key`."""
    found = []
    for name in names:
        table, key = name.split(".")
        found += entries(LANGUAGE[table][key])
    return Phrases(found)


POLITE = phrases("words.particles", "words.persons")
QUESTIONS = phrases("words.questions")


class Kind(NamedTuple):
    """A kind of slot that many bots have. The data file explains each field."""

    name: str
    names: Phrases
    words: Phrases
    leads: Phrases
    units: Phrases
    asks: Phrases
    pattern: re.Pattern[str] | None
    sample: str


def _kind(name: str, table: dict[str, str]) -> Kind:
    lists = {key: Phrases(entries(table.get(key, ""))) for key in ("names", "words", "leads", "units", "asks")}
    pattern = re.compile(table["pattern"]) if "pattern" in table else None
    return Kind(name, **lists, pattern=pattern, sample=table.get("sample", ""))


KINDS = [_kind(name, table) for name, table in LANGUAGE["kinds"].items()]


def name_as_words(name: str) -> Words:
    """A name such as `mau_sac` or `askPrice`."""
    return Words(re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", name), is_unmarked=True)


def without_politeness(words: Words, run: Run) -> Run:
    """Without the particles and forms of address at its end."""
    end = run.end
    while end > run.start:
        polite = POLITE.before(words, end)
        if polite is None or polite.start < run.start:
            break
        end = polite.start
    return Run(run.start, end)


def question_ending(words: Words) -> Run | None:
    """Such as the `không` of `có màu đen không ạ`."""
    ending = phrases("words.question_endings").before(words, without_politeness(words, words.all()).end)
    return ending if ending and ending.start > 0 else None


def is_question(words: Words) -> bool:
    return "?" in words.text or QUESTIONS.are_in(words) or question_ending(words) is not None


def only_looks_up(words: Words) -> bool:
    """Whether a request, to judge by its words, changes nothing."""
    if phrases("words.grave").are_in(words):
        return QUESTIONS.are_in(words)
    return is_question(words) or phrases("words.lookups").are_in(words)


def says(answer: str, words: Words) -> bool:
    """Whether a message opens with a clause that is only `yes` or only `no`, and politeness."""
    if not words.keys:
        return False
    clause = words.clause_of(0)
    said = phrases(f"answers.{answer}").numbers_in(words) & set(clause.numbers())
    return bool(said) and said | POLITE.numbers_in(words) >= set(clause.numbers())


def wants_to_leave(words: Words) -> bool:
    """Whether a message in a form gives the form up, as `thôi để sau` does. `1 cái thôi` does not."""
    leaving = phrases("leaving.words").find(words)
    no_longer = phrases("correcting.negations").are_in(words) and phrases("correcting.no_longer").are_in(words)
    return says("no", words) or no_longer or any(POLITE.numbers_in(words) >= set(range(run.start)) for run in leaving)
