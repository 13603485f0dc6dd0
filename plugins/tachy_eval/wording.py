"""Lists as a sentence says them."""

from collections.abc import Sequence

NAMES_SHOWN = 5


def listed(names: Sequence[str], last_word: str = "and") -> str:
    """Such as `a, b and c`. A long list ends with how many more there are."""
    shown = list(names[:NAMES_SHOWN])
    if len(names) > NAMES_SHOWN:
        shown.append(f"{len(names) - NAMES_SHOWN:,} more")
    if len(shown) < 2:
        return "".join(shown)
    return f"{', '.join(shown[:-1])} {last_word} {shown[-1]}"
