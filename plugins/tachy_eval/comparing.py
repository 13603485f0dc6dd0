"""Put the same messages to an NLU alone, and through tachy."""

import dataclasses
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import NamedTuple, Self

from tachy import Config, Correction, ParsedQuery, Pipeline, Result, TachyError
from tachy_eval.labels import NO_INTENT
from tachy_eval.report import Row
from tachy_eval.wording import listed
from tachy_toolkit.terminal import with_progress

SHIPPED_NLU = "the shipped NLU, which knows a voice assistant's 60 intents"
CHOOSING_AN_NLU = "Give --nlu DIR for a model from `tachy train nlu`, or --upstream URL for your running bot."
# A plugin with one of these hooks is part of what tachy adds, whatever else it does.
_TACHYS_HOOKS = ("protect", "normalize", "correct", "split", "rewrite", "review", "reply")
_QUOTED_LENGTH = 60


class Comparison(NamedTuple):
    """One message: what tachy makes of it, and the intents without and with tachy, or None if nobody asked."""

    text: str
    corrections: Sequence[Correction]
    queries: list[str]
    copied: list[str]  # words that were added to a query, to complete it
    intents_without: list[str] | None
    intents_with: list[str] | None

    @property
    def is_split(self) -> bool:
        return len(self.queries) > 1

    def to_row(self) -> Row:
        return {
            "text": self.text,
            "corrections": [f"{fix.original} → {fix.replacement}" for fix in self.corrections],
            "copied": self.copied,
            "queries": self.queries,
            "without": self.intents_without,
            "with": self.intents_with,
        }


class Comparer:
    """Use it in a `with` block. `seen_intents` gathers every name that the NLU has answered or ranked."""

    def __init__(self, config: Config, *, quiet: bool = False) -> None:
        self._quiet = quiet
        with ExitStack() as stack:
            self._whole = stack.enter_context(Pipeline(config))
            self._bare = stack.enter_context(Pipeline(_without_tachy(config, self._whole)))
            self._pipelines = stack.pop_all()
        nlus = [_nlu_in_words(name, config) for name in self._bare.names("understand")]
        self.nlu = listed(nlus, "and then") or None
        self.seen_intents: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pipelines.close()

    def compare(self, texts: Sequence[str], activity: str) -> Iterator[Comparison]:
        pairs: Iterator[tuple[Result, Result]] = zip(self._bare.pipe(texts), self._whole.pipe(texts), strict=True)
        if not self._quiet:
            pairs = with_progress(pairs, activity, len(texts))
        for bare, whole in pairs:
            yield Comparison(
                text=whole.text,
                corrections=visible(whole.corrections),
                queries=[query.text for query in whole.queries],
                copied=[copy.text for query in whole.queries for copy in query.recovered],
                intents_without=self._intents(checked(bare)),
                intents_with=self._intents(checked(whole)),
            )

    def _intents(self, result: Result) -> list[str] | None:
        if self.nlu is None:
            return None
        intents = [_intent_of(query) for query in result.queries]
        self.seen_intents.update(intents)
        self.seen_intents.update(composed(intent.name) for query in result.queries for intent in query.ranking)
        return intents or [NO_INTENT]


def checked(result: Result) -> Result:
    """A failure must not pass for a wrong answer."""
    if result.errors:
        failure = result.errors[0]
        raise TachyError(f"{failure.plugin} failed on {result.text[:_QUOTED_LENGTH]!r}: {failure.message}")
    return result


def composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def visible(corrections: Sequence[Correction]) -> list[Correction]:
    """Leave out those that change only spacing, or how a letter is encoded."""
    return [fix for fix in corrections if composed(fix.original).split() != composed(fix.replacement).split()]


def _intent_of(query: ParsedQuery) -> str:
    return composed(query.intent.name) if query.intent else NO_INTENT


def _without_tachy(config: Config, whole: Pipeline) -> Config:
    """Only the NLU, what it needs to read a text (word segmentation), and what must never be skipped (a mask)."""
    added = whole.names(*_TACHYS_HOOKS)
    understanding = whole.names("understand")
    nlus = [name for name in understanding if name not in added] or understanding
    preparing = [name for name in whole.names("prepare") if name not in added]
    kept = {*nlus, *preparing, *whole.required}
    running = whole.names(*_TACHYS_HOOKS, "prepare", "understand", "amend")
    return dataclasses.replace(config, plugins=[name for name in running if name in kept])


def _nlu_in_words(plugin: str, config: Config) -> str:
    settings = config.settings.get(plugin, {})
    if plugin == "upstream":
        return f"the bot at {settings['url']}"
    if plugin == "nlu":
        return f"the model in {config.folder / settings['model']}" if settings.get("model") else SHIPPED_NLU
    return f"the plugin `{plugin}`"
