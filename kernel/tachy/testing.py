"""For plugins' tests: the `tachy_pipeline` fixture, which pytest finds by itself, and a conformance check."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import pytest

from tachy.config import Config
from tachy.discovery import name_of
from tachy.errors import RequiredPluginError
from tachy.hookspecs import hookimpl
from tachy.message import Message, Query
from tachy.pipeline import Pipeline
from tachy.results import Result
from tachy.values import Edit, Span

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

    `samples` should be messages that it acts on. Each is also tried in odd company, and with its words protected.
    """
    samples = list(samples)
    texts = [*samples, *(f"{odd} {sample} {odd}" for sample in samples for odd in ODD_TEXTS[4:8]), *ODD_TEXTS]
    if faults := list(dict.fromkeys(_faults(plugin, texts, settings))):
        raise AssertionError("\n  ".join([f"plugin {name_of(plugin)!r} does not conform:", *faults]))


def _faults(plugin: object, texts: list[str], settings: Mapping[str, Any]) -> Iterator[str]:
    pipeline, alone = build_pipeline(plugin, **settings), dict[str, Result]()
    for text in texts:
        try:
            result = alone[text] = pipeline.parse(text)
            json.dumps(result.to_dict(), allow_nan=False)
        except RequiredPluginError as error:
            yield f"on {text[:60]!a}, {error}"
        except (TypeError, ValueError) as error:
            yield f"on {text[:60]!a}, its data or slot values are not JSON: {error}"
        else:
            yield from (f"on {text[:60]!a}, `{failure.hook}` failed: {failure.message}" for failure in result.errors)
    for order in (list(alone), list(reversed(alone))):
        for result in pipeline.pipe(order):
            if result != alone[result.text]:
                yield f"on {result.text[:60]!a}, it answers differently alone and in a batch"
    yield from _trespasses(plugin, list(alone), settings)


class _ProtectsWords:
    name = "protects-words"

    @hookimpl
    def protect(self, message: Message) -> list[Span]:
        return message.find(r"\S+")


def _trespasses(plugin: object, texts: list[str], settings: Mapping[str, Any]) -> list[str]:
    """The kernel drops an edit in a protected span, so a plugin that counts on one is wrong without noticing."""
    name, faults = name_of(plugin), []
    pipeline = Pipeline(Config([_ProtectsWords.name, name], {name: settings}), plugins=[_ProtectsWords, plugin])

    def watch(hook: str, item: Message | Query, answer: Any) -> None:
        for edit in answer if hook in _EDITING and isinstance(answer, list | tuple) else ():
            if isinstance(edit, Edit) and item.is_protected(edit.start, edit.end):
                faults.append(
                    f"on {item.text[:60]!a}, `{hook}` edits a protected span; use `replace` or `is_protected`"
                )

    pipeline._chain.watch = watch
    for text in texts:
        try:
            pipeline.parse(text)
        except RequiredPluginError as error:
            faults.append(f"on {text[:60]!a} with its words protected, {error}")
    return faults
