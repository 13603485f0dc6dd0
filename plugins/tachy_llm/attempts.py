"""Give a task its deadline, and let nothing that goes wrong in it reach the kernel.

A failure that the kernel saw would make the proxy throw away the local result too.
"""

import asyncio
import logging
from collections.abc import Awaitable
from typing import Literal, TypeVar

from tachy_llm import metrics
from tachy_llm.errors import NoAnswerError, Outcome

Value = TypeVar("Value")
Task = Literal["review", "reply"]
Note = dict[str, str]
log = logging.getLogger("tachy")


async def attempt(task: Task, work: Awaitable[tuple[Value, bool]], seconds: float) -> tuple[Value | None, Note]:
    """The work gives a value, and whether that differs from the local one. None means that the local one stands."""
    try:
        async with asyncio.timeout(seconds):
            value, differs = await work
    except NoAnswerError as error:
        return None, _noted(task, error.outcome, str(error))
    except TimeoutError:
        return None, _noted(task, "timeout", f"no answer within {seconds:g} s")
    except Exception as error:  # such as a failed mask or NLU, whose message may quote the customer
        return None, _noted(task, "error", f"it failed with {type(error).__name__}")
    return value, _noted(task, "changed" if differs else "confirmed")


def _noted(task: Task, outcome: Outcome, reason: str = "") -> Note:
    metrics.OUTCOMES.labels(task, outcome).inc()
    if outcome in ("timeout", "error"):
        log.warning("the LLM gave no %s: %s", task, reason)
    return {"outcome": outcome, "reason": reason} if reason else {"outcome": outcome}
