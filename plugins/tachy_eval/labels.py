"""Compare intents as Rasa means them: `a+b` is two intents, and `faq/hours` is one answer of the intent `faq`."""

from collections.abc import Sequence

NO_INTENT = "(none)"
FALLBACK = "nlu_fallback"


def intents_in(label: str) -> list[str]:
    """The one or more intents that a label names."""
    if label == FALLBACK:
        return [NO_INTENT]
    parts = [part.strip() for part in label.split("+")]
    return parts if all(parts) else [label]  # `c++` is one name


def flattened(labels: Sequence[str]) -> list[str]:
    return [intent for label in labels for intent in intents_in(label)]


def base_of(intent: str) -> str:
    """`faq`, for `faq/hours`."""
    return intent.partition("/")[0]


def is_same(first: str, second: str) -> bool:
    """Where only one of them says which answer of a retrieval intent it means, the intent decides."""
    return first in (second, base_of(second)) or second == base_of(first)


def is_right(answers: Sequence[str], labels: Sequence[str]) -> bool:
    """Whether the answers give exactly the labels' intents, in order. Within one `a+b` the order is free."""
    remaining = flattened(answers)
    if len(remaining) != len(flattened(labels)):
        return False
    for label in labels:
        wanted = sorted(intents_in(label))
        given = sorted(remaining[: len(wanted)])
        if not all(map(is_same, wanted, given)):
            return False
        remaining = remaining[len(wanted) :]
    return True
