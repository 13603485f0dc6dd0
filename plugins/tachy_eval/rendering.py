"""A report as text, and as one page that needs nothing from outside."""

from collections.abc import Iterator
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

from tachy_eval.report import Report, Row
from tachy_toolkit.terminal import printable

CHARTED_CONFUSIONS = 12


def _cell(value: Any) -> str:
    return " | ".join(value) if isinstance(value, list) else str(value)


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.1f}"


def _title(name: str, rows: list[Row]) -> str:
    return f"{name.replace('_', ' ').capitalize()} ({len(rows):,})"


def text_lines(report: Report) -> Iterator[str]:
    """The scores come last, where a terminal leaves them in view."""
    for name, rows in report.lists.items():
        yield _title(name, rows)
        yield from ("  " + printable("  ".join(f"{key}: {_cell(value)}" for key, value in row.items())) for row in rows)
        yield ""
    yield f"Percent of {report.measure}"
    yield f"{'':16}{'count':>8}{'without':>10}{'with':>8}{'gain':>8}"
    for row in report.scores:
        gain = "" if None in (row["without"], row["with"]) else f"{row['with'] - row['without']:+.1f}"
        figures = f"{_figure(row['without']):>10}{_figure(row['with']):>8}{gain:>8}"
        yield f"{row['name']:16}{row['count']:8,}{figures}".rstrip()


def _chart(label: str, bars: list[tuple[str, str, float, str]]) -> str:
    """Each bar has a caption, a class, a length in percent and a figure."""
    shapes = "".join(
        f'<text x="290" y="{at * 24 + 16}" text-anchor="end">{escape(caption[:44])}</text>'
        f'<rect class="{kind}" x="300" y="{at * 24 + 3}" width="{length * 4.4:.1f}" height="18" rx="2"/>'
        f'<text x="{306 + length * 4.4:.1f}" y="{at * 24 + 16}">{figure}</text>'
        for at, (caption, kind, length, figure) in enumerate(bars)
    )
    return f'<svg role="img" aria-label="{escape(label)}" viewBox="0 0 800 {len(bars) * 24}">{shapes}</svg>' * bool(
        bars
    )


def _table(rows: list[Row]) -> str:
    head = "".join(f"<th>{escape(key)}" for key in rows[0]) if rows else ""
    body = "".join("<tr>" + "".join(f"<td>{escape(printable(_cell(v)))}" for v in row.values()) + "\n" for row in rows)
    return f"<table><tr>{head}\n{body}</table>" if rows else "<p>None.</p>"


def page(report: Report, source: str) -> str:
    bars = [
        (f"{row['name']}, {side} tachy", side, row[side], _figure(row[side]))
        for row in report.scores
        for side in ("without", "with")
        if row[side] is not None
    ]
    scores = [row | {side: _figure(row[side]) for side in ("without", "with")} for row in report.scores]
    sections = [f"<h2>Percent of {report.measure}</h2>", _chart(report.measure, bars), _table(scores)]
    for name, rows in report.lists.items():
        sections.append(f"<h2>{_title(name, rows)}</h2>")
        if name == "confused_intents":
            top = [(f"{row['wanted']} → {row['got']}", row["count"]) for row in rows[:CHARTED_CONFUSIONS]]
            sections.append(_chart(name, [(pair, "wrong", 100 * count / top[0][1], str(count)) for pair, count in top]))
        sections.append(f"<details{' open' * (len(rows) <= 20)}><summary>List</summary>{_table(rows)}</details>")
    template = Template(files(__package__).joinpath("page.html").read_text(encoding="utf-8"))
    return template.substitute(source=escape(source), sections="\n".join(sections))
