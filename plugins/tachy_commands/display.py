"""Results laid out for reading."""

from click import style

from tachy import Correction, Entity, ParsedQuery, Result
from tachy_toolkit.terminal import printable


def split_lines(result: Result) -> list[str]:
    return [printable(query.text) for query in result.queries]


def parse_lines(result: Result) -> list[str]:
    lines = []
    if result.corrected.strip():
        lines.append(style(printable(result.corrected), bold=True))
    lines += _correction_lines(result.corrections)
    for number, query in enumerate(result.queries, 1):
        lines += ["", *_query_lines(number, query)]
    if not result.queries:
        lines.append(_dim("(no request)"))
    return lines


def trace_lines(result: Result) -> list[str]:
    """How long each hook took, and each edit that a protected span stopped."""
    if not result.trace:
        return []
    width = max(len(timing.plugin) for timing in result.trace)
    lines = [""]
    for plugin, hook, milliseconds in result.trace:
        lines.append(_dim(f"{plugin:{width}}  {hook:10} {milliseconds:8.3f} ms"))
    for edit in result.refused or ():
        change = edit.text if edit.replacement is None else f"{edit.text} → {edit.replacement}"
        line = f"{edit.plugin:{width}}  {edit.hook:10} refused, as the text is protected: {printable(change)}"
        lines.append(style(line, fg="red"))
    return lines


def _correction_lines(corrections: list[Correction]) -> list[str]:
    typed_width = max((len(printable(fix.original)) for fix in corrections), default=0)
    meant_width = max((len(printable(fix.replacement)) for fix in corrections), default=0)
    lines = []
    for fix in corrections:
        typed = style(printable(fix.original).ljust(typed_width), fg="red")
        meant = style(printable(fix.replacement).ljust(meant_width), fg="green")
        note = _dim(f"{fix.kind} {fix.confidence:.2f}")
        lines.append(f"  {typed} → {meant}  {note}")
    return lines


def _query_lines(number: int, query: ParsedQuery) -> list[str]:
    intent = _dim("none")
    if query.intent:
        intent = style(printable(query.intent.name), fg="cyan") + " " + _dim(f"{query.intent.confidence:.2f}")
    lines = [f"{number}. {style(printable(query.text), bold=True)}", f"   intent: {intent}"]
    lines += map(_entity_line, query.entities)
    for example in query.data.get("examples", ()):
        likeness = f"{example['intent']} {example['similarity']:.2f}"
        lines.append(_dim(printable(f"   like: {example['text']} ({likeness})")))
    return lines


def _entity_line(entity: Entity) -> str:
    name = f"{entity.entity} ({entity.role})" if entity.role else entity.entity
    value = entity.text if entity.value == entity.text else f"{entity.text} → {entity.value}"
    note = _dim(" (recovered)") if entity.inferred else ""
    return f"   {printable(name)}: {style(printable(value), fg='yellow')}{note}"


def _dim(text: str) -> str:
    return style(text, dim=True)
