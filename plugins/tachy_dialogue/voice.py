"""tachy's own sentences, made from a dialogue act and its slots, in the conversation's pronouns."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from tachy import ConfigError, Session
from tachy_dialogue.language import phrases, read_data
from tachy_dialogue.words import Run, Words

KEY = "pronouns"  # in a session's data
LONGEST_QUOTE = 80  # characters
_DATA = read_data("sentences.toml")
_PARTNERS: Mapping[str, str] = _DATA["pronouns"]["partners"]
_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_QUOTED = re.compile(r'“[^”]*”|"[^"]*"|«[^»]*»')


class Pronouns(NamedTuple):
    """What the bot calls itself and the customer. Empty where that is not known."""

    i: str = ""
    you: str = ""


class _Template(NamedTuple):
    text: str
    pronouns: Pronouns  # for a conversation that has shown none


class Voice:
    """`examples` are the owner's own sentences, by act."""

    def __init__(self, examples: Mapping[str, str]) -> None:
        usual = Pronouns(_DATA["pronouns"]["i"], _DATA["pronouns"]["you"])
        self._templates = {act: _Template(text, usual) for act, text in _DATA["acts"].items()}
        for act, example in examples.items():
            if act not in self._templates:
                raise ConfigError(f"unknown act {act!r} in [replies.say]; valid ones: {', '.join(self._templates)}")
            template = _from_example(unicodedata.normalize("NFC", example))
            if "{request}" in self._templates[act].text and "{request}" not in template.text:
                raise ConfigError(f"the example for {act!r} in [replies.say] must hold a request in “quotes”")
            if not example.strip():
                raise ConfigError(f"the example for {act!r} in [replies.say] is empty")
            self._templates[act] = template

    def say(self, act: str, session: Session | None, requests: Sequence[str] = ()) -> str:
        text, usual = self._templates[act]
        heard = pronouns_in(session)
        you = heard.you or usual.you or _DATA["pronouns"]["you"]
        i = heard.i or _PARTNERS.get(heard.you) or usual.i or _PARTNERS.get(you, _DATA["pronouns"]["i"])
        slots = {
            "i": i,
            "I": i.capitalize(),
            "you": you,
            "You": you.capitalize(),
            "a": _DATA["forms"]["polite_ending"] if i in _DATA["pronouns"]["humble"] else "",
            "request": _DATA["forms"]["and"].join(map(_quoted, requests)),
        }
        # One pass, so that braces in the customer's words stay text.
        return _PLACEHOLDER.sub(lambda match: slots.get(match[1], match[0]), text)


def _quoted(request: str) -> str:
    text = " ".join(request.split())
    if len(text) > LONGEST_QUOTE:
        text = text[: LONGEST_QUOTE - 1].rstrip() + "…"
    return str(_DATA["forms"]["quoted"].format(text))


def _from_example(example: str) -> _Template:
    """What stands in quotes becomes the request, and the pronouns become those of each conversation."""
    text = _QUOTED.sub("{request}", example, count=1)
    words = Words(text)
    pronouns = _bots_pronouns(words)
    places = [(run, "i") for run in _pronoun_runs(words, "address.bots_i") if _spelling(words, run) == pronouns.i]
    places += [
        (run, "you") for run in _pronoun_runs(words, "address.bots_you") if _spelling(words, run) == pronouns.you
    ]
    for run, name in sorted(places, reverse=True):
        placeholder = name.capitalize() if words.said(run)[0].isupper() else name
        text = f"{text[: words.starts[run.start]]}{{{placeholder}}}{text[words.ends[run.end - 1] :]}"
    return _Template(text, pronouns)


def pronouns_in(session: Session | None) -> Pronouns:
    """A customer who calls themselves `chị` is answered so, whatever the bot's stock replies say."""
    heard = session.data.get(KEY, {}) if session else {}
    customers = Pronouns(*heard.get("customer", ()))
    bots = Pronouns(*heard.get("bot", ()))
    if customers.you:
        return Pronouns(customers.i or _PARTNERS.get(customers.you, ""), customers.you)
    return Pronouns(bots.i or customers.i, bots.you)


def listen(session: Session | None, customer: str = "", bot: Iterable[str] = ()) -> None:
    """Note the pronouns in what each side has said."""
    if session:
        _note(session, "customer", _customers_pronouns(Words(customer)))
        for text in bot:
            _note(session, "bot", _bots_pronouns(Words(_QUOTED.sub("", text))))


def _note(session: Session, side: str, pronouns: Pronouns) -> None:
    if any(pronouns):
        heard = session.data.setdefault(KEY, {})
        earlier = Pronouns(*heard.get(side, ()))
        heard[side] = [pronouns.i or earlier.i, pronouns.you or earlier.you]


def _pronoun_runs(words: Words, listed: str) -> Iterator[Run]:
    """Not the `Anh` of `tiếng Anh`, nor the `anh` of `anh ấy`."""
    for run in phrases(listed).find(words):
        is_in_a_name = words.is_name(run.start)
        if not is_in_a_name and not phrases("address.somebody_else").at(words, run.end):
            yield run


def _spelling(words: Words, run: Run) -> str:
    return words.said(run).lower()


def _bots_pronouns(words: Words) -> Pronouns:
    i = [_spelling(words, run) for run in _pronoun_runs(words, "address.bots_i")]
    you = [_spelling(words, run) for run in _pronoun_runs(words, "address.bots_you")]
    # A bot that says `em` uses `mình` for the customer's side.
    i.sort(key=lambda pronoun: pronoun not in _DATA["pronouns"]["humble"])
    return Pronouns(next(iter(i), ""), next(iter(you), ""))


def _customers_pronouns(words: Words) -> Pronouns:
    for run in _pronoun_runs(words, "address.elders"):
        has_a_name = run.end < len(words) and words.is_name(run.end)
        if _is_oneself(words, run) and not has_a_name:
            return Pronouns(you=_spelling(words, run))
    juniors = [
        run for run in phrases("address.bots_i").find(words) if _spelling(words, run) in _DATA["pronouns"]["humble"]
    ]
    called = [run for run in _pronoun_runs(words, "address.elders") if phrases("address.calling").at(words, run.end)]
    for run in juniors:
        if phrases("address.calling").at(words, run.end):
            return Pronouns(i=_spelling(words, run))
        if called and _is_oneself(words, run):
            return Pronouns(_spelling(words, called[0]), _spelling(words, run))
    return Pronouns()


def _is_oneself(words: Words, run: Run) -> bool:
    return bool(
        phrases("address.before_oneself").before(words, run.start)
        or phrases("address.after_oneself").at(words, run.end)
    )
