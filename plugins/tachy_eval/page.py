"""A report as one page that needs nothing from outside."""

import re
from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files
from string import Template

from tachy_eval.cells import cell, fields_of, figure, gain_in_words, heading, tags_of
from tachy_eval.report import Listing, Report, Row, Score, Share, percent

ROWS_SHOWN = 10  # the rest of a list is folded away
_CODE = re.compile("`([^`]+)`")


def page(report: Report, source: str) -> str:
    sections = [_verdict(report)]
    if report.scores or report.shares:
        sections.append(_element("h2", f"Percent of {report.measure}"))
        sections.append(_group("div", [*map(_score, report.scores), *map(_share, report.shares)], "figures"))
    sections += map(_listing, report.listings)
    template = Template(files(__package__).joinpath("page.html").read_text(encoding="utf-8"))
    return template.substitute(source=escape(cell(source)), sections="\n".join(sections))


def _element(tag: str, text: str, style: str = "") -> str:
    """An element that holds text, which stays text."""
    return _group(tag, [escape(cell(text))], style)


def _group(tag: str, children: Iterable[str], style: str = "") -> str:
    """An element that holds other elements."""
    attribute = f' class="{style}"' if style else ""
    return f"<{tag}{attribute}>{''.join(children)}</{tag}>"


def _sentence(text: str, style: str = "") -> str:
    """A paragraph, in which words between backticks are code."""
    return _CODE.sub(r"<code>\1</code>", _element("p", text, style))


def _verdict(report: Report) -> str:
    parts = [_element("h1", report.verdict.headline)]
    parts += map(_sentence, report.verdict.details)
    if report.nlu:
        parts.append(_sentence(f"NLU: {report.nlu}", "note"))
    return _group("header", parts, report.verdict.tone)


def _score(score: Score) -> str:
    style = "neutral"
    if score.fixed != score.broken:
        style = "good" if score.fixed > score.broken else "bad"
    counts = f"{len(score.right_with):,} scored"
    if score.gain is not None:
        counts += f", {score.fixed:,} fixed, {score.broken:,} broken"
    parts = [
        _group("h3", [_element("span", score.name), _element("strong", gain_in_words(score))]),
        _element("p", score.explanation, "note"),
        _bar("without", percent(score.right_without), "plain"),
        _bar("with tachy", percent(score.right_with), "toned"),
        _element("p", counts, "note"),
    ]
    return _group("article", parts, style)


def _share(share: Share) -> str:
    parts = [
        _element("h3", share.name),
        _element("p", share.explanation, "note"),
        _bar(f"{share.messages:,} of {share.total:,}", share.percent, "toned"),
    ]
    return _group("article", parts, "neutral")


def _bar(caption: str, value: float | None, style: str) -> str:
    if value is None:
        return ""
    track = f'<span class="track"><span class="{style}" style="width: {value:.1f}%"></span></span>'
    return _group("div", [_element("span", caption), track, _element("span", figure(value))], "bar")


def _listing(listing: Listing) -> str:
    parts = [f'<h2 id="{listing.key}">{escape(heading(listing))}</h2>']
    if not listing.rows:
        return _group("section", [*parts, _element("p", "None.", "note")])
    parts.append(_element("p", listing.explanation, "note"))
    parts.append(_rows(listing.rows[:ROWS_SHOWN]))
    rest = listing.rows[ROWS_SHOWN:]
    if rest:
        parts.append(_group("details", [_element("summary", f"Show the other {len(rest):,}"), _rows(rest)]))
    return _group("section", parts)


def _rows(rows: Sequence[Row]) -> str:
    if "text" in rows[0]:
        return "\n".join(map(_message, rows))
    head = _group("tr", [_element("th", column, column) for column in rows[0]])
    return _group("table", [head, "\n".join(map(_table_row, rows))])


def _table_row(row: Row) -> str:
    return _group("tr", [_element("td", cell(value), column) for column, value in row.items()])


def _message(message: Row) -> str:
    tags = [_element("small", tag) for tag in tags_of(message)]
    fields = [_element("dt", caption) + _element("dd", value) for caption, value in fields_of(message)]
    return _group("article", [_group("p", [_element("b", message["text"]), *tags]), _group("dl", fields)], "message")
