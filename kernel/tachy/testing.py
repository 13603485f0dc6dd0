"""For plugins' tests: the `tachy_pipeline` fixture, which pytest finds by itself, and a conformance check."""

import json
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import pytest

from tachy.config import Config
from tachy.discovery import name_of
from tachy.errors import RequiredPluginError
from tachy.hookspecs import hookimpl
from tachy.message import Message
from tachy.pipeline import Pipeline
from tachy.results import Result
from tachy.session import Session
from tachy.values import Span

__all__ = ["ODD_TEXTS", "build_pipeline", "check_plugin", "tachy_pipeline"]

ODD_TEXTS = (
    "",
    " \t ",
    "a",
    "?!…",
    "\U0001f44d\U0001f3fd \U0001f468\u200d\U0001f469\u200d\U0001f467",
    "e\u0302\u0301 u\u031b\u0300 a" + "\u0301" * 40,
    "a\x00b\x1b[31m c\r\nd\u2028e",
    "\ufeffa\u200bb\u00a0c\u202ed",
    "İß ǆ ﬁ ²³ ٤٢ 𝐀𝐁",
    "你好 привет مرحبا",
    "\ud83d",
    '/intent{"a": 1} \\1 {0} %s <b>',
    "word " * 300,
)
_ODD_NEIGHBOURS = ODD_TEXTS[4:8]  # emoji, loose marks, control characters and invisible ones
_EDITING = ("normalize", "correct", "rewrite")


def build_pipeline(plugin: object, beside: Sequence[str] = (), **settings: Any) -> Pipeline:
    """A pipeline of one plugin, with these settings, after the installed plugins that `beside` names."""
    name = name_of(plugin)
    return Pipeline(Config([*beside, name], {name: settings}), plugins=[plugin])


@pytest.fixture
def tachy_pipeline() -> Callable[..., Pipeline]:
    """`build_pipeline`, as a fixture."""
    return build_pipeline


def check_plugin(plugin: object, samples: Iterable[str] = (), **settings: Any) -> None:
    """Raise AssertionError, with every fault found, unless the plugin conforms.

    `samples` should be messages that it acts on. Each is also tried in odd company, with its words protected,
    in a session, and beside the installed plugins that protect text.
    """
    samples = list(samples)
    surrounded = [f"{odd} {sample} {odd}" for sample in samples for odd in _ODD_NEIGHBOURS]
    results: dict[str, Result] = {}
    with build_pipeline(plugin, **settings) as pipeline:
        faults = list(_failures(pipeline, [*samples, *surrounded, *ODD_TEXTS], results))
        faults += _batch_differences(pipeline, results)
        faults += _session_faults(pipeline, [sample for sample in samples if sample in results])
        edits_text = bool(pipeline.names(*_EDITING))
    faults += _trespasses(plugin, list(results), settings)
    if edits_text:
        faults += _refusals(plugin, [sample for sample in samples if sample in results], settings)
    if faults:
        raise AssertionError("\n  ".join([f"plugin {name_of(plugin)!r} does not conform:", *dict.fromkeys(faults)]))


def _on(text: str) -> str:
    return f"on {text[:60]!a}"


def _failures(pipeline: Pipeline, texts: list[str], results: dict[str, Result]) -> Iterator[str]:
    """Parse each text alone, and keep what comes back in `results`."""
    for text in texts:
        try:
            results[text] = pipeline.parse(text)
            json.dumps(results[text].to_dict(), allow_nan=False)
        except RequiredPluginError as error:
            yield f"{_on(text)}, {error}"
        except (TypeError, ValueError) as error:
            yield f"{_on(text)}, its data or slot values are not JSON: {error}"
        else:
            for failure in results[text].errors:
                yield f"{_on(text)}, `{failure.hook}` failed: {failure.message}"


def _batch_differences(pipeline: Pipeline, alone: dict[str, Result]) -> Iterator[str]:
    for order in (list(alone), list(reversed(alone))):
        for result in pipeline.pipe(order):
            if result != alone[result.text]:
                yield f"{_on(result.text)}, it answers differently alone and in a batch"


def _session_faults(pipeline: Pipeline, samples: list[str]) -> Iterator[str]:
    session = Session()
    for text in samples:
        try:
            for failure in pipeline.parse(text, session=session).errors:
                yield f"{_on(text)}, `{failure.hook}` failed: {failure.message}"
        except RequiredPluginError as error:
            yield f"{_on(text)} in a session, {error}"


class _ProtectsWords:
    name = "protects-words"

    @hookimpl
    def protect(self, message: Message) -> list[Span]:
        return message.find(r"\S+")


def _trespasses(plugin: object, texts: list[str], settings: Mapping[str, Any]) -> Iterator[str]:
    """The kernel drops an Edit in a protected span, so a plugin that counts on one is wrong without noticing."""
    name = name_of(plugin)
    with Pipeline(Config([_ProtectsWords.name, name], {name: settings}), plugins=[_ProtectsWords, plugin]) as pipeline:
        for text in texts:
            try:
                result = pipeline.parse(text, trace=True)
            except RequiredPluginError as error:
                yield f"{_on(text)} with its words protected, {error}"
                continue
            for edit in result.refused or ():
                if not edit.was_skipped:
                    yield f"{_on(text)}, `{edit.hook}` edits a protected span; use `replace` or `is_protected`"


def _refusals(plugin: object, samples: list[str], settings: Mapping[str, Any]) -> Iterator[str]:
    """A sample on which other plugins leave it nothing to do is a fault. Other refused edits are warnings."""
    name = name_of(plugin)
    with Pipeline(until="protect") as installed:
        protectors = [other for other in installed.names("protect") if other != name]
    with build_pipeline(plugin, protectors, **settings) as together, Pipeline(Config(protectors)) as others:
        for text in samples:
            refused = together.parse(text, until="rewrite", trace=True).refused or ()
            blocked = ", ".join(repr(edit.text) for edit in refused if edit.plugin == name)
            if not blocked:
                continue
            note = f"{_on(text)}, beside {' and '.join(protectors)}, its edits of {blocked} are refused as protected"
            if together.split(text) == others.split(text):
                yield f"{note}; if you mean them, use `replace(…, protected=True)` or `Overwrite`"
            else:
                warnings.warn(note, stacklevel=3)
