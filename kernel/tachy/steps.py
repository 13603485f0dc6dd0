"""One plugin's hook, run over a batch, with each fault kept to the message that caused it."""

import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from types import GeneratorType
from typing import Any

from tachy.answers import accept
from tachy.errors import RequiredPluginError, TimeLimitError, describe
from tachy.lifetime import DEFAULT_TIME_LIMIT, Lifetime
from tachy.message import Message, Query
from tachy.plugin import Plugin
from tachy.results import Failure, Timing

Item = Message | Query
Extras = Mapping[str, Any]  # a hook's arguments other than its item and its settings
_BATCH_ARGUMENTS = {"messages", "queries"}
_ITEM_ARGUMENTS = {"message", "query", *_BATCH_ARGUMENTS}
_NO_EXTRAS: Extras = {}


class Step:
    """Gets an answer for each item, and applies it."""

    name: str
    hook: str
    required = False
    has_side_effects = False
    is_stand_in = False
    needs_intents = False
    waits = False

    def answers(self, items: Sequence[Any], extras: Extras) -> Sequence[Any]:
        """An answer or an exception for each item."""
        raise NotImplementedError

    def run(self, items: Sequence[Item], extras: Extras = _NO_EXTRAS) -> None:
        due = [item for item in items if not (item.message.failures and self.skips(item.message))]
        if not due:
            return
        started = time.perf_counter()
        for item, answer in zip(due, self.answers(due, extras), strict=True):
            if answer is None:
                continue
            if isinstance(answer, Exception):
                self.fail(item.message, answer)
                continue
            try:
                accept(self.hook, item, answer)
            except Exception as error:
                self.fail(item.message, error)
        if due[0].trace:
            self._note_time(due, time.perf_counter() - started)

    def skips(self, message: Message) -> bool:
        """A plugin that failed on a message is left out of its later stages too."""
        return bool(message.refusal) or any(failure.plugin == self.name for failure in message.failures)

    def fail(self, message: Message, error: Exception) -> None:
        failure = Failure(self.name, self.hook, describe(error))
        if failure not in message.failures:
            message.failures.append(failure)
        if self.required:
            reason = f"required plugin {self.name!r} failed in `{self.hook}`: {failure.message}"
            message.refusal = RequiredPluginError(reason)
            message.refusal.__cause__ = error

    def _note_time(self, items: Sequence[Item], seconds: float) -> None:
        traces = {item.trace for item in items if item.trace}
        milliseconds = round(seconds * 1000 / len(traces), 3)
        for trace in traces:
            trace.end_hook(Timing(self.name, self.hook, milliseconds))


class HookStep(Step):
    """With a `time_limit`, a plugin from elsewhere is taken to wait unless it says that it does not."""

    def __init__(self, plugin: Plugin, hook: str, lifetime: Lifetime, time_limit: float | None) -> None:
        self.name = plugin.name
        self.hook = hook
        self.required = plugin.required
        self.has_side_effects = plugin.has_side_effects
        self.is_stand_in = plugin.is_stand_in
        self.needs_intents = plugin.needs_intents
        self.waits = bool(plugin.waits)
        if plugin.waits is None and time_limit and not plugin.is_built_in:
            self.waits = True
        self._lifetime = lifetime
        self._settings = plugin.settings
        self._function = plugin.hooks[hook].function
        self._arguments = plugin.hooks[hook].argnames
        self._takes_batch = not _BATCH_ARGUMENTS.isdisjoint(self._arguments)
        self._takes_only_item = len(self._arguments) == 1 and self._arguments[0] in _ITEM_ARGUMENTS
        self._make_calls: Callable[[Sequence[Callable[[], Any]]], list[Any]] | None = None
        if self.waits:
            from tachy.waiting import AsyncCalls, ThreadedCalls  # asyncio is slow to import

            seconds = plugin.time_limit or time_limit or DEFAULT_TIME_LIMIT
            loop = lifetime.loop if plugin.is_async(hook) else None
            self._make_calls = AsyncCalls(loop, seconds) if loop else ThreadedCalls(seconds)

    def answers(self, items: Sequence[Item], extras: Extras) -> Sequence[Any]:
        if not self._takes_batch:
            return self._outcomes(items, extras)
        try:
            return self._batch_answers(items, extras)
        except Exception as error:
            if len(items) == 1 or isinstance(error, TimeLimitError):
                return [error] * len(items)
        # A failed batch is tried again item by item, to find the culprit.
        return [self.answers([item], extras)[0] for item in items]

    def _batch_answers(self, items: Sequence[Item], extras: Extras) -> list[Any]:
        (outcome,) = self._outcomes([list(items)], extras)
        if isinstance(outcome, Exception):
            raise outcome
        if outcome is None:
            return [None] * len(items)
        answers = [list(answer) if type(answer) is GeneratorType else answer for answer in outcome]
        if len(answers) != len(items):
            raise ValueError(f"it gave {len(answers)} answers for a batch of {len(items)}")
        return answers

    def _outcomes(self, subjects: Sequence[Any], extras: Extras) -> list[Any]:
        """What the hook returns or raises for each item, or for each batch."""
        if self._make_calls:
            return self._make_calls([partial(self._call, subject, extras) for subject in subjects])
        outcomes = []
        for subject in subjects:
            try:
                outcomes.append(self._call(subject, extras))
            except Exception as error:
                outcomes.append(error)
        return outcomes

    def _call(self, subject: Any, extras: Extras) -> Any:
        if self._takes_only_item:
            answer = self._function(subject)
        else:
            given = {"settings": self._settings, **extras}
            answer = self._function(*[given.get(name, subject) for name in self._arguments])
        # A generator runs here, so that its own faults are not taken for a bad answer.
        return list(answer) if type(answer) is GeneratorType else answer
