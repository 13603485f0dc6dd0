"""Clean one file."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from click import style

from tachy import Pipeline
from tachy_batch.jobs import Job
from tachy_batch.tally import Tally
from tachy_toolkit.engine import Engine
from tachy_toolkit.files import Document, FileError, Layout, Outcome, Record, open_document, writing
from tachy_toolkit.files.outputs import DRAFT_PREFIX, make_folders
from tachy_toolkit.terminal import printable, show, warn

Progress = Callable[[int], None]  # takes the bytes of the file that have been read
PROGRESS_EVERY = 2000  # records


def _correct(pipeline: Pipeline, texts: list[str], *, is_detailed: bool) -> list[Outcome]:
    """A text on which a plugin failed comes back as it was."""
    outcomes = []
    for result in pipeline.pipe(texts, until="correct"):
        if result.errors:
            errors = [f"{failure.plugin}: {failure.message}" for failure in result.errors]
            outcomes.append(Outcome(result.text, (), errors))
        else:
            outcomes.append(Outcome(result.corrected, result.corrections if is_detailed else (), ()))
    return outcomes


@dataclass(frozen=True)
class Cleaner:
    layout: Layout
    shows_diff: bool = False
    counts_corrections: bool = False
    draft_prefix: str = DRAFT_PREFIX

    def __call__(self, engine: Engine, job: Job) -> Tally:
        """Clean a file in a worker."""
        return self.clean(engine, job, Tally(is_deferred=True))

    def clean(self, engine: Engine, job: Job, tally: Tally, progress: Progress | None = None) -> Tally:
        """Fill a fresh tally. A file that fails is reported, and its target is left as it was."""
        try:
            self._clean(engine, job, tally, progress)
        except BrokenPipeError:
            raise
        except job.passes_over:
            return tally
        except (FileError, OSError, MemoryError) as error:
            cause = f"there is not enough memory for {job.source}" if isinstance(error, MemoryError) else error
            failure = Tally(tally.is_deferred, failed_files=1, messages=tally.messages)
            failure.say(warn, f"Error: {cause}")
            return failure
        return replace(tally, files=1)

    def _clean(self, engine: Engine, job: Job, tally: Tally, progress: Progress | None) -> None:
        with open_document(job.source, self.layout) as document:
            records = self._records(engine, document, tally, progress)
            if job.target is None:
                for _ in records:
                    pass
            else:
                if job.makes_folders:
                    make_folders(job.target.parent, like=job.source.parent)
                with writing(job.target, self.draft_prefix, sources=[job.source]) as sink:
                    document.write(records, sink)
                if not document.source.is_unicode:
                    document.notes.append("written as UTF-8")
        for note in document.notes:
            tally.say(warn, f"{document.source.name}: {note}")

    def _records(
        self, engine: Engine, document: Document, tally: Tally, progress: Progress | None
    ) -> Iterator[tuple[Record, Sequence[Outcome]]]:
        is_detailed = self.shows_diff or self.counts_corrections or document.needs_corrections
        answers = engine.run(document, partial(_correct, is_detailed=is_detailed))
        for number, (record, proposed) in enumerate(answers):
            outcomes = document.admit(record, proposed)
            self._count(document, record, outcomes, tally)
            if progress and number % PROGRESS_EVERY == 0:
                progress(document.source.position)
            yield record, outcomes

    def _count(self, document: Document, record: Record, outcomes: Sequence[Outcome], tally: Tally) -> None:
        problems = [record.problem] if record.problem else []
        is_changed = False
        for text, outcome in zip(record.texts, outcomes, strict=True):
            problems += outcome.errors
            if outcome.text == text:
                continue
            is_changed = True
            if self.counts_corrections:
                tally.corrections.update((fix.original, fix.replacement, fix.kind) for fix in outcome.corrections)
            if self.shows_diff:
                tally.say(show, _diff(document.place_of(record), text, outcome))
        if outcomes or problems:
            tally.records += 1
        if is_changed:
            tally.changed_records += 1
        if problems:
            tally.bad_records += 1
            tally.say(warn, f"{document.place_of(record)}: left unchanged: {'; '.join(dict.fromkeys(problems))}")


def _diff(place: str, text: str, outcome: Outcome) -> str:
    old = []
    new = []
    done = 0
    for fix in outcome.corrections:
        same = printable(text[done : fix.start])
        old += [same, style(printable(fix.original), fg="red", bold=True)]
        new += [same, style(printable(fix.replacement), fg="green", bold=True)]
        done = fix.end
    rest = printable(text[done:])
    return f"{style(printable(place), fg='cyan')}\n- {''.join(old)}{rest}\n+ {''.join(new)}{rest}\n"
