"""Report on a shadow log, which has a line for each message that tachy would have changed."""

import dataclasses
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec

from tachy import Config, Correction
from tachy_eval.changes import Seen, evaluate_messages, report_changes
from tachy_eval.comparing import CHOOSING_AN_NLU, Comparison, composed, visible
from tachy_eval.labels import NO_INTENT
from tachy_eval.report import Report
from tachy_toolkit.files import FileError, Layout, open_source
from tachy_toolkit.terminal import counted, warn

LOGGED_NLU = "your bot, as it answered at the time"


class _Intent(msgspec.Struct):
    name: str


class _Intents(msgspec.Struct):
    without: _Intent | None
    with_tachy: list[_Intent | None] = msgspec.field(name="with")


class _Correction(msgspec.Struct):
    start: int
    end: int
    original: str
    replacement: str
    kind: str
    confidence: float


class _Copy(msgspec.Struct):
    text: str


class _Query(msgspec.Struct):
    text: str
    recovered: list[_Copy] = []


class _Line(msgspec.Struct):
    """A log of tachy 0.1 has only the first three fields."""

    text: str
    corrections: list[_Correction]
    queries: list[_Query]
    time: Annotated[datetime, msgspec.Meta(tz=True)] | None = None
    sender: str | None = None
    messages: Annotated[int, msgspec.Meta(ge=1)] | None = None  # itself, and the unchanged ones since the line before
    intents: _Intents | None = None


class Log(NamedTuple):
    lines: list[_Line]
    unreadable: int


def read_log(data: Path, layout: Layout) -> Log:
    """A line that cannot be read is passed over, since the server may be in the middle of writing it."""
    decoder = msgspec.json.Decoder(_Line)
    lines = []
    problems = []
    paths = sorted(data.glob("*.jsonl")) if data.is_dir() else [data]
    for path in paths:
        with open_source(path, layout.encoding) as source:
            for number, line in enumerate(source.lines(), 1):
                try:
                    if line.strip():
                        lines.append(decoder.decode(line))
                except (ValueError, RecursionError) as error:
                    problems.append(f"{path}:{number}: {error}")
    if not lines:
        cause = problems[0] if problems else f"{data} has no lines"
        raise FileError(f"there is no shadow log to report on; {cause}")
    for problem in problems:
        warn(f"Skipped {problem}")
    return Log(lines, len(problems))


def evaluate_log(log: Log, config: Config) -> Report:
    """Report what was logged. With a configuration or an NLU, put the same messages through that instead."""
    notes = _span_of(log.lines)
    if log.unreadable:
        notes.append(f"Left out: {counted(log.unreadable, 'line')} that could not be read.")
    if config.file or config.settings or config.plugin_paths:
        notes.append("These are the log's messages, run again. It lacks those that tachy then left unchanged.")
        return evaluate_messages([line.text for line in log.lines], config, notes)

    uncounted = [line for line in log.lines if line.messages is None]
    unasked = [line for line in log.lines if line.intents is None]
    if uncounted:
        notes.append(
            f"An older tachy wrote {counted(len(uncounted), 'line')} without counting the unchanged messages, "
            "so the share that changes is smaller than it looks here."
        )
    if unasked:
        notes.append(f"The log has no intents for {counted(len(unasked), 'message')}. {CHOOSING_AN_NLU}")
    nlu = LOGGED_NLU if len(unasked) < len(log.lines) else None
    total = sum(line.messages or 1 for line in log.lines)
    report = report_changes("shadow", _grouped(log.lines), total, nlu, notes)
    if len(uncounted) == len(log.lines):
        headline = f"The log holds {counted(total, 'message')} that tachy would change."
        return dataclasses.replace(report, verdict=report.verdict._replace(headline=headline))
    return report


def _span_of(lines: Sequence[_Line]) -> list[str]:
    times = [line.time for line in lines if line.time]
    senders = {line.sender for line in lines if line.sender}
    notes = []
    if times:
        notes.append(f"The log runs from {_in_words(min(times))} to {_in_words(max(times))}.")
    if senders:
        notes.append(f"The changed messages came from {counted(len(senders), 'sender')}.")
    return notes


def _in_words(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def _grouped(lines: Sequence[_Line]) -> list[Seen]:
    """A message that came again, with the same outcome, is listed once."""
    groups: dict[str, Seen] = {}
    for line in lines:
        outcome = _outcome_of(line)
        key = repr(outcome.to_row())
        earlier = groups[key].times if key in groups else 0
        groups[key] = Seen(outcome, earlier + 1, _in_words(line.time) if line.time else None)
    return list(groups.values())


def _outcome_of(line: _Line) -> Comparison:
    corrections = [Correction(*msgspec.structs.astuple(fix)) for fix in line.corrections]
    return Comparison(
        text=composed(line.text),
        corrections=visible([fix._replace(original=composed(fix.original)) for fix in corrections]),
        queries=[composed(query.text) for query in line.queries],
        copied=[copy.text for query in line.queries for copy in query.recovered],
        intents_without=[_name_of(line.intents.without)] if line.intents else None,
        intents_with=[_name_of(intent) for intent in line.intents.with_tachy] if line.intents else None,
    )


def _name_of(intent: _Intent | None) -> str:
    return intent.name if intent else NO_INTENT
