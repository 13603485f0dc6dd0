"""The text that the spelling model learns from, by register, with a part held out for the ranker.

Whole sources and domains are held out, so that the ranker learns how far to trust the rest on new text.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tachy_spelling.short_forms import short_forms
from tachy_spelling.syllables import Syllable
from tachy_spelling.training.streams import LINE_END, Text
from tachy_spelling.training.words import NameLists
from training import sources
from training.spelling.corpus import EVERYDAY, FORMAL, SPOKEN, UNSEEN_EVERYDAY, Corpus

BLOCK = 200  # neighbouring lines share an article, so they are held out together
RANKER_DOMAINS_EVERY = 7
LAWS_IN_REPORTS_EVERY = 20  # lines
CLEAR_MEANING = 0.9  # of a short form's uses
_WORD = re.compile(r"[^\W\d_]+")


class Register(NamedTuple):
    seen: list[Text]
    held_out: list[Text]


def read_registers(data: Path, corpus: Corpus) -> dict[str, Register]:
    formal = _hold_out(corpus.part(*FORMAL), every=150, block=BLOCK)
    everyday = _hold_out(corpus.part(*EVERYDAY), every=25, block=BLOCK)
    everyday.seen.append(Text.of(_names_and_addresses(data)))
    everyday.held_out.append(corpus.part(*UNSEEN_EVERYDAY))
    spoken = _merged(
        _hold_out(corpus.part(*SPOKEN), every=12, block=BLOCK),
        _hold_out(Text.of(sources.sentences("casual")), every=6),
    )
    requests = [row["text"] for row in [*sources.massive(data), *sources.written_commands()]]
    chat = _merged(
        _hold_out(Text.of(requests), every=8),
        _hold_out(Text.of(_expanded(sources.corpus(data, "utehy_chat_noisy"))), every=4, block=BLOCK),
        _customer_messages(),
    )
    # These are few and close to the heart of the matter, so they count twice.
    short = _hold_out(Text.of(sources.sentences("short")), every=8)
    chat.seen.extend([*short.seen, *short.seen, Text.of(sources.corpus(data, "home_assistant", "android_ui"))])
    chat.held_out.extend(short.held_out * 4)
    reports = _hold_out(Text.of(sources.sentences("reports")), every=6)
    reports.seen.extend(_hold_out(corpus.part("laws"), every=LAWS_IN_REPORTS_EVERY).held_out)
    return {"formal": formal, "everyday": everyday, "spoken": spoken, "chat": chat, "reports": reports}


def read_names(data: Path, english: list[str]) -> NameLists:
    brands = [(data / "lexicon" / name).read_text("utf-8").splitlines() for name in ("drugs.txt", "shop_chains.txt")]
    return NameLists(
        english=english,
        places=sources.place_names(data, levels=2),
        given_names=[name for name, _ in sources.lexicon(data, "given_names")],
        brands=[name for names in brands for name in names],
        small_places=sources.place_names(data, levels=3),
    )


def english_words(model: str) -> list[str]:
    from transformers import AutoTokenizer

    vocabulary = AutoTokenizer.from_pretrained(model).get_vocab()
    pieces = sorted(vocabulary, key=vocabulary.__getitem__)
    return ["a", "i", *(piece for piece in pieces if re.fullmatch("[a-z]{2,}", piece))]


def _hold_out(text: Text, every: int, block: int = 1) -> Register:
    lines = np.arange(np.count_nonzero(text.numbers == LINE_END))
    block = max(min(block, len(lines) // every), 1)  # a small text has a block of each kind too
    is_held_out = lines // block % every == every - 1
    return Register([text.select(~is_held_out)], [text.select(is_held_out)])


def _merged(*parts: Register) -> Register:
    return Register([text for part in parts for text in part.seen], [text for part in parts for text in part.held_out])


def _customer_messages() -> Register:
    """The domains on which the splitter is judged are left out altogether."""
    by_domain: dict[str, dict[str, None]] = {}
    for row in [*sources.written_rows(), *sources.written_messages()]:
        if row["domain"] not in sources.HELD_OUT_DOMAINS:
            by_domain.setdefault(row["domain"], {}).update(dict.fromkeys([*row.get("context", []), row["text"]]))
    seen: list[str] = []
    held_out: list[str] = []
    for number, lines in enumerate(by_domain.values(), 1):
        (seen if number % RANKER_DOMAINS_EVERY else held_out).extend(lines)
    return Register([Text.of(seen)], [Text.of(held_out)])


def _expanded(lines: Iterable[str]) -> Iterator[str]:
    """Real chat, with its clear short forms written out. A line with any other odd word is left out."""
    clear = {}
    for form, meanings in short_forms("customer").items():
        best = max(meanings, key=lambda meaning: meaning.chance)
        is_word = len(form) > 1 and Syllable.parse(form).is_valid
        if not is_word and best.chance >= CLEAR_MEANING * sum(meaning.chance for meaning in meanings):
            clear[form] = best.text
    for line in lines:
        expanded = _WORD.sub(lambda word: clear.get(word[0], word[0]), line)
        words = _WORD.findall(expanded)
        if not expanded.isascii() and all(word == "ad" or Syllable.parse(word).is_valid for word in words):
            yield expanded


def _names_and_addresses(data: Path) -> Iterator[str]:
    yield from (f"{ward}, {district}" for _, district, ward, *_ in sources.lexicon(data, "places_2024"))
    yield from dict.fromkeys(street for _, street in sources.lexicon(data, "streets_2019"))
    yield from (name for name, _ in sources.lexicon(data, "given_names"))
    yield from (data / "lexicon" / "shop_chains.txt").read_text("utf-8").splitlines()
