"""Give a single-intent function several intents."""

import functools
import inspect
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from typing import Any, Protocol, TypeVar, overload

from tachy.pipeline import Pipeline

Answer = TypeVar("Answer")
Returned = TypeVar("Returned", covariant=True)


class Wrapped(Protocol[Returned]):
    def __call__(self, text: str, context: Sequence[str] | None = None) -> Returned: ...


@overload
def wrap(  # type: ignore[overload-overlap]
    nlu: Callable[[str], Awaitable[Answer]], pipeline: Pipeline | None = None
) -> Wrapped[Coroutine[Any, Any, list[Answer]]]: ...
@overload
def wrap(nlu: Callable[[str], Answer], pipeline: Pipeline | None = None) -> Wrapped[list[Answer]]: ...
def wrap(nlu: Callable[[str], Any], pipeline: Pipeline | None = None) -> Any:
    """Turn a sync or async `text -> result` function into one that returns a result for each query, in order.

    The function is given each query as the `prepare` hooks leave it, so masking and segmentation apply.
    """
    running = pipeline or Pipeline(nlu=False)

    def queries_in(text: str, context: Sequence[str] | None) -> list[str]:
        prepared = running.prepare(text, context)
        prepared.finish()
        return prepared.texts

    @functools.wraps(nlu, assigned=("__name__", "__doc__"), updated=())
    def each(text: str, context: Sequence[str] | None = None) -> list[Any]:
        return [nlu(query) for query in queries_in(text, context)]

    @functools.wraps(nlu, assigned=("__name__", "__doc__"), updated=())
    async def each_async(text: str, context: Sequence[str] | None = None) -> list[Any]:
        import asyncio

        if running.may_wait:
            queries = await asyncio.to_thread(queries_in, text, context)
        else:
            queries = queries_in(text, context)
        return [await nlu(query) for query in queries]

    is_async = inspect.iscoroutinefunction(nlu) or inspect.iscoroutinefunction(type(nlu).__call__)
    wrapped = each_async if is_async else each
    del wrapped.__wrapped__  # its signature is no longer the function's
    return wrapped
