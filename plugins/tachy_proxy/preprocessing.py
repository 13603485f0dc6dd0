"""Decide what is sent upstream for a message."""

import logging
import os
from collections.abc import Sequence
from functools import partial

from tachy import Failure, Prepared, Reply, RequiredPluginError, Session, TachyError
from tachy_models.words import is_payload
from tachy_proxy.asking import UpstreamNlu
from tachy_proxy.deployment import Deployment
from tachy_proxy.http import encode
from tachy_proxy.metrics import Metrics
from tachy_proxy.runner import Runner

log = logging.getLogger("tachy")
_AFTER_THE_TEXT = ("understand", "amend", "session")  # a failure in these casts no doubt on the queries


class Preprocessor:
    def __init__(self, deployment: Deployment, metrics: Metrics) -> None:
        self._settings = deployment.settings
        self._metrics = metrics
        self.pipeline = deployment.new_pipeline()
        self.runner = Runner(self.pipeline)
        # Shadow mode changes nothing, so it leaves the replies alone too.
        self.edits_replies = bool(self.pipeline.names("reply")) and not self._settings.shadow
        self._shadow_log: int | None = None
        if self._settings.shadow_log:
            try:
                self._shadow_log = os.open(self._settings.shadow_log, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
            except OSError as error:
                raise TachyError(f"cannot write {self._settings.shadow_log}: {error.strerror}") from error
        self.pipeline.prepare("khoi dong va kiem trra")  # the first typo builds an index

    async def process(self, text: str, session: Session | None, nlu: UpstreamNlu, *, wants_intents: bool) -> Prepared:
        """The message's queries, finished; or the message as it came, unfinished, wherever they cannot be trusted.

        The NLU is asked only if the caller or a review wants intents.
        """
        if not text.strip():
            return await self.untouched(text, session, "blank")
        if is_payload(text):
            return await self.untouched(text, session, "payload")
        try:
            prepared = await self.runner.prepare(text, session)
        except RequiredPluginError:
            raise
        except Exception as error:
            log.error("preprocessing failed with %s; the original is forwarded", type(error).__name__)
            return await self.untouched(text, session, "failure")
        is_sound = not prepared.errors and await self._finish(prepared, nlu, wants_intents)
        self._metrics.count(prepared.preview())
        _log_failures(prepared.errors)
        if not is_sound:
            prepared.discard()
            return await self.untouched(text, session, "failure")
        if self._settings.shadow:
            if self._shadow_log is not None and prepared.texts != [text.strip()]:
                os.write(self._shadow_log, encode(prepared.preview().to_dict()) + b"\n")
            return await self.untouched(text, session, "shadow")
        return prepared

    async def _finish(self, prepared: Prepared, nlu: UpstreamNlu, wants_intents: bool) -> bool:
        """Whether its queries can be sent."""
        answers = None
        if wants_intents and not self._settings.shadow:
            answers = await nlu.understand(prepared.texts)
        elif self.pipeline.needs_intents and not nlu.has_side_effects:
            try:
                answers = await nlu.understand(prepared.texts)
            except TachyError as error:
                log.warning("the NLU could not be asked for a review: %s", error)
                return False
        await self.runner.finish(prepared, nlu, answers)
        return all(failure.hook in _AFTER_THE_TEXT for failure in prepared.errors)

    async def untouched(self, text: str, session: Session | None, reason: str) -> Prepared:
        """Required plugins, such as a mask, see even this."""
        self._metrics.untouched.labels(reason).inc()
        return await self.runner.run(partial(self.pipeline.prepare, text, session=session, untouched=True))

    async def reply(self, prepared: Prepared, replies: list[Reply]) -> list[Reply]:
        """The bot's replies as the `reply` hooks leave them."""
        earlier = len(prepared.errors)
        replies = await self.runner.run(partial(prepared.reply, replies))
        failures = prepared.errors[earlier:]
        _log_failures(failures)
        for failure in failures:
            self._metrics.plugin_failures.labels(failure.plugin).inc()
        return replies


def _log_failures(failures: Sequence[Failure]) -> None:
    """A failure's own message may quote the customer."""
    for failure in failures:
        log.warning("%s failed in `%s`", failure.plugin, failure.hook)
