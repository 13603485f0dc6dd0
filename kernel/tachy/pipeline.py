"""The pipeline: the one object that programs use."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from tachy.chain import Chain
from tachy.config import Config, unknown
from tachy.errors import MessageTooLongError, RequiredPluginError
from tachy.hookspecs import HOOKS, PROJECT, STAGES, Stage
from tachy.loading import load_enabled
from tachy.message import Message, Query
from tachy.prepared import Prepared
from tachy.report import report
from tachy.results import Failure, Result
from tachy.values import Part

MAX_PARSE_LENGTH = 2_000  # characters, for every stage from `split` on
MAX_CLEAN_LENGTH = 1 << 20
MAX_CONTEXT_TURNS = 20  # older ones are not read
BATCH_CHARACTERS = 100_000
_CLEANING = STAGES[: STAGES.index("split")]


def _stages_until(last: Stage) -> tuple[Stage, ...]:
    if last not in STAGES:
        raise unknown("stage", last, STAGES)
    return STAGES[: STAGES.index(last) + 1]


class Pipeline:
    """Runs the enabled plugins over messages. It can be shared between threads, and pickled.

    `plugins` are objects, classes or modules to run beside the installed ones. With `until`, the
    plugins of later stages are not set up, which saves loading their models. `nlu=False` does the same
    for the `understand` hooks alone, and suits a caller of `prepare`.
    """

    def __init__(
        self,
        config: Config | None = None,
        *,
        plugins: Iterable[object] = (),
        until: Stage = "understand",
        nlu: bool = True,
    ) -> None:
        self._config, self._extra, self._stages = config or Config(), tuple(plugins), _stages_until(until)
        self._nlu = nlu
        hooks = [hook for stage in self._stages for hook in HOOKS[stage] if nlu or hook != "understand"]
        self._plugins = [plugin for plugin in load_enabled(self._config, self._extra) if plugin.hooks.keys() & hooks]
        for plugin in self._plugins:
            plugin.set_up()
        self._chain = Chain(self._plugins, hooks)

    @classmethod
    def load(
        cls, path: str | os.PathLike[str] | None = None, *, plugins: Iterable[object] = (), until: Stage = "understand"
    ) -> "Pipeline":
        """Build a pipeline from a `tachy.toml`, or from the defaults."""
        return cls(Config.read(path), plugins=plugins, until=until)

    def names(self, *hooks: str) -> list[str]:
        """The names of the running plugins that have any of these hooks."""
        return [plugin.name for plugin in self._plugins if plugin.hooks.keys() & hooks]

    @property
    def required(self) -> list[str]:
        """The names of the running plugins that fail closed."""
        return [plugin.name for plugin in self._plugins if plugin.required]

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the configuration; the models are loaded again on the other side."""
        return partial(type(self), self._config, plugins=self._extra, until=self._stages[-1], nlu=self._nlu), ()

    def clean(self, text: str) -> str:
        """The corrected text."""
        return self.parse(text, until="correct").corrected

    def split(self, text: str, context: Sequence[str] | None = None) -> list[str]:
        """The message's requests, each corrected and self-contained."""
        return [query.text for query in self.parse(text, context, until="rewrite").queries]

    def parse(
        self, text: str, context: Sequence[str] | None = None, *, until: Stage | None = None, trace: bool = False
    ) -> Result:
        """Run every stage. `context` holds the same user's earlier messages, oldest first."""
        stages = self._stages_for(until)
        if error := _length_error(text, stages):
            raise error
        return next(self._run([text], self._read_context(context, stages), stages, trace))

    def pipe(
        self,
        texts: Iterable[str],
        until: Stage | None = None,
        *,
        context: Sequence[str] | None = None,
        batch_size: int = 256,
        trace: bool = False,
    ) -> Iterator[Result]:
        """One result for each text, lazily and in order.

        A text past the length limit does not end the stream: it comes back unchanged, with the reason in `errors`.
        """
        if isinstance(texts, str):
            raise TypeError("pipe takes an iterable of messages; use parse for one")
        stages = self._stages_for(until)
        earlier = self._read_context(context, stages)
        return (result for batch in _batches(texts, batch_size) for result in self._run(batch, earlier, stages, trace))

    def prepare(self, text: str, context: Sequence[str] | None = None) -> Prepared:
        """Run everything that comes before the NLU, for a caller that asks its own, perhaps asynchronously.

        A text past the length limit becomes one query, unchanged, with the reason in the result's `errors`.
        """
        return self.prepare_all([text], context)[0]

    def prepare_all(self, texts: Sequence[str], context: Sequence[str] | None = None) -> list[Prepared]:
        """`prepare` for a batch."""
        stages = self._stages_for("understand")
        earlier = self._read_context(context, stages)
        messages = self._admit(list(texts), earlier, stages)
        accepted = [message for message in messages if not message.failures]
        chains = [Chain([], []) if message.failures else self._chain for message in messages]
        for message in messages:
            if message.failures:
                message.queries = [Query(message, Part(0, len(message.text)))]
        self._chain.run(accepted, stages[:-1], trace=False)
        self._chain.prepare([query for message in accepted for query in message.queries], trace=False)
        return [Prepared(_released(message, earlier), chain) for message, chain in zip(messages, chains, strict=True)]

    def _stages_for(self, until: Stage | None) -> tuple[Stage, ...]:
        stages = self._stages if until is None else _stages_until(until)
        if len(stages) > len(self._stages):
            raise ValueError(f"this pipeline was loaded only until {self._stages[-1]!r}")
        return stages

    def _read_context(self, context: Sequence[str] | None, stages: Sequence[Stage]) -> list[Message]:
        """Correct the earlier turns. Those too old to be read keep their place, blank."""
        if isinstance(context, str):
            raise TypeError("context is a list of earlier messages, not one string")
        if not context or "split" not in stages:
            return []
        recent = list(context)[-MAX_CONTEXT_TURNS:]
        for text in recent:
            if error := _length_error(text, stages, "an earlier message"):
                raise error
        turns = [Message(text) for text in recent]
        self._chain.run(turns, _CLEANING, trace=False)
        for turn in turns:
            if turn.refusal:
                raise turn.refusal
        return [Message("")] * (len(context) - len(recent)) + turns

    def _run(self, texts: list[str], earlier: list[Message], stages: Sequence[Stage], trace: bool) -> Iterator[Result]:
        messages = self._admit(texts, earlier, stages)
        self._chain.run([message for message in messages if not message.failures], stages, trace=trace)
        for message in messages:
            result = report(_released(message, earlier), trace=trace)
            message.queries = []  # they point back at it, and only the slow cycle collector would free them
            yield result

    def _admit(self, texts: list[str], earlier: list[Message], stages: Sequence[Stage]) -> list[Message]:
        """A message for each text. One past the length limit has that as its failure, and must not be run."""
        context, messages = [turn.text for turn in earlier], []
        for text in texts:
            error = _length_error(text, stages)
            messages.append(message := Message(text, context))
            if error:
                message.failures.append(Failure(PROJECT, "length", str(error)))
                for plugin in self._plugins:
                    if plugin.required and set(plugin.stages) & set(stages):
                        message.refusal = RequiredPluginError(f"required plugin {plugin.name!r} did not run: {error}")
        return messages


def _released(message: Message, earlier: list[Message]) -> Message:
    if message.refusal:
        raise message.refusal
    message.failures += [failure for turn in earlier for failure in turn.failures]
    return message


def _length_error(text: str, stages: Sequence[Stage], what: str = "the message") -> MessageTooLongError | None:
    if not isinstance(text, str):
        raise TypeError(f"{what} must be a str, not {type(text).__name__}")
    limit = MAX_PARSE_LENGTH if "split" in stages else MAX_CLEAN_LENGTH
    if len(text) <= limit:
        return None
    return MessageTooLongError(f"{what} is too long: {len(text):,} characters, where the limit is {limit:,}")


def _batches(texts: Iterable[str], size: int) -> Iterator[list[str]]:
    """Batches bounded in count and characters. If reading fails, what was read is still processed."""
    batch, characters = [], 0
    try:
        for text in texts:
            characters += len(text) if isinstance(text, str) else 0
            batch.append(text)
            if len(batch) >= size or characters >= BATCH_CHARACTERS:
                yield batch
                batch, characters = [], 0
    except Exception:
        yield batch
        raise
    yield batch
