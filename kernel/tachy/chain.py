"""Run the stages over a batch of messages, keeping each plugin's faults to the message that caused them.

pluggy would call every implementation on the same input and lose all results to one exception,
so the kernel calls them itself, one after another.
"""

import time
from collections.abc import Callable, Sequence
from types import GeneratorType
from typing import Any

from tachy.answers import accept
from tachy.errors import RequiredPluginError, describe
from tachy.hookspecs import Stage
from tachy.message import Message, Query
from tachy.plugin import Plugin
from tachy.results import Failure, Timing
from tachy.values import Part

Item = Message | Query
Ask = Callable[[Sequence[Item]], list[Any]]
_BATCH_ARGUMENTS = {"messages", "queries"}


class Chain:
    def __init__(self, plugins: Sequence[Plugin], hooks: Sequence[str]) -> None:
        self._steps = {hook: [(one, _asker(one, hook)) for one in plugins if hook in one.hooks] for hook in hooks}
        self.watch: Callable[[str, Item, Any], None] | None = None  # sees each answer first, for `tachy.testing`

    def run(self, messages: list[Message], stages: Sequence[Stage], *, trace: bool) -> None:
        for stage in stages:
            if stage == "split":
                self._split(messages, trace)
            elif stage == "rewrite":
                self._hook(stage, _queries(messages), trace)
            elif stage == "understand":
                self.prepare(queries := _queries(messages), trace=trace)
                self._hook(stage, queries, trace)
                self.amend(queries, trace=trace)
            else:
                self._hook(stage, messages, trace)

    def _split(self, messages: list[Message], trace: bool) -> None:
        """A blank message has no queries; any other has at least one."""
        spoken = [message for message in messages if message.text.strip()]
        for message in spoken:
            message.parts = [Part(0, len(message.text))]
        self._hook("split", spoken, trace)
        for message in spoken:
            parts = [part for part in (_trimmed(message, part) for part in message.parts) if part]
            message.queries = [Query(message, part) for part in parts or [Part(0, len(message.text))]]

    def prepare(self, queries: list[Query], *, trace: bool) -> None:
        for query in queries:
            query.aligned = query.aligned.slice(0, len(query.text))
        self._hook("prepare", queries, trace)

    def amend(self, queries: list[Query], *, trace: bool) -> None:
        for query in queries:
            query.aligned = query.rewritten
        self._hook("amend", queries, trace)

    def _hook(self, hook: str, items: Sequence[Item], trace: bool) -> None:
        for plugin, ask in self._steps.get(hook, ()):
            if hook == "understand":
                items = [item for item in items if isinstance(item, Query) and not item.understanding.intent]
            due = [item for item in items if not (item.message.failures and _has_failed(plugin, item.message))]
            if not due:
                continue
            started = time.perf_counter()
            for item, answer in zip(due, ask(due), strict=True):
                if answer is None:
                    continue
                try:
                    if isinstance(answer, Exception):
                        raise answer
                    # A generator runs first, so that its own faults are not taken for a bad answer.
                    answer = list(answer) if isinstance(answer, GeneratorType) else answer
                    if self.watch:
                        self.watch(hook, item, answer)
                    accept(hook, item, answer)
                except Exception as error:
                    _fail(plugin, hook, item.message, error)
            if trace:
                messages = {item.message for item in due}
                timing = Timing(plugin.name, hook, round((time.perf_counter() - started) * 1000 / len(messages), 3))
                for message in messages:
                    message.timings.append(timing)


def _queries(messages: list[Message]) -> list[Query]:
    return [query for message in messages for query in message.queries]


def _trimmed(message: Message, part: Part) -> Part | None:
    """The part without the blanks at its ends."""
    text = message.text[part.start : part.end]
    start, end = part.end - len(text.lstrip()), part.start + len(text.rstrip())
    return Part(start, end, part.confidence) if start < end else None


def _has_failed(plugin: Plugin, message: Message) -> bool:
    """A plugin that failed on a message is left out of its later stages too."""
    return bool(message.refusal) or any(failure.plugin == plugin.name for failure in message.failures)


def _asker(plugin: Plugin, hook: str) -> Ask:
    """A function that gives an answer or an exception for each item."""
    function = plugin.bound(hook)

    def one_by_one(items: Sequence[Item]) -> list[Any]:
        answers = []
        for item in items:
            try:
                answers.append(function(item))
            except Exception as error:
                answers.append(error)
        return answers

    def at_once(items: Sequence[Item]) -> list[Any]:
        """A failed batch is tried again item by item, to find the culprit."""
        try:
            answers = [None] * len(items) if (answer := function(list(items))) is None else list(answer)
            if len(answers) != len(items):
                raise ValueError(f"it gave {len(answers)} answers for a batch of {len(items)}")
        except Exception as error:
            return [error] if len(items) == 1 else [at_once([item])[0] for item in items]
        return answers

    return one_by_one if _BATCH_ARGUMENTS.isdisjoint(plugin.hooks[hook].argnames) else at_once


def _fail(plugin: Plugin, hook: str, message: Message, error: Exception) -> None:
    failure = Failure(plugin.name, hook, describe(error))
    if failure not in message.failures:
        message.failures.append(failure)
    if plugin.required:
        message.refusal = RequiredPluginError(f"required plugin {plugin.name!r} failed in `{hook}`: {failure.message}")
        message.refusal.__cause__ = error
