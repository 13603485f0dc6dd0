"""The text that the spelling model learns from, by register, with a part held out for the ranker."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import chain, groupby, islice
from pathlib import Path

import numpy as np
from msgspec.json import decode as decode_json
from msgspec.json import encode as encode_json
from numpy.typing import NDArray

from tachy_models.words import TOKEN
from tachy_spelling.lexicon import BOUNDARY, WordIds
from training import sources
from training.spelling.proofreading import proofread

FORMAL = ("wikipedia_1", "wikipedia_2", "wikipedia_3", "laws")
EVERYDAY = ("literature_pd", "tatoeba", "commonvoice", "xcopa", "ud_vtb", "ntrex_news", "xquad", "d2l_book")
SPOKEN = ("tatoeba", "commonvoice", "xcopa")
HELD_OUT_EVERYDAY = ("ntrex_news", "d2l_book")
HELD_OUT_DOMAINS = (*sources.HELD_OUT_DOMAINS, "cosmetics_and_baby", "hotels", "pets_and_farming", "wallet_and_bills")
BLOCK = 200  # neighbouring lines share an article, so they are held out together


@dataclass
class Register:
    seen: list[str]
    held_out: list[str]


def _hold_out(lines: Iterable[str], every: int, block: int) -> Register:
    register = Register([], [])
    for index, line in enumerate(lines):
        (register.seen if index // block % every else register.held_out).append(line)
    return register


def read_corpus(data: Path, syllables: WordIds, work: Path) -> dict[str, list[str]]:
    """The lines of each formal and everyday source, proofread. The work folder keeps them for a second run."""
    kept = work / "spelling-corpus.json"
    if not kept.exists():
        texts = {name: list(sources.corpus(data, name)) for name in (*FORMAL, *EVERYDAY)}
        lines = iter(proofread(list(chain(*texts.values())), syllables))
        kept.with_suffix(".partial").write_bytes(encode_json({n: list(islice(lines, len(texts[n]))) for n in texts}))
        kept.with_suffix(".partial").replace(kept)
    return decode_json(kept.read_bytes(), type=dict[str, list[str]])


def read_registers(data: Path, corpus: dict[str, list[str]]) -> dict[str, Register]:
    """Whole sources and domains are held out, so that the ranker learns how far to trust the rest on new text."""
    everyday = _hold_out(chain(*(corpus[name] for name in EVERYDAY if name not in HELD_OUT_EVERYDAY)), 25, BLOCK)
    everyday.held_out += chain(*(corpus[name] for name in HELD_OUT_EVERYDAY))
    chat = _hold_out((row["text"] for row in sources.massive(data)), 6, 1)
    chat.seen += sources.corpus(data, "home_assistant", "android_ui")
    # Conversation is a small part of the everyday text, so it also counts on its own.
    spoken = _hold_out(sources.sentences("casual"), 6, 1)
    conversation = {line for name in SPOKEN for line in corpus[name]}
    spoken.seen += [line for line in everyday.seen if line in conversation]
    spoken.held_out += [line for line in everyday.held_out if line in conversation]
    for domain, rows in groupby(sources.written_rows(), key=lambda row: row["domain"]):
        lines = dict.fromkeys(line for row in rows for line in [*row.get("context", []), row["text"]])
        (chat.held_out if domain in HELD_OUT_DOMAINS else chat.seen).extend(lines)
    formal = _hold_out(chain(*(corpus[name] for name in FORMAL)), 150, BLOCK)
    reports = _hold_out(sources.sentences("reports"), 6, 1)
    reports.seen += [line for line in corpus["laws"][::20] if len(line) > 40]
    return {"formal": formal, "everyday": everyday, "spoken": spoken, "chat": chat, "reports": reports}


def encode(lines: list[str], words: WordIds) -> NDArray[np.int16]:
    """One stream of word ids, with a single boundary around each sentence."""
    id_of = cache(words.id_of)
    chunks = [np.array([BOUNDARY], dtype=np.int16)]
    for at in range(0, len(lines), 10_000):
        tokens = TOKEN.findall("\n".join(lines[at : at + 10_000]) + "\n")
        chunks.append(np.fromiter(map(id_of, tokens), dtype=np.int16))
    stream: NDArray[np.int16] = np.concatenate(chunks)
    return stream.compress(np.append(True, (stream[1:] != BOUNDARY) | (stream[:-1] != BOUNDARY)))
