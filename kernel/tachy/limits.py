"""How much tachy takes at once."""

from collections.abc import Iterable, Iterator

from tachy.errors import MessageTooLongError, WrongTypeError

MAX_PARSE_LENGTH = 2_000  # characters, for every stage from `split` on
MAX_CLEAN_LENGTH = 1 << 20
MAX_CONTEXT_TURNS = 20  # older ones are not read
MAX_SESSION_DATA = 1 << 16  # characters of JSON
BATCH_CHARACTERS = 100_000


def length_error(text: str, limit: int, what: str = "the message") -> MessageTooLongError | None:
    if not isinstance(text, str):
        raise WrongTypeError(f"{what} must be a str, not {type(text).__name__}")
    if len(text) <= limit:
        return None
    return MessageTooLongError(f"{what} is too long: {len(text):,} characters, where the limit is {limit:,}")


def batches(texts: Iterable[str], size: int) -> Iterator[list[str]]:
    """Batches bounded in count and characters. If reading fails, what was read is still processed."""
    batch = []
    characters = 0
    try:
        for text in texts:
            batch.append(text)
            if isinstance(text, str):
                characters += len(text)
            if len(batch) >= size or characters >= BATCH_CHARACTERS:
                yield batch
                batch = []
                characters = 0
    except Exception:
        yield batch
        raise
    yield batch
