"""Decide what is sent upstream for a message."""

import asyncio
import dataclasses
import logging
import os
from collections.abc import Sequence

from tachy import MAX_PARSE_LENGTH, Pipeline, Prepared, RequiredPluginError, TachyError
from tachy_models.words import is_payload
from tachy_proxy.http import encode
from tachy_proxy.metrics import Metrics
from tachy_proxy.senders import Senders
from tachy_proxy.server import Deployment

log = logging.getLogger("tachy")


class Preprocessor:
    """Hooks run on the event loop: they take about a millisecond, and a thread would only add to that."""

    def __init__(self, deployment: Deployment, senders: Senders, metrics: Metrics) -> None:
        config, self._settings = deployment.config, deployment.settings
        self._senders, self._metrics = senders, metrics
        self.pipeline = Pipeline(config, nlu=not deployment.upstream)
        self._required = Pipeline(dataclasses.replace(config, plugins=self.pipeline.required), nlu=False)
        self._waiting: list[tuple[str, asyncio.Future[Prepared | None]]] = []
        self._shadow_log: int | None = None
        if path := self._settings.shadow_log:
            try:
                self._shadow_log = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
            except OSError as error:
                raise TachyError(f"cannot write {path}: {error.strerror}") from error
        self.pipeline.prepare("khoi dong va kiem trra")  # the first typo builds an index

    async def context_for(self, sender: object, text: str) -> list[str]:
        """The sender's earlier messages, if that is turned on. Callers with no name of their own share no past."""
        is_known = isinstance(sender, str) and sender.strip() not in ("", "default")
        if not (self._settings.context_turns and is_known) or is_payload(text) or len(text) > MAX_PARSE_LENGTH:
            return []
        return await self._senders.exchange(str(sender), text)

    async def prepare(self, text: str, context: Sequence[str] = ()) -> Prepared:
        """The message's queries, or the message as it came wherever they cannot be trusted."""
        if is_payload(text) or not text.strip():
            return self.untouched(text, "payload" if text.strip() else "blank")
        try:
            prepared = self.pipeline.prepare(text, context) if context else await self._in_batch(text)
            result = prepared.preview()
        except RequiredPluginError:
            raise
        except Exception as error:
            log.error("preprocessing failed with %s; the original is forwarded", type(error).__name__)
            return self.untouched(text, "failure")
        self._metrics.count(result)
        for plugin, hook, _ in result.errors:
            log.warning("%s failed in `%s`; the original is forwarded", plugin, hook)
        if result.errors:
            return self.untouched(text, "failure")
        if not self._settings.shadow:
            return prepared
        if self._shadow_log is not None and prepared.texts != [text.strip()]:
            os.write(self._shadow_log, encode(result.to_dict()) + b"\n")
        return self.untouched(text, "shadow")

    async def _in_batch(self, text: str) -> Prepared:
        """Messages that arrive in one turn of the event loop run together. Nothing waits for company."""
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._run_batch)
        self._waiting.append((text, future := loop.create_future()))
        return await future or self.pipeline.prepare(text)

    def _run_batch(self) -> None:
        """If it fails, each message is tried alone, so that only the culprit gets the error."""
        waiting, self._waiting = self._waiting, []
        try:
            answers: Sequence[Prepared | None] = self.pipeline.prepare_all([text for text, _ in waiting])
        except Exception:
            answers = [None] * len(waiting)
        for (_, future), answer in zip(waiting, answers, strict=True):
            if not future.cancelled():
                future.set_result(answer)

    def untouched(self, text: str, reason: str) -> Prepared:
        """Required plugins, such as a mask, see even this."""
        self._metrics.untouched.labels(reason).inc()
        return self._required.prepare(text)
