"""Set a pipeline's plugins up, and tear them down when it is closed, dropped, or the program ends."""

import logging
import weakref
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from tachy.errors import describe
from tachy.plugin import Plugin, starting

if TYPE_CHECKING:
    from tachy.waiting import EventLoop

DEFAULT_TIME_LIMIT = 5.0  # seconds for one call to a hook that waits


class Lifetime:
    """Whatever may still call the plugins keeps this object."""

    def __init__(self, plugins: Sequence[Plugin]) -> None:
        self.loop = _loop_for(plugins)
        ready: list[Plugin] = []
        self.end = weakref.finalize(self, _tear_down, ready, self.loop)  # runs at most once
        try:
            for plugin in plugins:
                with starting(plugin.name):
                    _call(plugin, "setup", self.loop, seconds=None)
                ready.append(plugin)
        except BaseException:
            self.end()
            raise


def _loop_for(plugins: Sequence[Plugin]) -> "EventLoop | None":
    if not any(plugin.is_async(hook) for plugin in plugins for hook in plugin.hooks):
        return None
    from tachy.waiting import EventLoop  # asyncio is slow to import

    return EventLoop()


def _call(plugin: Plugin, hook: str, loop: "EventLoop | None", seconds: float | None) -> None:
    if hook not in plugin.hooks:
        return
    if loop and plugin.is_async(hook):
        loop.start(partial(plugin.call, hook)).result(seconds)
    else:
        plugin.call(hook)


def _tear_down(plugins: Sequence[Plugin], loop: "EventLoop | None") -> None:
    """Last first. One that fails does not stop the others."""
    for plugin in reversed(plugins):
        try:
            _call(plugin, "teardown", loop, DEFAULT_TIME_LIMIT)
        except Exception as error:
            logging.getLogger("tachy").warning("plugin %r failed in `teardown`: %s", plugin.name, describe(error))
    if loop:
        loop.stop()
