"""The text that the encoder learns from. No label of MASSIVE's is among it."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from training import sources
from training.nlu.examples import words

LONGEST = 18  # words
SPOKEN_CORPORA = ("tatoeba", "commonvoice", "cocoa_mt", "talpco", "home_assistant", "utehy_chat_noisy")
BACKGROUND_REQUESTS = 375
BACKGROUND_REMARKS = 125
ENGLISH_DIALOGUES = "dialogues/camrest_train.jsonl"
_CLAUSE_END = re.compile(r"[.?!;:,]\s|\n")


def _cut(texts: Iterable[str]) -> list[list[str]]:
    """Each distinct text as words, or its clauses if it is long."""
    sentences = []
    for text in dict.fromkeys(texts):
        tokens = words(text)
        if len(tokens) <= LONGEST:
            sentences.append(tokens)
        else:
            sentences += map(words, _CLAUSE_END.split(text))
    return [tokens for tokens in sentences if 0 < len(tokens) <= LONGEST]


def paraphrases() -> list[list[str]]:
    """Groups of written requests that one intent would cover."""
    return [line.split(" | ") for line in sources.sentences("paraphrases")]


def command_groups() -> list[list[str]]:
    """The written commands of each intent."""
    by_intent = defaultdict(list)
    for row in sources.written_commands():
        by_intent[row["intent"]].append(row["text"])
    return list(by_intent.values())


def requests() -> list[str]:
    """Our written requests, each one by itself."""
    texts = [query for row in sources.written_rows() for query in row["queries"]]
    return texts + [row["text"][start:end] for row in sources.written_messages() for start, end in row["asks"]]


def chat(data: Path) -> list[list[str]]:
    """What people say to a bot and to each other, with some English."""
    texts = requests() + sources.sentences("casual") + sources.sentences("short")
    texts += [row["text"] for row in sources.written_messages()]
    texts += [row["text"] for row in sources.massive(data)]
    texts += [text for group in paraphrases() + command_groups() for text in group]
    texts += sources.corpus(data, *SPOKEN_CORPORA)
    for dialogue in sources.read_jsonl(data / ENGLISH_DIALOGUES):
        texts += [turn[side] for turn in dialogue["turns"] for side in ("text", "reply")]
    return _cut(texts)


def background(rng: random.Random) -> list[str]:
    """Sentences on all kinds of topics, which `tachy train nlu` takes as examples of no intent."""
    rows = rng.sample(sources.written_rows(), BACKGROUND_REQUESTS)
    return [rng.choice(row["queries"]) for row in rows] + rng.sample(sources.sentences("casual"), BACKGROUND_REMARKS)
