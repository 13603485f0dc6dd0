"""Find words that have lost letters to a bad encoding: `kh?ng`, or the same with U+FFFD. Nothing restores them."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import product

from tachy import Span
from tachy_spelling.language import bare, word_set
from tachy_spelling.syllables import bare_letters, is_syllable

LOST = "\ufffd"
QUESTION_ENDINGS = word_set("words", "question_endings")
BROKEN_LINE = 2  # broken words; with so many, the line's other words never had marks to lose
_MAY_BE_BROKEN = re.compile(rf"{LOST}|\?.")
_RUN = re.compile(rf"(?:[^\W\d_]|[?{LOST}])++")
_LINE = re.compile(r".+")
_MAY_HAVE_HAD_MARK = "aeiouyd"


def broken_spans(text: str) -> Iterator[Span]:
    """The words with a lost letter. A fragment before a `?` may be one, or may end a question."""
    if not _MAY_BE_BROKEN.search(text):
        return
    for match in _RUN.finditer(text):
        run = match[0]
        letters = run.rstrip("?")
        if _is_surely_broken(run):
            yield Span(*match.span())
        elif letters != run and match.end() < len(text) and _may_be_broken(run, letters):
            yield Span(match.start(), match.start() + len(letters))


def broken_lines(text: str) -> Iterator[Span]:
    if not _MAY_BE_BROKEN.search(text):
        return
    for line in _LINE.finditer(text):
        if sum(map(_is_surely_broken, _RUN.findall(line[0]))) >= BROKEN_LINE:
            yield Span(*line.span())


def _is_surely_broken(run: str) -> bool:
    if LOST in run:
        return bool(run.strip(f"?{LOST}"))
    letters = run.rstrip("?")
    if "?" not in letters:
        return False
    if letters.startswith("?") and is_syllable(letters.lstrip("?")) and len(letters.lstrip("?")) > 1:
        return False  # `được không ?em cần gấp`
    return bare(letters) in _damaged_syllables() or bare(run) in _damaged_syllables()


def _may_be_broken(run: str, letters: str) -> bool:
    return bare(run) in _damaged_syllables() and letters.lower() not in QUESTION_ENDINGS and not is_syllable(letters)


@cache
def _damaged_syllables() -> frozenset[str]:
    """Every syllable, without marks, with `?` in place of any letters that could have had one."""
    damaged: set[str] = set()
    for letters in bare_letters():
        choices = [(letter, "?") if letter in _MAY_HAVE_HAD_MARK else (letter,) for letter in letters]
        damaged.update(map("".join, product(*choices)))
    return frozenset(damaged)
