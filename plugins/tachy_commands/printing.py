"""Turn results into what `parse` and `split` print."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from tachy import Pipeline, Result
from tachy_commands.display import trace_lines
from tachy_toolkit.terminal import show, show_json


class Printout(NamedTuple):
    """One result, as text for reading or as a JSON object, and its errors."""

    content: str | dict[str, Any]
    errors: list[str]

    def print(self, *, is_first: bool) -> None:
        if isinstance(self.content, dict):
            show_json(self.content)
        else:
            show(self.content if is_first else "\n" + self.content)


@dataclass(frozen=True)
class Printer:
    """Turns texts into printouts, as JSON if there is no `describe`. It may run in another process."""

    describe: Callable[[Result], list[str]] | None
    context: tuple[str, ...]
    trace: bool

    def __call__(self, pipeline: Pipeline, texts: list[str]) -> list[Printout]:
        return [self.render(result) for result in pipeline.pipe(texts, context=self.context, trace=self.trace)]

    def render(self, result: Result) -> Printout:
        errors = [f"{plugin} ({hook}): {message}" for plugin, hook, message in result.errors]
        if self.describe is None:
            return Printout(result.to_dict(), errors)
        lines = self.describe(result) + trace_lines(result)
        return Printout("".join(f"{line}\n" for line in lines), errors)
