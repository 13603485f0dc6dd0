"""Results laid out for reading."""

from click import style

from tachy import ParsedQuery, Result
from tachy_toolkit.terminal import printable


def split_lines(result: Result) -> list[str]:
    return [printable(query.text) for query in result.queries]


def parse_lines(result: Result) -> list[str]:
    lines = [style(printable(result.corrected), bold=True)] if result.corrected.strip() else []
    changes = [(printable(fix.original), printable(fix.replacement), fix) for fix in result.corrections]
    before, after = (max((len(change[side]) for change in changes), default=0) for side in (0, 1))
    for typed, meant, fix in changes:
        note = style(f"{fix.kind} {fix.confidence:.2f}", dim=True)
        lines.append(f"  {style(typed.ljust(before), fg='red')} → {style(meant.ljust(after), fg='green')}  {note}")
    for number, query in enumerate(result.queries, 1):
        lines += ["", *_query_lines(number, query)]
    return lines if result.queries else [*lines, style("(no request)", dim=True)]


def _query_lines(number: int, query: ParsedQuery) -> list[str]:
    intent = style("none", dim=True)
    if query.intent:
        intent = f"{style(printable(query.intent.name), fg='cyan')} {style(f'{query.intent.confidence:.2f}', dim=True)}"
    lines = [f"{number}. {style(printable(query.text), bold=True)}", f"   intent: {intent}"]
    for entity in query.entities:
        note = style(" (recovered)", dim=True) if entity.inferred else ""
        name = printable(f"{entity.entity} ({entity.role})" if entity.role else entity.entity)
        value = entity.text if entity.value == entity.text else f"{entity.text} → {entity.value}"
        lines.append(f"   {name}: {style(printable(value), fg='yellow')}{note}")
    for near in query.data.get("examples", ()):
        lines.append(style(printable(f"   like: {near['text']} ({near['intent']} {near['similarity']:.2f})"), dim=True))
    return lines


def trace_lines(result: Result) -> list[str]:
    if not result.trace:
        return []
    width = max(len(timing.plugin) for timing in result.trace)
    rows = [f"{plugin:{width}}  {hook:10} {milliseconds:8.3f} ms" for plugin, hook, milliseconds in result.trace]
    return ["", *(style(row, dim=True) for row in rows)]
