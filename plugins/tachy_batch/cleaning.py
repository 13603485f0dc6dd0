"""Clean one file, and keep count of what happened."""

from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from click import style

from tachy import Pipeline
from tachy_toolkit.engine import Engine
from tachy_toolkit.files import Document, FileError, Layout, NotRasaError, Outcome, Record, open_document, writing
from tachy_toolkit.terminal import printable, show, warn

PROGRESS_EVERY = 2000  # records


class Job(NamedTuple):
    """No `target` means that nothing is written. A file that was `found` in a folder may turn out to be no input."""

    source: Path
    target: Path | None
    found: bool = False


@dataclass
class Tally:
    """A `deferred` tally keeps its messages, for another process to print."""

    deferred: bool = False
    counts: Counter[str] = field(default_factory=Counter)  # of files, failed files, records, changed and bad ones
    corrections: Counter[tuple[str, str, str]] = field(default_factory=Counter)
    messages: list[tuple[Callable[[str], None], str]] = field(default_factory=list)

    def say(self, printer: Callable[[str], None], text: str) -> None:
        if self.deferred:
            self.messages.append((printer, text))
        else:
            printer(text)

    def add(self, other: "Tally") -> None:
        self.counts.update(other.counts)
        self.corrections.update(other.corrections)
        for printer, text in other.messages:
            self.say(printer, text)


def _correct(pipeline: Pipeline, texts: list[str], *, detailed: bool) -> list[Outcome]:
    """A text on which a plugin failed comes back as it was."""
    return [
        Outcome(result.text, (), [f"{failure.plugin}: {failure.message}" for failure in result.errors])
        if result.errors
        else Outcome(result.corrected, result.corrections if detailed else (), ())
        for result in pipeline.pipe(texts, until="correct")
    ]


@dataclass(frozen=True)
class Cleaner:
    layout: Layout
    diff: bool = False
    report: bool = False
    draft_prefix: str = ".tachy-"

    def __call__(self, engine: Engine, job: Job) -> Tally:
        """Clean a file in a worker."""
        self.clean(engine, job, tally := Tally(deferred=True))
        return tally

    def clean(self, engine: Engine, job: Job, tally: Tally, progress: Callable[[int], None] | None = None) -> None:
        """A file that fails is reported, and its target is left as it was."""
        try:
            with open_document(job.source, self.layout) as document:
                records = self._records(engine, document, tally, progress)
                if job.target is None:
                    deque(records, 0)
                else:
                    if job.found:
                        job.target.parent.mkdir(parents=True, exist_ok=True)
                    with writing(job.target, self.draft_prefix) as sink:
                        document.write(records, sink)
                    if not document.source.is_unicode:
                        document.notes.append("written as UTF-8")
            for note in document.notes:
                tally.say(warn, f"{document.source.name}: {note}")
            tally.counts["files"] += 1
        except BrokenPipeError:
            raise
        except (FileError, OSError) as error:
            if not (job.found and isinstance(error, NotRasaError)):
                tally.counts["failed"] += 1
                tally.say(warn, f"Error: {error}")

    def _records(
        self, engine: Engine, document: Document, tally: Tally, progress: Callable[[int], None] | None
    ) -> Iterator[tuple[Record, Sequence[Outcome]]]:
        work = partial(_correct, detailed=self.diff or self.report or document.needs_corrections)
        name, total, changed = document.source.name, 0, 0
        for record, outcomes in engine.run(document, work):
            is_changed, problems = False, [record.problem] if record.problem else []
            for text, outcome in zip(record.texts, outcomes, strict=True):
                problems += outcome.errors
                if outcome.text != text:
                    is_changed = True
                    if self.report:
                        tally.corrections.update((c.original, c.replacement, c.kind) for c in outcome.corrections)
                    if self.diff:
                        tally.say(show, _diff(f"{name}:{record.line}", text, outcome))
            if problems:
                tally.counts["bad"] += 1
                tally.say(warn, f"{name}:{record.line}: left unchanged: {'; '.join(problems)}")
            total, changed = total + bool(outcomes or problems), changed + is_changed
            if progress and not total % PROGRESS_EVERY:
                progress(document.source.position)
            yield record, outcomes
        tally.counts.update(records=total, changed=changed)


def _diff(place: str, text: str, outcome: Outcome) -> str:
    old, new, done = ["- "], ["+ "], 0
    for fix in outcome.corrections:
        same = printable(text[done : fix.start])
        old += [same, style(printable(fix.original), fg="red", bold=True)]
        new += [same, style(printable(fix.replacement), fg="green", bold=True)]
        done = fix.end
    rest = printable(text[done:])
    return f"{style(printable(place), fg='cyan')}\n{''.join(old)}{rest}\n{''.join(new)}{rest}\n"
