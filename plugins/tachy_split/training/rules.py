"""Check labels against the rules that no score overrules."""

from tachy_split.governing import may_part, retracts
from tachy_split.language import spaced
from tachy_split.training.tagged import Tagged


def breaks_a_rule(tagged: Tagged) -> bool:
    """Whether a cut parts a negation, a condition, an alternative or a retraction from what it governs."""
    tokens = tagged.tokens
    if tagged.cuts and retracts(spaced(tokens[tagged.first :])):
        return True
    kept = tagged.kept()
    edges = [tagged.first, *sorted(tagged.cuts), len(tokens)]
    for start, cut, end in zip(edges, edges[1:], edges[2:], strict=False):
        join = max((at + 1 for at in kept if at < cut), default=start)
        if not may_part(spaced(tokens[start:join]), spaced(tokens[join:cut]), spaced(tokens[cut:end])):
            return True
    return False
