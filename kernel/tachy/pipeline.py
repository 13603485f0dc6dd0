"""The pipeline: the one object that programs use."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, Self

from tachy.assembly import Assembly, wanted_hooks
from tachy.chain import queries_of
from tachy.config import Config, unknown
from tachy.errors import RequiredPluginError, UsageError, WrongTypeError
from tachy.hookspecs import CLEANING, PROJECT, STAGES, Stage
from tachy.limits import MAX_CLEAN_LENGTH, MAX_CONTEXT_TURNS, MAX_PARSE_LENGTH, batches, length_error
from tachy.loading import load_enabled
from tachy.message import Message, Query
from tachy.prepared import Prepared
from tachy.report import conclude, report
from tachy.results import Failure, Result
from tachy.session import Checkpoint, Session
from tachy.values import Part


class _Context(NamedTuple):
    """The earlier messages that a caller gave, corrected, and the plugins that failed on them."""

    turns: list[str]
    failures: list[Failure]


class Pipeline:
    """Runs the enabled plugins over messages. It can be shared between threads, and pickled.

    `plugins` are objects, classes or modules to run beside the installed ones. With `until`, the
    plugins of later stages are not set up, which saves loading their models.

    The rest is for a caller of `prepare`. `nlu=False` leaves out every `understand` hook. `instead_of` leaves out
    one plugin, whose place the caller's NLU takes, so that the others still come before or after it.
    With `time_limit`, a plugin that is not tachy's own is taken to wait, and each call gets that many seconds.
    """

    def __init__(
        self,
        config: Config | None = None,
        *,
        plugins: Iterable[object] = (),
        until: Stage = "understand",
        nlu: bool = True,
        instead_of: str | None = None,
        time_limit: float | None = None,
    ) -> None:
        _check_stage(until)
        config = config or Config()
        plugins = tuple(plugins)
        self._rebuild = partial(
            type(self), config, plugins=plugins, until=until, nlu=nlu, instead_of=instead_of, time_limit=time_limit
        )
        self._until = until
        self._assembly = Assembly(load_enabled(config, plugins), until, nlu, instead_of, time_limit)
        self._chain = self._assembly.chain
        self._is_closed = False
        # Whether a call may wait on a network, and so should stay off an event loop.
        self.may_wait = any(step.waits for step in self._assembly.steps)
        # Whether some `review` hook runs only after the NLU has answered.
        self.needs_intents = any(step.needs_intents for step in self._chain.steps["review"])

    @classmethod
    def load(
        cls, path: str | os.PathLike[str] | None = None, *, plugins: Iterable[object] = (), until: Stage = "understand"
    ) -> "Pipeline":
        """Build a pipeline from a `tachy.toml`, or from the defaults."""
        return cls(Config.read(path), plugins=plugins, until=until)

    def names(self, *hooks: str) -> list[str]:
        """The names of the running plugins that have any of these hooks."""
        return [plugin.name for plugin in self._assembly.plugins if plugin.hooks.keys() & hooks]

    @property
    def required(self) -> list[str]:
        """The names of the running plugins that fail closed."""
        return [plugin.name for plugin in self._assembly.plugins if plugin.required]

    def close(self) -> None:
        """Run the `teardown` hooks now, rather than when the pipeline is dropped or the program ends."""
        self._is_closed = True
        self._assembly.lifetime.end()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the configuration; the models are loaded again on the other side."""
        return self._rebuild, ()

    def clean(self, text: str) -> str:
        """The corrected text."""
        return self.parse(text, until="correct").corrected

    def split(self, text: str, context: Sequence[str] | None = None, *, session: Session | None = None) -> list[str]:
        """The message's requests, each corrected and self-contained."""
        return [query.text for query in self.parse(text, context, session=session, until="rewrite").queries]

    def parse(
        self,
        text: str,
        context: Sequence[str] | None = None,
        *,
        session: Session | None = None,
        until: Stage | None = None,
        trace: bool = False,
    ) -> Result:
        """Run every stage. `context` holds the same customer's earlier messages, oldest first.

        A `session` supplies them instead, unless `context` is given, and remembers this message.
        """
        last = self._last_stage(until)
        error = length_error(text, _length_limit(last))
        if error:
            raise error
        checkpoint = None if session is None else Checkpoint(session)
        earlier = self._read_context(context, last)
        message = Message(text, _turns(earlier, session), session, trace=trace)
        self._run([message], last)
        return _result(message, earlier, checkpoint)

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
            raise WrongTypeError("pipe takes an iterable of messages; use parse for one")
        last = self._last_stage(until)
        earlier = self._read_context(context, last)
        turns = _turns(earlier, None)

        def results() -> Iterator[Result]:
            for batch in batches(texts, batch_size):
                messages = [Message(text, turns, trace=trace) for text in batch]
                self._run([message for message in messages if self._admits(message, last)], last)
                for message in messages:
                    yield _result(message, earlier, None)

        return results()

    def prepare(
        self,
        text: str,
        context: Sequence[str] | None = None,
        *,
        session: Session | None = None,
        untouched: bool = False,
    ) -> Prepared:
        """Run everything that comes before the NLU, for a caller that asks its own, perhaps asynchronously.

        A text past the length limit becomes one query, unchanged, with the reason in the result's `errors`.
        With `untouched`, only the required plugins run, but for `reply`.
        """
        return self.prepare_all([text], context, sessions=[session], untouched=untouched)[0]

    def prepare_all(
        self,
        texts: Sequence[str],
        context: Sequence[str] | None = None,
        *,
        sessions: Sequence[Session | None] | None = None,
        untouched: bool = False,
    ) -> list[Prepared]:
        """`prepare` for a batch. `sessions` has an entry for each text."""
        last = self._last_stage("understand")
        route = self._assembly.untouched if untouched else self._assembly.usual
        earlier = self._read_context(context, last)
        texts = list(texts)
        sessions = sessions or [None] * len(texts)
        if len(sessions) != len(texts):
            raise UsageError(f"there are {len(sessions)} sessions for {len(texts)} texts")
        admitted = []
        entries = []
        for text, session in zip(texts, sessions, strict=True):
            checkpoint = None if session is None else Checkpoint(session)
            message = Message(text, _turns(earlier, session), session)
            if self._admits(message, last):
                admitted.append(message)
                entries.append((message, route, checkpoint))
            else:
                message.queries = [Query(message, Part(0, len(text)))]
                entries.append((message, self._assembly.too_long, checkpoint))
        route.chain.run(admitted, last)
        route.chain.prepare(queries_of(admitted))
        batch = [Prepared(*entry) for entry in entries]
        for message, _, _ in entries:
            if message.refusal:
                for prepared in batch:
                    prepared.discard()
                raise message.refusal
            if earlier:
                message.failures += earlier.failures
        return batch

    def _last_stage(self, until: Stage | None) -> Stage:
        if self._is_closed:
            raise UsageError("this pipeline is closed")
        if until is None:
            return self._until
        _check_stage(until)
        if STAGES.index(until) > STAGES.index(self._until):
            raise UsageError(f"this pipeline was loaded only until {self._until!r}")
        return until

    def _read_context(self, context: Sequence[str] | None, last: Stage) -> _Context | None:
        """Correct the earlier turns. Those too old to be read keep their place, blank."""
        if isinstance(context, str):
            raise WrongTypeError("context is a list of earlier messages, not one string")
        if not context or last in CLEANING:
            return None
        recent = list(context)[-MAX_CONTEXT_TURNS:]
        for text in recent:
            error = length_error(text, MAX_PARSE_LENGTH, "an earlier message")
            if error:
                raise error
        turns = [Message(text) for text in recent]
        self._chain.run(turns, "correct")
        for turn in turns:
            if turn.refusal:
                raise turn.refusal
        unread = [""] * (len(context) - len(recent))
        failures = [failure for turn in turns for failure in turn.failures]
        return _Context(unread + [turn.text for turn in turns], failures)

    def _run(self, messages: list[Message], last: Stage) -> None:
        chain = self._chain
        chain.run(messages, last)
        if last == "understand":
            nlus = chain.steps["understand"]
            chain.understand(nlus, queries_of(messages))
            chain.review(nlus, messages, are_understood=True)
        elif last == "rewrite":
            chain.review([], messages, are_understood=False)

    def _admits(self, message: Message, last: Stage) -> bool:
        """A message past the length limit gets that as its failure, and must not be run."""
        error = length_error(message.original, _length_limit(last))
        if error is None:
            return True
        message.failures.append(Failure(PROJECT, "length", str(error)))
        for plugin in self._assembly.plugins:
            if plugin.required and wanted_hooks(plugin, last, nlu=True):
                message.refusal = RequiredPluginError(f"required plugin {plugin.name!r} did not run: {error}")
        return False


def _check_stage(stage: Stage) -> None:
    if stage not in STAGES:
        raise unknown("stage", stage, STAGES)


def _length_limit(last: Stage) -> int:
    return MAX_CLEAN_LENGTH if last in CLEANING else MAX_PARSE_LENGTH


def _turns(earlier: _Context | None, session: Session | None) -> list[str]:
    if earlier:
        return earlier.turns
    return list(session.turns) if session else []


def _result(message: Message, earlier: _Context | None, checkpoint: Checkpoint | None) -> Result:
    conclude(message, checkpoint, is_turn=True)
    if earlier:
        message.failures += earlier.failures
    result = report(message)
    message.queries = []  # they point back at it, and only the slow cycle collector would free them
    return result
