"""A report as lines for a terminal. They are styled: print them with `show` or `click.echo`."""

import textwrap
from collections.abc import Iterator, Sequence

import click

from tachy_eval.cells import cell, fields_of, figure, gain_in_words, heading, tags_of
from tachy_eval.report import Listing, Report, Row, Score, Share, percent
from tachy_toolkit.terminal import printable

ROWS_SHOWN = 10
SCREEN_LINES = 40  # after more than this, the verdict has scrolled away
TEXT_WIDTH = 100
_COLOURS = {"good": "green", "mixed": "yellow", "bad": "red", "neutral": None}


def summary_lines(report: Report) -> Iterator[str]:
    """The verdict, the NLU, and each condition's gain or loss."""
    yield from _headline(report)
    for detail in report.verdict.details:
        yield printable(detail)
    if report.nlu:
        yield f"NLU: {printable(report.nlu)}"
    if report.scores or report.shares:
        yield ""
        yield f"Percent of {report.measure}:"
    if report.scores:
        yield from _score_lines(report.scores)
    yield from map(_share_line, report.shares)


def text_lines(report: Report, *, every_row: bool = False) -> Iterator[str]:
    """The summary, and then the lists."""
    lines = list(summary_lines(report))
    for listing in report.listings:
        lines += ["", *_listing_lines(listing, every_row)]
    yield from lines
    if len(lines) > SCREEN_LINES:
        yield ""
        yield from _headline(report)


def _headline(report: Report) -> Iterator[str]:
    colour = _COLOURS[report.verdict.tone]
    yield click.style(printable(report.verdict.headline), fg=colour, bold=True)


def _score_lines(scores: Sequence[Score]) -> Iterator[str]:
    yield f"  {'':15}{'count':>7}{'without':>9}{'with':>7}   {'':15}{'fixed':>6}{'broken':>8}"
    for score in scores:
        without = figure(percent(score.right_without))
        with_tachy = figure(percent(score.right_with))
        line = f"  {score.name:15}{len(score.right_with):7,}{without:>9}{with_tachy:>7}"
        if score.gain is not None:
            line += f"   {_gain(score)}{score.fixed:6,}{score.broken:8,}"
        yield line
    yield ""
    for score in scores:
        yield click.style(f"  {score.name + ':':16}{score.explanation}", dim=True)


def _gain(score: Score) -> str:
    words = f"{gain_in_words(score):15}"
    if score.fixed < score.broken:
        return click.style(words, fg="red", bold=True)
    return click.style(words, fg="green") if score.fixed > score.broken else words


def _share_line(share: Share) -> str:
    explanation = click.style(share.explanation, dim=True)
    return f"  {share.name:16}{share.percent:6.1f}{share.messages:9,}   {explanation}"


def _listing_lines(listing: Listing, every_row: bool) -> Iterator[str]:
    yield click.style(heading(listing), bold=True)
    if not listing.rows:
        return
    for line in textwrap.wrap(listing.explanation, TEXT_WIDTH):
        yield click.style(line, dim=True)
    rows = listing.rows if every_row or listing.is_never_cut else listing.rows[:ROWS_SHOWN]
    if "text" in rows[0]:
        for row in rows:
            yield from _message_lines(row)
    else:
        yield from _table_lines(rows)
    if len(rows) < len(listing.rows):
        yield f"  … and {len(listing.rows) - len(rows):,} more; --all, --html and --json give every one"


def _message_lines(message: Row) -> Iterator[str]:
    tags = "".join(click.style(f"  [{tag}]", dim=True) for tag in tags_of(message))
    yield f"  {cell(message['text'])}{tags}"
    for caption, value in fields_of(message):
        yield f"      {click.style(f'{caption:15}', dim=True)}{value}"


def _table_lines(rows: Sequence[Row]) -> Iterator[str]:
    header = list(rows[0])
    body = [[cell(value) for value in row.values()] for row in rows]
    widths = [max(map(len, column)) for column in zip(header, *body, strict=True)]

    def aligned(cells: Sequence[str]) -> str:
        return "  " + "  ".join(map(str.ljust, cells, widths)).rstrip()

    yield click.style(aligned(header), dim=True)
    yield from map(aligned, body)
